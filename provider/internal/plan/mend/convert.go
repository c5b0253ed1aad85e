package mend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A conversion makes a replicated copy of each table, stops inserts with a fence, links the parts into the copy, and exchanges the two.
// ClickHouse's own ways to do that lose parts that are byte for byte alike.

// pair is a table on one host, together with its spare. The spare is the replicated copy before the exchange, and the old table after it.
type pair struct {
	host       *Host
	own, spare side
	// isDue is set if own is to be converted. isJoining is set if its rows are in a replicated table already.
	isDue, isJoining bool
}

func (p pair) name() catalog.Table { return cmp.Or(p.own.named, p.spare.named).Table }

func (p pair) spareName() catalog.Table {
	return catalog.Table{Database: p.own.named.Database, Name: p.own.named.SpareName}
}

func (p pair) hasRows() bool { return p.own.isPlain() && p.own.store.Rows() > 0 }

func (p pair) isShared() bool { return p.host.isShared(cmp.Or(p.own.named, p.spare.named)) }

// replicasIn lists the same table on each host of its shard.
func (p pair) replicasIn(all []pair) []pair {
	shard, _ := placeOf(p.host.Name)
	return where(all, func(other pair) bool {
		theirs, _ := placeOf(other.host.Name)
		return other.name() == p.name() && theirs == shard
	})
}

// reachedIn lists the pairs that a DDL statement for this one reaches. In a Replicated database that is every host's, and the statement is sent to the first.
func (p pair) reachedIn(all []pair) []pair {
	if !p.isShared() {
		return []pair{p}
	}
	return where(all, func(other pair) bool { return other.name() == p.name() })
}

func (c *Cluster) pairsOf(turn Turn) (pairs []pair) {
	for _, h := range where(c.Hosts, (*Host).answers) {
		isPaired := map[*held]bool{}
		// turn.Tables lists spares after their tables. A spare forms a pair of its own only if its table is gone.
		for _, name := range turn.Tables {
			t := h.get(name)
			if t == nil || !h.takesPart(t) || isPaired[t] {
				continue
			}
			if isSpare(t) {
				pairs = append(pairs, pair{host: h, spare: h.sideOf(t)})
				continue
			}
			p := pair{host: h, own: h.sideOf(t)}
			p.spare = h.sideOf(h.get(p.spareName()))
			p.isDue, isPaired[p.spare.named] = c.Converts && h.canConvert(p.own, turn.refreshed), true
			pairs = append(pairs, p)
		}
	}
	for i, p := range pairs {
		replicas := p.replicasIn(pairs)
		if !p.own.isPlain() || slices.ContainsFunc(replicas, pair.hasRows) {
			continue
		}
		// Keeper may list a replica of the copy that is none of the spares. That host has already exchanged its copy, or has lost its volume.
		// The copy may then hold the only rows that are left, so this table joins it.
		isSpares := func(member string) bool {
			return slices.ContainsFunc(replicas, func(other pair) bool { return other.spare.isReplicated() && other.spare.store.Replica == member })
		}
		isAdopted := p.spare.isReplicated() && slices.ContainsFunc(p.spare.store.Members, func(member string) bool { return !isSpares(member) })
		pairs[i].isJoining = isAdopted || slices.ContainsFunc(replicas, func(other pair) bool { return other.own.isReplicated() })
		pairs[i].isDue = p.isDue || isAdopted
	}
	return pairs
}

// Convert plans the next round of a turn. It needs a close look at the turn's tables.
func (c *Cluster) Convert(turn Turn, m *Memory) Plan {
	p := c.convert(turn, m)
	for i := range p.Actions {
		p.Actions[i].turn = turn.String()
	}
	return p
}

