// Package claims is the Job that runs when inputs first name a storage class. It gives that class to the claims that are waiting for one,
// and refuses the edit if a claim is bound with another. The guard cannot tell those apart, as it knows only the inputs.
package claims

import (
	"embed"
	"path"
	"slices"
	"strings"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

// Volumes are the data volumes of one installation.
type Volumes struct {
	// Role starts the names of the children that look after them, and Fact is the guard's key for their class.
	Role, Fact string
	// Class is nil for Kubernetes' default.
	Class rule.Derived[*string]

	jobs             lib.Builder
	apiVersion, kind string
	claims           rule.Derived[[]string]
}

// OfServers returns the volumes of a cluster's servers.
func OfServers(c *spec.Cluster, marks *rule.Marks) Volumes {
	return Volumes{
		Fact: "storage.storageClassName", Class: rule.Derive(c.Storage.StorageClassName, "storage.storageClassName"),
		jobs: lib.ForCluster(c, marks), apiVersion: altinity.ServerAPIVersion, kind: altinity.ServerKind,
		claims: rule.Derive(names.Claims(c), "name", "clusterName", "shards", "replicas", "storage.claimName"),
	}
}

// OfKeeper returns the volumes of a Keeper's members.
func OfKeeper(k *spec.KeeperInstallation) Volumes {
	return Volumes{
		Role: "keeper-", Fact: "keeper.storage.storageClassName", Class: rule.Derive(k.Storage.StorageClassName, k.Reads("storage.storageClassName")...),
		jobs: lib.BesideKeeper(k), apiVersion: altinity.KeeperAPIVersion, kind: altinity.KeeperKind,
		claims: rule.Derive(names.KeeperClaims(k), keeper.AddressInputs(k)...),
	}
}

type settings struct {
	Name       string `env:"NAME"`
	Namespace  string `env:"NAMESPACE"`
	APIVersion string `env:"API_VERSION"`
	Resource   string `env:"RESOURCE"`
	// Prefix is what each claim's name has before its host's numbers.
	Prefix string `env:"CLAIM_PREFIX"`
	Class  string `env:"CLASS"`

	Input       rule.Path `env:"INPUT"`
	Token       string    `env:"TOKEN"`
	IsPermitted bool      `env:"PERMITTED"`
}

// Job lets bound claims have another class only if the token is among allowChanges.
func Job(v Volumes, token guard.Token, isPermitted bool) lib.APIJob {
	owner, resource := v.jobs.Owner(), strings.ToLower(v.kind)+"s"
	pod := v.jobs.Pod("claims", lib.Build(folder, settings{
		Name: owner.Name, Namespace: owner.Namespace, APIVersion: v.apiVersion, Resource: resource,
		Prefix: strings.TrimSuffix(v.claims.Value[0], "0-0-0"), Class: guard.ClassFact(v.Class.Value),
		Input: token.Path, Token: token.String(), IsPermitted: isPermitted,
	}))
	// The role cannot delete a claim, and Kubernetes lets no update change a class once it is set.
	rules := rule.Derive([]rbacv1.PolicyRule{
		{APIGroups: []string{path.Dir(v.apiVersion)}, Resources: []string{resource}, Verbs: []string{"list"}, ResourceNames: []string{owner.Name}},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"get", "update"}, ResourceNames: v.claims.Value},
	}, v.claims.Reads...)
	return v.jobs.APIJob(pod, lib.ShortWait, rules, slices.Concat(v.Class.Reads, v.claims.Reads, []rule.Path{"namespace", "allowChanges"})...)
}
