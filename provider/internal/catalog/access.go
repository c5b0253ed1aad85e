package catalog

import (
	"context"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Definer is a view that runs with the rights of a user. Without that user, the view fails, and so does each insert that feeds it.
type Definer struct {
	View, User string
	IsMissing  bool
}

// ReadDefiners lists the views that have a DEFINER. It parses their definitions, because only new servers have a column for this.
func ReadDefiners(ctx context.Context, server live.SQL) ([]Definer, error) {
	return live.Rows[Definer](ctx, server, live.Query{
		Text: `SELECT concat(database, '.', name) AS view, extract(create_table_query, {pattern:String}) AS user,
				toBool(user NOT IN (SELECT name FROM system.users)) AS isMissing
			FROM system.tables WHERE database IN ` + ownDatabases + ` AND engine IN ('View', 'MaterializedView') AND user != '' ORDER BY view`,
		Params: map[string]string{"pattern": " DEFINER = `?([^`]+?)`? SQL SECURITY DEFINER "},
	})
}

// HasSQLUser says whether SQL has made a user of that name.
func HasSQLUser(ctx context.Context, server live.SQL, user string) (bool, error) {
	row, err := live.Row[struct{ IsThere bool }](ctx, server, live.Query{
		Text:   "SELECT toBool(count()) AS isThere FROM system.users WHERE name = {name:String} AND storage != 'users_xml'",
		Params: map[string]string{"name": user},
	})
	return row.IsThere, err
}

// Exposure is what a server has that backups leave out, and who can reach the backups.
type Exposure struct {
	Collections []string
	// Grantees are the users and roles that may be able to reach the bucket. That includes anyone who may create a table, as they can
	// restore into it or give it a disk in the bucket.
	Grantees []string
}

// ReadExposure leaves out the users that the package and the operator make, and admin.
func ReadExposure(ctx context.Context, server live.SQL) (Exposure, error) {
	return live.Row[Exposure](ctx, server, live.Query{Text: `
		SELECT (SELECT groupArray(name) FROM system.named_collections WHERE NOT startsWith(name, 'pulumi_')) AS collections,
			arraySort(groupUniqArray(coalesce(user_name, concat('the role ', role_name)))) AS grantees
		FROM system.grants
		WHERE NOT is_partial_revoke AND NOT match(ifNull(user_name, ''), '^(admin|default|clickhouse_operator|pulumi_.*)$')
			AND toString(access_type) IN ('ALL', 'SOURCES', 'S3', 'READ', 'WRITE', 'BACKUP', 'CREATE', 'CREATE TABLE')`})
}
