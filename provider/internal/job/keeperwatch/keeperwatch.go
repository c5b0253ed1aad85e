// Package keeperwatch has the Jobs that follow the operator's work on Keeper. They run in the server's image, as Keeper's cannot read the Kubernetes API.
package keeperwatch

import (
	"embed"
	"path"

	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

// Revision is the settings of look.sh.
type Revision struct {
	Name      string `env:"NAME"`
	Namespace string `env:"NAMESPACE"`
	Seconds   int    `env:"TIMEOUT"`
	TaskID    string `env:"TASK_ID"`
}

type waitSettings struct {
	Revision
	// MemberSeconds is how long the members may take once the operator is done.
	MemberSeconds int       `env:"MEMBER_WAIT"`
	ClaimPrefix   string    `env:"CLAIM_PREFIX"`
	Class         string    `env:"CLASS,optional"`
	ClassInput    rule.Path `env:"CLASS_INPUT"`
	// ServerClaims starts the names of the servers' claims. It is empty if the inputs name their class.
	ServerClaims string `env:"CLASSLESS_SERVER_CLAIMS,optional"`
	RerunOn      []string
}

func revisionOf(k *spec.KeeperInstallation) Revision {
	return Revision{k.Name, k.Namespace, int(k.Wait().Seconds()), kube.KeeperTaskID}
}

// Wait is the Job that waits in Pulumi's place for the operator's work on a cluster's Keeper. Unlike pulumi.com/waitFor, it can fail as soon as
// waiting is of no use. It also looks at the servers, as those of a new cluster start meanwhile.
func Wait(c *spec.Cluster) lib.APIJob {
	k := c.ManagedKeeper()
	settings := waitSettings{
		Revision: revisionOf(k), MemberSeconds: int(k.Timeout.Or(lib.ShortWait).Seconds()), RerunOn: []string{kube.KeeperApplied},
		ClaimPrefix: spec.KeeperClaimName + "-" + names.KeeperPrefix(k),
		Class:       guard.ClassFact(k.Storage.StorageClassName), ClassInput: k.Source("storage.storageClassName"),
	}
	if c.Storage.StorageClassName == nil {
		settings.ServerClaims = c.Storage.ClaimName + "-" + names.Of(c).HostPrefix()
	}
	claims := rule.Derive([]rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"get", "update"}, ResourceNames: names.KeeperClaims(k)},
	}, k.Reads("clusterName", "replicas")...)
	return job(k, "wait", lib.Build(folder, settings), claims,
		append(k.Reads("clusterName", "storage.storageClassName"), "clusterName", "storage.claimName", "storage.storageClassName")...)
}

// Watch is the Job that only reports, while Pulumi does the waiting. Nothing waits for it, so an update needs neither its result nor its image.
func Watch(k *spec.KeeperInstallation) lib.APIJob {
	watch := job(k, "watch", lib.BuildFrom(folder, "watch.sh", revisionOf(k)), rule.Derived[[]rbacv1.PolicyRule]{})
	watch.Job.Annotations = rule.Derive(map[string]string{"pulumi.com/skipAwait": "true"})
	return watch
}

func job(k *spec.KeeperInstallation, container string, program lib.Program, more rule.Derived[[]rbacv1.PolicyRule], reads ...rule.Path) lib.APIJob {
	jobs := lib.BesideKeeper(k)
	rules := rule.Derive(append([]rbacv1.PolicyRule{
		{APIGroups: []string{path.Dir(altinity.KeeperAPIVersion)}, Resources: []string{"clickhousekeeperinstallations"}, Verbs: []string{"get"}, ResourceNames: []string{k.Name}},
		{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "update"}},
	}, more.Value...), append(more.Reads, "name")...)
	return jobs.APIJob(jobs.Pod(container, program), k.Wait()+lib.Margin, rules, append(append(reads, k.Reads("replicas")...), "namespace")...)
}
