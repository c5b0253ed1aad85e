package mend

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Turn is a group of tables that materialized views connect. They are converted together.
// Otherwise an insert that one of them refuses during its conversion would still leave rows in the others.
type Turn struct {
	// Tables also has the names that their copies get.
	Tables []catalog.Table
	// unrelated says whether an insert into a table of some name is sure not to reach them.
	unrelated func(name string) bool
	// refreshed has the tables that are never converted, as a view replaces them on a schedule.
	refreshed map[catalog.Table]bool
}

func (t Turn) String() string { return t.Tables[0].String() }

// side is a table under the name that users know. For a view, store is its inner table, or nil.
type side struct{ named, store *held }

func (h *Host) sideOf(t *held) side {
	if t != nil && t.IsView() {
		return side{t, h.get(t.Inner())}
	}
	return side{t, t}
}

func (s side) isPlain() bool      { return s.store != nil && s.store.IsPlain() }
func (s side) isReplicated() bool { return s.store != nil && s.store.Path != "" }

// spareName matches the name that the copy has until the exchange, and that the old table has after it.
var spareName = regexp.MustCompile(`^pulumi_convert_[0-9A-F]{32}$`)

func isSpare(t *held) bool {
	return spareName.MatchString(t.Name) && t.Database != spec.PassingDatabase
}

func isLeftOver(t *held) bool { return isSpare(t) || t.Fence != "" }

// takesPart says whether a conversion handles this table on this host. A host that is not whole takes part only with its Replicated databases, as their DDL reaches it anyway.
func (h *Host) takesPart(t *held) bool {
	return !spec.IsOwnDatabase(t.Database) && (h.isWhole() || h.isShared(t))
}

func (h *Host) hasPassing() bool { return h.database(spec.PassingDatabase) != nil }

func (c *Cluster) mayConvert(h *Host) bool {
	return h.hasPassing() ||
		slices.ContainsFunc(h.Tables, func(t *held) bool { return h.takesPart(t) && (isLeftOver(t) || c.Converts && t.IsPlain()) })
}

func (h *Host) canConvert(s side, refreshed map[catalog.Table]bool) bool {
	if !s.isPlain() || s.named.IsInner() || isSpare(s.named) || !h.takesPart(s.named) {
		return false
	}
	adds, replaces := s.named.Refreshes()
	engine := h.database(s.named.Database).Engine
	return (engine == "Atomic" || engine == "Replicated") && !adds && !replaces && !refreshed[s.named.Table] && !strings.Contains(s.store.Definition+s.named.Definition, "'[HIDDEN]'")
}

// groups is a union-find structure over tables.
type groups map[catalog.Table]catalog.Table

func (g groups) of(t catalog.Table) catalog.Table {
	above, isThere := g[t]
	if !isThere || above == t {
		g[t] = t
		return t
	}
	g[t] = g.of(above)
	return g[t]
}

func (g groups) join(a, b catalog.Table) { g[g.of(a)] = g.of(b) }

func byName(a, b catalog.Table) int {
	return cmp.Or(cmp.Compare(a.Database, b.Database), cmp.Compare(a.Name, b.Name))
}

