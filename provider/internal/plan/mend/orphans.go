package mend

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// An orphan is a replica of which Keeper has no record. SYSTEM RESTORE REPLICA would lose parts with identical content, so an orphan is dropped and created again.
//
// If Keeper still knows another replica, the orphan is simply dropped. Otherwise one orphan is chosen as the winner.
// Before it is dropped, the winner links its parts into a stage, which is a temporary table in spec.WorkDatabase.
// A stage is named copy_… while any orphan of that table is left. It is then renamed owed_…, and its rows are moved into the new table.
const (
	copyPrefix = "copy_"
	owedPrefix = "owed_"
)

// label says what a stage is for. It is stored as JSON in the stage's table comment.
type label struct {
	// Key is the replica.key of the table's orphans. Of is the winning orphan, whose parts the stage holds.
	Key string
	Of  catalog.Table
	// For is the table that its rows belong in, and Path where Keeper has that.
	For  catalog.Table
	Path string
}

func labelOf(stage *held) (l label) {
	_ = json.Unmarshal([]byte(stage.Comment), &l) // it is ours
	return l
}

func (h *Host) stages(prefix string) []*held {
	return where(h.Tables, func(t *held) bool { return t.Database == spec.WorkDatabase && strings.HasPrefix(t.Name, prefix) })
}

func (h *Host) hasWork() bool { return h.database(spec.WorkDatabase) != nil }

func (h *Host) hasOrphans() bool {
	return slices.ContainsFunc(h.Databases, h.isDoomedDatabase) || slices.ContainsFunc(h.Tables, h.isDoomed)
}

// isDoomedDatabase says whether a Replicated database must be created again, because it or one of its tables is an orphan.
// A host can drop the whole database for itself alone, whereas dropping one table would drop it on every host.
func (h *Host) isDoomedDatabase(database *held) bool {
	return h.database(database.Database).Path != "" && h.orphaned[database.Database]
}

// isDoomed says whether a table must be made again: it is an orphan, or in a database that must.
func (h *Host) isDoomed(t *held) bool {
	if t.Database == spec.PassingDatabase || t.Database == spec.WorkDatabase && !strings.HasPrefix(t.Name, owedPrefix) {
		return false
	}
	return t.IsOrphan() || h.misfits(t) || h.isShared(t) && h.isDoomedDatabase(h.database(t.Database))
}

// misfits says whether a stage is plain while its target table is replicated, or the reverse. Parts cannot move between those, so the rows are staged again.
// That happens if Keeper was lost when only some hosts had taken part in a conversion.
func (h *Host) misfits(stage *held) bool {
	if stage.Database != spec.WorkDatabase {
		return false
	}
	target := h.get(labelOf(stage).For)
	return target != nil && !h.isDoomed(target) && target.IsPlain() != stage.IsPlain()
}

// replica is a table on a host.
type replica struct {
	host *Host
	*held
}

// key is the same for all replicas of a table.
func (r replica) key() string {
	if r.Path == "" {
		return r.host.Name + "/" + r.UUID
	}
	return r.Path
}

func (r replica) stageName() catalog.Table {
	return catalog.Table{Database: spec.WorkDatabase, Name: copyPrefix + digest(r.Table, r.UUID)[:16]}
}

// fate is what becomes of a doomed table.
type fate struct {
	wins bool
	// isGone is set for one that the cluster has dropped meanwhile, and that is not made again.
	isGone    bool
	elsewhere []proof.Elsewhere
}

// census groups the cluster's tables by replica.key. doomed has the replicas that must be created again, and living has the others.
type census struct {
	doomed, living map[string][]replica
	// won has the stages whose orphan has been dropped.
	won map[string]replica
	// owed has the stages that are already named owed_…, and that the current Keeper knows. They keep a host that returns later from winning a second time.
	owed map[string]replica
	// shared has the Keeper path of each Replicated database that is not doomed, and the UUID of each table that is not.
	shared map[string]bool
}

func (c *Cluster) takeCensus() census {
	all := census{map[string][]replica{}, map[string][]replica{}, map[string]replica{}, map[string]replica{}, map[string]bool{}}
	for _, h := range where(c.Hosts, (*Host).answers) {
		for _, t := range h.Tables {
			if r := (replica{h, t}); h.isDoomed(t) && t.HasParts() {
				all.doomed[r.key()] = append(all.doomed[r.key()], r)
			} else if !h.isDoomed(t) {
				all.living[r.key()], all.shared[t.UUID] = append(all.living[r.key()], r), true
			}
		}
		for _, database := range h.Databases {
			all.shared[database.Path] = all.shared[database.Path] || !h.isDoomedDatabase(database)
		}
		for _, stage := range where(h.stages(owedPrefix), func(stage *held) bool { return stage.Path != "" && !stage.IsOrphan() }) {
			all.owed[labelOf(stage).Path] = replica{h, stage}
		}
		for _, stage := range h.stages(copyPrefix) {
			if of := h.get(labelOf(stage).Of); of == nil || !h.isDoomed(of) {
				all.won[labelOf(stage).Key] = replica{h, stage}
			}
		}
	}
	return all
}

