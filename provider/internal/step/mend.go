package step

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
)

// Mend converts unreplicated tables, gives every host the tables and rows that it lacks, and removes the replica
// records of departed hosts from Keeper.
//
// It runs during the operator's reconcile. The operator waits for each host to be ready, and a new host is not ready
// until this Step has filled it.
type Mend struct {
	plan.Wanted
	Tables
	// BackupURL is empty for a cluster with no backups.
	BackupURL string `json:"backupUrl,omitempty"`
	// SQLUsers is nil unless the users made by SQL are stored in Keeper.
	SQLUsers *SQLUsers `json:"sqlUsers,omitempty"`
	RerunOn  []string  `json:"rerunOn"`
}

// Apply implements the task.
func (t Mend) Apply(ctx context.Context, r *Run) error {
	changes, end := r.startChanges(ctx, t.Name)
	defer end()
	m := mending{Mend: t, changer: changes, watch: rolloutWatch{wanted: t.Wanted, users: usersWatch{SQLUsers: t.SQLUsers}}}
	return r.until(ctx, t.Prefix, func() (plan.Plan, error) { return m.round(ctx) })
}

type mending struct {
	Mend
	*changer
	watch rolloutWatch
	// turns are the groups of tables that remain to be converted.
	turns    []mend.Turn
	hasBegun bool
	// changedAt is when this Step last changed a host.
	changedAt time.Time
}

// probeAgainFor is how long after a change this Step makes kubelet probe unready hosts at once. Otherwise each would
// wait for its next probe period.
const probeAgainFor = 5 * time.Second

func (m *mending) round(ctx context.Context) (plan.Plan, error) {
	found, rollout, err := m.watch.look(ctx, m.Run)
	if err != nil || !rollout.IsDone() && rollout.WaitsFor.IsFinal {
		return rollout, err
	}
	if o, err := m.begin(ctx, found.Installation); o != nil || err != nil {
		return plan.Plan{WaitsFor: o}, err
	}
	if p := m.reopen(found); !p.IsDone() {
		return p, nil
	}
	servers, err := m.logIn(ctx, m.Name, m.IsSecure)
	if err != nil {
		return rollout, err
	}
	if m.hasBegun = m.hasBegun || rollout.IsDone() || m.isAwaited(ctx, servers, found); !m.hasBegun {
		return rollout, nil
	}
	c := m.clusterOf(m.Layout, found, m.Hosts())
	c.Volumes, c.IsSettled = m.lease.volumes(), rollout.IsDone()
	next := m.plan(ctx, servers, c)
	if next.Changes() || next.WaitsFor != nil && !slices.ContainsFunc(c.Hosts, func(h *mend.Host) bool { return h.Err != nil }) {
		m.markMending()
	}
	p, err := m.carryOut(ctx, next)
	if next.Changes() {
		m.changedAt = time.Now()
	}
	c.NameFullVolume(p.WaitsFor)
	switch o := p.WaitsFor; {
	case rollout.IsDone(), o != nil && (next.Changes() || o.IsFinal || o.IsUnderWay):
	// Report the rollout's obstacle instead, as Kubernetes may know why a host does not answer.
	case o == nil, o.Remedy == "", rollout.WaitsFor.Detail != "", rollout.WaitsFor.Verdict != "":
		p.WaitsFor, m.hasBegun = rollout.WaitsFor, o != nil && o.Err == nil
	}
	for _, h := range c.Hosts {
		// A host may fail to answer because the files with its new password or ports have not reached it yet.
		// One that is being filled may be stuck for lack of a right or a setting that those files have.
		lacksFiles := h.Err != nil && rollout.IsDone() || h.Err == nil && h.NeedsFilling() && p.WaitsFor != nil && p.WaitsFor.Patience > 0
		// DeliverFiles changes the pod, and that also makes kubelet probe a pod that is not ready.
		mayBeReady := h.Err == nil && !h.NeedsFilling() && time.Since(m.changedAt) < probeAgainFor
		if pod := found.Pod(h.Name); pod.RunsServer() && (lacksFiles || mayBeReady && !pod.IsReady()) {
			p.Actions = append(p.Actions, plan.DeliverFiles{Host: h.Name})
		}
	}
	p.Actions = append(p.Actions, rollout.Actions...)
	return p, err
}

// reopen restarts a host whose client ports were closed for a removal that has since been undone. The restart opens the ports again.
func (m *mending) reopen(found catalog.Workload) plan.Plan {
	for _, host := range m.Hosts() {
		if pod := found.Pod(host); pod != nil && pod.Annotations[retiredKey] != "" {
			p := plan.Plan{WaitsFor: &plan.Obstacle{What: host + " was about to be removed, and is restarted"}}
			if !m.replaced[host] {
				p.Actions = []plan.Action{plan.ReplacePod{Host: host, UID: pod.UID}}
			}
			return p
		}
	}
	return plan.Plan{}
}

// isAwaited says whether the operator may be waiting for a host to be filled. It asks only the hosts that are not ready, which
// keeps a rolling restart cheap.
func (m *mending) isAwaited(ctx context.Context, servers *catalog.Servers, found catalog.Workload) bool {
	unready := slices.DeleteFunc(found.Running(m.Hosts()), func(host string) bool { return found.Pod(host).IsReady() })
	c := m.clusterOf(m.Layout, found, unready)
	lookAtHoldings(ctx, servers, c.Hosts, catalog.Sight{HasKeeper: m.HasKeeper})
	return slices.ContainsFunc(c.Hosts, (*mend.Host).NeedsFilling)
}

func (m *mending) plan(ctx context.Context, servers *catalog.Servers, c *mend.Cluster) mend.Plan {
	again := mend.Plan{WaitsFor: &plan.Obstacle{What: "Converting the tables", IsUnderWay: true}}
	if len(m.turns) > 0 {
		// Only the turn's own tables are read, so the work grows with the number of tables and not with its square.
		lookAtHoldings(ctx, servers, c.Hosts, catalog.Sight{HasKeeper: m.HasKeeper, IsClose: true, Only: m.turns[0].Tables})
		if p := c.Convert(m.turns[0], m.memory); !p.IsDone() {
			return p
		}
		m.turns = m.turns[1:]
		return again
	}
	m.see(ctx, servers, c, m.memory)
	p := c.Next(m.memory)
	if m.turns = p.Turns; m.turns != nil {
		return again
	}
	m.nameBackup(ctx, servers, c, p.WaitsFor)
	return p
}

func (t Mend) nameBackup(ctx context.Context, servers *catalog.Servers, c *mend.Cluster, o *plan.Obstacle) {
	if o == nil || !strings.HasPrefix(o.What, mend.Loss) || t.BackupURL == "" {
		return
	}
	answering := c.Hosts[slices.IndexFunc(c.Hosts, func(h *mend.Host) bool { return h.Err == nil })]
	if name := (catalog.Shelf{URL: t.BackupURL, Host: servers.Host(answering.Name)}).FindLatestBackup(ctx).Name; name != "" {
		o.Remedy = "The newest backup is " + name + ". Remove backup.schedule until it is restored, as later backups lack those rows."
	}
}