// turns returns the turns that an earlier run has left unfinished, and those that have yet to begin.
func (c *Cluster) turns() (begun, fresh []Turn) {
	hosts := where(c.Hosts, func(h *Host) bool { return h.answers() && h.IsClose })
	if !slices.ContainsFunc(hosts, c.mayConvert) {
		return nil, nil
	}
	sets, refreshed := groups{}, map[catalog.Table]bool{}
	each := func(visit func(*Host, *held)) {
		for _, h := range hosts {
			for _, t := range where(h.Tables, h.takesPart) {
				visit(h, t)
			}
		}
	}
	each(func(_ *Host, t *held) {
		adds, replaces := t.Refreshes()
		if refreshed[t.Target()] = refreshed[t.Target()] || replaces; t.IsView() && !adds && !replaces {
			sets.join(t.Target(), t.Table)
		}
		for _, view := range t.Views {
			sets.join(view, t.Table)
		}
		if (t.HasParts() || t.IsView()) && !isSpare(t) && !t.IsInner() {
			sets.join(catalog.Table{Database: t.Database, Name: t.SpareName}, t.Table)
			sets.join(passingName(t), t.Table)
		}
	})
	isBegun, isDue, isLeaky, setsByName := map[catalog.Table]bool{}, map[catalog.Table]bool{}, map[catalog.Table]bool{}, map[string][]catalog.Table{}
	each(func(h *Host, t *held) {
		set := sets.of(t.Table)
		isBegun[set] = isBegun[set] || isLeftOver(t)
		isDue[set] = isDue[set] || c.Converts && h.canConvert(h.sideOf(t), refreshed)
		// Rows that go into an engine such as Distributed or Buffer can come out anywhere.
		isLeaky[set] = isLeaky[set] || !t.HasParts() && !t.IsView() && t.Engine != "Null"
		setsByName[t.Name] = append(setsByName[t.Name], set)
	})
	members := map[catalog.Table][]catalog.Table{}
	for _, t := range slices.SortedFunc(maps.Keys(sets), byName) {
		if !strings.HasPrefix(t.Name, ".inner") {
			members[sets.of(t)] = append(members[sets.of(t)], t)
		}
	}
	for _, set := range slices.SortedFunc(maps.Keys(members), byName) {
		turn := Turn{Tables: members[set], refreshed: refreshed, unrelated: func(name string) bool {
			return setsByName[name] != nil && !slices.ContainsFunc(setsByName[name], func(other catalog.Table) bool { return other == set || isLeaky[other] })
		}}
		// Put the spares last, so that the turn is named after one of the user's tables.
		slices.SortStableFunc(turn.Tables, func(a, b catalog.Table) int {
			return cmp.Compare(len(spareName.FindString(a.Name)), len(spareName.FindString(b.Name)))
		})
		if isBegun[set] {
			begun = append(begun, turn)
		} else if isDue[set] {
			fresh = append(fresh, turn)
		}
	}
	return begun, fresh
}

// passingName is the table through which rows reach a copy in a Replicated database.
func passingName(t *held) catalog.Table {
	return catalog.Table{Database: spec.PassingDatabase, Name: fmt.Sprintf("pulumi_convert_%.32s", strings.ToUpper(digest(t.Table)))}
}

// planTurns returns the turns to take, or what stands in their way.
func (c *Cluster) planTurns(m *Memory) Plan {
	if h := first(c.Hosts, func(h *Host) bool { return h.answers() && h.hasPassing() }); h != nil {
		return h.clearPassing(m)
	}
	begun, fresh := c.turns()
	if begun == nil && fresh == nil {
		return Plan{}
	}
	if p := c.awaitConvertible(); !p.IsDone() {
		return p
	}
	if !c.IsSettled && !slices.ContainsFunc(c.Hosts, func(h *Host) bool { return h.answers() && !h.isWhole() }) {
		return wait("The tables are converted once the operator is done")
	}
	if begun != nil {
		return Plan{Turns: begun}
	}
	if problem := c.problemOf(fresh); problem != "" {
		return refuse("%s", problem)
	}
	return Plan{Turns: fresh}
}

// awaitConvertible waits for each host that is down and may hold rows. The exception is a host that was removed earlier and is being added back.
// Such a host has no pod, comes after a replica that is not whole, and is in no whole host's configuration.
// The operator will not start it until that replica is ready, which needs the conversion, so waiting would deadlock.
func (c *Cluster) awaitConvertible() Plan {
	for _, h := range where(c.Hosts, (*Host).mayHold) {
		isAhead := func(peer *Host) bool { return peer.Name < h.Name && peer.answers() && !peer.isWhole() }
		isListed := func(other *Host) bool { return other.isWhole() && slices.Contains(other.Peers, h.Name) }
		if h.Pod != "" || !slices.ContainsFunc(c.peersOf(h), isAhead) || slices.ContainsFunc(c.Hosts, isListed) {
			return c.awaitHolder(h, "may hold the only rows of a table that is to be converted")
		}
	}
	return Plan{}
}

