package spec

import (
	"maps"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// SpanLog gets a storage policy and a TTL like the other logs, but by its own date column.
const SpanLog = "opentelemetry_span_log"

// systemLog is a log that the config.xml of the official image enables, from one release until before another.
// Writing a section for a log enables it, so only these are configured unasked.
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
	{name: "iceberg_metadata_log", from: Series{25, 8}},
	{name: "aggregated_zookeeper_log", from: Series{25, 10}},
	{name: "delta_lake_metadata_log", from: Series{25, 10}},
	{name: "zookeeper_connection_log", from: Series{25, 10}},
	{name: "background_schedule_pool_log", from: Series{25, 12}},
	{name: "histogram_metric_log", from: Series{26, 4}, until: Series{26, 5}},
}

// optionalLogs are those that every accepted version can write, and that only some write unasked. Naming one in systemLogs.tables switches it on.
var optionalLogs = []string{"query_thread_log", "session_log", "zookeeper_log", "filesystem_cache_log", "filesystem_read_prefetches_log", "text_log"}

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

// AskedLogs returns the logs of systemLogs.tables that this version has, apart from SpanLog and SystemLogNames.
func (c *Cluster) AskedLogs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.SystemLogs.Tables)), func(name string) bool {
		return slices.Contains(c.Version.SystemLogNames(), name) || !c.Version.canWrite(name) || name == SpanLog
	})
}

func (v Version) canWrite(log string) bool {
	return log == SpanLog || slices.Contains(optionalLogs, log) || slices.Contains(v.SystemLogNames(), log)
}

// reservedLogs is the definition of each log's table, and all of a log that is switched off.
func (c *Cluster) reservedLogs() reservations {
	defined := reservation{reason: "defines the table of a system log, or switches it off. Use systemLogs."}
	off := reservation{reason: "would switch on a log that systemLogs switches off. Remove one of them."}
	logs := slices.Concat(c.Version.SystemLogNames(), c.AskedLogs(), []string{SpanLog})
	for _, name := range logs {
		if table, isGiven := c.SystemLogs.Tables[name]; isGiven && !table.Enabled {
			off.paths = append(off.paths, name)
		} else {
			defined.paths = append(defined.paths, within(name, "database table engine ttl storage_policy settings")...)
		}
	}
	return reservations{off, defined}
}

func checkLogName(check *rule.Check, path rule.Path, name string, isEnabled bool, version Version) {
	known := append([]string{SpanLog}, optionalLogs...)
	for _, log := range systemLogs {
		known = append(known, log.name)
	}
	switch {
	case !slices.Contains(known, name):
		check.OnKey(path).Refuse("is not a system log. Did you mean %s? One that is newer than this package takes a section in files.", rule.Nearest(name, known))
	case isEnabled && !version.canWrite(name):
		check.OnKey(path, "version").Refuse("has no effect, as ClickHouse %s does not write this log. Remove it.", version.Series())
	}
}
