package catalog

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// ownDatabases selects the user's databases whose tables are on the server. Listing those of an engine such as MySQL would connect there.
const ownDatabases = `(SELECT name FROM system.databases
	WHERE engine IN ('Atomic', 'Ordinary', 'Replicated', 'Memory', 'Lazy') AND lower(name) NOT IN ('system', 'information_schema'))`

// The kinds of Entry.
const (
	DatabaseEntry = "database"
	TableEntry    = "table"
	FunctionEntry = "function"
)

// Entry is one database, table or function of a host.
type Entry struct {
	Kind, Database, Name, UUID, Engine string
	// Path is its place in Keeper, and Members the replicas that Keeper lists there. Both are empty unless it is replicated.
	Path       string
	Members    []string
	IsReadOnly bool
	HasRows    bool
	// AddsOnASchedule is set for a refreshable view that appends.
	AddsOnASchedule bool
	// Definition is a digest, as the text may hold a password.
	Definition string
}

// Inventory is all that a host has.
type Inventory struct {
	Entries []Entry
	// Absent lists the tables that Keeper has for one of the host's Replicated databases, and that the host lacks.
	Absent []string
}

// Database is one database of a host.
type Database struct {
	Name, UUID, Engine string
	// Path is where Keeper has a Replicated one, with its macros still in it.
	Path string
}

var (
	replicatedPath = regexp.MustCompile(`^Replicated\('((?:[^'\\]|\\.)*)'`)
	escaped        = regexp.MustCompile(`\\(.)`)
)

// ReadDatabases lists a host's databases, but for ClickHouse's own.
func ReadDatabases(ctx context.Context, server live.SQL) ([]Database, error) {
	databases, err := live.Rows[Database](ctx, server, live.Query{Text: `
		SELECT name, uuid, engine, if(engine = 'Replicated', engine_full, '') AS path
		FROM system.databases WHERE lower(name) NOT IN ('system', 'information_schema')`})
	for i, database := range databases {
		databases[i].Path = ""
		if match := replicatedPath.FindStringSubmatch(database.Path); match != nil {
			databases[i].Path = strings.ReplaceAll(escaped.ReplaceAllString(match[1], "$1"), "{uuid}", database.UUID)
		}
	}
	return databases, err
}

const inventoryQuery = `
	WITH text -> toString(cityHash64(replaceRegexpAll(text, '( TO INNER)? UUID \'[^\']*\'', ''))) AS digest
	SELECT 'table' AS kind, tables.database AS database, name, toString(uuid) AS uuid, engine, zookeeper_path AS path, members,
		toBool(is_readonly) AS isReadOnly, toBool(ifNull(total_rows, ifNull(total_bytes, 0)) > 0) AS hasRows, digest(create_table_query) AS definition,
		toBool(engine = 'MaterializedView' AND match(create_table_query, '^[^(]* REFRESH [^(]* APPEND ')) AS addsOnASchedule
	FROM (SELECT database, name, uuid, engine, total_rows, total_bytes, create_table_query FROM system.tables WHERE database IN ` + ownDatabases + `) AS tables
	LEFT JOIN (SELECT database, table, zookeeper_path, is_readonly, mapKeys(replica_is_active) AS members FROM system.replicas) AS replicas
	ON replicas.database = tables.database AND table = name`

const otherEntriesQuery = `
	SELECT 'function' AS kind, '' AS database, name, emptyArrayString() AS members, toString(cityHash64(create_query)) AS definition
	FROM system.functions WHERE create_query != ''
	UNION ALL
	SELECT 'database', name, '', listed, toString(cityHash64(engine_full)) FROM system.databases
	LEFT JOIN (SELECT cluster, groupArray(database_replica_name) AS listed FROM system.clusters WHERE database_replica_name != '' GROUP BY cluster) AS clusters
	ON cluster = name`

// ReadInventory takes a fixed number of queries, however many tables there are.
func ReadInventory(ctx context.Context, server live.SQL) (inventory Inventory, err error) {
	databases, err := readExpandedDatabases(ctx, server)
	if err != nil {
		return inventory, err
	}
	// Read Keeper before the host. Otherwise a table that is created in between would look like one that the host has lost.
	recorded, err := readRecordedTables(ctx, server, databases)
	if err != nil {
		return inventory, err
	}
	if inventory.Entries, err = live.Rows[Entry](ctx, server, live.Query{Text: inventoryQuery}); err != nil {
		return inventory, err
	}
	has := map[[2]string]bool{}
	for _, table := range inventory.Entries {
		has[[2]string{table.Database, table.Name}] = true
	}
	for _, table := range recorded {
		if !has[table] {
			inventory.Absent = append(inventory.Absent, table[0]+"."+table[1])
		}
	}
	others, err := live.Rows[Entry](ctx, server, live.Query{Text: otherEntriesQuery})
	for _, entry := range others {
		database, isListed := databases[entry.Database]
		if entry.Engine, entry.Path = database.Engine, database.Path; isListed || entry.Kind == FunctionEntry {
			inventory.Entries = append(inventory.Entries, entry)
		}
	}
	return inventory, err
}

// readExpandedDatabases fills in the macros of each path as the host would.
func readExpandedDatabases(ctx context.Context, server live.SQL) (map[string]Database, error) {
	databases, err := ReadDatabases(ctx, server)
	if err != nil {
		return nil, err
	}
	macros, err := live.Rows[struct{ Macro, Substitution string }](ctx, server, live.Query{Text: "SELECT macro, substitution FROM system.macros"})
	values := map[string]string{}
	for _, m := range macros {
		values["{"+m.Macro+"}"] = m.Substitution
	}
	byName := map[string]Database{}
	for _, database := range databases {
		values["{database}"] = database.Name
		database.Path = strings.TrimRight(macro.ReplaceAllStringFunc(database.Path, func(name string) string { return values[name] }), "/")
		byName[database.Name] = database
	}
	return byName, err
}

// readRecordedTables lists the database and the name of each table that Keeper has for a Replicated database.
func readRecordedTables(ctx context.Context, server live.SQL, databases map[string]Database) (tables [][2]string, err error) {
	owners, paths := map[string]string{}, []string{}
	for _, database := range databases {
		if database.Path != "" {
			owners[database.Path+"/metadata"], paths = database.Name, append(paths, database.Path+"/metadata")
		}
	}
	nodes, err := ReadNodes(ctx, server, paths)
	for _, path := range slices.Sorted(slices.Values(paths)) {
		for _, node := range nodes[path] {
			tables = append(tables, [2]string{owners[path], tableOfNode(node)})
		}
	}
	return tables, err
}
