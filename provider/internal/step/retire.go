package step

import (
	"context"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// retiredKey annotates a pod before its client ports are closed. A later update can then tell it from one that is down.
const retiredKey = spec.LabelPrefix + "retired"

// Retire comes before the installation changes. It does nothing unless that has more replicas than the inputs.
type Retire struct {
	catalog.Layout
	AllowChanges []string `json:"allowChanges,omitempty"`
	// RerunOn is needed as an update that failed may have added a replica since this Step last ran.
	RerunOn []string `json:"rerunOn"`
}

// Apply implements the task.
func (t Retire) Apply(ctx context.Context, r *Run) error {
	changes, end := r.startChanges(ctx, t.Name)
	defer end()
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		found, err := catalog.ReadWorkload(ctx, r.Kube, t.Layout)
		if err != nil || found.Installation == nil {
			return plan.Plan{}, err
		}
		running, layout := &found.Installation.Spec, t.Layout
		_, layout.Replicas = running.Counts()
		tables := Tables{HasKeeper: running.KeeperHosts() != nil, AllowChanges: t.AllowChanges}
		// The operator may not have stopped those of an earlier edit yet.
		c := tables.clusterOf(t.Layout, found, slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.Hosts(), layout.Hosts(), found.Hosts())))))
		if c.Leavers() == nil {
			return plan.Plan{}, nil
		}
		if o, err := changes.begin(ctx, found.Installation); o != nil || err != nil {
			return plan.Plan{WaitsFor: o}, err
		}
		return changes.retireLeavers(ctx, c, running.RequiresTLS(), nil)
	})
}

// retireLeavers is one round of that. If objects is not nil, it can refuse once the hosts have been looked at.
func (c *changer) retireLeavers(ctx context.Context, cluster *mend.Cluster, isSecure bool, objects func(*catalog.Servers) string) (plan.Plan, error) {
	servers, err := c.logIn(ctx, cluster.Name, isSecure)
	if err != nil {
		return plan.Plan{}, err
	}
	leavers := cluster.Leavers()
	// A part that a leaver gets after its look is one that nobody has to prove yet.
	for _, hosts := range [][]*mend.Host{leavers, slices.DeleteFunc(slices.Clone(cluster.Hosts), func(h *mend.Host) bool { return slices.Contains(leavers, h) })} {
		lookAtHoldings(ctx, servers, hosts, catalog.Sight{HasKeeper: cluster.HasKeeper, IsClose: true})
	}
	if objects != nil {
		if refusal := objects(servers); refusal != "" {
			return plan.Plan{WaitsFor: refused(refusal)}, nil
		}
	}
	lookAtNodes(ctx, servers, cluster, cluster.LastRecords)
	return c.carryOut(ctx, cluster.Retire(c.memory))
}
