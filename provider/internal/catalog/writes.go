package catalog

import (
	"context"
	"errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Write is a statement of a client that may add parts to a table.
type Write struct {
	ID, User string
	// Start is the beginning of its text, which says where it writes. It may hold a password.
	Start    string
	IsInsert bool
	// Began is in seconds.
	Began int64
}

func readWrites(ctx context.Context, host live.SQL) ([]Write, error) {
	return live.Rows[Write](ctx, host, live.Query{Params: map[string]string{"tag": Tag}, Text: `
		SELECT query_id AS id, user, left(query, 4000) AS start, toBool(query_kind IN ('Insert', 'AsyncInsertFlush')) AS isInsert,
			toInt64(toUnixTimestamp64Milli(now64()) / 1000 - elapsed) AS began
		FROM system.processes WHERE query_kind IN ('Insert', 'AsyncInsertFlush', 'Alter', 'Delete', 'Update', 'Create') AND NOT startsWith(query_id, {tag:String})`})
}

// readUnheard finds the last minute's asynchronous inserts that were acknowledged before they were written. Without a query log, any asynchronous insert may be one.
func readUnheard(ctx context.Context, host live.SQL) ([]Write, error) {
	seen, err := live.Row[struct{ Inserts int }](ctx, host, live.Query{Text: "SELECT sum(value) AS inserts FROM system.events WHERE event = 'AsyncInsertQuery'"})
	if err != nil || seen.Inserts == 0 {
		return nil, err
	}
	if err := host.Exec(ctx, live.Query{Text: "SYSTEM FLUSH LOGS"}); err != nil {
		return nil, err
	}
	writes, err := live.Rows[Write](ctx, host, live.Query{Text: `
		SELECT DISTINCT user, left(query, 200) AS start, true AS isInsert FROM system.query_log
		WHERE event_date >= yesterday() AND event_time > now() - 60 AND query_kind = 'Insert' AND Settings['wait_for_async_insert'] = '0' AND Settings['async_insert'] != '0' LIMIT 1000`})
	if failed, isServers := errors.AsType[*live.ServerError](err); isServers && failed.Code == unknownTable {
		return []Write{{IsInsert: true}}, nil
	}
	return writes, err
}
