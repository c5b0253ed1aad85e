package restore

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// With each of these at 0, a table never merges. So it keeps the rows that the backup counts, and no TTL deletes one.
var stillSettings = []string{"max_bytes_to_merge_at_max_space_in_pool", "max_number_of_merges_with_ttl_in_pool", "max_replicated_merges_in_queue"}

const noUUID = "00000000-0000-0000-0000-000000000000"

func (r *round) databaseOf(h Host, o *object) string {
	if found := h.Value.Tables[catalog.Table{Database: o.final.Database}]; found != nil {
		return found.Engine
	}
	return ""
}

func (r *round) hasUUIDs(h Host, o *object) bool {
	return r.databaseOf(h, o) == "Atomic" || r.databaseOf(h, o) == "Replicated"
}

// isView says whether the object comes back as a materialized view over its rows. One that is held back is a plain table until takeOver.
func (r *round) isView(o *object) bool {
	return o.model.Kind == view && r.IsWhole() && (!o.isActive || r.TakesOver)
}

// inner is the name under which a view looks for its inner table.
func (r *round) inner(h Host, o *object) catalog.Table {
	if r.hasUUIDs(h, o) {
		return catalog.Table{Database: o.final.Database, Name: ".inner_id." + r.ownUUID(o)}
	}
	return catalog.Table{Database: o.final.Database, Name: ".inner." + o.final.Name}
}

// storeOf finds the table that holds an object's rows. Depending on how far the restore is, it has its working name, an inner table's name or its final name.
func (r *round) storeOf(h Host, o *object) *catalog.Standing {
	found := cmp.Or(h.Value.Tables[r.working(o)], h.Value.Tables[r.inner(h, o)], h.Value.Tables[o.final])
	// A table that has waited for takeOver may have been converted since, and a refresh replaces a view's inner table.
	if found == nil || found.Table == o.final && found.UUID != r.storeUUID(o) && found.UUID != noUUID && !r.isFilled {
		return nil
	}
	return found
}

// add plans statements for a piece. A Replicated database passes those of the first host on to all others.
func (r *round) add(stage int, p *piece, what string, statements ...string) {
	h := r.byName[p.host]
	if r.databaseOf(h, p.object) == "Replicated" && p != p.pieces[0] {
		r.waits[stage] = fmt.Sprintf("%s has yet to %s %s", p.host, what, p.final)
		return
	}
	a := run(h, what+" "+p.final.String(), statements...)
	if p.Kind == "WINDOW VIEW" {
		// A server makes one only under its old analyzer.
		a.Statements[0].Settings = maps.Clone(a.Statements[0].Settings)
		a.Statements[0].Settings["allow_experimental_analyzer"] = "0"
	}
	r.due[stage] = append(r.due[stage], a)
}

func (r *round) head(verb, kind string, p *piece, name catalog.Table, id string) string {
	if !r.hasUUIDs(r.byName[p.host], p.object) {
		return verb + " " + kind + " " + name.Quoted() + " "
	}
	return verb + " " + kind + " " + name.Quoted() + " UUID " + live.Literal(id) + " "
}

func (r *round) plan(o *object) {
	switch isHeld := o.isActive && !r.TakesOver; {
	case r.isFilled && !o.isActive, isHeld && (!holdsRows(o.model) || hasOwnDisk(o.model)):
	case !holdsRows(o.model):
		for _, p := range o.pieces {
			r.define(p, "")
		}
	case r.fill(o):
		for _, p := range o.pieces {
			r.finish(p)
		}
	}
}

