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

// Retire prepares replicas for removal, before the installation changes. It does nothing unless more replicas are
// running than the inputs ask for.
type Retire struct {
	catalog.Layout
	AllowChanges []string `json:"allowChanges,omitempty"`
	// RerunOn makes the Step run for each revision, because a failed update may have added a replica since it last ran.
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
		// Include every host that has a pod, as the operator may not yet have stopped the replicas that an earlier edit removed.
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

// retireLeavers runs one round of retiring the hosts that are leaving. If objects is not nil, it is called once the hosts have been
// read, and can return a refusal.
func (c *changer) retireLeavers(ctx context.Context, cluster *mend.Cluster, isSecure bool, objects func(*catalog.Servers) string) (plan.Plan, error) {
	servers, err := c.logIn(ctx, cluster.Name, isSecure)
	if err != nil {
		return plan.Plan{}, err
	}
	leavers := cluster.Leavers()
	// Read the leaving hosts before those that stay. A part that a leaving host gets after it has been read
	// then does not have to be proven in this round.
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
