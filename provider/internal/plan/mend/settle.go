package mend

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// settle is the last step of filling a host that already has its tables. It is done when the host has all of their rows too.
func (c *Cluster) settle(h *Host, m *Memory) Plan {
	for _, database := range h.Databases {
		if name := first(database.Recorded, func(name string) bool { return h.get(catalog.Table{Database: database.Database, Name: name}) == nil }); name != "" {
			return wait("%s has not made %s.%s, which Keeper has for it", h.Name, database.Database, name).
				or(longPatience, "Its log says why. Fix or drop that table on another host, and run pulumi up.")
		}
	}
	if p := h.repay(m); !p.IsDone() {
		return p
	}
	for _, other := range where(c.Hosts, func(other *Host) bool { return other != h && other.answers() && other.hasWork() }) {
		for _, stage := range other.stages(owedPrefix) {
			if l := labelOf(stage); h.get(l.For) != nil && (h.get(l.For).Path == l.Path || slices.Contains(c.peersOf(h), other)) {
				return wait("%s waits until %s has put back the rows of %s", h.Name, other.Name, l.For)
			}
		}
		// A host in another shard may have yet to make a table of a database that all share.
		if o := first(c.lacking(other), func(o offer) bool {
			return o.isNoted && h.isShared(o.held) && h.get(o.Table) == nil && !m.lost[shown(o.Table)]
		}); o.held != nil {
			return wait("%s waits until %s has made %s again", h.Name, other.Name, o.Table)
		}
	}
	for _, peer := range where(c.peersOf(h), (*Host).isWhole) {
		if o := first(c.broughtBack(peer), func(o offer) bool { return o.from == h && o.Name != "" }); o.held != nil {
			return wait("%s waits until %s has %s too", h.Name, peer.Name, o.Table)
		}
	}
	if p := c.catchUp(h, m); !p.IsDone() {
		return p
	}
	if p := h.refreshViews(m); !p.IsDone() {
		return p
	}
	if !h.hasWork() {
		return Plan{}
	}
	var proofs []proof.Proof
	for _, t := range where(h.Tables, func(t *held) bool { return t.Database == spec.WorkDatabase && t.Table != catalog.NotesTable }) {
		proofs = append(proofs, holdsNothing(t))
	}
	p := act(h.drop(h.database(spec.WorkDatabase), proof.All(proofs...)))
	if len(m.lost) > 0 {
		p.Warnings = []string{fmt.Sprintf("Keeper had lost %s, and the servers would not take the old definition again: create that anew.", plan.Some(slices.Sorted(maps.Keys(m.lost))))}
	}
	return p
}

// A refresh that fails on a new host is tried again this many times, and this many seconds apart.
const mostRefreshes, secondsPerRefresh = 5, 5

// refreshViews runs each view that replaces its rows on a schedule. Its last run may have read tables that were still being filled.
func (h *Host) refreshViews(m *Memory) Plan {
	for _, t := range where(h.Tables, func(t *held) bool { _, replaces := t.Refreshes(); return replaces }) {
		switch refresh := h.run(Other, "refresh", t.Table, "SYSTEM REFRESH VIEW "+quoted(t.Table)); {
		case !m.done[refresh.key]:
			return act(refresh)
		case t.IsRefreshing:
			return wait("%s is refreshing %s", h.Name, t.Table)
		// Only a new host would serve the view empty. Any other still has the rows of an earlier refresh.
		case t.RefreshError != "" && h.State == catalog.New:
			// This update may have the remedy, in files that have yet to reach the host.
			if try := m.since(h, refresh.key) / secondsPerRefresh; try > 0 && try <= mostRefreshes {
				if refresh.key += fmt.Sprint(" ", try); !m.done[refresh.key] {
					return act(refresh)
				}
			}
			return wait("%s cannot refresh %s (%s), and would serve it empty", h.Name, t.Table, t.RefreshError).or(shortPatience/2,
				"system.view_refreshes says why. If its definer lacks a table engine, set allowUnreplicatedTables: true. Otherwise fix or drop that view, and run pulumi up.")
		}
	}
	return Plan{}
}

// catchUp waits until a host has fetched the parts that the other replicas have. It ignores parts that only Keeper lists, as those may never arrive.
func (c *Cluster) catchUp(h *Host, m *Memory) Plan {
	theirs := map[string][]*held{}
	for _, peer := range where(c.peersOf(h), (*Host).answers) {
		for _, t := range peer.Tables {
			theirs[t.Path] = append(theirs[t.Path], t)
		}
	}
	var behind []string
	for _, t := range where(h.usersTables(), func(t *held) bool { return t.Path != "" }) {
		if t.IsReadOnly {
			return wait("%s has a read-only table, %s", h.Name, t.Table).or(longPatience, "Its log says why. Fix that, and run pulumi up.")
		}
		key, own, others := [2]string{h.Name, t.Path}, activeOf(t), activeOf(theirs[t.Path]...)
		if m.awaited[key] == nil {
			m.awaited[key] = &backlog{queue: t.Queue, parts: slices.Concat(slices.Collect(maps.Values(others))...)}
		}
		awaited := m.awaited[key]
		awaited.parts = where(awaited.parts, func(p catalog.Part) bool { return !own.covers(p) && others.covers(p) })
		awaited.queue = where(awaited.queue, func(entry string) bool {
			isFetch := strings.HasPrefix(entry, "GET_PART") || strings.HasPrefix(entry, "ATTACH_PART")
			return !isFetch && slices.Contains(t.Queue, entry) && slices.ContainsFunc(theirs[t.Path], func(other *held) bool { return !slices.Contains(other.Queue, entry) })
		})
		for _, p := range awaited.parts {
			behind = append(behind, t.String()+"/"+p.Name)
		}
		for _, entry := range awaited.queue {
			behind = append(behind, t.String()+"/"+entry)
		}
	}
	if behind == nil {
		return Plan{}
	}
	return wait("%s has yet to fetch %s", h.Name, plan.Some(slices.Compact(slices.Sorted(slices.Values(behind))))).
		or(0, "If it is still at work, raise timeout. If it is not, system.replication_queue says why.")
}