func (c *Cluster) convert(turn Turn, m *Memory) Plan {
	for _, p := range []Plan{c.awaitEarlier(nil), c.awaitConvertible()} {
		if !p.IsDone() {
			return p
		}
	}
	for _, h := range where(c.Hosts, (*Host).answers) {
		// The host has orphans, or a view that this turn does not know of. End the turn, so that the next look at all tables plans for them.
		if h.hasOrphans() || slices.ContainsFunc(h.Tables, func(t *held) bool {
			return slices.ContainsFunc(t.Views, func(view catalog.Table) bool { return !slices.Contains(turn.Tables, view) })
		}) {
			return Plan{}
		}
		if h.hasPassing() {
			return h.clearPassing(m)
		}
	}
	pairs, end := c.pairsOf(turn), Plan{}
	if o := m.givenUp[turn.String()]; o != nil {
		end = refuse("replicateTables: %s", o.What).or(0, "The tables take inserts again. Fix that, and run pulumi up.")
		end.WaitsFor.Err = o.Err
	} else if problem := c.problemOf([]Turn{turn}); problem != "" {
		end = refuse("%s", problem)
	}
	for i := range pairs {
		pairs[i].isDue = pairs[i].isDue && (end.IsDone() || pairs[i].isJoining && pairs[i].spare.isReplicated())
	}
	t := turnState{turn, pairs, where(pairs, func(p pair) bool { return p.isDue }), m}
	steps := []func() Plan{t.dropStale, t.awaitMutations, t.createCopies, t.fence, t.link, t.exchange}
	if t.due == nil {
		steps = []func() Plan{t.dropStale, t.finish}
	}
	for _, step := range steps {
		if p := step(); !p.IsDone() {
			return p
		}
	}
	return end
}

// clearPassing drops the intermediate tables of a conversion (see passingName), and then their database.
// One that a killed run has left behind holds a copy of another table's parts, which gives the proof for dropping it.
func (h *Host) clearPassing(m *Memory) (p Plan) {
	var others []proof.Elsewhere
	for _, t := range where(h.usersTables(), (*held).IsPlain) {
		others = append(others, proof.Copy(t))
	}
	for _, t := range where(h.Tables, func(t *held) bool { return t.Database == spec.PassingDatabase }) {
		p.add(act(h.dispose(t, m, others...)...))
	}
	if p.IsDone() {
		return act(h.drop(h.database(spec.PassingDatabase), proof.All()))
	}
	return p
}

type turnState struct {
	Turn
	all, due []pair
	*Memory
}

// dropSpares drops the spares of some pairs, each once every host that the statement reaches has its proof.
func (t turnState) dropSpares(pairs []pair, secure func(pair) (proof.Proof, []Action)) (p Plan) {
	for _, each := range pairs {
		reached := where(each.reachedIn(t.all), func(other pair) bool { return other.spare.named != nil })
		if reached[0].host != each.host {
			continue
		}
		var proofs []proof.Proof
		for _, other := range where(reached, func(other pair) bool { return other.spare.store != nil }) {
			given, actions := secure(other)
			proofs, p.Actions = append(proofs, given), append(p.Actions, actions...)
		}
		// Drop the inner table first. Dropping the view would drop it too, but without our setting that lifts the size limit on drops.
		if given := proof.All(proofs...); given.IsGiven() {
			for _, table := range slices.Compact([]*held{cmp.Or(each.spare.store, each.spare.named), each.spare.named}) {
				p.add(act(each.host.drop(table, given)))
			}
		}
	}
	return p
}

func (p pair) isExchanged() bool { return p.spare.isPlain() && p.own.isReplicated() }

// dropStale drops the copies that an earlier run has left. They are out of date, as their tables may have changed since.
func (t turnState) dropStale() Plan {
	return t.dropSpares(where(t.all, func(p pair) bool {
		isKept := p.isDue && p.spare.isReplicated() && (p.isJoining || p.spare.named.UUID == t.uuid(p.name()))
		return p.spare.named != nil && !p.isExchanged() && !isKept
	}), func(p pair) (proof.Proof, []Action) {
		var others []proof.Elsewhere
		for _, other := range where(p.replicasIn(t.all), func(other pair) bool { return other.own.store != nil }) {
			others = append(others, proof.Copy(other.own.store))
		}
		// Only the first replica sets the copy's rows aside. The others may count on that replica, and it counts on none of them.
		if one := first(p.replicasIn(t.all), func(other pair) bool { return other.spare.isReplicated() }); one.host != nil && one.host != p.host && one.spare.store.Path == p.spare.store.Path {
			others = append([]proof.Elsewhere{proof.Replica(one.spare.store)}, others...)
		}
		return p.host.secure(p.spare.store, t.Memory, others...)
	})
}

