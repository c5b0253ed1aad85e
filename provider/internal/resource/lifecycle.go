package resource

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/purge"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// gateLimit is for a Step that only looks before something is deleted.
var gateLimit = child.Timeout(2 * time.Minute)

// hold registers the Step that keeps Pulumi from deleting an installation which another resource has taken over.
func hold(children *child.Set, role string, installation *child.Object, held step.Held) *child.Step {
	holder := children.Holder(installation)
	children.Provide(kube.Holder, holder)
	held.Holder = kube.Holder
	return children.StepFor(role, holder, rule.Derive[step.Task](held, "name"), child.After(installation), gateLimit)
}

// emptyBucketOnDestroy returns the Step that the installation must come after, or nil. It is there under either policy, with the policy among its
// arguments, because Pulumi also deletes a Step that is merely no longer registered.
func emptyBucketOnDestroy(c *spec.Cluster, children *child.Set, after ...pulumi.Resource) *child.Step {
	if !c.Storage.InBucket() {
		return nil
	}
	job := purge.Job(c, children.Marks)
	return children.Step("purge", rule.Derive[step.Task](step.Purge{Cluster: c.Name, Job: job.Value}, job.Reads...), child.After(after...), child.Timeout(c.Wait()+2*lib.Margin))
}

// refuseDestroyWhileInUse must come last. Its Step depends on every other child, so a destroy deletes it before any of them.
func refuseDestroyWhileInUse(c *spec.Cluster, children *child.Set) {
	children.Step("in-use", rule.Derive[step.Task](step.InUse{Cluster: c.Name}, "name"), child.After(children.All()...), gateLimit)
}
