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

func logTables(c *spec.Cluster) []logTable {
	var tables []logTable
	for _, name := range c.Version.SystemLogNames() {
		given, isGiven := c.SystemLogs.Tables[name]
		table := logTable{name: name, policy: logPolicy(c.SystemLogs), disabled: isGiven && !given.Enabled}
		switch {
		case given.RetentionDays != nil:
			table.ttl = retention("event_date", *given.RetentionDays)
		case c.SystemLogs.ManageRetention:
			table.ttl = cmp.Or(c.SystemLogs.TTL, retention("event_date", c.SystemLogs.RetentionDays))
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
		tables = append(tables, table)
	}
	return tables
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

const operatorLogKeys = "PARTITION BY event_date ORDER BY event_time"

func addSystemLogs(config Config, c *spec.Cluster) {
	config.Files[spec.ConfigFolder+"system-logs.xml"] = XMLFile(func(root *etree.Element) {
		for _, table := range logTables(c) {
			switch {
			case table.disabled:
				root.CreateElement(table.name).CreateAttr("remove", "1")
			case slices.Contains(operatorLogs, table.name):
				replaceLog(root, table, operatorLogKeys)
			default:
				for key, value := range map[string]string{
					"ttl": table.ttl, "storage_policy": table.policy, "settings": strings.Join(table.settings, ", "),
				} {
					if value != "" {
						config.Settings[table.name+"/"+key] = value
					}
				}
			}
		}
		spans := logTable{name: spec.SpanLog, policy: logPolicy(c.SystemLogs)}
		if c.SystemLogs.ManageRetention {
			spans.ttl = retention("finish_date", c.SystemLogs.RetentionDays)
		}
		replaceLog(root, spans, "PARTITION BY toYYYYMM(finish_date) ORDER BY (finish_date, finish_time_us)")
	})
}

func replaceLog(root *etree.Element, table logTable, keys string) {
	section := root.CreateElement(table.name)
	section.CreateAttr("replace", "1")
	addSettings(section, map[string]string{
		"database": "system", "table": table.name, "engine": table.engine(keys), "flush_interval_milliseconds": "7500",
	})
}

func sqlValue(settings spec.Settings, name string) string {
	if text, isText := settings[name].(string); isText {
		return sqlString(text)
	}
	return settings.Text(name)
}

var sqlEscaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\n", `\n`, "\r", `\r`)

func sqlString(text string) string { return "'" + sqlEscaper.Replace(text) + "'" }
