package resource

import (
	"fmt"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperverify"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/keeperwatch"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// members is a revision of a Keeper that has been applied.
type members struct {
	k        *spec.KeeperInstallation
	children *child.Set
	revision *child.Revision
	applied  *child.Object
	// waited is the Job that waits for the operator. It is nil if Pulumi does that, as part of applied.
	waited pulumi.Resource
}

// startOwnKeeper returns what the servers' installation must wait for, and a function that returns once Keeper serves.
//
// Servers normally change only once Keeper serves. But the operator takes a minute over a new Keeper, so the hosts of a new cluster start meanwhile.
// A server that keeps its users in Keeper cannot.
func startOwnKeeper(c *spec.Cluster, children *child.Set, digest pulumi.StringOutput, history guard.History, adopts bool, after ...pulumi.Resource,
) (pulumi.Resource, func() (pulumi.Resource, error), error) {
	if c.ManagedKeeper() == nil || c.Paused {
		return nil, func() (pulumi.Resource, error) { return nil, nil }, nil
	}
	m, err := applyOwnKeeper(c, children, digest, history, adopts, after...)
	if err != nil {
		return nil, nil, err
	}
	await := sync.OnceValues(func() (pulumi.Resource, error) {
		serving, _, err := m.serve()
		return serving, err
	})
	if history.IsFirst && c.Hosts() > 1 && !c.ReplicateSQLUsers {
		return m.applied, await, nil
	}
	serving, err := await()
	return serving, await, err
}

// applyOwnKeeper gives a cluster's Keeper a revision of its own, so that an edit of the servers leaves it alone.
func applyOwnKeeper(c *spec.Cluster, children *child.Set, digest pulumi.StringOutput, history guard.History, adopts bool, after ...pulumi.Resource) (members, error) {
	revision, err := children.Revision("keeper-revision", digest, guard.Inputs{}, child.After(after...))
	if err != nil {
		return members{}, err
	}
	var wait *lib.APIJob
	if history.HasLaterKeeper {
		wait = new(keeperwatch.Wait(c))
	}
	return applyKeeper(c.ManagedKeeper(), children, revision, wait, history, adopts), nil
}

// applyKeeper applies a revision. Without the Job wait, Pulumi does the waiting. It must for a Keeper on its own, as the server's image may not be there.
func applyKeeper(k *spec.KeeperInstallation, children *child.Set, revision *child.Revision, wait *lib.APIJob, history guard.History, adopts bool) members {
	children.Provide(kube.KeeperTaskID, revision.TaskID)
	installation := keeper.Installation(k)
	if wait == nil {
		installation = keeper.Awaited(k)
	}
	m := members{k: k, children: children, revision: revision}
	m.applied = children.Object("keeper", installation, child.After(revision), child.Timeout(k.Wait()), children.Adopting(adopts, installation))
	children.Provide(kube.KeeperApplied, m.applied.Applied("taskID"))
	if wait == nil {
		runAPIJob(children, "keeper-watch", keeperwatch.Watch(k, history.HasLaterKeeper), child.After(revision))
	} else {
		m.waited = runAPIJob(children, "keeper-wait", *wait, child.After(revision), child.Timeout(k.Wait()+2*lib.Margin))
	}
	return m
}

// serve returns once Keeper serves the revision. Keeper's clients must depend on the returned resource.
func (m members) serve() (pulumi.Resource, pulumi.Output, error) {
	k, children := m.k, m.children
	failure, claim, isCutShort := m.outcome()
	children.Provide(kube.KeeperFailure, failure)
	// The operator completes a new Keeper even if no member has a volume.
	if claim != nil {
		checkKeeperClaim(k, children, *claim, m.applied)
	}
	if err := children.Err(); err != nil {
		return nil, nil, err
	}
	verified := runJob(children, "keeper-verify", keeperverify.Job(k), k.Wait(), m.waited)
	// Until the operator is done, the status still says Aborted, as our own Job left it. That Job has also shown that the server's image is there.
	if isCutShort {
		verified = runAPIJob(children, "keeper-wait", keeperwatch.Resume(k), child.After(verified), child.Timeout(k.Wait()+2*lib.Margin))
	}
	live := children.Read("keeper-status", keeper.Installation(k), verified)
	if claim == nil {
		checkKeeperClaim(k, children, keeper.Claim(k), verified)
	}
	status := pulumi.Unsecret(pulumi.All(live.Status, m.revision.TaskID)).ApplyT(func(all any) (contract.KeeperStatus, error) {
		reported, taskID := all.([]any)[0].(map[string]any), all.([]any)[1].(string)
		status := contract.ReportedKeeperStatus(reported, taskID)
		if status.Phase == contract.Failed && !children.Preview() {
			return status, fmt.Errorf("the operator has given up on this Keeper, and will try again by itself: %s. "+
				"See the events of the ClickHouseKeeperInstallation, then run pulumi up", contract.AbortReason(reported, taskID))
		}
		// The Job that waits fails on this. Where Pulumi waits, the revision may be one that release 0.1.0 called green.
		if contract.IsSkipped(reported, taskID) {
			return status, children.Warn("The operator has not applied the last change of Keeper, which came while it was at work on an earlier one. " +
				"Undo the edit of Keeper, run pulumi up, and then make the edit again.")
		}
		return status, nil
	})
	children.Await(status)
	return verified, status, children.Err()
}

// outcome is how Pulumi's own wait has ended: failure is why the operator had given up, and claim is one that is known to exist by then.
// isCutShort is set if the wait was ended because that claim had no class.
func (m members) outcome() (failure pulumi.StringOutput, claim *kube.Object, isCutShort bool) {
	none := pulumi.String("").ToStringOutput()
	if m.waited != nil {
		return none, nil, false
	}
	reported := func(read func(map[string]any, string) string) pulumi.StringOutput {
		return pulumi.All(m.applied.Status, m.revision.TaskID).ApplyT(func(values []any) string {
			return read(values[0].(map[string]any), values[1].(string))
		}).(pulumi.StringOutput)
	}
	failure, claim = reported(contract.AbortReason), new(keeper.Claim(m.k))
	// An installation that is rendered to a file has no status. An unknown failure would make every preview replace the Job.
	reason, isKnown := m.children.Await(failure)
	if !isKnown {
		return none, nil, false
	}
	if reason == "" {
		return failure, claim, false
	}
	// That status stays in the stack's state, so only the claim itself can say whether it still has no class.
	if name, isKnown := m.children.Await(reported(keeperwatch.ClasslessClaim)); isKnown && name != "" {
		claim.Name.Value = name.(string)
		return none, claim, true
	}
	return failure, nil, false
}

// checkKeeperClaim fails an update in which Keeper's volumes cannot be as the inputs say.
func checkKeeperClaim(k *spec.KeeperInstallation, children *child.Set, named kube.Object, after *child.Object) {
	claim := children.Read("keeper-volume", named, after)
	if !children.Preview() {
		children.Await(pulumi.All(claim.Spec, claim.Status).ApplyT(func(values []any) (bool, error) {
			return true, keeper.CheckClaim(k, children.Marks, map[string]any{"spec": values[0], "status": values[1]})
		}))
	}
}
