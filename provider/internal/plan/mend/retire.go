package mend

import (
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// linger is how many seconds a client's DNS cache may still have a host after it has left the Service.
	linger = 10
	// lastInserts is how many seconds an insert may go on after the client ports have closed.
	lastInserts = 2
)

// Leavers lists the hosts that are being removed from a shard that stays. The whole replicas that stay in that shard are a leaver's heirs.
func (c *Cluster) Leavers() []*Host {
	return where(c.Hosts, func(h *Host) bool {
		shard, _ := placeOf(h.Name)
		return shard < c.Shards && !c.stays(h.Name) && (h.HasVolume || h.answers())
	})
}

func (c *Cluster) heirsOf(leaver *Host) []*Host {
	return where(c.peersOf(leaver), func(h *Host) bool { return c.stays(h.Name) && h.isWhole() })
}

// Retire plans the removal of replicas. None may go until a replica that stays has all of its parts.
// It needs a close look at every host, taken at the leavers first.
func (c *Cluster) Retire(m *Memory) (p Plan) {
	if p = c.awaitEarlier(nil); !p.IsDone() {
		return p
	}
	for _, leaver := range c.Leavers() {
		heirs := c.heirsOf(leaver)
		switch {
		case heirs == nil:
			return wait("replicas: %s may hold the only copy of its rows, as no replica that stays is running and whole", leaver.Name).
				or(shortPatience/2, "Set replicas back, and lower it once that update has succeeded. Resume a paused cluster first.")
		case leaver.answers():
			p.add(c.retire(leaver, heirs, m))
		case c.allows(rowsToken(leaver.Name)):
		case leaver.IsRetired:
			p.add(c.awaitLastParts(leaver, heirs, m))
		default:
			down := wait("replicas: %s does not answer, and may hold rows that no other replica has", leaver.Name).
				or(shortPatience/2, "Get it running, and run pulumi up. To remove it all the same, add allowChanges: [%q].", rowsToken(leaver.Name))
			down.WaitsFor.Err = leaver.Err
			p.add(down)
		}
	}
	return p
}

func (c *Cluster) retire(h *Host, heirs []*Host, m *Memory) Plan {
	// Prove the parts once while the host still serves, so that a host that cannot be removed is not taken out of the Service for nothing.
	if p := h.bequeath(heirs, m, "first"); !p.IsDone() {
		return p
	}
	if h.isWhole() {
		return act(h.mark(catalog.Removed))
	}
	if h.Serves {
		m.done[h.Name+" has served"] = true
		return wait("%s is leaving the Service", h.Name).or(0, "Check that its readiness probe runs.")
	}
	since := m.since(h, "out")
	if m.done[h.Name+" has served"] && since < linger {
		return wait("%s has left the Service, and clients may still have its address", h.Name)
	}
	if write := first(h.Writes, func(w catalog.Write) bool { return w.IsInsert && w.Began <= m.at[h.Name+"out"] }); write.ID != "" {
		return wait("The insert %s on %s is still running", write.ID, h.Name).or(0, "End it with KILL QUERY, or raise timeout.")
	}
	statements := []string{"SYSTEM FLUSH ASYNC INSERT QUEUE"}
	for _, engine := range [][2]string{{"Buffer", "OPTIMIZE TABLE "}, {"Distributed", "SYSTEM FLUSH DISTRIBUTED "}} {
		for _, t := range where(h.Tables, func(t *held) bool { return t.Engine == engine[0] }) {
			statements = append(statements, engine[1]+quoted(t.Table))
		}
	}
	if flush := h.run(Other, "write the buffered rows", catalog.Table{}, statements...); !m.done[flush.key] {
		return act(flush)
	}
	if p := h.bequeath(heirs, m, "last"); !p.IsDone() {
		return p
	}
	// A client that keeps its connection open would go on writing. Peers fetch through another port, which stays open.
	return act(h.run(Close, "close the client ports", catalog.Table{}, "SYSTEM STOP LISTEN QUERIES ALL"))
}

