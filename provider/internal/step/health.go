package step

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Health is the Step that fails with what the Survey has found. It also collects the warnings of the Jobs that change tables.
type Health struct {
	// Warnings is the ConfigMap that those Jobs write to. It is empty for a cluster that has none.
	Warnings string `json:"warnings,omitempty"`
	// Update tells one update from the next.
	Update string `json:"update"`
}

// Apply moves the warnings from those that wait for an update to succeed to those of this update. They stay there, so a Step that is killed loses none.
func (h Health) Apply(ctx context.Context, r *Run) error {
	if h.Warnings == "" {
		return nil
	}
	return r.until(ctx, h.Warnings, func() (plan.Plan, error) {
		found, err := live.Find[corev1.ConfigMap](ctx, r.Kube, live.ConfigMaps, h.Warnings)
		if err != nil || found == nil {
			return plan.Plan{}, err
		}
		text := found.Data["shown"]
		if found.Data["update"] != h.Update {
			text = found.Data["pending"]
			err = r.Kube.Patch(ctx, live.ConfigMaps, h.Warnings, tree{
				"metadata": tree{"resourceVersion": found.ResourceVersion}, "data": tree{"update": h.Update, "shown": text, "pending": ""},
			})
		}
		r.Notes = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
		return plan.Plan{}, err
	})
}