// Foresee lists the tables that an update would convert, and says what would stop that. replicas is how many there are now.
func (c *Cluster) Foresee(replicas int) (tables []string, problem string) {
	begun, fresh := c.turns()
	turns := slices.Concat(begun, fresh)
	for _, turn := range turns {
		for _, p := range where(c.pairsOf(turn), func(p pair) bool { return p.isDue }) {
			tables = append(tables, p.own.named.String())
		}
	}
	if holder := first(c.Hosts, (*Host).mayHold); holder != nil && c.Converts && replicas < c.Replicas {
		problem = "replicateTables: " + holder.Name + " does not answer, and may hold the only rows of a table. Get it running, or resume the cluster, before you add replicas"
	}
	return slices.Compact(slices.Sorted(slices.Values(tables))), cmp.Or(problem, c.problemOf(turns), c.rowsLeftBehind(replicas))
}

// rowsLeftBehind refuses to go from one host to several while a table that is not converted has rows.
func (c *Cluster) rowsLeftBehind(replicas int) string {
	allowing := token("replicas", "1", strconv.Itoa(c.Replicas))
	if !c.Converts || len(c.Hosts) != 1 || replicas != 1 || c.Replicas == 1 || !c.Hosts[0].answers() || c.allows(allowing) {
		return ""
	}
	h, refreshed := c.Hosts[0], map[catalog.Table]bool{}
	for _, t := range h.Tables {
		_, replaces := t.Refreshes()
		refreshed[t.Target()] = refreshed[t.Target()] || replaces
	}
	var left []string
	for _, t := range where(h.Tables, func(t *held) bool { return h.takesPart(t) && !t.IsInner() && !isSpare(t) }) {
		s := h.sideOf(t)
		if s.store != nil && (s.store.HasRows && s.store.Engine != "Buffer" && s.store.Engine != "Distributed" || s.isPlain() && s.store.Rows() > 0 && !h.canConvert(s, refreshed)) {
			left = append(left, fmt.Sprintf("%s (%s)", t.Table, s.store.Engine))
		}
	}
	if left == nil {
		return ""
	}
	return fmt.Sprintf("replicateTables: cannot replicate %s, whose rows would stay on the first host alone. Move them to a MergeTree table, or add allowChanges: [%q]", plan.Some(left), allowing)
}

func (c *Cluster) problemOf(turns []Turn) string {
	readers := map[string]*held{}
	for _, h := range where(c.Hosts, (*Host).answers) {
		for _, t := range h.Tables {
			for _, name := range innerName.FindAllString(t.Body(), -1) {
				readers[name] = t
			}
		}
	}
	for _, turn := range turns {
		pairs := c.pairsOf(turn)
		for _, p := range where(pairs, func(p pair) bool { return p.isDue }) {
			problem := cmp.Or(p.problem(pairs), c.feederProblem(turn))
			if reader := readers[p.own.store.Name]; reader != nil {
				problem = fmt.Sprintf("%s names the inner table of %s, which will get another name. Drop it, and create it again after the update", reader.Table, p.own.named.Table)
			}
			if problem != "" {
				return "replicateTables: " + problem
			}
		}
	}
	return ""
}

var (
	innerName    = regexp.MustCompile(`\.inner_id\.[0-9a-f-]{36}`)
	blockOffsets = regexp.MustCompile(`\benable_block_offset_column = '?(1|true)`)
	insertTarget = regexp.MustCompile("(?is)^\\s*INSERT\\s+INTO\\s+(?:TABLE\\s+)?(?:(?:\\w+|`[^`\\\\]+`|\"[^\"\\\\]+\")\\.)?(\\w+|`[^`\\\\]+`|\"[^\"\\\\]+\")(?:[\\s(]|$)")
)