// handOver drops the orphans of every host that answers, once their rows are safe. It then renames the stages to owed_….
func (c *Cluster) handOver(m *Memory) (p Plan) {
	busy := where(c.Hosts, func(h *Host) bool { return h.answers() && (h.hasOrphans() || h.stages(copyPrefix) != nil) })
	if busy == nil {
		return p
	}
	all, fates := c.takeCensus(), map[*held]fate{}
	for _, key := range slices.Sorted(maps.Keys(all.doomed)) {
		if stop := c.decide(key, all, fates); !stop.IsDone() {
			return stop
		}
	}
	for _, h := range busy {
		if stop := c.refuseWhatCannotBeCarried(h); !stop.IsDone() {
			return stop
		}
		// If a Replicated database is doomed on every host, a host that is down may have the only definition of one of its tables.
		isLost := func(database *held) bool { return h.isDoomedDatabase(database) && !all.shared[database.Path] }
		if holder := first(c.Hosts, (*Host).mayHold); holder != nil && (h.stages(copyPrefix) != nil || slices.ContainsFunc(h.Databases, isLost)) {
			return c.awaitHolder(holder, "may hold rows of a table that Keeper has lost")
		}
	}
	if !slices.ContainsFunc(busy, (*Host).hasOrphans) {
		for _, key := range slices.Sorted(maps.Keys(all.won)) {
			stage := all.won[key]
			p.add(act(stage.host.rename(stage.Table, catalog.Table{Database: spec.WorkDatabase, Name: owedPrefix + digest(stage.UUID)[:16]})))
		}
		return p
	}
	for _, h := range where(busy, (*Host).hasOrphans) {
		p.add(c.dropOrphans(h, all, fates, m))
	}
	return p
}

// decide gives each doomed replica of one table its fate, or says why it cannot.
func (c *Cluster) decide(key string, all census, fates map[*held]fate) Plan {
	doomed, living := all.doomed[key], all.living[key]
	settle := func(f fate) Plan {
		for _, r := range doomed {
			fates[r.held] = f
		}
		return Plan{}
	}
	if stage, hasWon := all.won[key]; hasWon {
		return settle(fate{elsewhere: []proof.Elsewhere{proof.Copy(stage.held)}})
	}
	one := doomed[0]
	var elsewhere []proof.Elsewhere
	for _, r := range living {
		if !slices.Contains(one.Members, r.Replica) {
			return wait("%s and %s do not see the same Keeper yet", one.host.Name, r.host.Name)
		}
		elsewhere = append(elsewhere, proof.Replica(r.held))
	}
	if stage, isOwed := all.owed[key]; isOwed {
		return settle(fate{elsewhere: append(elsewhere, proof.Copy(stage.held))})
	}
	// An empty table that a client has created on a new volume does not count as a living replica.
	isLiving := slices.ContainsFunc(living, func(r replica) bool { return r.host.State != catalog.New || r.Rows() > 0 })
	if isLiving || slices.ContainsFunc(one.Members, func(member string) bool { return c.hostOf(member) == "" && member != one.Replica }) {
		return settle(fate{elsewhere: elsewhere})
	}
	if database := one.host.database(one.Database); one.host.isShared(one.held) && all.shared[database.Path] && !all.shared[one.UUID] {
		return settle(fate{isGone: true})
	}
	if holder := first(c.Hosts, (*Host).mayHold); holder != nil {
		return c.awaitHolder(holder, "may hold rows of "+one.String()+", which Keeper has lost")
	}
	// A host that was removed has missed later drops and deletes. It can win only if no host of its shard is more up to date.
	rivals := where(doomed, func(r replica) bool { return r.host.State != catalog.Removed })
	if isBetter := func(h *Host) bool { return h.answers() && rank(h) > rank(one.host) }; rivals == nil && one.Path != "" && one.Database != spec.WorkDatabase &&
		slices.ContainsFunc(c.peersOf(one.host), isBetter) {
		return settle(fate{isGone: true})
	} else if rivals == nil {
		rivals = doomed
	}
	winner, stop := c.choose(rivals)
	if stop.IsDone() {
		settle(fate{elsewhere: []proof.Elsewhere{proof.Replica(winner.held)}})
		fates[winner.held] = fate{wins: true}
	}
	return stop
}

