package mend

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// rank orders hosts by how up to date their volumes are. A higher rank is more up to date.
func rank(h *Host) int {
	return slices.Index([]catalog.VolumeState{catalog.New, catalog.Removed, catalog.Returned, catalog.Whole}, h.State)
}

// sourceOf returns the replica that a host is filled from, or nil.
func (c *Cluster) sourceOf(h *Host) *Host {
	return first(c.peersOf(h), func(peer *Host) bool { return peer.isWhole() && !c.isEmptied(peer) })
}

// isEmptied says whether a host counts as whole, but is really on a new, empty volume.
// That happens if the volume was lost while the pod had no start script that marks new volumes.
func (c *Cluster) isEmptied(h *Host) bool {
	isReplicated := func(t *held) bool { return t.Path != "" && !spec.IsOwnDatabase(t.Database) }
	hasReplicated := func(peer *Host) bool { return peer.isWhole() && slices.ContainsFunc(peer.Tables, isReplicated) }
	isUsers := func(t *held) bool { return t.Database != spec.OwnDatabase }
	isShared := func(database *held) bool { return database.Path != "" }
	return c.HasKeeper && h.isWhole() && !slices.ContainsFunc(h.Tables, isUsers) && !slices.ContainsFunc(h.Databases, isShared) &&
		slices.ContainsFunc(c.peersOf(h), hasReplicated) && c.Volumes[c.ClaimOf(h.Name)] != h.Volume
}

// broughtBack lists the replicated tables that a host lacks, and that a returning peer still has on its volume.
func (c *Cluster) broughtBack(h *Host) (offers []offer) {
	// A host in any other state gets its tables from a peer that is more up to date.
	if !h.isWhole() && h.State != catalog.Returned {
		return nil
	}
	for _, peer := range where(c.peersOf(h), func(peer *Host) bool { return peer.answers() && !peer.isWhole() && peer.State != catalog.New }) {
		paths := map[string]bool{"": true}
		for _, t := range h.Tables {
			paths[t.Path] = true
		}
		for _, t := range where(peer.usersTables(), func(t *held) bool { return !t.IsInner() && !isSpare(t) && !peer.isShared(t) && h.get(t.Table) == nil }) {
			if store := peer.sideOf(t).store; store != nil && !paths[store.Path] && !addsOnASchedule(t) {
				offers = append(offers, offer{from: peer, held: peer.database(t.Database)}, offer{from: peer, held: t})
			}
		}
	}
	return offers
}

// fill makes each host whole. Tables are converted first, so that a new host copies the replicated ones.
func (c *Cluster) fill(m *Memory) (p Plan) {
	needy := where(c.Hosts, func(h *Host) bool {
		return h.answers() && (h.NeedsFilling() || c.isEmptied(h) || c.broughtBack(h) != nil)
	})
	if turns := c.planTurns(m); !turns.IsDone() {
		if needy = where(needy, func(h *Host) bool { return h.State == catalog.Returned || h.hasWork() }); needy == nil {
			return turns
		}
	}
	for _, h := range needy {
		own := c.tend(h, m)
		if own.IsDone() {
			if own = act(h.mark(catalog.Whole)); p.Volumes == nil {
				p.Volumes = map[string]string{}
				maps.Copy(p.Volumes, c.Volumes)
			}
			p.Volumes[c.ClaimOf(h.Name)] = h.Volume
		}
		p.add(own)
	}
	return p
}

// tend plans the next step in filling one host. It returns the zero Plan once the host has all of its tables and rows.
func (c *Cluster) tend(h *Host, m *Memory) Plan {
	switch {
	case c.isEmptied(h):
		return act(h.mark(catalog.New))
	case h.isWhole():
		return act(h.mark(catalog.Returned))
	case !c.HasKeeper:
		return Plan{}
	}
	for _, step := range []func(*Host, *Memory) Plan{restartIfStale, c.awaitSource, c.clearOutdated, c.forgetLostVolume, c.createLacking, c.settle} {
		if p := step(h, m); !p.IsDone() {
			return p
		}
	}
	return Plan{}
}

func restartIfStale(h *Host, m *Memory) Plan {
	restart := h.run(Restart, "restart the server", catalog.Table{})
	switch restart.key += h.Pod; {
	case !h.IsStale:
		return Plan{}
	case !m.done[restart.key]:
		return act(restart)
	}
	return wait("%s is restarting, to forget what it knew of its old tables and of Keeper", h.Name)
}