// hasBlockOffsets says whether a table has parts that store the numbers of their inserts. In a new table, later inserts get the same numbers.
func hasBlockOffsets(t *held) bool {
	return blockOffsets.MatchString(t.EngineFull) && slices.ContainsFunc(t.Active(), func(p catalog.Part) bool { return p.Level > 0 || p.Mutation > 0 })
}

// problem says why a table cannot be converted as it is.
func (p pair) problem(all []pair) string {
	store, title := p.own.store, p.own.named.Table
	var holders []string
	for _, other := range where(p.replicasIn(all), func(other pair) bool { return other.own.isReplicated() || other.hasRows() }) {
		holders = append(holders, other.host.Name)
	}
	switch {
	case p.hasRows() && len(holders) > 1:
		return fmt.Sprintf("%s has separate rows on %s, and one replica's would replace the others'. Move them to one host with INSERT … SELECT FROM remote(…), "+
			"which must be the one with a Replicated table if any has. Once they are there, TRUNCATE the table on the others", title, plan.Some(holders))
	case store.Detached != nil:
		return fmt.Sprintf("%s has detached parts on %s, which would be deleted with the old table. See system.detached_parts, and use ALTER TABLE … ATTACH PART, "+
			"or DROP DETACHED PART for one that you do not need", store.Table, p.host.Name)
	case store.HasFailingMutation:
		return fmt.Sprintf("%s has a mutation that keeps failing on %s. See system.mutations, and end it with KILL MUTATION", store.Table, p.host.Name)
	case hasBlockOffsets(store):
		return fmt.Sprintf("%s has enable_block_offset_column, so after a conversion a lightweight UPDATE would change other rows too. "+
			"Copy its rows into a Replicated table with INSERT … SELECT, and EXCHANGE the two. Then drop the old one", title)
	case !strings.Contains(store.EngineFull, " SETTINGS "):
		return fmt.Sprintf("%s has the syntax from before 2018, and no backup can be taken of such a table once it is replicated. "+
			"Copy its rows into a table with ORDER BY, and EXCHANGE the two. Then drop the old one", title)
	}
	return ""
}

// feederProblem reports a writer that would not notice that the fence refuses its inserts, such as a queue engine or an asynchronous insert that nobody waits for.
func (c *Cluster) feederProblem(turn Turn) string {
	for _, h := range where(c.Hosts, (*Host).answers) {
		for _, name := range turn.Tables {
			if t := h.get(name); t != nil && len(t.Views) > 0 && slices.Contains([]string{"Kafka", "RabbitMQ", "NATS", "S3Queue", "AzureQueue", "FileLog"}, t.Engine) {
				return fmt.Sprintf("%s on %s inserts in the background, where an update cannot wait for it. Run DETACH TABLE … PERMANENTLY on it, and ATTACH TABLE after the update", t.Table, h.Name)
			}
		}
		if at := slices.IndexFunc(h.Unheard, turn.mayTake); at >= 0 && h.Unheard[at].User == "" {
			return h.Name + " has taken asynchronous inserts, and without a query_log it cannot tell whether their clients wait for them. Enable that log in systemLogs first"
		} else if at >= 0 {
			return fmt.Sprintf("within the last minute, the user %s has inserted on %s with wait_for_async_insert = 0. It would not hear that %s refuses inserts during its conversion, "+
				"and those rows would be lost. Have it wait for its inserts, or stop it. Run pulumi up a minute later", h.Unheard[at].User, h.Name, turn)
		}
	}
	return ""
}

// mayTake says whether a statement could add rows to one of the turn's tables. In doubt, it could.
func (t Turn) mayTake(w catalog.Write) bool {
	if !w.IsInsert {
		return slices.ContainsFunc(t.Tables, func(table catalog.Table) bool {
			return strings.Contains(w.Start, table.Name) || outsideWords.MatchString(table.Name)
		})
	}
	match := insertTarget.FindStringSubmatch(w.Start)
	return match == nil || !t.unrelated(strings.Trim(match[1], "`\""))
}
