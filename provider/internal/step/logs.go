package step

import (
	"context"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Logs sets the TTL on system log tables that the servers no longer write to, so that retention applies to those too.
type Logs struct {
	catalog.Layout
	IsSecure bool `json:"isSecure,omitempty"`
	// TTLs has the TTL of each log that has one, and Off those that are switched off.
	TTLs map[string]string `json:"ttls"`
	Off  map[string]bool   `json:"off,omitempty"`
}

// Apply implements the task.
func (l Logs) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, l.Prefix, func() (plan.Plan, error) {
		servers, err := r.logIn(ctx, l.Name, l.IsSecure)
		if err != nil {
			return plan.Plan{}, err
		}
		return runOnEach(ctx, servers, l.Hosts(), "trim the old system logs", func(ctx context.Context, server live.SQL) ([]string, error) {
			tables, err := catalog.ReadLogTables(ctx, server)
			return plan.TrimLogs(tables, l.TTLs, l.Off), err
		}), nil
	})
}