// awaitSource waits while a host that may have the rows is down, or is not yet whole. Otherwise an empty host would become the first replica of those tables.
func (c *Cluster) awaitSource(h *Host, _ *Memory) Plan {
	if c.sourceOf(h) != nil {
		return Plan{}
	}
	holder := first(c.peersOf(h), (*Host).mayHold)
	if holder == nil && (h.hasWork() || h.State == catalog.New && !slices.ContainsFunc(c.Hosts, (*Host).isWhole)) {
		holder = first(c.Hosts, (*Host).mayHold)
	}
	if holder != nil {
		return c.awaitHolder(holder, "may hold the only copy of the tables that "+h.Name+" needs")
	}
	if h.hasWork() {
		return Plan{}
	}
	among := c.peersOf(h)
	if h.State == catalog.New && !slices.ContainsFunc(c.Hosts, (*Host).isWhole) {
		among = c.Hosts
	}
	if better := first(among, func(other *Host) bool { return other.answers() && rank(other) > rank(h) }); better != nil {
		return wait("%s waits until %s is whole", h.Name, better.Name)
	}
	return Plan{}
}

// clearOutdated removes the tables that were dropped or replaced while a host was away.
// It also removes a table that a client has created on this host, if the source has a different one of that name.
func (c *Cluster) clearOutdated(h *Host, m *Memory) (p Plan) {
	source := c.sourceOf(h)
	if source == nil {
		return p
	}
	byPath := map[string]*held{}
	for _, t := range where(source.Tables, func(t *held) bool { return t.Path != "" }) {
		byPath[t.Path] = t
	}
	for _, t := range h.usersTables() {
		if t.IsInner() || h.isShared(t) {
			continue
		}
		theirs, store := source.get(t.Table), h.sideOf(t).store
		if renamed := byPath[t.Path]; renamed != nil && (theirs == nil || theirs.Path != t.Path) {
			p.add(act(h.dispose(t, m, proof.Replica(renamed))...))
			continue
		}
		switch {
		case h.State == catalog.Returned:
			continue
		case theirs == nil && (h.State != catalog.Removed || store != nil && store.Path != "" || addsOnASchedule(t)):
			continue
		case theirs == nil:
		case store == nil && t.IsView() && t.Target() == t.Inner():
			// Its inner table was an orphan, and is made again.
			if t.UUID == theirs.UUID || slices.ContainsFunc(h.Noted, func(noted *held) bool { return noted.Table == t.Inner() }) {
				continue
			}
		case store != nil && store.HasParts():
			if other := source.sideOf(theirs).store; other == nil || other.Path == store.Path {
				continue
			}
		case t.Body() == theirs.Body() || !slices.Contains([]string{"View", "MaterializedView", "Dictionary", "Distributed", "Merge", "Null"}, t.Engine):
			continue
		}
		p.add(act(h.dispose(cmp.Or(store, t), m)...))
	}
	return p
}

func addsOnASchedule(t *held) bool {
	adds, _ := t.Refreshes()
	return adds
}

// offer is a table, database or function that a host lacks. Its definition comes from another host, or from this host's notes of what it had.
type offer struct {
	from *Host
	*held
	// isMadeByOthers is set for a table that its view or its database makes.
	isMadeByOthers bool
	isNoted        bool
}

// lacking lists what a host should have, and has not.
func (c *Cluster) lacking(h *Host) (offers []offer) {
	var donors []*Host
	if source := c.sourceOf(h); source != nil {
		donors = []*Host{source}
	} else if h.State == catalog.New {
		// Its shard has no rows. Another shard can give it the tables.
		donors = where(append(c.peersOf(h), first(c.Hosts, (*Host).isWhole)), func(donor *Host) bool { return donor != nil && donor.answers() })
	}
	isOffered := map[catalog.Table]bool{}
	views := map[catalog.Table]bool{}
	for _, t := range h.Tables {
		views[t.Inner()] = t.IsView() && !h.isShared(t)
	}
	add := func(o offer) {
		if h.get(o.Table) == nil && !isOffered[o.Table] && !spec.IsHostsOwn(o.Database) {
			o.isMadeByOthers = o.isMadeByOthers || o.IsInner() && !views[o.Table]
			isOffered[o.Table], offers = true, append(offers, o)
		}
	}
	for _, donor := range donors {
		for _, t := range slices.Concat(donor.Functions, donor.Databases, donor.Tables) {
			// Each replica would run such a view, and add the same rows. Only a Replicated database has them take turns.
			_, replica := placeOf(h.Name)
			runsOnce := addsOnASchedule(t) && !donor.isShared(t) && (replica > 0 || slices.Contains(c.peersOf(h), donor))
			// A table that Keeper has for a database which the host has is on its way, unless the host is the one to make it again.
			isComing := donor.isShared(t) && h.database(t.Database) != nil
			if !runsOnce && !isComing && !strings.Contains(t.Definition, "'[HIDDEN]'") {
				add(offer{from: donor, held: t, isMadeByOthers: donor.isShared(t)})
			}
		}
	}
	// A table that was renamed while the host was away comes under its new name.
	isDonated := map[string]bool{}
	for _, donor := range donors {
		for _, t := range where(donor.Tables, func(t *held) bool { return t.Path != "" && !t.IsInner() }) {
			isDonated[t.Path] = true
		}
	}
	for _, t := range h.Noted {
		database := h.database(t.Database)
		if path, _ := t.PlaceOn(h.Macros); isDonated[path] || t.Name != "" && database != nil && slices.Contains(database.Recorded, t.Name) || h.isShared(t) && t.IsInner() {
			continue
		}
		add(offer{from: h, held: t, isNoted: true, isMadeByOthers: t.Name != "" && database == nil})
	}
	for _, o := range c.broughtBack(h) {
		add(o)
	}
	for _, t := range h.Declared {
		// The Step databases makes one that has no tables yet.
		hasTables := func(other *held) bool { return other.Database == t.Database && other.Name != "" }
		add(offer{from: h, held: t, isMadeByOthers: t.Name != "" || !slices.ContainsFunc(h.Declared, hasTables)})
	}
	return offers
}

