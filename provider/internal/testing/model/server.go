// Package model is a cluster in memory: hosts, their parts, and Keeper. Tests run the real planners against it, with any faults in any order.
//
// It has only as much of ClickHouse as decides where rows are. A test on loopback holds it to real servers.
package model

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// Row is one acknowledged row. Two may have the same value, and their parts are then byte for byte alike.
type Row struct{ ID, Value int }

type part struct {
	catalog.Part
	rows []Row
}

func newPart(r catalog.Range, level int64, rows []Row) part {
	values := make([]int, len(rows))
	for i, row := range rows {
		values[i] = row.Value
	}
	slices.Sort(values)
	name := fmt.Sprintf("%s_%d_%d_%d", r.Partition, r.Min, r.Max, level)
	return part{catalog.Part{Range: r, Name: name, Checksum: fmt.Sprint(values), Level: level, Rows: int64(len(rows)), IsActive: true}, rows}
}

type detachedPart struct {
	folder string
	part
}

// table is a table or a database on one host.
type table struct {
	// def has only what its definition says.
	def      catalog.Held
	parts    []part
	detached []detachedPart
	// nextBlock is for a plain table.
	nextBlock int64
	// lags is set while it fetches nothing.
	lags bool
}

func (t *table) active() []part {
	return slices.DeleteFunc(slices.Clone(t.parts), func(p part) bool { return !p.IsActive })
}

// add makes a part active, in place of those that it contains.
func (t *table) add(p part) {
	t.outdate(p.Range)
	p.IsActive = true
	t.parts = append(t.parts, p)
}

func (t *table) outdate(r catalog.Range) {
	for i := range t.parts {
		t.parts[i].IsActive = t.parts[i].IsActive && !r.Contains(t.parts[i].Range)
	}
}

func (t *table) covering(r catalog.Range) (part, bool) {
	if at := slices.IndexFunc(t.parts, func(p part) bool { return p.IsActive && p.Contains(r) }); at >= 0 {
		return t.parts[at], true
	}
	return part{}, false
}

// entry is one task of a replica: to get a part, or to drop a range.
type entry struct {
	catalog.Range
	level int64
	drops bool
	// sources are set for a merge.
	sources []string
}

// record is what Keeper has of one replica.
type record struct {
	parts  []catalog.Part
	queue  []entry
	isLost bool
}

// node is what Keeper has of one replicated table or database.
type node struct {
	replicas  map[string]*record
	nextBlock int64
	fence     string
	// tables are those of a database.
	tables map[string]catalog.Held
}

type host struct {
	name  string
	shard int
	// A host with no volume has no claim either.
	volume                    string
	state                     catalog.VolumeState
	isUp, isClosed, isRetired bool
	tables                    map[catalog.Table]*table
	noted                     map[catalog.Table]catalog.Held
}

func (h *host) macros() map[string]string {
	return map[string]string{"shard": fmt.Sprint(h.shard), "replica": h.name}
}

func (h *host) sorted() []*table {
	return slices.SortedFunc(maps.Values(h.tables), func(a, b *table) int {
		return cmp.Or(cmp.Compare(a.def.Database, b.def.Database), cmp.Compare(a.def.Name, b.def.Name))
	})
}

// recordOf returns nil for a plain table, and for an orphan.
func (c *Cluster) recordOf(t *table) *record {
	if t == nil || c.keeper[t.def.Path] == nil {
		return nil
	}
	return c.keeper[t.def.Path].replicas[t.def.Replica]
}

var errReadOnly = errors.New("the table is missing or read-only")

func (c *Cluster) isWritable(t *table) bool {
	return t != nil && (t.def.Path == "" || c.recordOf(t) != nil && !c.recordOf(t).isLost)
}

// create makes a table or a database on one host. A new replica is to get what the record of another has.
func (c *Cluster) create(h *host, def catalog.Held) error {
	if h.tables[def.Table] != nil || def.Name != "" && h.tables[catalog.Table{Database: def.Database}] == nil {
		return fmt.Errorf("%s exists, or its database does not", def.Table)
	}
	def = catalog.Held{Table: def.Table, UUID: def.UUID, Engine: def.Engine, EngineFull: def.EngineFull, Comment: def.Comment}
	if def.Path, def.Replica = def.PlaceOn(h.macros()); def.Path != "" {
		n := cmp.Or(c.keeper[def.Path], &node{replicas: map[string]*record{}, tables: map[string]catalog.Held{}})
		if c.keeper[def.Path] = n; n.replicas[def.Replica] != nil {
			return fmt.Errorf("the replica %s of %s exists", def.Replica, def.Table)
		}
		own := &record{}
		own.imitate(c.sourceIn(n))
		n.replicas[def.Replica] = own
	}
	h.tables[def.Table] = &table{def: def}
	return nil
}

// sourceIn prefers a replica that runs.
func (c *Cluster) sourceIn(n *node) (source *record) {
	for _, name := range slices.Sorted(maps.Keys(n.replicas)) {
		if h := c.hosts[name]; !n.replicas[name].isLost && (source == nil || h != nil && h.isUp && c.has(h, n.replicas[name])) {
			source = n.replicas[name]
		}
	}
	return source
}

func (c *Cluster) has(h *host, r *record) bool {
	for _, t := range h.tables {
		if c.recordOf(t) == r {
			return true
		}
	}
	return false
}

func (r *record) imitate(source *record) {
	if source != nil {
		for _, p := range source.parts {
			r.queue = append(r.queue, entry{Range: p.Range, level: p.Level})
		}
		r.queue = append(r.queue, source.queue...)
	}
}

