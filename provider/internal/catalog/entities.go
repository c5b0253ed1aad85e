package catalog

import (
	"context"
	"maps"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// The names of the storages that hold the users, roles and other access entities made by SQL.
const (
	OnDisk   = "local_directory"
	InKeeper = "replicated"
)

// EntityName names a user, a role, a quota, a settings profile or a row policy. Only the last is on a table.
type EntityName struct {
	Kind, Name string
	On         Table
}

// Quoted is the name as SQL, without its kind.
func (n EntityName) Quoted() string {
	if n.On.Database == "" {
		return live.Identifier(n.Name)
	}
	return live.Identifier(n.Name) + " ON " + n.On.Quoted()
}

func (n EntityName) String() string { return n.Kind + " " + n.Quoted() }

// Quoted is the table as SQL, in a grant or a row policy.
func (t Table) Quoted() string {
	if t.Name == "" {
		return live.Identifier(t.Database) + ".*"
	}
	return live.Identifier(t.Database) + "." + live.Identifier(t.Name)
}

// Entity is a user, role, quota, settings profile or row policy, in one storage of a host.
type Entity struct {
	EntityName
	Storage string
	// These fields are set only for a row policy.
	IsPermissive, IsForAll bool
	Grantees               []string
}

// Entities is all the access entities of a host.
type Entities struct {
	All []Entity
	// Shown has the statements that would recreate all of them. ShownOfKeeper has only the statements for those in Keeper. Neither includes
	// passwords, and both are empty unless withStatements was set.
	Shown, ShownOfKeeper []string
}

// ReadEntities lists a host's access entities. It reloads them first, so that the host has seen the latest changes in Keeper.
func ReadEntities(ctx context.Context, server live.SQL, withStatements bool) (found Entities, err error) {
	if err := ReloadUsers(ctx, server); err != nil {
		return found, err
	}
	text := `SELECT 'ROW POLICY' AS kind, short_name AS name, map('database', database, 'name', table) AS ` + "`on`" + `, storage,
		toBool(NOT is_restrictive) AS isPermissive, toBool(apply_to_all) AS isForAll, apply_to_list AS grantees FROM (SELECT * EXCEPT name FROM system.row_policies)`
	for _, kind := range [][2]string{{"USER", "users"}, {"ROLE", "roles"}, {"QUOTA", "quotas"}, {"SETTINGS PROFILE", "settings_profiles"}} {
		text += " UNION ALL SELECT '" + kind[0] + "', name, map('name', ''), storage, false, false, [] FROM system." + kind[1]
	}
	if found.All, err = live.Rows[Entity](ctx, server, live.Query{Text: text}); err != nil || !withStatements {
		return found, err
	}
	show := func(into *[]string, text string) {
		if err == nil {
			var rows []map[string]string
			// Its one column is named after the statement.
			rows, err = live.Rows[map[string]string](ctx, server, live.Query{Text: text})
			for _, row := range rows {
				*into = slices.AppendSeq(*into, maps.Values(row))
			}
		}
	}
	// If a name exists both in Keeper and on the disk, SHOW CREATE prints Keeper's copy. Only SHOW ACCESS also prints the copy on the disk.
	for _, entity := range found.All {
		if entity.Storage == InKeeper {
			if show(&found.ShownOfKeeper, "SHOW CREATE "+entity.String()); entity.Kind == "USER" || entity.Kind == "ROLE" {
				show(&found.ShownOfKeeper, "SHOW GRANTS FOR "+entity.Quoted())
			}
		}
	}
	show(&found.Shown, "SHOW ACCESS")
	return found, err
}