// awaitMutations waits for unfinished mutations. The copy would not continue them, so deleted rows would come back.
func (t turnState) awaitMutations() Plan {
	for _, p := range t.due {
		if p.own.store.IsMutating || slices.ContainsFunc(p.own.store.Parts, isPatch) {
			return wait("replicateTables: %s has an unfinished mutation or lightweight update on %s", p.own.store.Table, p.host.Name).
				or(0, "Wait for it, end it with KILL MUTATION, or run ALTER TABLE … APPLY PATCHES.")
		}
	}
	return Plan{}
}

// createCopies creates the replicated copies. It runs before the fence, so that inserts are not blocked while a host cannot reach Keeper.
func (t turnState) createCopies() (p Plan) {
	var hide Plan
	for _, each := range where(t.due, func(p pair) bool { return p.spare.named == nil }) {
		h, replicas := each.host, each.replicasIn(t.all)
		// All replicas get the definition of the one that is replicated already, or else of the one with the rows.
		model := cmp.Or(first(replicas, func(p pair) bool { return p.own.isReplicated() }), first(replicas, pair.hasRows), first(replicas, func(p pair) bool { return p.isDue }))
		if joined := first(replicas, func(p pair) bool { return p.spare.isReplicated() }); joined.host != nil && !model.own.isReplicated() {
			model.host, model.own = joined.host, joined.spare
		}
		create := h.create(t.copyOf(model.own, each))
		switch restart := h.run(Restart, "restart the server", catalog.Table{}, "SELECT throwIf(zookeeperSessionUptime() = 0, 'It has no Keeper yet')"); {
		case !t.done[h.hide(each.spareName()).key]:
			hide.add(act(h.hide(each.spareName())))
		case each.reachedIn(t.all)[0].host != h:
			p.add(wait("%s has not made the copy of %s yet", h.Name, each.name()))
		case model.own.isReplicated() && model.own.store.Fence != "":
			// Lift the fence first. A new replica must match the definition in Keeper, and a view that was created with the fence would keep it forever.
			p.add(act(model.host.fence(model.own.store.Table, 0)))
		case codeOf(t.failed[create.key].err) == noKeeper && !t.done[restart.key]:
			// A server that was started without Keeper connects to it after a reload, but makes no replicated table until it has restarted.
			// The operator would restart it only once a new replica is ready, which needs the converted tables.
			restart.IsAttempt = true
			p.add(act(restart))
		case codeOf(t.failed[create.key].err) == noKeeper:
			// The old server answers for a while yet.
			create.IsAttempt = true
			p.add(act(create))
			p.add(wait("%s is restarting, to take up its Keeper", h.Name))
		default:
			p.add(act(create))
		}
	}
	if !hide.IsDone() {
		return hide
	}
	return p
}

func (t turnState) copyOf(model side, p pair) *held {
	made := &held{Table: p.spareName(), UUID: t.uuid(p.name()), Engine: model.store.Engine, EngineFull: model.store.EngineFull}
	inner := t.uuid(p.name(), "inner")
	if model.isReplicated() {
		made.UUID, inner = model.named.UUID, model.store.UUID
	} else {
		made.Engine, made.EngineFull = "Replicated"+made.Engine, replicated(made.EngineFull)
	}
	columns, ending := model.store.Columns()
	start := "CREATE TABLE " + quoted(made.Table) + " UUID " + live.Literal(made.UUID)
	if model.named.IsView() {
		start, ending = strings.Replace(start, "TABLE", "MATERIALIZED VIEW", 1)+" TO INNER UUID "+live.Literal(inner), model.named.Query()
	}
	made.Definition = start + columns + " ENGINE = " + made.EngineFull + ending
	return made
}

