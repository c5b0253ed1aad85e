package mend

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// record is an entry that Keeper may still have for a replica that no longer exists on any host.
type record struct {
	table        catalog.Table
	path, member string
}

func (r record) node() string { return r.path + "/replicas/" + r.member }

// recordsOf lists the records that a host's lost volume may have left in Keeper. The host cannot create its tables while they exist.
func (c *Cluster) recordsOf(h *Host) (records []record) {
	if h.isWhole() {
		return nil
	}
	inUse := map[record]bool{}
	for _, other := range where(c.shardOf(h), (*Host).answers) {
		for _, t := range slices.Concat(other.Databases, other.Tables) {
			inUse[record{path: t.Path, member: t.Replica}] = true
		}
	}
	for _, o := range c.lacking(h) {
		// A name without a macro is the same on every host, and that record is the donor's own.
		if path, member := o.PlaceOn(h.Macros); path != "" && !inUse[record{path: path, member: member}] && (o.Path != path || o.Replica != member) {
			records = append(records, record{o.Table, path, member})
		}
	}
	return records
}

// strangersOf lists the records of removed hosts. DDL in a Replicated database would wait for those hosts, and tables would keep their replication log for them.
func (c *Cluster) strangersOf(h *Host) (records []record) {
	if _, replica := placeOf(h.Name); replica > 0 || !h.isWhole() {
		return nil
	}
	for _, t := range slices.Concat(h.Tables, h.Databases) {
		for _, member := range t.Members {
			// One host is enough for a database, which all shards share.
			if host := c.hostOf(member); host != "" && !c.stays(host) && (t.Name != "" || h == c.Hosts[0]) {
				records = append(records, record{t.Table, t.Path, member})
			}
		}
	}
	return records
}

// unfetched lists the parts that Keeper has for a record, and that no replica in a host's shard has.
func (c *Cluster) unfetched(h *Host, r record, living map[string][]replica) []string {
	var tables []*held
	for _, each := range living[r.path] {
		tables = append(tables, each.held)
	}
	have := activeOf(tables...)
	return where(h.Nodes[r.node()+"/parts"], func(name string) bool { return !have.reaches(name) })
}

func (c *Cluster) describe(h *Host, records []record, living map[string][]replica) (parts []string) {
	for _, r := range records {
		for _, name := range c.unfetched(h, r, living) {
			parts = append(parts, r.table.String()+"/"+name)
		}
	}
	return parts
}

func (h *Host) existing(records []record) []record {
	return where(records, func(r record) bool { return slices.Contains(h.Nodes[r.path+"/replicas"], r.member) })
}

// forget drops records from Keeper, those of tables before those of databases. Otherwise a database could be created while its tables cannot, and would stay empty.
func (h *Host) forget(records []record) (p Plan) {
	records = slices.SortedStableFunc(slices.Values(records), func(a, b record) int { return cmp.Compare(min(len(b.table.Name), 1), min(len(a.table.Name), 1)) })
	for _, r := range records {
		if nodes := h.Nodes[r.node()]; slices.Contains(nodes, "is_active") || slices.Contains(nodes, "active") {
			return wait("Keeper still holds a session of the server that was %s", r.member).or(longPatience, "Check that no second server runs under that name.")
		}
		kind, from := "", "ZKPATH "+live.Literal(r.path)
		if r.table.Name == "" {
			kind = "DATABASE "
		}
		// A server refuses ZKPATH for a path that one of its own tables uses, so name that table instead.
		if own := h.get(r.table); own != nil && own.Path == r.path {
			from = noun(own) + " " + quoted(r.table)
		}
		forget := h.run(Forget, "take "+r.member+" out of Keeper for", r.table, "SYSTEM DROP "+kind+"REPLICA "+live.Literal(r.member)+" FROM "+from)
		forget.Made = &held{Path: r.path, Replica: r.member}
		p.add(act(forget))
	}
	return p
}

// forgetLostVolume drops the records of a host's lost volume from Keeper. First it rescues any lost parts that a peer still has as detached parts.
func (c *Cluster) forgetLostVolume(h *Host, _ *Memory) Plan {
	records, living := h.existing(c.recordsOf(h)), map[string][]replica{}
	for _, peer := range where(c.peersOf(h), (*Host).answers) {
		for _, t := range peer.Tables {
			living[t.Path] = append(living[t.Path], replica{peer, t})
		}
	}
	var p Plan
	for _, r := range records {
		if holder := first(c.peersOf(h), (*Host).mayHold); holder != nil && c.unfetched(h, r, living) != nil {
			return c.awaitHolder(holder, "may hold rows that "+h.Name+" has lost")
		}
		p.add(rescue(living[r.path], c.unfetched(h, r, living)))
	}
	if !p.IsDone() {
		return p
	}
	if p = h.forget(records); p.Changes() {
		if lost := c.describe(h, records, living); lost != nil {
			p.Warnings = []string{fmt.Sprintf("%s lost its volume, and no other replica had fetched %s. Check which of those rows are missing, and insert them again.", h.Name, plan.Some(lost))}
		}
	}
	return p
}

