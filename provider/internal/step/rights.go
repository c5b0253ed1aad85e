package step

import (
	"context"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Rights uses SQL for what no configuration file can declare. It makes row filters restrictive, so that other policies cannot widen them,
// and grants table engines to the users made by SQL.
type Rights struct {
	catalog.Layout
	IsSecure bool `json:"isSecure,omitempty"`
	// GrantsEngines and WithholdsEngines are as in spec.Cluster.
	GrantsEngines    bool `json:"grantsEngines,omitempty"`
	WithholdsEngines bool `json:"withholdsEngines,omitempty"`
	// KeepsUsers is set if Keeper holds the users that SQL makes.
	KeepsUsers bool `json:"keepsUsers,omitempty"`
	// RerunOn changes whenever a host may have other users or tables.
	RerunOn []string `json:"rerunOn"`
}

// Apply implements the task.
func (t Rights) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		servers, err := r.logIn(ctx, t.Name, t.IsSecure)
		if err != nil {
			return plan.Plan{}, err
		}
		if !t.KeepsUsers {
			if p := runOnEach(ctx, servers, t.Hosts(), "open the tables that a lost Keeper had closed", func(ctx context.Context, server live.SQL) ([]string, error) {
				found, err := catalog.ReadFiltering(ctx, server)
				return plan.DropFences(found), err
			}); !p.IsDone() {
				return p, nil
			}
		}
		if p := restrictFilters(ctx, servers, t.Hosts(), ""); !p.IsDone() || !t.GrantsEngines {
			return p, nil
		}
		// Go host by host, so that a user stored in Keeper is changed only once, by the first host.
		for _, host := range t.Hosts() {
			if p := runOnEach(ctx, servers, []string{host}, "give table engines to the users that SQL has made", t.planEngines); !p.IsDone() {
				return p, nil
			}
		}
		return plan.Plan{}, nil
	})
}

func (t Rights) planEngines(ctx context.Context, server live.SQL) ([]string, error) {
	grantees, err := catalog.ReadGrantees(ctx, server)
	var engines []string
	if err == nil && len(grantees) > 0 && t.WithholdsEngines {
		engines, err = catalog.ReadEngines(ctx, server)
	}
	return plan.GrantEngines(grantees, engines), err
}

func restrictFilters(ctx context.Context, servers *catalog.Servers, hosts []string, only string) plan.Plan {
	return runOnEach(ctx, servers, hosts, "make the row filters restrictive", func(ctx context.Context, server live.SQL) ([]string, error) {
		found, err := catalog.ReadFiltering(ctx, server)
		return plan.RestrictFilters(found, only), err
	})
}

// runOnEach runs on each host the statements that planFor returns for it. In an error, what follows the words "Could not".
func runOnEach(ctx context.Context, servers *catalog.Servers, hosts []string, what string, planFor func(context.Context, live.SQL) ([]string, error)) (p plan.Plan) {
	for _, answer := range catalog.Ask(ctx, servers, hosts, func(ctx context.Context, server live.SQL) (any, error) {
		statements, err := planFor(ctx, server)
		for _, statement := range statements {
			if err == nil {
				err = server.Exec(ctx, live.Query{Text: statement})
			}
		}
		return nil, err
	}) {
		if answer.Err != nil {
			p.WaitsFor = &plan.Obstacle{What: "Could not " + what + " on " + answer.Host, Err: answer.Err, Patience: 30 * time.Second}
		}
	}
	return p
}
