package mend

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// A fence is a CHECK constraint that refuses inserts until a given time. It expires by itself if the plugin dies, so the plugin renews it while it works.
// These constants are in seconds.
const (
	fenceLength = 100
	// A fence with less than this left is renewed.
	fenceMargin = 60
	// A write that has run for longWrite is waited for before the fence goes up, but for no longer than writePatience.
	longWrite     = 3
	writePatience = 60
)

func (h *Host) fence(t catalog.Table, until int64) Action {
	what, text := "allow inserts into", "ALTER TABLE "+quoted(t)+" DROP CONSTRAINT IF EXISTS pulumi_fence"
	if until > 0 {
		what, text = "stop the inserts into", text+fmt.Sprintf(", ADD CONSTRAINT pulumi_fence CHECK toUnixTimestamp(now()) > %d", until)
	}
	a := h.run(Fence, what, t, text)
	a.Until = until
	return a
}

// stores lists the tables that hold the turn's rows, starting with those that feed views.
// Where one statement reaches several replicas, isSender marks the replica to send it to.
func (t turnState) stores() (all []replica, isSender map[*held]bool) {
	isFed, height, senders := map[catalog.Table]bool{}, map[*held]int{}, map[string]*held{}
	for _, p := range t.all {
		if p.own.named != nil && p.own.named.IsView() {
			isFed[p.own.named.Target()] = true
		}
	}
	isSender = map[*held]bool{}
	for _, p := range t.all {
		for _, s := range where([]side{p.own, p.spare}, func(s side) bool { return s.store != nil && s.store.HasParts() }) {
			r := replica{p.host, s.store}
			key := map[bool]string{true: s.store.String(), false: r.key() + s.store.UUID}[p.isShared()]
			if s.store.Path != "" && !p.isShared() {
				key = r.key()
			}
			senders[key] = cmp.Or(senders[key], s.store)
			all, isSender[s.store] = append(all, r), senders[key] == s.store
			if len(s.named.Views)+len(s.store.Views) > 0 {
				height[s.store] = map[bool]int{true: 1, false: 2}[isFed[s.store.Table]]
			}
		}
	}
	slices.SortStableFunc(all, func(a, b replica) int { return height[b.held] - height[a.held] })
	return all, isSender
}

// fence plans the fences of the turn's tables. It is done when nothing can write to them, and no fence is about to expire.
func (t turnState) fence() (p Plan) {
	stores, isSender := t.stores()
	isOpen := func(r replica) bool { return r.FencedUntil() <= r.host.Now }
	isDue := func(r replica) bool {
		left := r.FencedUntil() - r.host.Now
		return left < fenceMargin || left > 2*fenceLength
	}
	if slices.ContainsFunc(stores, isOpen) {
		// Rows may have come in since the last link.
		delete(t.linked, t.String())
	}
	if !slices.ContainsFunc(stores, func(r replica) bool { return !isOpen(r) }) {
		for _, r := range stores {
			if w := first(r.host.Writes, func(w catalog.Write) bool { return r.host.Now-w.Began > longWrite && t.mayTake(w) }); w.ID != "" && t.since(r.host, t.String()) < writePatience {
				return wait("%s is converted once the query %s on %s has ended", t.Turn, w.ID, r.host.Name)
			}
		}
	}
	for _, r := range where(stores, isDue) {
		if isSender[r.held] {
			p.add(act(r.host.fence(r.Table, r.host.Now+fenceLength)))
		} else {
			p.add(wait("%s has not yet stopped inserts into %s", r.host.Name, r.Table).or(0, "Check that it reaches Keeper."))
		}
	}
	for _, r := range stores {
		// A query that began before the fence does not see it.
		if w := first(r.host.Writes, func(w catalog.Write) bool { return w.Began <= r.ChangedAt && t.mayTake(w) }); w.ID != "" && p.IsDone() {
			return wait("replicateTables: the query %s on %s is still writing", w.ID, r.host.Name).or(0, "Wait for it or end it with KILL QUERY, and run pulumi up.")
		}
	}
	return p
}
