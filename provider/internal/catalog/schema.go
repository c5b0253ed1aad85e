package catalog

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Schema is every definition that a host loads when it starts, except those in ClickHouse's system databases.
type Schema struct {
	Databases []struct{ Name, Engine string }
	Functions []struct{ Name, Text string }
	Tables    []Defined
}

// Defined is a table, a view or a dictionary.
type Defined struct {
	Table
	UUID, Engine string
	// Text is its CREATE statement, in which the server has hidden the passwords.
	Text string
	// IsNeeded is set if another table cannot load without it.
	IsNeeded bool
}

// HidesKey says whether a column calls a function such as decrypt with its arguments hidden. It cannot load like that.
func (d Defined) HidesKey() bool {
	return strings.Contains(d.Text, "'[HIDDEN]'") && strings.Contains(strings.ToLower(d.Text), "crypt")
}

// localDatabases are the database engines whose tables are on the server. Listing the tables of any other
// engine would contact another server.
var localDatabases = []string{"Atomic", "Ordinary", "Replicated", "Memory", "Lazy"}

// ReadSchema asks for secrets only where a definition needs them to load.
func ReadSchema(ctx context.Context, server live.SQL) (s Schema, err error) {
	if err := server.Select(ctx, &s.Databases, live.Query{
		Text: "SELECT name, engine FROM system.databases WHERE name NOT IN ('system', 'INFORMATION_SCHEMA', 'information_schema') ORDER BY name",
	}); err != nil {
		return s, err
	}
	if err := server.Select(ctx, &s.Functions, live.Query{
		Text: "SELECT name, create_query AS text FROM system.functions WHERE create_query != '' ORDER BY name",
	}); err != nil {
		return s, err
	}
	var local []string
	for _, database := range s.Databases {
		if slices.Contains(localDatabases, database.Engine) {
			local = append(local, database.Name)
		}
	}
	if s.Tables, err = readDefined(ctx, server, local, ""); err != nil {
		return s, err
	}
	hidden, databases := map[Table]*Defined{}, map[string]bool{}
	for i, table := range s.Tables {
		if table.HidesKey() {
			hidden[table.Table], databases[table.Database] = &s.Tables[i], true
		}
	}
	shown, err := readDefined(ctx, server, slices.Sorted(maps.Keys(databases)),
		"AND create_table_query ILIKE '%crypt%' SETTINGS format_display_secrets_in_show_and_select = 1")
	for _, table := range shown {
		if hidden[table.Table] != nil {
			*hidden[table.Table] = table
		}
	}
	return s, err
}

func readDefined(ctx context.Context, server live.SQL, databases []string, more string) ([]Defined, error) {
	if len(databases) == 0 {
		return nil, nil
	}
	return live.Rows[Defined](ctx, server, live.Query{Text: `SELECT database, name, uuid, engine, create_table_query AS text,
		toBool(notEmpty(loading_dependent_table)) AS isNeeded
		FROM system.tables WHERE database IN ` + live.Literals(databases) + " AND create_table_query != '' " + more})
}

// Abilities are the engines, table functions, storage policies and disks that a server has, and that a definition can therefore use.
type Abilities struct {
	DatabaseEngines, TableEngines, TableFunctions, Policies, Disks []string
}

// ReadAbilities reads a server's Abilities.
func ReadAbilities(ctx context.Context, server live.SQL) (Abilities, error) {
	return live.Row[Abilities](ctx, server, live.Query{Text: `SELECT
		(SELECT groupArray(name) FROM system.database_engines) AS databaseEngines, (SELECT groupArray(name) FROM system.table_engines) AS tableEngines,
		(SELECT groupArray(name) FROM system.table_functions) AS tableFunctions,
		(SELECT groupUniqArray(policy_name) FROM system.storage_policies) AS policies, (SELECT groupArray(name) FROM system.disks) AS disks`})
}
