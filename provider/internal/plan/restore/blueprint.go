// Package restore plans how a backup comes back: into an empty cluster, or as some tables beside live ones.
//
// RESTORE is used only to load rows. The plan makes each table itself, under a working name and with merges stopped, so that no client,
// view or TTL touches it. It gets its real name once every host has the rows that the backup counts.
package restore

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// Wanted is one restore.
type Wanted struct {
	catalog.Layout
	// Owner identifies the resource, and is part of the names of its working tables. Source identifies the inputs of this restore. Both are hex digits.
	Owner  string `json:"owner"`
	Source string `json:"source"`
	// Cluster is the name for ON CLUSTER, and DatabasesPath is where Keeper holds this cluster's Replicated databases.
	Cluster       string `json:"cluster"`
	DatabasesPath string `json:"databasesPath"`
	HasKeeper     bool   `json:"hasKeeper,omitempty"`

	// These are for a whole cluster. Databases is empty for all.
	Databases []string `json:"databases,omitempty"`
	TakesOver bool     `json:"takesOver,omitempty"`
	// Converts and AllowsPlain are the inputs replicateTables and allowUnreplicatedTables.
	Converts    bool `json:"converts,omitempty"`
	AllowsPlain bool `json:"allowsPlain,omitempty"`

	// These are for a ClickHouseRestore. A table with no Name stands for all of its database.
	Tables []catalog.Table `json:"tables,omitempty"`
	Into   string          `json:"into,omitempty"`
}

// IsWhole says whether this restores a whole cluster, as opposed to the tables of a ClickHouseRestore.
func (w Wanted) IsWhole() bool { return w.Tables == nil }

// Input is the path by which a message names one of the inputs url, backup or databases.
func (w Wanted) Input(name string) string {
	if w.IsWhole() {
		return strings.TrimSuffix("restore."+name, ".")
	}
	return cmp.Or(name, "tables")
}

// Blueprint describes every database and table that the restore creates, and where their rows come from. Every run of the same restore computes the same one.
type Blueprint struct {
	Wanted
	Begun
	Shelf  catalog.Shelf
	Backup *catalog.Backup
	// Notes are warnings, and Rows has the rows of each table by the name that it gets.
	Notes []string
	Rows  map[string]int64

	databases []*database
	objects   []*object
	// shards has the hosts of the backup, shard by shard.
	shards [][]*catalog.BackedUpHost
}

type database struct {
	name string
	sqltext.Definition
	isOutside bool
}

// object is a table, a view or a dictionary.
type object struct {
	source, final catalog.Table
	// model is its definition on the first host that has it.
	model sqltext.Definition
	// isActive is set if the object consumes a queue, runs on a schedule or writes outside the cluster. Such an object is held back until takeOver.
	isActive bool
	pieces   []*piece
}

// piece is an object on one host.
type piece struct {
	*object
	host string
	sqltext.Definition
	// from is nil if the host gets no rows.
	from *catalog.BackedUpHost
}

func (p *piece) backedUp() catalog.BackedUpTable {
	if p.from == nil {
		return catalog.BackedUpTable{}
	}
	return *p.from.Tables[p.source]
}

// Draw computes the blueprint. It returns a refusal if the restore would lose or duplicate rows.
func Draw(w Wanted, begun Begun, shelf catalog.Shelf, backup *catalog.Backup) (_ *Blueprint, refusal string) {
	b := &Blueprint{Wanted: w, Begun: begun, Shelf: shelf, Backup: backup, Rows: map[string]int64{}, shards: make([][]*catalog.BackedUpHost, w.Shards)}
	for _, h := range backup.Hosts {
		if h.Shard <= w.Shards {
			b.shards[h.Shard-1] = append(b.shards[h.Shard-1], h)
		}
	}
	if backup.Shards != w.Shards || slices.ContainsFunc(b.shards, func(hosts []*catalog.BackedUpHost) bool { return hosts == nil }) {
		return nil, fmt.Sprintf("%s: backup %s has %d shard(s) and this cluster %d, so rows would go missing or be repeated. Restore it into a cluster of as many shards",
			w.Input(""), backup.Name, backup.Shards, w.Shards)
	}
	for _, stage := range []func() string{b.gather, b.selectTables, b.place, b.checkKeeper} {
		if refusal := stage(); refusal != "" {
			return nil, refusal
		}
	}
	if backup.IsPartial {
		b.Notes = append(b.Notes, fmt.Sprintf("Backup %s is partial, so the restore lacks %s.", backup.Name, plan.Some(backup.Lacks)))
	}
	return b, ""
}

func (b *Blueprint) isWanted(name catalog.Table) bool {
	switch {
	case slices.Contains(spec.NotUserDatabases, name.Database):
		return false
	case b.IsWhole():
		// Without its record, each ClickHouseSchema would run again.
		return b.Databases == nil || slices.Contains(b.Databases, name.Database) || name.Database == spec.SchemaDatabase
	}
	return slices.ContainsFunc(b.Tables, func(t catalog.Table) bool {
		return t.Database == name.Database && (t.Name == "" || name.Name == "" || t.Name == name.Name)
	})
}

