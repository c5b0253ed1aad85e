package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/convert"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/repair"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/retire"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// grantAccess registers what the Jobs that change tables need. A cluster that has none of them gets no Role.
func grantAccess(c *spec.Cluster, children *child.Set, history guard.History, after pulumi.Resource) (access []pulumi.Resource) {
	if !c.HasKeeper() && history.MostReplicas <= c.Replicas {
		return nil
	}
	for _, o := range lib.Access(c) {
		access = append(access, children.Object("verify", o, child.After(after), unprotected))
	}
	return append(access, children.Object("warnings", lib.Warnings(c), child.After(after), unprotected))
}

// retireReplicas returns the Step that must succeed before the installation has fewer replicas, or nil.
func retireReplicas(c *spec.Cluster, children *child.Set, history guard.History, access []pulumi.Resource) *child.Step {
	if history.MostReplicas <= c.Replicas {
		return nil
	}
	return runJob(children, "retire", retire.Job(c, children.Marks), c.Wait(), access...).Step
}

// fillReplicas registers the Jobs that work on the tables while the operator applies the change, and returns the last. Without a Keeper that is empty.
func fillReplicas(c *spec.Cluster, children *child.Set, after []pulumi.Resource) child.Job {
	if !c.HasKeeper() || c.Paused {
		return child.Job{Name: children.Text("")}
	}
	run := func(role string, job kube.Object) child.Job {
		return children.Job(step.Job{Role: role, Mends: true}, job, c.Wait()+2*lib.Margin, after...)
	}
	if c.ReplicateTables {
		_, update := children.InPlace("converted", convert.Record(c), child.After(run("convert", convert.Job(c, children.Marks)).Step), unprotected)
		after = []pulumi.Resource{update()}
	}
	return run("repair", repair.Job(c, children.Marks))
}