// define makes an object that holds no rows, or the view over an inner table. A view is attached, as that neither needs its source nor makes an inner table.
func (r *round) define(p *piece, innerUUID string) {
	if r.byName[p.host].Value.Tables[p.final] != nil {
		return
	}
	verb, stage := "CREATE", attaching
	// A view with parameters has no columns. ATTACH would then look for a stored definition, and CREATE does not read its source.
	if p.Kind == view && (p.Target != nil || innerUUID != "") || p.Kind == "VIEW" && len(p.Columns) > 0 {
		verb = "ATTACH"
	}
	if p.isActive {
		stage = starting
	}
	text := r.head(verb, p.Kind, p, p.final, r.ownUUID(p.object)) + p.Schedule
	if p.Target != nil {
		text += " TO " + catalog.Table{Database: p.Target[0], Name: p.Target[1]}.Quoted()
	} else if innerUUID != "" && innerUUID != noUUID {
		text += " TO INNER UUID " + live.Literal(innerUUID)
	}
	r.add(stage, p, "create", text+" "+p.Body())
}

// fill says whether every host has the table's rows, and plans what is missing.
func (r *round) fill(o *object) bool {
	var absent []*piece
	groups := map[string][]*piece{}
	for _, p := range o.pieces {
		h := r.byName[p.host]
		store, named := r.storeOf(h, o), h.Value.Tables[o.final]
		switch isOurs := named == store || named != nil && (named.UUID == r.ownUUID(o) || named.UUID == noUUID && o.model.Kind == view); {
		case named != nil && !isOurs:
			r.refusal = r.nameIsTaken(o, p.host)
			return false
		case store == nil && named == nil:
			absent = append(absent, p)
		case store == nil, store.Table != r.working(o):
			// No host is given the real name before all have the rows. Clients may have written since, so they are not counted again.
			return true
		case p.Engine == keeperMap:
			groups[""] = append(groups[""], p)
		default:
			groups[cmp.Or(store.Path, p.host)] = append(groups[cmp.Or(store.Path, p.host)], p)
		}
	}
	for _, p := range absent {
		d := asTable(p.Definition)
		for _, setting := range stillSettings {
			if hasParts(d) {
				d = d.With(setting, "0")
			}
		}
		r.add(creating, p, "create", r.head("CREATE", "TABLE", p, r.working(o), r.storeUUID(o))+d.Body())
	}
	isFull := absent == nil
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		isFull = absent == nil && r.fillGroup(groups[key]) && isFull
	}
	return isFull
}

// fillGroup is fill for hosts that replicate each other. The first loads the rows, and the others fetch them.
func (r *round) fillGroup(group []*piece) bool {
	p := group[0]
	h, wanted := r.byName[p.host], p.backedUp()
	rowsOn := func(p *piece) int64 { return *cmp.Or(r.storeOf(r.byName[p.host], p.object).Rows, new(int64(0))) }
	key, rows, working := p.host+" "+p.final.String(), rowsOn(p), r.working(p.object).Quoted()
	// A TimeSeries table merges its rows at once.
	isCounted := wanted.Rows >= 0 && p.Engine != timeSeries
	switch {
	case wanted.Rows == 0, isCounted && rows == wanted.Rows, !isCounted && (rows > 0 || r.done[key]):
		for _, other := range group[1:] {
			if isCounted && rowsOn(other) != rows {
				r.waits[loading] = fmt.Sprintf("%s has yet to fetch the rows of %s", other.host, p.final)
				return false
			}
		}
		return true
	case r.done[key]:
		r.refusal = fmt.Sprintf("%s: %s has %d rows of %s after restoring it, and backup %s counts %d. If its server has restarted, run pulumi up. Otherwise name another backup",
			r.Input(""), p.host, rows, p.source, r.BackupName, wanted.Rows)
	case rows > 0:
		// A server was stopped halfway. Only the backup has written to this table.
		r.due[clearing] = append(r.due[clearing], run(h, "empty the unfinished "+p.final.String(), "TRUNCATE TABLE "+working))
	case r.raiseVersion(p):
	case wanted.Saved != "":
		insert := run(h, "load the rows of "+p.final.String(), fmt.Sprintf("INSERT INTO %s (%s) SELECT %[2]s FROM s3(%s, 'Native')",
			working, strings.Join(p.StoredColumns(), ", "), r.Shelf.Address(r.BackupName+"/"+wanted.Saved)))
		settings := map[string]string{
			"insert_allow_materialized_columns": "1", "use_structure_from_insertion_table_in_table_functions": "0", "schema_inference_make_columns_nullable": "0",
			"insert_deduplicate": "0", "insert_quorum": "0", "max_partitions_per_insert_block": "0", "optimize_on_insert": "0",
		}
		maps.Copy(settings, h.Value.Permits)
		maps.Copy(settings, r.Shelf.Settings())
		insert.Statements[0].Settings, insert.loads = settings, []string{key}
		r.due[loading] = append(r.due[loading], insert)
	default:
		r.loads[p.host] = append(r.loads[p.host], p)
	}
	return false
}

