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

// gateLimit is the timeout of a Step that makes only a few requests, such as a check before a delete.
var gateLimit = child.Timeout(2 * time.Minute)

// hold registers the Step that keeps Pulumi from deleting an installation which another resource has taken over.
func hold(children *child.Set, role string, installation *child.Object, held step.Held) *child.Step {
	holder := children.Holder(installation)
	children.Provide(kube.Holder, holder)
	held.Holder = kube.Holder
	return children.StepFor(role, holder, rule.Derive[step.Task](held, "name"), child.After(installation), gateLimit)
}

// emptyBucketOnDestroy returns the purge Step, which the installation must depend on, or nil. The Step is registered
// under either deletionPolicy, and has a Job only under Delete. If it were left out instead, changing the policy would
// delete the Step and so run its Delete.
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