// link makes each copy hold exactly the parts of its table.
// It also removes extra parts, because the copy of a view may have received rows from inserts that the original refused.
func (t turnState) link() (p Plan) {
	linked := t.linkedIn(t.String())
	for _, each := range where(t.due, func(p pair) bool { return !p.isJoining }) {
		h, own, spare, replicas := each.host, each.own.store, each.spare.store, each.replicasIn(t.due)
		// A TTL would take rows out of the copy before they are compared.
		if hold := h.run(Other, "hold the TTL of", spare.Table, "SYSTEM STOP TTL MERGES "+quoted(spare.Table)); strings.Contains(own.Definition, " TTL ") && !t.done[hold.key] {
			p.add(act(hold))
		}
		if cmp.Or(first(replicas, pair.hasRows), replicas[0]).host != h {
			continue
		}
		_, missing := prove(own.Parts, proof.Copy(spare))
		partitions, lacking, key := own.Partitions(), partitionsOf(missing), func(id string) string { return h.Name + own.UUID + id }
		has := func(ids []string, id string) bool { _, isThere := slices.BinarySearch(ids, id); return isThere }
		todo := batch(where(partitions, func(id string) bool { return !linked[key(id)] || has(lacking, id) }))
		extra := where(spare.Partitions(), func(id string) bool { return !has(partitions, id) || each.isShared() && has(todo, id) })
		if extra != nil {
			p.add(act(h.clear(Clear, spare.Table, extra, proof.Proof{})))
		}
		if len(todo) == 0 {
			continue
		}
		last := h.link(own.Table, spare.Table, todo)
		if passing := passingName(each.own.named); each.isShared() {
			p.add(act(append(h.open(spec.PassingDatabase), h.create(likeness(own, passing, t.uuid(h.Name, passing, t.made), true, "")), h.link(own.Table, passing, todo))...))
			last = h.move(passing, spare.Table, todo)
		}
		for _, id := range todo {
			last.linked = append(last.linked, key(id))
		}
		p.add(act(last))
	}
	return p
}

// exchange swaps each table with its copy, starting with the replicas that have rows.
// If the run is killed in between, the next one finds only empty plain tables, which can simply join the replicated ones.
func (t turnState) exchange() (p Plan) {
	pairs := where(t.due, func(p pair) bool { return p.hasRows() || p.isShared() })
	if pairs == nil {
		pairs = t.due
	}
	t.hasConverted = true
	for _, each := range where(pairs, func(p pair) bool { return p.reachedIn(t.all)[0].host == p.host }) {
		// The plugin may have been delayed since it looked, so the server checks that the fence still holds.
		guard := fmt.Sprintf("SELECT throwIf(toUnixTimestamp(now()) > %d, 'The fence has lapsed')", each.own.store.FencedUntil()-fenceMargin/2)
		exchange := each.host.run(Exchange, "exchange", each.name(), guard, "EXCHANGE TABLES "+quoted(each.name())+" AND "+quoted(each.spareName()))
		exchange.To = each.spareName()
		p.add(act(exchange))
	}
	return p
}

// finish drops the old tables, and lets inserts in again.
func (t turnState) finish() Plan {
	var kept Plan
	p := t.dropSpares(where(t.all, pair.isExchanged), func(p pair) (proof.Proof, []Action) {
		if given, _ := prove(p.spare.store.Parts, proof.Copy(p.own.store)); given.IsGiven() && p.spare.store.Detached == nil {
			return given, nil
		}
		kept = refuse("replicateTables: %s is converted, but %s no longer has the same parts in it as in the old table, %s. "+
			"Compare the two, and copy any rows that are missing. Once they are there, drop the old table, and run pulumi up", p.name(), p.host.Name, p.spare.named.Table)
		// Let admin read the old table, as the refusal asks the user to compare the two.
		if show := p.host.hide(p.spare.named.Table, spec.AdminUser); p.host.HasAdmin && !t.done["show "+show.key] {
			show.key = "show " + show.key
			return proof.Proof{}, []Action{show}
		}
		return proof.Proof{}, nil
	})
	if !p.IsDone() {
		return p
	}
	for _, each := range where(t.all, func(p pair) bool { return p.own.store != nil && p.own.store.HasParts() && p.spare.named == nil }) {
		if tidy := each.host.run(Other, "tidy up after", each.name(), "SYSTEM START MERGES "+quoted(each.own.store.Table), "SYSTEM START TTL MERGES "+quoted(each.own.store.Table),
			"DROP ROW POLICY IF EXISTS pulumi_copy ON "+quoted(each.spareName())+" FROM "+each.host.Directory); !t.done[tidy.key] {
			p.add(act(tidy))
		}
	}
	stores, isSender := t.stores()
	for _, r := range slices.Backward(where(stores, func(r replica) bool { return r.Fence != "" })) {
		if isSender[r.held] {
			p.add(act(r.host.fence(r.Table, 0)))
		} else {
			p.add(wait("%s still refuses inserts into %s", r.host.Name, r.Table).or(0, "Check that it reaches Keeper."))
		}
	}
	if p.IsDone() {
		return kept
	}
	return p
}