// gather reads the definitions of what is wanted.
func (b *Blueprint) gather() string {
	texts := map[catalog.Table]string{}
	for name, engine := range b.Backup.Outside {
		texts[catalog.Table{Database: name}] = "CREATE DATABASE x ENGINE = " + engine
	}
	for _, h := range slices.Backward(b.Backup.Hosts) {
		for name, t := range h.Tables {
			texts[name] = t.Definition
		}
	}
	byName := func(x, y catalog.Table) int {
		return cmp.Or(cmp.Compare(x.Database, y.Database), cmp.Compare(x.Name, y.Name))
	}
	isOutside := map[string]bool{}
	for _, name := range slices.SortedFunc(maps.Keys(texts), byName) {
		if !b.isWanted(name) || isOutside[name.Database] || isCopy(name) {
			continue
		}
		model, err := sqltext.ParseDefinition(texts[name])
		switch {
		case err != nil:
			return fmt.Sprintf("%s: the definition of %s in backup %s cannot be read. Name another backup", b.Input(""), name, b.Backup.Name)
		case name.Name == "":
			isOutside[name.Database] = !slices.Contains(ownDatabaseEngines, model.Engine)
			b.databases = append(b.databases, &database{name.Database, model, isOutside[name.Database]})
		default:
			b.objects = append(b.objects, &object{source: name, final: name, model: model})
		}
	}
	for _, name := range b.Databases {
		if texts[catalog.Table{Database: name}] == "" {
			return fmt.Sprintf("restore.databases: backup %s has no database %s. Take it off the list, or name another backup", b.Backup.Name, name)
		}
	}
	b.markActive(isOutside)
	return ""
}

// selectTables narrows a ClickHouseRestore down to the objects that hold rows. A restored view would fire on new inserts, or point at live tables.
func (b *Blueprint) selectTables() string {
	if b.IsWhole() {
		return ""
	}
	var left []string
	isFound, taken := map[catalog.Table]bool{}, map[catalog.Table]catalog.Table{}
	objects := b.objects
	b.objects = nil
	for _, o := range objects {
		isView := o.model.Kind != "TABLE"
		if !holdsRows(o.model) || isView && b.Into == "" || hasOwnDisk(o.model) || o.model.Engine == timeSeries {
			if slices.Contains(b.Tables, o.source) && holdsRows(o.model) && isView {
				return fmt.Sprintf("tables: %s is a materialized view, which would fire again under its own name. Set into, to get its rows as a table", o.source)
			} else if slices.Contains(b.Tables, o.source) {
				return fmt.Sprintf("tables: %s keeps no rows of its own on the cluster's disks, so there is nothing to restore. Take it off the list, and create it again yourself", o.source)
			}
			left = append(left, o.source.String())
			continue
		}
		o.final.Database, o.isActive = cmp.Or(b.Into, o.source.Database), false
		if other, isTaken := taken[o.final]; isTaken {
			return fmt.Sprintf("tables: both %s and %s would become %s. Restore one of them with another ClickHouseRestore", other, o.source, o.final)
		}
		isFound[o.source], isFound[catalog.Table{Database: o.source.Database}], taken[o.final] = true, true, o.source
		b.objects = append(b.objects, o)
	}
	for _, wanted := range b.Tables {
		if !isFound[wanted] {
			return fmt.Sprintf("tables: backup %s has no table %s.%s that holds rows. Correct the name, or set backup to a time before the table was dropped",
				b.Backup.Name, wanted.Database, cmp.Or(wanted.Name, "*"))
		}
	}
	if left != nil {
		b.Notes = append(b.Notes, "Only tables that hold rows come back, so create these again yourself if you need them: "+plan.Some(left)+".")
	}
	if b.Into != "" {
		b.databases = []*database{{name: b.Into, Definition: sqltext.Definition{Engine: "Atomic"}}}
	}
	return ""
}

func (b *Blueprint) checkKeeper() string {
	needs := slices.ContainsFunc(b.databases, func(d *database) bool { return d.Engine == "Replicated" }) ||
		slices.ContainsFunc(b.objects, func(o *object) bool { return isReplicated(o.model) || o.model.Engine == keeperMap })
	if needs && !b.HasKeeper {
		return fmt.Sprintf("%s: backup %s has replicated data, and this cluster has no Keeper. Set keeper.enabled: true", b.Input(""), b.Backup.Name)
	}
	return ""
}

func digest(parts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))
}

// uuid is the same on every host and in every run, so replicas find each other and a later run finds its tables.
func uuid(parts ...string) string {
	d := digest(parts...)
	return d[:8] + "-" + d[8:12] + "-4" + d[13:16] + "-8" + d[17:20] + "-" + d[20:32]
}

func (b *Blueprint) storeUUID(o *object) string {
	return uuid(b.Nonce, "rows", o.source.Database, o.source.Name)
}

func (b *Blueprint) ownUUID(o *object) string {
	return uuid(b.Nonce, "object", o.source.Database, o.source.Name)
}

func (w Wanted) workingPrefix() string { return catalog.RestorePrefix + w.Owner + "_" }

// working is the name that a table has until it is whole. A TimeSeries table cannot be renamed.
func (b *Blueprint) working(o *object) catalog.Table {
	if o.model.Engine == timeSeries {
		return o.final
	}
	return catalog.Table{Database: o.final.Database, Name: b.workingPrefix() + digest(b.storeUUID(o))[:16]}
}
