package server

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The operator gives these an <engine>, beside which ClickHouse refuses <ttl>, <storage_policy> and <settings>.
var operatorLogs = []string{"query_log", "part_log", "trace_log"}

const operatorRetentionDays = 30

// These have about a thousand columns. Merging them into Wide parts, with a buffer for each, takes gigabytes.
var compactLogs = []string{"metric_log", "query_metric_log"}

// logTable is the part of a system log's definition that we decide.
type logTable struct {
	name, ttl, policy string
	settings          []string
	disabled          bool
}

func logTableOf(logs *spec.SystemLogs, name string) logTable {
	given, isGiven := logs.Tables[name]
	table := logTable{name: name, policy: logPolicy(logs), disabled: isGiven && !given.Enabled}
	date, ttl := "event_date", logs.TTL
	if name == spec.SpanLog {
		date, ttl = "finish_date", ""
	}
	switch {
	case given.RetentionDays != nil:
		table.ttl = retention(date, *given.RetentionDays)
	case logs.ManageRetention:
		table.ttl = cmp.Or(ttl, retention(date, logs.RetentionDays))
	case slices.Contains(operatorLogs, name):
		table.ttl = retention("event_date", operatorRetentionDays)
	}
	settings := spec.Settings{}
	if slices.Contains(compactLogs, name) {
		settings["min_bytes_for_wide_part"] = float64(1 << 40)
	}
	maps.Copy(settings, given.Settings)
	for _, setting := range settings.Names() {
		table.settings = append(table.settings, setting+" = "+sqlValue(settings, setting))
	}
	return table
}

// paths is the table as server settings.
func (t logTable) paths() map[string]string {
	paths := map[string]string{t.name + "/ttl": t.ttl, t.name + "/storage_policy": t.policy, t.name + "/settings": strings.Join(t.settings, ", ")}
	maps.DeleteFunc(paths, func(_, value string) bool { return value == "" })
	return paths
}

func logPolicy(logs *spec.SystemLogs) string {
	if logs.PinStorage {
		return logs.StoragePolicy
	}
	return ""
}

func retention(column string, days int) string {
	return fmt.Sprintf("%s + INTERVAL %d DAY DELETE", column, days)
}

// engine is the table's whole ENGINE clause.
func (t logTable) engine(keys string) string {
	engine := "ENGINE = MergeTree " + keys
	if t.ttl != "" {
		engine += " TTL " + t.ttl
	}
	settings := t.settings
	if t.policy != "" {
		settings = append([]string{"storage_policy = " + sqlString(t.policy)}, settings...)
	}
	if len(settings) > 0 {
		engine += " SETTINGS " + strings.Join(settings, ", ")
	}
	return engine
}

func addSystemLogs(config Config, c *spec.Cluster) {
	configured, asked := c.Configured(spec.ConfigFolder), c.AskedLogs()
	config.Files[spec.ConfigFolder+"system-logs.xml"] = XMLFile(func(root *etree.Element) {
		for _, name := range slices.Concat(c.Version.SystemLogNames(), []string{spec.SpanLog}, asked) {
			switch table := logTableOf(c.SystemLogs, name); {
			case table.disabled:
				root.CreateElement(name).CreateAttr("remove", "1")
			case name == spec.SpanLog:
				replaceLog(root, table, "PARTITION BY toYYYYMM(finish_date) ORDER BY (finish_date, finish_time_us)", configured)
			case slices.Contains(operatorLogs, name):
				replaceLog(root, table, "PARTITION BY event_date ORDER BY event_time", configured)
			case slices.Contains(asked, name):
				addSettings(root, map[string]string{name + "/database": "system", name + "/table": name})
				addSettings(root, table.paths())
			default:
				maps.Copy(config.Settings, table.paths())
			}
		}
	})
}

// LogRetention returns the TTL of each log that has one, and the logs that are switched off.
func LogRetention(c *spec.Cluster) (ttls map[string]string, off map[string]bool) {
	ttls, off = map[string]string{}, map[string]bool{}
	for _, name := range slices.Concat(c.Version.SystemLogNames(), []string{spec.SpanLog}, slices.Collect(maps.Keys(c.SystemLogs.Tables))) {
		if table := logTableOf(c.SystemLogs, name); table.ttl != "" {
			if ttls[name] = table.ttl; table.disabled {
				off[name] = true
			}
		}
	}
	return ttls, off
}

// replaceLog replaces a log's whole section. That would drop what the user has set for the log in a file that sorts
// earlier, so it copies those elements.
func replaceLog(root *etree.Element, table logTable, keys string, configured spec.Configured) {
	section := root.CreateElement(table.name)
	section.CreateAttr("replace", "1")
	addSettings(section, map[string]string{
		"database": "system", "table": table.name, "engine": table.engine(keys), "flush_interval_milliseconds": "7500",
	})
	for _, name := range configured.Names(table.name) {
		if theirs := configured[table.name+"/"+name]; theirs != nil {
			section.RemoveChild(ElementAt(section, name))
			section.AddChild(theirs.Copy())
		}
	}
}

func sqlValue(settings spec.Settings, name string) string {
	if text, isText := settings[name].(string); isText {
		return sqlString(text)
	}
	return settings.Text(name)
}

var sqlEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

func sqlString(text string) string { return "'" + sqlEscaper.Replace(text) + "'" }
