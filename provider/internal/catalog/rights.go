package catalog

import (
	"context"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Table names a table. An empty Name stands for all of its database.
type Table struct{ Database, Name string }

func (t Table) String() string { return t.Database + "." + t.Name }

// Policy is a row policy.
type Policy struct {
	Table
	// ShortName is the user's name, for a policy that comes from rowFilters.
	ShortName, Storage, Filter string
	IsRestrictive, IsForAll    bool
	// Grantees are those that it applies to, or with IsForAll those that it does not.
	Grantees []string
}

// Object is a table, a view or a dictionary.
type Object struct {
	Table
	Engine string
}

// Grant is a right to read, given to a user or a role or taken from one. An empty Database stands for all.
type Grant struct {
	Table
	Grantee, Privilege string
	IsRevoke           bool
}

// Filtering is all that decides which rows the users with rowFilters see on one host.
type Filtering struct {
	Policies []Policy
	// Objects are the tables, views and dictionaries of each database that has a declared filter.
	Objects []Object
	Grants  []Grant
	// Roles has the roles of each user and role.
	Roles map[string][]string
}

// DeclaredStorage is the name of the storage that holds the users and policies declared in configuration files.
const DeclaredStorage = "users_xml"

// ReadFiltering takes one query on a host with no declared filter.
func ReadFiltering(ctx context.Context, server live.SQL) (f Filtering, err error) {
	f.Policies, err = live.Rows[Policy](ctx, server, live.Query{Text: `
		SELECT database, table AS name, short_name AS shortName, storage, ifNull(select_filter, '') AS filter,
			toBool(is_restrictive) AS isRestrictive, toBool(apply_to_all) AS isForAll, if(apply_to_all, apply_to_except, apply_to_list) AS grantees
		FROM (SELECT * EXCEPT name FROM system.row_policies) ORDER BY database, name, shortName`})
	if err != nil || !slices.ContainsFunc(f.Policies, func(p Policy) bool { return p.Storage == DeclaredStorage }) {
		return f, err
	}
	if f.Objects, err = live.Rows[Object](ctx, server, live.Query{Text: `SELECT database, name, engine FROM system.tables
		WHERE database IN ` + ownDatabases + ` AND database IN (SELECT database FROM system.row_policies WHERE storage = 'users_xml') ORDER BY database, name`}); err != nil {
		return f, err
	}
	if f.Grants, err = live.Rows[Grant](ctx, server, live.Query{Text: `
		SELECT ifNull(g.database, '') AS database, ifNull(table, '') AS name, coalesce(user_name, role_name) AS grantee,
			toString(access_type) AS privilege, toBool(is_partial_revoke) AS isRevoke
		FROM system.grants AS g WHERE privilege IN ('ALL', 'SELECT', 'dictGet') AND NOT (is_partial_revoke AND column IS NOT NULL)`}); err != nil {
		return f, err
	}
	held, err := live.Rows[struct{ Grantee, Role string }](ctx, server, live.Query{
		Text: "SELECT coalesce(user_name, role_name) AS grantee, granted_role_name AS role FROM system.role_grants",
	})
	f.Roles = map[string][]string{}
	for _, h := range held {
		f.Roles[h.Grantee] = append(f.Roles[h.Grantee], h.Role)
	}
	return f, err
}

// Grantee is a user or a role that SQL has made, and that may create tables or has rights to engines.
type Grantee struct {
	Name string
	// HasEngines is set if spec.EnginesRole is in effect for it.
	HasEngines bool
	// ListsDefaultRoles is set for a user who has only DefaultRoles in effect, and not each role that it is granted.
	ListsDefaultRoles bool
	DefaultRoles      []string
	Grants            []string
}

// ReadGrantees lists the Grantees. For those with a right to a source or an engine it also runs SHOW GRANTS, because system.grants does not
// name the engine on every version.
func ReadGrantees(ctx context.Context, server live.SQL) ([]Grantee, error) {
	found, err := live.Rows[struct {
		Grantee
		IsWide bool
	}](ctx, server, live.Query{Params: map[string]string{"role": spec.EnginesRole}, Text: `
		WITH made AS (SELECT name, NOT default_roles_all AS lists, default_roles_list AS listed FROM system.users WHERE storage IN ('local_directory', 'replicated')
			UNION ALL SELECT name, 0, [] FROM system.roles WHERE storage IN ('local_directory', 'replicated')),
		rights AS (SELECT assumeNotNull(coalesce(user_name, role_name)) AS name, max(database IS NULL AND NOT startsWith(toString(access_type), 'CREATE')) AS wide
			FROM system.grants WHERE NOT is_partial_revoke AND match(toString(access_type),
				'^(ALL|TABLE ENGINE|SOURCES|READ|WRITE|AZURE|FILE|HDFS|KAFKA|MYSQL|NATS|POSTGRES|RABBITMQ|S3|CREATE( (.* )?(TABLE|VIEW|DICTIONARY))?)$') GROUP BY name)
		SELECT name, toBool(name IN (SELECT coalesce(user_name, role_name) FROM system.role_grants WHERE granted_role_name = {role:String}
				AND (granted_role_is_default OR user_name IS NULL))) AS hasEngines,
			toBool(lists) AS listsDefaultRoles, listed AS defaultRoles, toBool(wide) AS isWide
		FROM made JOIN rights USING name ORDER BY name`})
	if err != nil {
		return nil, err
	}
	var grantees []Grantee
	for _, g := range found {
		if g.IsWide {
			lines, err := live.Rows[map[string]string](ctx, server, live.Query{Text: "SHOW GRANTS FOR " + live.Identifier(g.Name)})
			if err != nil {
				return nil, err
			}
			for _, line := range lines {
				// Its one column is named after the statement.
				for _, text := range line {
					g.Grants = append(g.Grants, strings.TrimSpace(text))
				}
			}
		}
		grantees = append(grantees, g.Grantee)
	}
	return grantees, nil
}

// ReadEngines lists the table engines that a server has.
func ReadEngines(ctx context.Context, server live.SQL) ([]string, error) {
	row, err := live.Row[struct{ Engines []string }](ctx, server, live.Query{Text: "SELECT arraySort(groupArray(name)) AS engines FROM system.table_engines"})
	return row.Engines, err
}

// CountSQLEntities is the number of users, roles, row policies, quotas and settings profiles that a server has from Keeper.
func CountSQLEntities(ctx context.Context, server live.SQL) (int, error) {
	var counts []string
	for table := range strings.FieldsSeq("users roles row_policies quotas settings_profiles") {
		counts = append(counts, "(SELECT count() FROM system."+table+" WHERE storage = 'replicated')")
	}
	row, err := live.Row[struct{ Entities int }](ctx, server, live.Query{Text: "SELECT " + strings.Join(counts, " + ") + " AS entities"})
	return row.Entities, err
}