func (c *Cluster) forget(path, member string) {
	if n := c.keeper[path]; n != nil {
		// A table or a database goes with its last replica.
		if delete(n.replicas, member); len(n.replicas) == 0 {
			delete(c.keeper, path)
		}
	}
}

func (c *Cluster) drop(h *host, name catalog.Table) {
	for _, t := range h.sorted() {
		if t.def.Table == name || name.Name == "" && t.def.Database == name.Database {
			c.forget(t.def.Path, t.def.Replica)
			delete(h.tables, t.def.Table)
		}
	}
}

// announce gives each other replica a task.
func (c *Cluster) announce(t *table, e entry) {
	if own := c.recordOf(t); own != nil {
		for _, r := range c.keeper[t.def.Path].replicas {
			if r != own && !r.isLost {
				r.queue = append(r.queue, e)
			}
		}
	}
}

func (c *Cluster) nextBlock(t *table) int64 {
	counter := &t.nextBlock
	if t.def.Path != "" {
		counter = &c.keeper[t.def.Path].nextBlock
	}
	*counter++
	return *counter
}

func (c *Cluster) insert(t *table, partition string, level int64, rows []Row) {
	block := c.nextBlock(t)
	r := catalog.Range{Partition: partition, Min: block, Max: block}
	t.add(newPart(r, level, rows))
	c.announce(t, entry{Range: r, level: level})
}

func (c *Cluster) dropPartition(t *table, partition string) {
	r := catalog.Range{Partition: partition, Max: c.nextBlock(t)}
	t.outdate(r)
	c.announce(t, entry{Range: r, drops: true})
}

// merge joins the parts of one partition, unless the host is waiting for one of them.
func (c *Cluster) merge(t *table, partition string) {
	sources := slices.DeleteFunc(t.active(), func(p part) bool { return p.Partition != partition })
	if !c.isWritable(t) || len(sources) < 2 || t.def.Path != "" && len(c.recordOf(t).queue) > 0 || strings.Contains(t.def.EngineFull, "max_replicated_merges_in_queue") {
		return
	}
	e := entry{Range: sources[0].Range}
	for _, p := range sources {
		e.Min, e.Max, e.level, e.sources = min(e.Min, p.Min), max(e.Max, p.Max), max(e.level, p.Level+1), append(e.sources, p.Name)
	}
	t.carryOut(e)
	c.announce(t, e)
}

// carryOut does a task with what the table has itself.
func (t *table) carryOut(e entry) bool {
	if _, isThere := t.covering(e.Range); e.drops || isThere {
		if e.drops {
			t.outdate(e.Range)
		}
		return true
	}
	var rows []Row
	sources := slices.DeleteFunc(t.active(), func(p part) bool { return !slices.Contains(e.sources, p.Name) })
	for _, p := range sources {
		rows = append(rows, p.rows...)
	}
	if e.sources == nil || len(sources) < len(e.sources) {
		return false
	}
	t.add(newPart(e.Range, e.level, rows))
	return true
}

// settle has the hosts that run do all that they can in the background.
func (c *Cluster) settle() {
	running := map[string][]*table{}
	var all []*table
	for _, h := range c.all {
		if h.isUp {
			c.followDatabases(h)
			for _, t := range h.sorted() {
				if c.recordOf(t) != nil && t.def.Name != "" {
					running[t.def.Path], all = append(running[t.def.Path], t), append(all, t)
				}
			}
		}
	}
	// The first round brings the records up to date, from which one that was lost starts again.
	for range 2 {
		for _, t := range all {
			c.work(t, running[t.def.Path])
		}
	}
}

func (c *Cluster) work(t *table, replicas []*table) {
	own := c.recordOf(t)
	var source *record
	if own.isLost {
		source = c.sourceIn(c.keeper[t.def.Path])
	}
	if source != nil {
		own.isLost, own.queue = false, nil
		for _, p := range t.active() {
			if !slices.ContainsFunc(source.parts, func(theirs catalog.Part) bool { return theirs.Name == p.Name }) {
				t.detached = append(t.detached, detachedPart{"clone_" + p.Name, p})
				t.parts = slices.DeleteFunc(t.parts, func(other part) bool { return p.Contains(other.Range) })
			}
		}
		own.imitate(source)
	}
	var left []entry
	for _, e := range own.queue {
		if e.drops {
			left = slices.DeleteFunc(left, func(earlier entry) bool { return e.Contains(earlier.Range) })
		}
		isDone := t.carryOut(e)
		for _, other := range replicas {
			if p, isThere := other.covering(e.Range); isThere && !isDone && !t.lags {
				t.add(p)
				isDone = true
			}
		}
		if !isDone {
			left = append(left, e)
		}
	}
	own.queue, own.parts = left, nil
	for _, p := range t.active() {
		own.parts = append(own.parts, p.Part)
	}
}

// followDatabases gives a host the tables that Keeper has for its Replicated databases.
func (c *Cluster) followDatabases(h *host) {
	database := h.tables[catalog.Table{Database: sharedDatabase}]
	if c.recordOf(database) == nil {
		return
	}
	wanted, byUUID := c.keeper[database.def.Path].tables, map[string]*table{}
	for name, t := range h.tables {
		if name.Database == sharedDatabase && name.Name != "" {
			byUUID[t.def.UUID] = t
			delete(h.tables, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		def := wanted[name]
		if t := byUUID[def.UUID]; t != nil {
			t.def.Name, t.def.Fence, h.tables[def.Table] = name, def.Fence, t
			delete(byUUID, def.UUID)
		} else {
			_ = c.create(h, def) // the table then stays missing, as on a server
		}
	}
	for _, t := range byUUID {
		c.forget(t.def.Path, t.def.Replica)
	}
}