// raiseVersion raises a table's metadata version to that of the backup, and says whether it planned to. Before 25.8, a restored part keeps its own version.
// If the table's is lower, the server assumes that a later RENAME COLUMN was already applied to those parts, and the column reads as 0.
func (r *round) raiseVersion(p *piece) bool {
	h := r.byName[p.host]
	var wanted int64
	for _, other := range p.pieces {
		wanted = max(wanted, other.backedUp().Version)
	}
	behind := wanted - r.storeOf(h, p.object).Version
	if behind <= 0 || !isReplicated(p.Definition) || spec.Version(h.Value.Version).AtLeast(25, 8, 0) {
		return false
	}
	idle := "ALTER TABLE " + r.working(p.object).Quoted() + " ADD CONSTRAINT pulumi_version CHECK 1, DROP CONSTRAINT pulumi_version"
	r.add(creating, p, "raise the metadata version of", slices.Repeat([]string{idle}, int(behind))...)
	return true
}

// planLoads puts a host's tables into one RESTORE, because every RESTORE reads the backup's whole list of files.
func (r *round) planLoads() {
	for _, h := range r.hosts {
		var tables, keys []string
		pieces := r.loads[h.Host]
		for _, p := range pieces {
			if p.from == pieces[0].from {
				tables, keys = append(tables, "TABLE "+p.source.Quoted()+" AS "+r.working(p.object).Quoted()), append(keys, p.host+" "+p.final.String())
			}
		}
		if tables != nil {
			r.count++
			load := run(h, "restore the rows", fmt.Sprintf("%s, id = '%s%s-%d', create_database = 'must exist', create_table = 'must exist', "+
				"allow_different_database_def = 1, allow_different_table_def = 1 ASYNC", r.restoring(tables, pieces[0].from), catalog.RestoreTag, r.Run, r.count))
			load.loads = keys
			r.due[loading] = append(r.due[loading], load)
		}
	}
}

// finish gives a whole table its name, lets it merge, and puts its view over it.
func (r *round) finish(p *piece) {
	h := r.byName[p.host]
	store, home, stage := r.storeOf(h, p.object), p.final, naming
	if named := h.Value.Tables[p.final]; store == nil || named != nil && named.Engine == "MaterializedView" {
		return
	}
	if r.isView(p.object) {
		home, stage = r.inner(h, p.object), attaching
	}
	var commands []string
	for _, setting := range stillSettings {
		switch own := p.Setting(setting); {
		case own == "0" || !strings.Contains(store.EngineFull, setting+" = 0"):
		case own == "":
			commands = append(commands, "ALTER TABLE "+home.Quoted()+" RESET SETTING "+setting)
		default:
			commands = append(commands, "ALTER TABLE "+home.Quoted()+" MODIFY SETTING "+setting+" = "+own)
		}
	}
	switch {
	case store.Table != home:
		r.add(stage, p, "name", "RENAME TABLE "+store.Quoted()+" TO "+home.Quoted())
	case commands != nil:
		r.add(stage, p, "start the merges of", commands...)
	case r.isView(p.object):
		r.define(p, store.UUID)
	}
}
