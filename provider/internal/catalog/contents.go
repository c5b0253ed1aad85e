package catalog

import (
	"context"
	"errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Content is a table that has data on a host, or may have.
type Content struct {
	Table string
	// Rows is 0 if the server cannot count them without reading them.
	Rows int64
}

// An engine that keeps files and counts neither rows nor bytes is taken to hold data. A Distributed table counts the bytes that it has yet to send.
const contentsQuery = `
	SELECT concat(database, '.', name) AS table, ifNull(total_rows, 0) AS rows FROM system.tables
	WHERE database IN ` + ownDatabases + ` AND database != {own:String} AND engine NOT IN ('View', 'MaterializedView', 'Dictionary', 'Merge')
		AND (ifNull(total_rows, ifNull(total_bytes, notEmpty(data_paths))) > 0 OR engine LIKE '%Log' AND total_bytes > 0)
	UNION ALL
	SELECT DISTINCT concat(database, '.', table, ' (detached parts)'), 0 FROM system.detached_parts WHERE database != 'system'`

const unknownTable, noDefinition = 60, 390

// ReadContents lists the data that would be lost if a host were removed.
func ReadContents(ctx context.Context, server live.SQL) ([]Content, error) {
	contents, err := live.Rows[Content](ctx, server, live.Query{Text: contentsQuery, Params: map[string]string{"own": spec.OwnDatabase}})
	if err != nil {
		return nil, err
	}
	detached, err := live.Rows[Table](ctx, server, live.Query{Text: "SELECT database, table AS name FROM system.detached_tables WHERE database != 'system'"})
	if failed, isServers := errors.AsType[*live.ServerError](err); isServers && failed.Code == unknownTable {
		// A server before 24.7 cannot list its detached tables, so it cannot show that it is empty.
		return append(contents, Content{Table: "any detached table"}), nil
	}
	for _, t := range detached {
		// 24.8 also lists each table that has been dropped since it started. Such a table has no definition any more.
		_, err := live.Rows[struct{}](ctx, server, live.Query{Text: "SHOW CREATE TABLE " + t.Quoted()})
		if failed, isServers := errors.AsType[*live.ServerError](err); !isServers || failed.Code != noDefinition {
			contents = append(contents, Content{Table: t.String() + " (detached)"})
		}
	}
	return contents, err
}
