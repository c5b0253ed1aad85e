package step

import (
	"context"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// KeeperIdle waits for the operator to finish earlier work on Keeper, before a new revision is applied. If a revision arrives during a
// reconcile, the operator reports it as complete and never applies it.
type KeeperIdle struct{ plan.Wanted }

// idleLimit ends that wait, because the operator may be stuck on the very fault that the new revision fixes. If the operator then skips the
// revision, the Step Keeper reports it.
const idleLimit = 3 * time.Minute

// Apply also sets the storage class on PVCs that have none, as the operator may be waiting for them to bind.
func (k KeeperIdle) Apply(ctx context.Context, r *Run) error {
	began := time.Now()
	return r.until(ctx, k.Prefix, func() (plan.Plan, error) {
		found, err := catalog.ReadWorkload(ctx, r.Kube, k.Layout)
		p := plan.Plan{Actions: plan.GiveClasses(k.Wanted, found)}
		deadline, hasDeadline := ctx.Deadline()
		hasTime := time.Since(began) < idleLimit && (!hasDeadline || time.Until(deadline) > 5*time.Second)
		if i := found.Installation; i != nil && i.IsBusy() && i.Spec.TaskID != k.TaskID && hasTime {
			p.WaitsFor = &plan.Obstacle{What: "The operator is still at work on an earlier change of Keeper"}
		}
		return p, err
	})
}

// Keeper waits until every member serves a revision.
type Keeper struct {
	plan.Wanted
	// Applied changes when an update undoes a hand edit.
	Applied string `json:"applied"`
	// Beside describes the servers of a new cluster, which start at the same time as Keeper. It is nil for an existing cluster.
	Beside *plan.Wanted `json:"beside,omitempty"`
}

// Apply implements the task.
func (k Keeper) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, k.Prefix, func() (plan.Plan, error) {
		found, err := catalog.ReadWorkload(ctx, r.Kube, k.Layout)
		if err != nil {
			return plan.Plan{}, err
		}
		p := plan.KeeperRollout(k.Wanted, found)
		if p.IsDone() && !k.IsPaused {
			p = askMembers(ctx, r.Kube, k.Layout)
		}
		if k.Beside == nil || p.IsDone() {
			return p, nil
		}
		servers, err := catalog.ReadWorkload(ctx, r.Kube, k.Beside.Layout)
		return plan.BesideKeeper(p, *k.Beside, servers), err
	})
}

func askMembers(ctx context.Context, k *live.Kube, l catalog.Layout) plan.Plan {
	return plan.Members(catalog.Each(l.Hosts(), func(member string) (string, error) {
		return k.Ask(ctx, live.Port{Pod: catalog.PodOf(member), Container: spec.KeeperContainer, Number: spec.KeeperPort}, "srvr")
	}))
}
