package monitoring

import (
	_ "embed"
	"regexp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The metrics port names no tables, so Prometheus sends this query to each server's HTTP interface, as any client would.
// A port that answers this query alone would need handlers of its own, which the servers of 24.x and 25.x cannot give it.
//
//go:embed tables.sql
var tablesQuery string

var sqlComment = regexp.MustCompile(`(?m)^ *--.*$`)

// TablesService is like ServerService, for the HTTP port. Being a Service of its own, it adds nothing to the targets that ClickHouseHostDown counts.
func TablesService(c *spec.Cluster) kube.Object {
	o := headlessService(c, names.Of(c).TableMetrics(), altinity.ServerLabel, kube.ServicePort("tables", names.TablesPort(c)), "tls.required")
	o.Labels.Value[tablesLabel] = c.Name
	return o
}

const tablesLabel = spec.LabelPrefix + "tables-of"

// TablesSecret holds the login that Prometheus uses.
func TablesSecret(c *spec.Cluster) kube.Object {
	o := kube.Of(&c.Installation).Object("v1", "Secret", names.Of(c).TableMetrics())
	o.Content = rule.Derive(kube.SecretData(map[string]string{"username": spec.MetricsUser, "password": kube.MetricsPassword}))
	return o
}

// TablesMonitor has Prometheus send the query.
// The Prometheus operator drops a whole ServiceMonitor if it cannot read one of its Secrets, so the other metrics do not share this one.
func TablesMonitor(c *spec.Cluster) kube.Object {
	name := names.Of(c).TableMetrics()
	endpoint := kube.Tree{
		"port": "tables", "path": "/", "interval": interval(c),
		"params": kube.Tree{
			"query": kube.List{strings.Join(strings.Fields(sqlComment.ReplaceAllString(tablesQuery, "")), " ")},
			// A query that fails halfway then fails the scrape.
			"wait_end_of_query": kube.List{"1"},
		},
		"basicAuth": kube.Tree{"username": kube.Tree{"name": name, "key": "username"}, "password": kube.Tree{"name": name, "key": "password"}},
	}
	if c.RequiresTLS() {
		// Prometheus dials a pod's address, which no certificate names.
		endpoint["scheme"], endpoint["tlsConfig"] = "https", kube.Tree{
			"ca": kube.Tree{"secret": kube.Tree{"name": c.TLS.SecretName, "key": "ca.crt"}}, "serverName": names.Of(c).ServiceHost(),
		}
	}
	return prometheusObject(c, "ServiceMonitor", name, "serviceMonitor", &c.Monitoring.ServiceMonitor.PrometheusKind, rule.Derive(kube.Tree{
		"selector": kube.Tree{"matchLabels": kube.Tree{tablesLabel: c.Name}}, "endpoints": kube.List{endpoint},
	}, "name", "namespace", "clusterDomain", "service.name", "tls", "monitoring.serviceMonitor.interval"))
}
