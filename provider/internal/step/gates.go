package step

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
)

// InUse is a cluster's last Step, so it is the first that a destroy deletes. It refuses while another stack has a ClickHouseUser.
// Those of the same stack depend on the cluster, and are gone by then.
type InUse struct {
	Cluster string `json:"cluster"`
}

// Delete implements the task.
func (u InUse) Delete(ctx context.Context, r *Run) error {
	found, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, u.Cluster)
	if err != nil || found == nil {
		return err
	}
	owners := found.UserOwners()
	var users []string
	files := tree{}
	for _, user := range slices.Sorted(maps.Keys(owners)) {
		users, files[names.UserFile(user)] = append(users, fmt.Sprintf("%s (the resource %s of the stack %s)", user, path.Base(owners[user]), path.Dir(owners[user]))), nil
	}
	if users == nil {
		return nil
	}
	return refusal(fmt.Sprintf("the cluster %s still has a ClickHouseUser of another stack: %s. Remove that there first.\n"+
		"If that stack is gone, run: kubectl patch %s %[1]s --namespace %[4]s --type merge --patch %[5]s",
		u.Cluster, strings.Join(users, ", "), live.Installations, r.Kube.Namespace, shellWord(asJSON(tree{"spec": tree{"configuration": tree{"files": files}}}))))
}

// Held records which resource of the stack manages an installation. Pulumi deletes this Step just before that resource.
//
// A provider that takes over existing objects lets a second resource manage the same installation: after --replace, or after a rename
// without an alias. Pulumi would then delete the first resource, and with it the installation that the second has just taken over.
type Held struct {
	Name     string `json:"name"`
	IsKeeper bool   `json:"isKeeper,omitempty"`
	// Holder is the installation's UID and the field managers that it had when this resource applied it, with spaces between them.
	Holder string `json:"holder"`
}

// Delete refuses if another resource holds the installation now.
func (h Held) Delete(ctx context.Context, r *Run) error {
	found, err := catalog.FindInstallation(ctx, r.Kube, catalog.Layout{IsKeeper: h.IsKeeper}.Kind(), h.Name)
	if err != nil || found == nil {
		return err
	}
	uid, known, _ := strings.Cut(h.Holder, " ")
	isNewer := func(manager string) bool { return !slices.Contains(strings.Fields(known), manager) }
	if string(found.UID) != uid || known == "" || !slices.ContainsFunc(catalog.Managers(found.ManagedFields), isNewer) {
		return nil
	}
	return refusal(fmt.Sprintf("Pulumi is about to delete the installation %s, and its data, as an old resource. But a newer resource has taken it over. "+
		"Have Pulumi forget the old one, and then run pulumi up --refresh.\n"+
		"After --replace, run: pulumi stack export | jq 'del(.deployment.resources[] | select(.delete))' | pulumi stack import\n"+
		"After a rename, or a move to another stack, run: pulumi state delete --yes --target-dependents %s", h.Name, shellWord(r.owner)))
}