// bequeath waits until the heirs are proven to have the parts of each of the host's replicated tables.
// Each table needs to be proven only once in a round. While clients write, there may be no moment at which all tables are in sync.
func (h *Host) bequeath(heirs []*Host, m *Memory, round string) Plan {
	theirs := map[string][]proof.Elsewhere{}
	for _, heir := range heirs {
		for _, t := range heir.Tables {
			theirs[t.Path] = append(theirs[t.Path], proof.Replica(t))
		}
	}
	var only []string
	for _, t := range where(h.Tables, func(t *held) bool { return t.Path != "" && t.Database != spec.PassingDatabase }) {
		key := h.Name + round + t.Path
		if m.done[key] {
			continue
		}
		given, missing := prove(t.Parts, theirs[t.Path]...)
		switch m.done[key] = given.IsGiven(); {
		case given.IsGiven():
		case t.IsOrphan() || t.Database == spec.WorkDatabase:
			return refuse("replicas: Keeper has no record of %s, and only %s has some of its rows. Set replicas back, and lower it once that update has succeeded", t.Table, h.Name)
		case theirs[t.Path] == nil:
			return wait("replicas: only %s has the table %s", h.Name, t.Table).or(shortPatience/2,
				"Create it on %s as SHOW CREATE prints it with show_table_uuid_in_table_create_query_if_not_nil = 1, and run pulumi up.", heirs[0].Name)
		}
		for _, p := range missing {
			only = append(only, t.String()+"/"+p.Name)
		}
	}
	return awaitParts(h, only)
}

func awaitParts(leaver *Host, only []string) Plan {
	if only == nil {
		return Plan{}
	}
	return wait("replicas: only %s has %s", leaver.Name, plan.Some(slices.Sorted(slices.Values(only)))).or(0, "Raise timeout, or see why in system.replication_queue.")
}

// LastRecords lists the nodes of Keeper whose children Retire needs, as a host sees them.
func (c *Cluster) LastRecords(h *Host) (paths []string) {
	for _, leaver := range where(c.Leavers(), func(leaver *Host) bool { return !leaver.answers() && first(c.heirsOf(leaver), (*Host).answers) == h }) {
		for _, r := range c.recordsFor(leaver, h) {
			paths = append(paths, r.node()+"/parts")
		}
	}
	return paths
}

func (c *Cluster) recordsFor(leaver, heir *Host) (records []record) {
	for _, t := range heir.Tables {
		for _, member := range where(t.Members, func(member string) bool { return c.hostOf(member) == leaver.Name }) {
			records = append(records, record{t.Table, t.Path, member})
		}
	}
	return records
}

// awaitLastParts waits for the parts that were inserted between the last proof and the closing of the ports.
// The leaver no longer answers, so only its records in Keeper show them.
func (c *Cluster) awaitLastParts(leaver *Host, heirs []*Host, m *Memory) Plan {
	if m.since(heirs[0], leaver.Name) < lastInserts {
		return wait("%s has closed its client ports", leaver.Name)
	}
	living := map[string][]replica{}
	for _, heir := range heirs {
		for _, t := range heir.Tables {
			living[t.Path] = append(living[t.Path], replica{heir, t})
		}
	}
	// While clients write, the leaver keeps fetching new parts. So each table only has to be in sync once.
	records := where(c.recordsFor(leaver, heirs[0]), func(r record) bool {
		m.done[r.node()] = m.done[r.node()] || c.unfetched(heirs[0], r, living) == nil
		return !m.done[r.node()]
	})
	return awaitParts(leaver, c.describe(heirs[0], records, living))
}

// Uncarried says what would keep a host from making its tables again in an empty Keeper, or is empty. It needs a close look.
func (c *Cluster) Uncarried() string {
	for _, h := range where(c.Hosts, (*Host).answers) {
		for _, t := range where(h.Tables, func(t *held) bool { return t.Path != "" || h.isShared(t) || t.Engine == "KeeperMap" }) {
			flaw := flawOf(t)
			if t.Engine == "KeeperMap" {
				flaw = "the rows that it has in the old one"
			}
			if flaw != "" && !c.allows(rowsToken(t.String())) {
				return fmt.Sprintf("keeper: %s on %s must be made again in the new Keeper, and %s cannot be carried over. Apply its lightweight updates, or copy its rows into a MergeTree table. "+
					"To go on without them, add allowChanges: [%q]", t.Table, h.Name, flaw, rowsToken(t.String()))
			}
		}
	}
	return ""
}

// Unsettled returns an obstacle while a host that stays is down, or has a mutation or a fetch to finish, for which it needs Keeper. Otherwise it returns nil.
func (c *Cluster) Unsettled() *plan.Obstacle {
	for _, h := range where(c.Hosts, func(h *Host) bool { return c.stays(h.Name) }) {
		if !h.answers() {
			return c.awaitHolder(h, "is to keep the rows of its shard").WaitsFor
		}
		if t := first(h.Tables, func(t *held) bool { return t.Path != "" && !t.IsOrphan() && (t.IsMutating || t.Queue != nil) }); t != nil {
			return wait("%s has a mutation or a fetch of %s to finish", h.Name, t.Table).or(0, "See why in system.mutations and system.replication_queue.").WaitsFor
		}
	}
	return nil
}