// choose returns the replica that has everything that the others have. If there is none, the user must name the winner with a token.
func (c *Cluster) choose(rivals []replica) (replica, Plan) {
	for _, r := range rivals {
		if !slices.ContainsFunc(rivals, func(other replica) bool { return other != r && !includes(r.held, other.held) }) {
			return r, Plan{}
		}
	}
	var counts []string
	tokenOf := func(r replica) string { return token("winner", strconv.FormatInt(r.host.TreeMadeAt, 10), r.host.Name) }
	for _, r := range rivals {
		if c.allows(tokenOf(r)) {
			return r, Plan{}
		}
		counts = append(counts, fmt.Sprintf("%d rows on %s", r.Rows(), r.host.Name))
	}
	fullest := slices.MaxFunc(rivals, func(a, b replica) int { return int(a.Rows() - b.Rows()) })
	return replica{}, refuse("Keeper has lost %s, and each replica has rows that another lacks: it has %s. Name the host whose rows to keep. "+
		"What only the others have is set aside in their database %s. For the one with the most, add allowChanges: [%q]",
		fullest.Table, plan.Some(counts), spec.AsideDatabase, tokenOf(fullest))
}

// includes says whether t has all the rows of other. Where checksums cannot tell, it compares the parts' names.
// That is enough to pick the winner, because a loser still needs a proof before it drops anything.
func includes(t, other *held) bool {
	own := activeOf(t)
	_, missing := proof.Of(other.Parts, proof.Replica(t))
	return !slices.ContainsFunc(missing, func(p catalog.Part) bool {
		var rows, blocks int64
		for _, inside := range own[p.Partition] {
			if p.Contains(inside.Range) && inside.Name != p.Name && inside.Mutation >= p.Mutation {
				rows, blocks = rows+inside.Rows, blocks+inside.Max-inside.Min+1
			}
		}
		return !own.covers(p) && blocks != p.Max-p.Min+1 && (rows != p.Rows || !own.reaches(p.Name))
	})
}

func isPatch(p catalog.Part) bool { return p.IsActive && strings.HasPrefix(p.Partition, "patch-") }

func rowsToken(of string) string { return token("rows", url.QueryEscape(of), "none") }

// flawOf describes the data of a table that is not in its parts, and so cannot be carried over. It is empty if there is none.
func flawOf(t *held) string {
	switch {
	case t.HasRows:
		return "the rows of a " + t.Engine + " table"
	case slices.ContainsFunc(t.Parts, isPatch):
		return "lightweight updates that have not been applied"
	}
	return ""
}

// refuseWhatCannotBeCarried refuses a doomed table that could not be created again with all its data. It runs before the host leaves the Service.
func (c *Cluster) refuseWhatCannotBeCarried(h *Host) Plan {
	for _, t := range where(h.Tables, h.isDoomed) {
		if strings.Contains(t.Definition, "'[HIDDEN]'") {
			return refuse("%s must make %s again, and does not show the password in its definition. Remove display_secrets_in_show_and_select from serverSettings and files", h.Name, t.Table)
		}
		flaw := flawOf(t)
		if flaw != "" && !c.allows(rowsToken(t.String())) {
			return refuse("Keeper has no record of %s on %s, so it must be made again, and %s cannot be carried over. "+
				"On each host, first copy its rows into a table of an Atomic database with INSERT … SELECT. Then add allowChanges: [%q]", t.Table, h.Name, flaw, rowsToken(t.String()))
		}
		if flaw != "" {
			t.HasRows, t.Parts = false, slices.DeleteFunc(t.Parts, isPatch)
		}
	}
	return Plan{}
}

