package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// startOwnKeeper returns what the servers' installation must wait for, and the Step that ends once Keeper serves. Both are nil if the
// cluster has no managed Keeper, or is paused.
//
// Servers normally change only once Keeper serves. But the operator needs about a minute for a new Keeper, so the hosts of a new cluster
// start in parallel with it. If they store users in Keeper, their start script waits for it.
func startOwnKeeper(c *spec.Cluster, children *child.Set, digest pulumi.StringOutput, history guard.History, adopts bool, after ...pulumi.Resource,
) (before pulumi.Resource, serving *child.Step, _ error) {
	if c.ManagedKeeper() == nil || c.Paused {
		return nil, nil, nil
	}
	var beside *rule.Derived[plan.Wanted]
	if history.IsFirst && c.Hosts() > 1 {
		beside = new(wantedServers(c))
		// Clear what changes with the servers. Otherwise Keeper's Step would run again at each edit of the servers.
		beside.Value.TaskID, beside.Value.PodDigest = "", ""
	}
	applied, serving, err := applyOwnKeeper(c, children, digest, beside, adopts, after...)
	if beside != nil {
		return applied, serving, err
	}
	return serving, serving, err
}

// applyOwnKeeper gives a cluster's Keeper a revision of its own, so that an edit of the servers leaves it alone.
func applyOwnKeeper(c *spec.Cluster, children *child.Set, digest pulumi.StringOutput, beside *rule.Derived[plan.Wanted], adopts bool, after ...pulumi.Resource,
) (applied *child.Object, serving *child.Step, _ error) {
	revision, err := children.Revision("keeper-revision", digest, guard.Inputs{}, child.After(after...))
	if err != nil {
		return nil, nil, err
	}
	applied, serving = applyKeeper(c.ManagedKeeper(), children, revision, beside, adopts)
	return applied, serving, nil
}

// applyKeeper applies a revision, and returns the installation and the Step that ends once every member serves it.
func applyKeeper(k *spec.KeeperInstallation, children *child.Set, revision *child.Revision, beside *rule.Derived[plan.Wanted], adopts bool, after ...pulumi.Resource,
) (*child.Object, *child.Step) {
	children.Provide(kube.KeeperTaskID, revision.TaskID)
	installation, wanted, limit := keeper.Installation(k), wantedMembers(k), child.Timeout(k.Wait())
	idle := children.Step("keeper-idle", rule.Derive[step.Task](step.KeeperIdle{Wanted: wanted.Value}, wanted.Reads...), child.After(append(after, revision)...), limit)
	applied := children.Object("keeper", installation, child.After(idle), limit, children.Adopting(adopts, installation))
	held := hold(children, "keeper-held", applied, step.Held{Name: k.Name, IsKeeper: true})
	children.Provide(kube.KeeperApplied, applied.Applied("taskID"))
	wait := step.Keeper{Wanted: wanted.Value, Applied: kube.KeeperApplied}
	if beside != nil {
		wait.Beside, wanted.Reads = &beside.Value, append(wanted.Reads, beside.Reads...)
	}
	return applied, children.Step("keeper", rule.Derive[step.Task](wait, wanted.Reads...), child.After(held), limit)
}
