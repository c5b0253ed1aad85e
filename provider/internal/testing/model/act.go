package model

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// perform does what the statements of an action do on a server.
func (c *Cluster) perform(a mend.Action) error {
	h := c.hosts[a.Host]
	if !h.isUp || h.isClosed {
		return errors.New("it does not answer")
	}
	defer c.settle()
	t, to := h.tables[a.Table], h.tables[a.To]
	isDDL := slices.Contains([]mend.Verb{mend.Create, mend.Drop, mend.Exchange, mend.Fence}, a.Verb)
	if isDDL && a.Table.Database == sharedDatabase && a.Table.Name != "" {
		return c.share(h, a)
	}
	switch a.Verb {
	case mend.Mark:
		h.state = a.State
	case mend.Create:
		if t == nil || !spec.IsHostsOwn(a.Table.Database) || a.Table.Name != "" {
			return c.create(h, *a.Made)
		}
	case mend.Note:
		_ = c.create(h, catalog.Held{Table: catalog.NotesTable, Engine: "MergeTree"}) // it may be there
		for name, each := range h.tables {
			if name == a.Table || name.Database == a.To.Database {
				h.noted[name] = each.def
			}
		}
	case mend.Link, mend.Move:
		return c.transfer(a, t, to)
	case mend.Clear, mend.Discard:
		if !c.isWritable(t) {
			return errReadOnly
		}
		for _, id := range a.Parts {
			c.dropPartition(t, id)
		}
	case mend.Drop:
		if c.drop(h, a.Table); a.Table == (catalog.Table{Database: spec.WorkDatabase}) {
			clear(h.noted)
		}
	case mend.Rename, mend.Exchange:
		delete(h.tables, a.Table)
		if t.def.Table, h.tables[a.To] = a.To, t; to != nil {
			to.def.Table, h.tables[a.Table] = a.Table, to
		}
	case mend.Fence:
		if !c.isWritable(t) {
			return errReadOnly
		}
		if t.def.Fence = fenceText(a.Until); t.def.Path != "" {
			c.keeper[t.def.Path].fence = t.def.Fence
		}
	case mend.Forget:
		c.forget(a.Made.Path, a.Made.Replica)
	case mend.Shift:
		h.shift(t, a.Parts)
	case mend.Attach:
		at := slices.IndexFunc(t.detached, func(p detachedPart) bool { return p.folder == a.Parts[0] })
		c.insert(t, t.detached[at].Partition, 0, t.detached[at].rows)
		t.detached = slices.Delete(t.detached, at, at+1)
	case mend.Close:
		h.isClosed, h.isRetired = true, true
	}
	return nil
}

func fenceText(until int64) string {
	if until == 0 {
		return ""
	}
	return strconv.FormatInt(until, 10)
}

// share runs DDL in the Replicated database, which every host then follows.
func (c *Cluster) share(h *host, a mend.Action) error {
	database := h.tables[catalog.Table{Database: sharedDatabase}]
	if c.recordOf(database) == nil {
		return errReadOnly
	}
	tables := c.keeper[database.def.Path].tables
	def, isThere := tables[a.Table.Name]
	switch other := tables[a.To.Name]; {
	case a.Verb == mend.Drop:
		delete(tables, a.Table.Name)
	case isThere == (a.Verb == mend.Create):
		return fmt.Errorf("%s exists, or does not", a.Table)
	case a.Verb == mend.Create:
		tables[a.Table.Name] = *a.Made
	case a.Verb == mend.Exchange:
		def.Table, other.Table = a.To, a.Table
		tables[a.To.Name], tables[a.Table.Name] = def, other
	default:
		def.Fence = fenceText(a.Until)
		tables[a.Table.Name] = def
	}
	return nil
}

func (c *Cluster) transfer(a mend.Action, from, to *table) error {
	if from == nil || !c.isWritable(to) || a.Verb == mend.Move && (!c.isWritable(from) || (from.def.Path == "") != (to.def.Path == "")) {
		return errReadOnly
	}
	for _, id := range a.Parts {
		if a.Verb == mend.Link {
			c.dropPartition(to, id)
		}
		for _, p := range from.active() {
			if p.Partition == id {
				c.insert(to, id, p.Level, p.rows)
			}
		}
		if a.Verb == mend.Move {
			c.dropPartition(from, id)
		}
	}
	return nil
}

func folderOf(t *table, name string) string {
	return fmt.Sprintf("/store/%.3s/%s/detached/%s", t.def.UUID, t.def.UUID, name)
}

