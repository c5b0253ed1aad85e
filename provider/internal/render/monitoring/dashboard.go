package monitoring

import (
	"encoding/json"
	"maps"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A panel is one graph, with a line for each host. Its unit is one of Grafana's.
type panel struct{ title, unit, query string }

func panels(hosts string) []panel {
	rate := func(event string) string {
		return "rate(ClickHouseProfileEvents_" + event + hosts + "[$__rate_interval])"
	}
	return []panel{
		{"Answers", "bool_yes_no", "up" + hosts},
		{"Queries", "reqps", rate("Query")},
		{"Failed queries", "reqps", rate("FailedQuery")},
		{"Mean time of a query", "µs", rate("QueryTimeMicroseconds") + " / " + rate("Query")},
		{"Rows read", "rowsps", rate("SelectedRows")},
		{"Rows inserted", "rowsps", rate("InsertedRows")},
		{"Memory", "bytes", "ClickHouseMetrics_MemoryTracking" + hosts},
		{"Free share of the volume", "percentunit", ofVolume("DiskAvailable", hosts) + " / " + ofVolume("DiskTotal", hosts)},
		{"Parts in the fullest partition", "short", "ClickHouseAsyncMetrics_MaxPartCountForPartition" + hosts},
		{"Running merges", "short", "ClickHouseMetrics_Merge" + hosts},
		{"Replication lag", "s", "ClickHouseAsyncMetrics_ReplicasMaxAbsoluteDelay" + hosts},
		{"Read-only replicated tables", "short", "ClickHouseMetrics_ReadonlyReplica" + hosts},
	}
}

// Dashboard is the ConfigMap that Grafana's sidecar loads.
func Dashboard(c *spec.Cluster) kube.Object {
	// Grafana's grid is 24 wide.
	const columns, size = 3, 8
	var drawn kube.List
	for i, p := range panels(ofHosts(c)) {
		drawn = append(drawn, kube.Tree{
			"id": i + 1, "type": "timeseries", "title": p.title,
			"gridPos":     kube.Tree{"x": i % columns * size, "y": i / columns * size, "w": size, "h": size},
			"datasource":  kube.Tree{"type": "prometheus", "uid": "${source}"},
			"fieldConfig": kube.Tree{"defaults": kube.Tree{"unit": p.unit, "min": 0}},
			"targets":     kube.List{kube.Tree{"refId": "A", "expr": p.query, "legendFormat": "{{pod}}"}},
		})
	}
	// The sidecar puts the files of all namespaces in one folder, and Grafana's ids are its own too.
	id := "clickhouse-" + kube.Sum(c.Namespace, c.Name)[:16]
	text, _ := json.Marshal(kube.Tree{ // only plain data
		"uid": id, "title": "ClickHouse " + c.Namespace + "/" + c.Name, "tags": kube.List{"clickhouse"}, "schemaVersion": 39,
		"time": kube.Tree{"from": "now-6h", "to": "now"}, "refresh": "1m", "panels": drawn,
		"templating": kube.Tree{"list": kube.List{kube.Tree{"name": "source", "label": "Prometheus", "type": "datasource", "query": "prometheus"}}},
	})

	o := kube.Of(&c.Installation).Object("v1", "ConfigMap", c.Name+"-clickhouse-dashboard")
	maps.Copy(o.Labels.Value, c.Monitoring.Dashboard.Labels)
	o.Labels.Reads = append(o.Labels.Reads, "monitoring.dashboard.labels")
	o.Content = rule.Derive(kube.Tree{"data": kube.Tree{id + ".json": string(text)}}, "name", "namespace")
	return o
}