// rescuedLevel is the merge level that marks a detached part which an update is about to attach. No real merge reaches that level.
const rescuedLevel = 999999

// rescue attaches detached parts again. A replica that was down for long detaches each part that its source has merged since,
// and then fetches the merged part. If that part was lost with the source's volume, the detached parts are the only copy.
func rescue(replicas []replica, lost []string) (p Plan) {
	var tables []*held
	for _, r := range replicas {
		// A replica that is still read-only has not yet compared its parts with the source's.
		if tables = append(tables, r.held); r.IsReadOnly {
			return wait("%s has a read-only table, %s", r.host.Name, r.Table).or(longPatience, "Its log says why. Fix that, and run pulumi up.")
		}
	}
	have := activeOf(tables...)
	type clone struct {
		replica
		catalog.DetachedPart
	}
	var clones []clone
	for _, r := range replicas {
		for _, part := range r.Detached {
			if part.Reason == "" && part.Level == rescuedLevel {
				attach := r.host.run(Attach, "attach a part of", r.Table, "ALTER TABLE "+quoted(r.Table)+" ATTACH PART "+live.Literal(part.Name)+" SETTINGS insert_deduplicate = 0")
				attach.Parts = []string{part.Name}
				p.add(act(attach))
			}
			isLost := slices.ContainsFunc(lost, func(name string) bool { return catalog.RangeOf(name).Contains(part.Range) })
			if part.Reason == "clone" && isLost && !slices.ContainsFunc(have[part.Partition], func(own catalog.Part) bool { return own.Meets(part.Range) }) {
				clones = append(clones, clone{r, part})
			}
		}
	}
	if !p.IsDone() {
		return p
	}
	slices.SortStableFunc(clones, func(a, b clone) int { return cmp.Compare(b.Max-b.Min, a.Max-a.Min) })
	var chosen []clone
	var marks Plan
	for _, each := range clones {
		shift := each.host.run(Shift, "rename a detached part of", each.Table)
		folder := path.Dir(path.Clean(each.Folder))
		// An attached part gets a new block number, so an overlap with another detached part cannot be detected afterwards. Rename the overlapping parts to ignored_… first.
		if slices.ContainsFunc(chosen, func(other clone) bool { return other.Meets(each.Range) }) {
			shift.Parts = []string{each.Folder, path.Join(folder, "ignored_"+strings.TrimPrefix(path.Base(each.Folder), "clone_"))}
			p.add(act(shift))
			continue
		}
		shift.Parts = []string{each.Folder, path.Join(folder, fmt.Sprintf("%s_%d_%d_%d", each.Partition, each.Min, each.Max, rescuedLevel))}
		chosen = append(chosen, each)
		marks.add(act(shift))
	}
	if p.IsDone() {
		return marks
	}
	return p
}

// forgetRemoved drops the records of removed hosts from Keeper. It does nothing until the operator is done, as the operator is what stops those hosts.
func (c *Cluster) forgetRemoved(*Memory) (p Plan) {
	if !c.IsSettled {
		return p
	}
	var living map[string][]replica
	for _, h := range c.Hosts {
		byHost := map[string][]record{}
		for _, r := range c.strangersOf(h) {
			byHost[c.hostOf(r.member)] = append(byHost[c.hostOf(r.member)], r)
		}
		for _, removed := range slices.Sorted(maps.Keys(byHost)) {
			if living == nil {
				living = c.takeCensus().living
			}
			own, lost := h.forget(byHost[removed]), c.describe(h, byHost[removed], living)
			if _, replica := placeOf(removed); own.Changes() && lost != nil && c.HasClaim(removed) && !c.allows(rowsToken(removed)) {
				// Those that the replicas have dropped are on record for a moment longer.
				return wait("%s was removed, and only its volume has %s", removed, plan.Some(lost)).or(shortPatience/2,
					"Set replicas to %d until those are fetched. To go on without them, add allowChanges: [%q].", replica+1, rowsToken(removed))
			} else if own.Changes() && lost != nil {
				own.Warnings = []string{fmt.Sprintf("%s went before another replica had fetched %s, so insert those rows again.", removed, plan.Some(lost))}
			}
			p.add(own)
		}
	}
	return p
}