// createLacking creates all that a host lacks. A failed one is tried again after any other succeeds, because a view may need a table that comes later.
func (c *Cluster) createLacking(h *Host, m *Memory) (p Plan) {
	offers := where(c.lacking(h), func(o offer) bool { return !o.isMadeByOthers })
	order := func(o offer) int {
		return slices.Index([]bool{o.Database == "", o.Name == "", o.Engine != "Dictionary" && !strings.HasSuffix(o.Engine, "View"), o.Engine == "Dictionary", true}, true)
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return order(a) - order(b) })
	var founders map[string]*Host
	var living map[string][]replica
	for _, o := range offers {
		path, member := o.PlaceOn(h.Macros)
		if o.isNoted && o.Name != "" {
			if founders == nil {
				founders, living = c.founders(), c.takeCensus().living
			}
			if r := first(living[path], func(r replica) bool { return r.Table == o.Table }); r.held != nil && !h.isShared(o.held) {
				// Use the living replica's definition, as the table may have been altered since the note was taken.
				o.from, o.held = r.host, r.held
			} else if founder := founders[map[bool]string{true: o.String(), false: path}[h.isShared(o.held)]]; founder != nil && founder != h && (h.isShared(o.held) || living[path] == nil) {
				p.add(wait("%s waits until %s has made %s again", h.Name, founder.Name, o.Table))
				continue
			}
		}
		if path != "" && o.from != h && o.Path == path && o.Replica != member && !slices.Contains(h.Nodes[path+"/replicas"], o.Replica) && !o.isNoted {
			p.add(wait("%s and %s do not see the same Keeper yet", h.Name, o.from.Name))
			continue
		}
		p.add(h.attempt(o, m))
	}
	return p
}

// founders says which host creates each lost table first. The key is the table's Keeper path, or its name in a Replicated database.
// The host with the rows goes first, because its definition matches them.
func (c *Cluster) founders() map[string]*Host {
	founders := map[string]*Host{}
	answering := where(c.Hosts, (*Host).answers)
	for _, h := range answering {
		for _, stage := range h.stages(owedPrefix) {
			if l := labelOf(stage); slices.ContainsFunc(h.Noted, func(noted *held) bool { return noted.Table == l.For }) {
				founders[l.Path], founders[l.For.String()] = cmp.Or(founders[l.Path], h), cmp.Or(founders[l.For.String()], h)
			}
		}
	}
	for _, h := range answering {
		for _, noted := range h.Noted {
			founders[noted.String()] = cmp.Or(founders[noted.String()], h)
		}
	}
	delete(founders, "")
	return founders
}

// attempt creates one offer. If that keeps failing, the host goes without it, unless the host would then miss rows.
func (h *Host) attempt(o offer, m *Memory) (p Plan) {
	made := *o.held
	if adds, replaces := made.Refreshes(); o.isNoted && (adds || replaces) {
		// EMPTY skips the first refresh, as the view's target still has the rows of the last one.
		made.Definition = strings.TrimSuffix(made.Definition, made.Query()) + " EMPTY" + made.Query()
	}
	create := h.create(&made)
	create.IsAttempt = true
	last, hasFailed := m.failed[create.key]
	switch isNeeded := strings.HasPrefix(o.Engine, "Replicated") || o.IsView() || o.isNoted && o.HasParts(); {
	case made.Name == "" && codeOf(last.err) == fileExists:
		// An update was killed after it had detached this one, in order to drop it.
		delete(m.failed, create.key)
		return act(h.run(Other, "attach", made.Table, "ATTACH DATABASE "+quoted(made.Table)))
	case !hasFailed || last.after < m.made:
		return act(create)
	case isNeeded:
		remedy := "Make it on " + h.Name + " by hand, or fix or drop it on " + o.from.Name + ", and run pulumi up."
		if o.from == h {
			remedy = "Make it there by hand, and run pulumi up."
		}
		p = wait("Could not create %s on %s as %s has had it", shown(o.Table), h.Name, o.from.Name).or(shortPatience/2, "%s", remedy)
		p.WaitsFor.Err, p.Actions = last.err, []Action{create}
	case o.isNoted:
		m.lost[shown(o.Table)] = true
	}
	return p
}