func (h *host) shift(from *table, folders []string) {
	for pair := range slices.Chunk(folders, 2) {
		at := slices.IndexFunc(from.detached, func(p detachedPart) bool { return folderOf(from, p.folder) == pair[0] })
		moved := detachedPart{path.Base(pair[1]), from.detached[at].part}
		from.detached = slices.Delete(from.detached, at, at+1)
		for _, to := range h.tables {
			if folderOf(to, moved.folder) == pair[1] {
				to.detached = append(to.detached, moved)
			}
		}
	}
}

func (c *Cluster) fenceOf(t *table) string {
	if c.recordOf(t) != nil && t.def.Database != sharedDatabase {
		return c.keeper[t.def.Path].fence
	}
	return t.def.Fence
}

// spareNames stands for the server's hash of a name.
var spareNames = map[string]string{}

func init() {
	for _, t := range Tables {
		spareNames[t.Name] = fmt.Sprintf("pulumi_convert_%032X", t.Name)
	}
}

func defined(def catalog.Held) *catalog.Held {
	def.Definition = "CREATE TABLE d.t UUID '" + def.UUID + "' (n UInt64) ENGINE = " + def.EngineFull
	return &def
}

// holdings is what catalog.ReadHoldings would return.
func (c *Cluster) holdings(h *host, sight catalog.Sight) *catalog.Holdings {
	found := &catalog.Holdings{State: h.state, Volume: h.volume, Now: c.now, Macros: h.macros(), TreeMadeAt: c.treeMadeAt, IsClose: sight.IsClose}
	for _, t := range h.sorted() {
		if t.def.Name != "" && sight.Only != nil && !slices.Contains(sight.Only, t.def.Table) && t.def.Database != spec.AsideDatabase {
			continue
		}
		seen := &catalog.Held{Table: t.def.Table, UUID: t.def.UUID, Engine: t.def.Engine, Path: t.def.Path, Replica: t.def.Replica}
		if sight.IsClose || t.def.Name == "" {
			seen = defined(t.def)
		}
		seen.Fence, seen.IsReadOnly = c.fenceOf(t), !c.isWritable(t)
		if n := c.keeper[t.def.Path]; n != nil && len(n.replicas) > 0 {
			seen.Members, seen.Recorded = slices.Sorted(maps.Keys(n.replicas)), slices.Sorted(maps.Keys(n.tables))
		}
		if t.def.Name == "" {
			found.Databases = append(found.Databases, seen)
			continue
		}
		if found.Tables = append(found.Tables, seen); !sight.IsClose {
			continue
		}
		seen.SpareName = spareNames[t.def.Name]
		for _, p := range t.parts {
			seen.Parts = append(seen.Parts, p.Part)
		}
		for _, p := range t.detached {
			reason, name, hasReason := strings.Cut(p.folder, "_"+p.Partition+"_")
			if !hasReason || reason[0] <= '9' {
				reason, name = "", p.folder
			}
			level, _ := strconv.ParseInt(name[strings.LastIndex(name, "_")+1:], 10, 64) // it is digits
			seen.Detached = append(seen.Detached, catalog.DetachedPart{Range: p.Range, Name: p.folder, Reason: reason, Level: level, Folder: folderOf(t, p.folder)})
		}
	}
	if sight.IsClose && sight.Only == nil {
		for _, name := range slices.SortedFunc(maps.Keys(h.noted), func(a, b catalog.Table) int { return strings.Compare(a.String(), b.String()) }) {
			def := h.noted[name]
			found.Noted = append(found.Noted, defined(catalog.Held{Table: name, UUID: def.UUID, Engine: def.Engine, EngineFull: def.EngineFull}))
		}
	}
	return found
}

// nodes is what catalog.ReadNodes would return.
func (c *Cluster) nodes(paths []string) map[string][]string {
	below := map[string][]string{}
	for _, p := range paths {
		root, rest, _ := strings.Cut(p, "/replicas")
		n := c.keeper[root]
		if member, isParts := strings.CutSuffix(strings.TrimPrefix(rest, "/"), "/parts"); n != nil && rest == "" {
			below[p] = slices.Sorted(maps.Keys(n.replicas))
		} else if n != nil && isParts && n.replicas[member] != nil {
			below[p] = nil
			for _, each := range n.replicas[member].parts {
				below[p] = append(below[p], each.Name)
			}
		}
	}
	return below
}
