// Package keeperwatch has the Jobs that follow the operator's work on Keeper. They run in the server's image, as Keeper's cannot read the Kubernetes API.
package keeperwatch

import (
	"embed"
	"path"
	"strings"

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

// Revision is the settings that both Jobs have.
type Revision struct {
	Name      string `env:"NAME"`
	Namespace string `env:"NAMESPACE"`
	Seconds   int    `env:"TIMEOUT"`
	TaskID    string `env:"TASK_ID"`

	ClaimPrefix string `env:"CLAIM_PREFIX"`
	Class       string `env:"CLASS,optional"`
}

type watchSettings struct {
	Revision
	// NoClass is empty if the Job may not end the wait.
	NoClass string `env:"NO_CLASS,optional"`
}

// noClass starts the error that Watch leaves in the installation's status.
const noClass = "pulumi up has stopped waiting, as there is no storage class for the claim"

// ClasslessClaim names the claim for which Watch has ended the wait for the revision taskID. It is empty if Watch has not.
func ClasslessClaim(reported map[string]any, taskID string) string {
	reason, _ := reported["error"].(string)
	rest, isOurs := strings.CutPrefix(reason, noClass+" ")
	if claim, isCurrent := strings.CutSuffix(rest, ", in task "+taskID); isOurs && isCurrent {
		return claim
	}
	return ""
}

type waitSettings struct {
	Revision
	// MemberSeconds is how long the members may take once the operator is done.
	MemberSeconds int `env:"MEMBER_WAIT"`
	// StartSeconds is how long the operator may take to go over a revision that it has skipped.
	StartSeconds int       `env:"START_WAIT"`
	ClassInput   rule.Path `env:"CLASS_INPUT"`
	// ServerClaims starts the names of the servers' claims. It is empty if the inputs name their class.
	ServerClaims string `env:"CLASSLESS_SERVER_CLAIMS,optional"`
	RerunOn      []string
}

func revisionOf(k *spec.KeeperInstallation) Revision {
	return Revision{
		Name: k.Name, Namespace: k.Namespace, Seconds: int(k.Wait().Seconds()), TaskID: kube.KeeperTaskID,
		ClaimPrefix: spec.KeeperClaimName + "-" + names.KeeperPrefix(k), Class: guard.ClassFact(k.Storage.StorageClassName),
	}
}

// Wait is the Job that waits in Pulumi's place for the operator's work on a cluster's Keeper. Unlike pulumi.com/waitFor, it can fail as soon as
// waiting is of no use. It also looks at the servers, as those of a new cluster start meanwhile.
func Wait(c *spec.Cluster) lib.APIJob {
	serverClaims := ""
	if c.Storage.StorageClassName == nil {
		serverClaims = c.Storage.ClaimName + "-" + names.Of(c).HostPrefix()
	}
	return wait(c.ManagedKeeper(), serverClaims, "clusterName", "storage.claimName", "storage.storageClassName")
}

// Resume is Wait for a Keeper on its own, once Watch has ended Pulumi's wait. Pulumi does not wait twice for one revision.
func Resume(k *spec.KeeperInstallation) lib.APIJob { return wait(k, "") }

func wait(k *spec.KeeperInstallation, serverClaims string, reads ...rule.Path) lib.APIJob {
	settings := waitSettings{
		Revision: revisionOf(k), MemberSeconds: int(k.Timeout.Or(lib.ShortWait).Seconds()), RerunOn: []string{kube.KeeperApplied},
		StartSeconds: 60, ClassInput: k.Source("storage.storageClassName"), ServerClaims: serverClaims,
	}
	claims := rule.Derive([]rbacv1.PolicyRule{
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"get", "update"}, ResourceNames: names.KeeperClaims(k)},
	}, k.Reads("clusterName", "replicas")...)
	return job(k, "wait", lib.Build(folder, settings), claims, reads...)
}

// Watch is the Job that reports while Pulumi does the waiting. With mayEndWait it ends that wait if a claim has no class.
// Nothing waits for it, so an update needs neither its result nor its image.
func Watch(k *spec.KeeperInstallation, mayEndWait bool) lib.APIJob {
	settings := watchSettings{Revision: revisionOf(k)}
	status := rule.Derived[[]rbacv1.PolicyRule]{Reads: k.Reads("storage.storageClassName")}
	if mayEndWait && k.Storage.StorageClassName == nil {
		status.Value, settings.NoClass = []rbacv1.PolicyRule{onInstallation(k, "/status", "update")}, noClass
	}
	watch := job(k, "watch", lib.BuildFrom(folder, "watch.sh", settings), status)
	watch.Job.Annotations = rule.Derive(map[string]string{"pulumi.com/skipAwait": "true"})
	return watch
}

func onInstallation(k *spec.KeeperInstallation, part, verb string) rbacv1.PolicyRule {
	return rbacv1.PolicyRule{
		APIGroups: []string{path.Dir(altinity.KeeperAPIVersion)}, Resources: []string{"clickhousekeeperinstallations" + part},
		Verbs: []string{verb}, ResourceNames: []string{k.Name},
	}
}

func job(k *spec.KeeperInstallation, container string, program lib.Program, more rule.Derived[[]rbacv1.PolicyRule], reads ...rule.Path) lib.APIJob {
	jobs := lib.BesideKeeper(k)
	rules := rule.Derive(append([]rbacv1.PolicyRule{
		onInstallation(k, "", "get"),
		{APIGroups: []string{""}, Resources: []string{"pods", "persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "update"}},
	}, more.Value...), append(more.Reads, "name")...)
	return jobs.APIJob(jobs.Pod(container, program), k.Wait()+lib.Margin, rules, append(append(reads, k.Reads("replicas", "clusterName", "storage.storageClassName")...), "namespace")...)
}
