package catalog

import (
	"context"
	"errors"
	"strconv"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// SchemaTag starts the query id of each statement of a ClickHouseSchema. It differs from Tag, so that the cluster's update does not wait
// for such a statement: the statement may itself be waiting for a host that the update has to repair.
const SchemaTag = "pulumi-schema-"

// View is one view of spec.SchemaDatabase.
type View struct{ Name, Comment string }

// SchemaHost is what a ClickHouseSchema needs to know of one host.
type SchemaHost struct {
	Version string
	Now     int64
	// LogsQueries is set if the settings say that the query log gets a row for each statement. Trace.IsComplete says whether it really did.
	LogsQueries bool
	Views       []View
}

// ReadSchemaHost takes one query. The users of the Jobs and of a ClickHouseSchema have the same profile, so they log alike.
func ReadSchemaHost(ctx context.Context, host live.SQL) (SchemaHost, error) {
	return live.Row[SchemaHost](ctx, host, live.Query{Params: map[string]string{"record": spec.SchemaDatabase}, Text: `
		SELECT version() AS version, toUnixTimestamp(now()) AS now,
			toBool(getSetting('log_queries') AND getSetting('log_queries_probability') = 1 AND getSetting('log_queries_min_type') = 'QUERY_START'
				AND toString(getSetting('log_queries_min_query_duration_ms')) = '0'
				AND (uptime() < 30 OR (SELECT count() FROM system.tables WHERE database = 'system' AND name = 'query_log') > 0)) AS logsQueries,
			CAST(groupArray((name, comment)), 'Array(Tuple(name String, comment String))') AS views
		FROM system.tables WHERE database = {record:String}`})
}

// Trace is what a host remembers of the statements of one session.
type Trace struct {
	IsRunning bool
	// IsComplete is set if a statement that is not in Ends was never started.
	IsComplete bool
	// Ends has each statement that was started, by its id.
	Ends map[string]End
}

// End is how a statement ended. The zero value is one that did not.
type End struct {
	IsFinished bool
	Err        *live.ServerError
}

// ReadTrace finds out what became of the statements whose query ids start with prefix. witness is the id of a query that was sent
// before them, at about the time since. If the query log has the witness, and the server has not restarted since, then the log also has
// every statement that followed.
func ReadTrace(ctx context.Context, host live.SQL, prefix, witness string, since int64) (Trace, error) {
	params := map[string]string{"prefix": prefix, "witness": witness, "since": strconv.FormatInt(since, 10)}
	running, err := live.Row[struct{ Count int }](ctx, host, live.Query{Params: params, Text: "SELECT count() AS count FROM system.processes WHERE startsWith(query_id, {prefix:String})"})
	if err != nil || running.Count > 0 {
		return Trace{IsRunning: true}, err
	}
	if err := host.Exec(ctx, live.Query{Text: "SYSTEM FLUSH LOGS"}); err != nil {
		return Trace{}, err
	}
	rows, err := live.Rows[struct {
		ID, Failure              string
		IsFinished, IsSinceStart bool
	}](ctx, host, live.Query{Params: params, Text: `
		SELECT query_id AS id, toBool(max(type = 'QueryFinish')) AS isFinished, argMax(exception, event_time_microseconds) AS failure,
			toBool(min(event_time) >= now() - uptime()) AS isSinceStart
		FROM system.query_log WHERE event_date >= toDate(toDateTime({since:UInt32})) - 1 AND (startsWith(query_id, {prefix:String}) OR query_id = {witness:String})
		GROUP BY query_id`})
	if failed, isServers := errors.AsType[*live.ServerError](err); isServers && failed.Code == unknownTable {
		return Trace{}, nil
	}
	trace := Trace{Ends: map[string]End{}}
	for _, row := range rows {
		end := End{IsFinished: row.IsFinished}
		if row.Failure != "" {
			end.Err = live.ParseError(row.Failure)
		}
		trace.Ends[row.ID], trace.IsComplete = end, trace.IsComplete || witness != "" && row.ID == witness && row.IsSinceStart
	}
	return trace, err
}

// Parse returns the server's syntax error for each statement that has one, by its index. It runs none, and keeps them out of the query log.
func Parse(ctx context.Context, host live.SQL, statements []string) (map[int]error, error) {
	unlogged := map[string]string{"log_queries": "0"}
	row, err := live.Row[struct{ Wrong []int }](ctx, host, live.Query{Settings: unlogged,
		Text: "SELECT arrayFilter((i, s) -> isNull(formatQueryOrNull(s)), range(length(texts)), texts) AS wrong FROM (SELECT CAST(" + live.Literals(statements) + ", 'Array(String)') AS texts)"})
	// Each error message takes a query of its own, so only the first few are fetched.
	const mostExplained = 5
	problems := map[int]error{}
	for _, at := range row.Wrong[:min(len(row.Wrong), mostExplained)] {
		_, err := live.Rows[struct{}](ctx, host, live.Query{Settings: unlogged, Text: "SELECT formatQuery(" + live.Literal(statements[at]) + ") AS text"})
		if _, isServers := errors.AsType[*live.ServerError](err); isServers {
			problems[at] = err
		} else if err != nil {
			return nil, err
		}
	}
	return problems, err
}