// dropOrphans takes a host out of the Service, and drops each orphan whose rows are secure.
func (c *Cluster) dropOrphans(h *Host, all census, fates map[*held]fate, m *Memory) (p Plan) {
	if h.isWhole() {
		// A host that lacks every record, while a peer has them, has been away from the cluster.
		lives := func(t *held) bool { return t.Path != "" && !t.IsOrphan() }
		hasPeer := slices.ContainsFunc(c.peersOf(h), func(peer *Host) bool {
			isSuccessor := c.Volumes[c.ClaimOf(peer.Name)] != "" && c.Volumes[c.ClaimOf(h.Name)] == ""
			return peer.isWhole() && !peer.hasOrphans() && (isSuccessor || slices.ContainsFunc(peer.Tables, lives))
		})
		if hasPeer && !slices.ContainsFunc(slices.Concat(h.Databases, h.Tables), lives) {
			return act(h.mark(catalog.Removed))
		}
		return act(h.mark(catalog.Returned))
	}
	if h.Serves {
		return wait("%s is leaving the Service, to make its tables again", h.Name).or(0, "Check that its readiness probe runs.")
	}
	if !h.hasWork() {
		return act(h.open(spec.WorkDatabase)...)
	}
	proofs := map[string][]proof.Proof{}
	for _, t := range where(h.Tables, h.isDoomed) {
		given, actions := holdsNothing(t), []Action(nil)
		if t.HasParts() {
			given, actions = h.carry(replica{h, t}, fates[t], m)
		}
		p.add(act(actions...))
		if proofs[t.Database] = append(proofs[t.Database], given); actions != nil || h.isShared(t) {
			continue
		}
		if fates[t].wins && hasBlockOffsets(t) {
			p.Warnings = append(p.Warnings, renumbered(t))
		}
		if !fates[t].isGone && t.Database != spec.WorkDatabase {
			p.add(act(h.note(t.Table, false)))
		}
		p.add(act(h.drop(t, given)))
	}
	for _, database := range where(h.Databases, h.isDoomedDatabase) {
		if given := proof.All(proofs[database.Database]...); given.IsGiven() {
			for _, t := range where(h.Tables, func(t *held) bool { return t.Database == database.Database && fates[t].wins && hasBlockOffsets(t) }) {
				p.Warnings = append(p.Warnings, renumbered(t))
			}
			p.add(act(h.note(database.Table, !all.shared[database.Path]), h.drop(database, given)))
		}
	}
	return p
}

func renumbered(t *held) string {
	return "The parts of " + t.String() + " have new numbers, so a lightweight UPDATE can change a second row too: use ALTER TABLE … UPDATE, or copy its rows into a new table."
}

// carry is Host.secure for a doomed table. The winner's rows go into its stage.
func (h *Host) carry(r replica, f fate, m *Memory) (proof.Proof, []Action) {
	stage := h.get(r.stageName())
	if stage != nil && (!f.wins || stage.IsOrphan()) {
		return proof.Proof{}, h.dispose(stage, m, proof.Copy(r.held))
	}
	if !f.wins {
		return h.secure(r.held, m, f.elsewhere...)
	}
	if stage == nil {
		// Even an empty table gets a stage, because the stage records which host has won.
		l := label{Key: r.key(), Of: r.Table, For: r.Table, Path: r.Path}
		if r.Database == spec.WorkDatabase {
			l.For, l.Path = labelOf(r.held).For, labelOf(r.held).Path
		}
		comment, _ := json.Marshal(l) // only plain data
		return proof.Proof{}, []Action{h.create(likeness(r.held, r.stageName(), m.uuid(h.Name, r.UUID, r.Table, m.made), (r.Path != "") != h.misfits(r.held), string(comment)))}
	}
	if _, missing := prove(r.Parts, proof.Copy(stage)); missing != nil {
		return proof.Proof{}, []Action{h.link(r.Table, stage.Table, batch(partitionsOf(missing)))}
	}
	return h.secure(r.held, m, proof.Copy(stage))
}

// repay moves the rows of the host's stages into their tables. Those tables must have been created again first.
func (h *Host) repay(m *Memory) (p Plan) {
	isPaid := map[*held]bool{}
	for _, stage := range h.stages(owedPrefix) {
		target := h.get(labelOf(stage).For)
		switch {
		case stage.Rows() == 0:
			p.add(act(h.dispose(stage, m)...))
		case target == nil || target.IsReadOnly || stage.IsReadOnly:
			p.add(wait("%s cannot write to %s yet, whose rows it has in %s", h.Name, labelOf(stage).For, stage.Table).
				or(longPatience, "If that table has been dropped, create it again, and run pulumi up."))
		case !isPaid[target]:
			// A server that dies during a move leaves the partition in both tables, so drop from the stage what the target already has.
			// A second stage may hold the same partition, so only one stage per target is handled in a round.
			isPaid[target] = true
			_, missing := prove(stage.Parts, proof.Copy(target))
			lacking := partitionsOf(missing)
			twice := where(stage.Parts, func(part catalog.Part) bool {
				_, isLacking := slices.BinarySearch(lacking, part.Partition)
				return part.IsActive && !isLacking
			})
			if given, _ := prove(twice, proof.Copy(target)); twice != nil {
				p.add(act(h.clear(Discard, stage.Table, partitionsOf(twice), given)))
			} else {
				p.add(act(h.move(stage.Table, target.Table, batch(lacking))))
			}
		}
	}
	return p
}
