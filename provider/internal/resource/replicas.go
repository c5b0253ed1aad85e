package resource

import (
	"fmt"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/compare"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/convert"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/repair"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/retire"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/verify"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// grantAccess registers what the Jobs that use the Kubernetes API need.
func grantAccess(c *spec.Cluster, children *child.Set, revision *child.Revision) (access []pulumi.Resource) {
	for _, o := range verify.Access(c) {
		access = append(access, children.Object("verify", o, child.After(revision)))
	}
	if compare.IsNeeded(c) {
		access = append(access, children.Object("warnings", compare.Warnings(c), child.After(revision), unprotected))
	}
	return access
}

// retireReplicas returns the Job that must succeed before the installation has fewer replicas, or nil.
func retireReplicas(c *spec.Cluster, children *child.Set, history guard.History, access []pulumi.Resource) pulumi.Resource {
	if history.MostReplicas <= c.Replicas {
		return nil
	}
	return runJob(children, "retire", retire.Job(c, children.Marks), c.Wait(), access...)
}

// fillReplicas registers the Jobs that work on the tables while the operator applies the change, and returns what verify must wait for.
func fillReplicas(c *spec.Cluster, children *child.Set, after []pulumi.Resource) []pulumi.Resource {
	if !c.HasKeeper() || c.Paused {
		return after
	}
	if c.ReplicateTables {
		converted := runJob(children, "convert", convert.Job(c, children.Marks), c.Wait(), after...)
		_, update := children.InPlace("converted", convert.Record(c), child.After(converted), unprotected)
		after = []pulumi.Resource{update()}
	}
	return []pulumi.Resource{runJob(children, "repair", repair.Job(c, children.Marks), c.Wait(), after...)}
}

// requireEveryHost fails an update while a host is not ready. The Jobs would, but they run only when something has changed.
// The servers' disruption budget is the one object that counts them, however many they are.
func requireEveryHost(c *spec.Cluster, children *child.Set, verified *child.Object) pulumi.Input {
	if c.Paused || strings.Contains(fmt.Sprint(c.Overrides.Installation), "pdbManaged:") {
		return pulumi.Bool(true)
	}
	budget := kube.Of(&c.Installation).Object("policy/v1", "PodDisruptionBudget", names.Of(c).DisruptionBudget())
	budget.Name.Reads = append(budget.Name.Reads, "clusterName")
	return pulumi.Unsecret(children.Read("hosts", budget, verified).Status).ApplyT(func(status any) (bool, error) {
		reported, _ := status.(map[string]any)
		if ready, isCounted := reported["currentHealthy"].(float64); isCounted && int(ready) < c.Hosts() && !children.Preview() {
			return false, fmt.Errorf("%d of the servers are not ready, so they are not in the Service. "+
				"Set reconcileId to a new value and run pulumi up, which mends them or says what stands in the way", c.Hosts()-int(ready))
		}
		return true, nil
	})
}
