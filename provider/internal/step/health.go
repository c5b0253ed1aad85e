package step

import (
	"context"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Health is the Step that fails with what the Survey has found. It also collects the warnings of the Steps that change tables.
type Health struct {
	// Lease names the Lease in which those Steps store their warnings. It is empty for a Keeper or a user.
	Lease string `json:"lease,omitempty"`
	// Update changes whenever an earlier Step has run, which identifies the update.
	Update string `json:"update"`
}

// Apply moves the pending warnings to the Lease's annotation for this update, and returns them as its notes. They stay in the Lease, so
// none is lost if this Step is killed.
func (h Health) Apply(ctx context.Context, r *Run) error {
	if h.Lease == "" {
		return nil
	}
	return r.until(ctx, h.Lease, func() (plan.Plan, error) {
		found, err := live.Find[coordinationv1.Lease](ctx, r.Kube, live.Leases, h.Lease)
		if err != nil || found == nil {
			return plan.Plan{}, err
		}
		text := found.Annotations[shownKey]
		if found.Annotations[updateKey] != h.Update {
			text = found.Annotations[pendingKey]
			err = r.Kube.Patch(ctx, live.Leases, h.Lease, tree{
				"metadata": tree{"resourceVersion": found.ResourceVersion, "annotations": tree{updateKey: h.Update, shownKey: text, pendingKey: ""}},
			})
		}
		if r.Notes = linesOf(text); err == nil {
			err = endKeeperMove(ctx, r.Kube, found)
		}
		return plan.Plan{}, err
	})
}
