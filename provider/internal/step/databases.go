package step

import (
	"context"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Databases creates the databases of the input databases on every host.
type Databases struct {
	catalog.Layout
	IsSecure  bool            `json:"isSecure,omitempty"`
	Databases []plan.Database `json:"databases,omitempty"`
	// Root is the path in Keeper under which the Replicated databases go.
	Root string `json:"root"`
	// RerunOn changes whenever a host may be on a new volume, or the installation has been made again.
	RerunOn []string `json:"rerunOn"`
}

// Apply implements the task.
func (d Databases) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, d.Prefix, func() (plan.Plan, error) {
		servers, err := r.logIn(ctx, d.Name, d.IsSecure)
		if err != nil {
			return plan.Plan{}, err
		}
		return plan.Databases(d.Databases, d.Root, catalog.Ask(ctx, servers, d.Hosts(), catalog.ReadDatabases)), nil
	})
}
