package spec

import (
	"maps"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// SpanLog gets a storage policy and a TTL like the other logs, but by its own date column. It cannot be configured in systemLogs.tables.
const SpanLog = "opentelemetry_span_log"

// systemLog is a log that the config.xml of the official image enables, from one release until before another.
// Writing a section for a log enables it, so only these may be configured.
type systemLog struct {
	name        string
	from, until Series
}

var systemLogs = []systemLog{
	{name: "query_log"},
	{name: "part_log"},
	{name: "trace_log"},
	{name: "query_views_log"},
	{name: "metric_log"},
	{name: "asynchronous_metric_log"},
	{name: "crash_log"},
	{name: "processors_profile_log"},
	{name: "asynchronous_insert_log"},
	{name: "backup_log"},
	{name: "s3queue_log"},
	{name: "blob_storage_log"},
	{name: "error_log", from: Series{24, 7}},
	{name: "text_log", from: Series{24, 8}},
	{name: "query_metric_log", from: Series{24, 10}},
	{name: "latency_log", from: Series{25, 2}, until: Series{25, 8}},
	{name: "iceberg_metadata_log", from: Series{25, 9}},
	{name: "aggregated_zookeeper_log", from: Series{25, 10}},
	{name: "delta_lake_metadata_log", from: Series{25, 10}},
	{name: "zookeeper_connection_log", from: Series{25, 10}},
	{name: "background_schedule_pool_log", from: Series{25, 12}},
	{name: "histogram_metric_log", from: Series{26, 4}, until: Series{26, 5}},
}

var untouchableLogs = map[string]rule.Public{
	"query_thread_log": "is switched off by the operator, and configuring it would switch it on. Remove it.",
	"session_log":      "is off in ClickHouse, and configuring it would switch it on. Remove it.",
	"zookeeper_log":    "is off in ClickHouse, and configuring it would switch it on. Remove it.",
	SpanLog:            "has a table definition of its own, which takes no exceptions. Remove it.",
}

// SystemLogNames returns the logs that this version writes, apart from SpanLog.
func (v Version) SystemLogNames() []string {
	var names []string
	series := v.Series()
	for _, log := range systemLogs {
		if !series.Before(log.from) && (log.until == Series{} || series.Before(log.until)) {
			names = append(names, log.name)
		}
	}
	return names
}

func everyLogName() []string {
	var names []string
	for _, log := range systemLogs {
		names = append(names, log.name)
	}
	return names
}

func systemLogSections() []string {
	return slices.AppendSeq(everyLogName(), maps.Keys(untouchableLogs))
}

func checkLogName(check *rule.Check, path rule.Path, name string, version Version) {
	switch why, untouchable := untouchableLogs[name]; {
	case untouchable:
		check.OnKey(path).Refuse("%s", why)
	case !slices.Contains(everyLogName(), name):
		check.OnKey(path).Refuse("is not a system log. Did you mean %s?", rule.Nearest(name, everyLogName()))
	case name == "iceberg_metadata_log" && version.Series() == Series{25, 8}:
		check.OnKey(path, "version").Warn("has no effect, as on 25.8 this log takes no exceptions.")
	case !slices.Contains(version.SystemLogNames(), name):
		check.OnKey(path, "version").Warn("has no effect, as ClickHouse %s does not write this log.", version.Series())
	}
}
