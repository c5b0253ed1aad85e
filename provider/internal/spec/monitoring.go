package spec

import (
	"cmp"
	"slices"
	"time"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Monitoring is the servers' own metrics, and what Prometheus makes of them.
type Monitoring struct {
	Enabled         bool            `pulumi:"enabled,optional" input:"known"`
	ScrapeNamespace string          `pulumi:"scrapeNamespace,optional"`
	ServiceMonitor  *ServiceMonitor `pulumi:"serviceMonitor,optional"`
	Alerts          *PrometheusKind `pulumi:"alerts,optional"`
	Dashboard       *Dashboard      `pulumi:"dashboard,optional"`
}

// Annotate declares descriptions and defaults.
func (m *Monitoring) Annotate(a infer.Annotator) {
	a.Describe(m, "Metrics for Prometheus, on port 9363 of each server and of a managed Keeper.")
	a.Describe(&m.Enabled, "Serves Prometheus metrics on port 9363 of each server and of a managed Keeper. A change restarts the pods. "+
		"Default: true if `serviceMonitor`, `alerts` or `dashboard` is enabled.")
	a.Describe(&m.ScrapeNamespace, "The namespace that Prometheus runs in. A NetworkPolicy closes the metrics port to other namespaces.")
	a.SetDefault(&m.ScrapeNamespace, defaultScrapeNamespace)
	a.Describe(&m.ServiceMonitor, "A ServiceMonitor that scrapes the metrics. It needs the Prometheus operator's CRDs.")
	a.SetDefault(&m.ServiceMonitor, ServiceMonitor{})
	a.Describe(&m.Alerts, "A PrometheusRule with alerts on hosts, replication, parts, disks, Keeper and backups.")
	a.SetDefault(&m.Alerts, PrometheusKind{})
	a.Describe(&m.Dashboard, "A ConfigMap with a Grafana dashboard of queries, inserts, memory, disks, parts and replication.")
	a.SetDefault(&m.Dashboard, Dashboard{})
}

const defaultScrapeNamespace = "monitoring"

// OperatorMonitoring says who may scrape the operator.
type OperatorMonitoring struct {
	ScrapeNamespace string `pulumi:"scrapeNamespace,optional"`
}

// Annotate declares descriptions and defaults.
func (m *OperatorMonitoring) Annotate(a infer.Annotator) {
	a.Describe(m, "Who may scrape the operator. Its metrics include the table names of every cluster.")
	a.Describe(&m.ScrapeNamespace, "The namespace that Prometheus runs in. A NetworkPolicy closes the operator's ports to other namespaces.")
	a.SetDefault(&m.ScrapeNamespace, defaultScrapeNamespace)
}

// Dashboard is a Grafana dashboard in a ConfigMap.
type Dashboard struct {
	Enabled bool              `pulumi:"enabled,optional" input:"known"`
	Labels  map[string]string `pulumi:"labels,optional"`
}

// Annotate declares descriptions and defaults.
func (d *Dashboard) Annotate(a infer.Annotator) {
	a.Describe(d, "A Grafana dashboard, in a ConfigMap in the cluster's namespace.")
	a.Describe(&d.Enabled, "Whether to create the ConfigMap.")
	a.SetDefault(&d.Enabled, false)
	a.Describe(&d.Labels, "Labels by which Grafana's sidecar finds the ConfigMap. Default: `grafana_dashboard: \"1\"`.")
}

// PrometheusKind is an object for the Prometheus operator.
type PrometheusKind struct {
	Enabled bool              `pulumi:"enabled,optional" input:"known"`
	Labels  map[string]string `pulumi:"labels,optional"`
}

// Annotate declares descriptions and defaults.
func (k *PrometheusKind) Annotate(a infer.Annotator) {
	a.Describe(k, "An object for the Prometheus operator. It needs that operator's CRDs.")
	k.annotateFields(a)
}

func (k *PrometheusKind) annotateFields(a infer.Annotator) {
	a.Describe(&k.Enabled, "Whether to create the object.")
	a.SetDefault(&k.Enabled, false)
	a.Describe(&k.Labels, "Labels by which your Prometheus selects it, such as `release: kube-prometheus-stack`.")
}

// ServiceMonitor has Prometheus scrape a cluster.
type ServiceMonitor struct {
	PrometheusKind
	Interval Duration `pulumi:"interval,optional"`
}

// Annotate declares descriptions and defaults.
func (s *ServiceMonitor) Annotate(a infer.Annotator) {
	a.Describe(s, "A ServiceMonitor, which needs the Prometheus operator's CRDs.")
	s.annotateFields(a)
	a.Describe(&s.Interval, "The time between scrapes.")
	a.SetDefault(&s.Interval, "30s")
}

// ScrapesTables reports whether Prometheus logs in to list each server's tables, and its record of the last backup.
func (c *Cluster) ScrapesTables() bool {
	return (c.Replicas > 1 || c.Backup != nil) && c.Monitoring.Enabled && c.Monitoring.ServiceMonitor.Enabled
}

// TableScrapeInputs is the inputs that ScrapesTables reads.
var TableScrapeInputs = append([]rule.Path{"replicas"}, MonitoringInputs...)

func (c *Cluster) checkMonitoring(check *rule.Check) {
	m := c.Monitoring
	if !check.Given.Has("monitoring.enabled") {
		m.Enabled = m.ServiceMonitor.Enabled || m.Alerts.Enabled || m.Dashboard.Enabled
	}
	if len(m.Dashboard.Labels) == 0 {
		m.Dashboard.Labels = map[string]string{"grafana_dashboard": "1"}
	}
	checkLabels(check, "monitoring.dashboard.labels", m.Dashboard.Labels)
	if m.Dashboard.Enabled && !m.ServiceMonitor.Enabled {
		check.OnKey("monitoring.dashboard.enabled").Warn("the dashboard is empty unless something scrapes the metrics with the labels namespace, service and pod. " +
			"Enable serviceMonitor too.")
	}
	// The policy is not opened for this, as any user can log in at that port.
	if c.NetworkPolicy.Enabled && c.ScrapesTables() &&
		!slices.ContainsFunc(c.NetworkPolicy.AllowFrom, func(p Peer) bool { return cmp.Or(p.Namespace, c.Namespace) == m.ScrapeNamespace }) {
		check.On("networkPolicy.allowFrom", "monitoring.scrapeNamespace", "namespace").Warn(
			"keeps Prometheus from the HTTP port, where it lists the tables for the alerts on replication and on partial backups. Add its pods, in the namespace %s.", m.ScrapeNamespace)
	}
	checkDNSLabel(check, "monitoring.scrapeNamespace", m.ScrapeNamespace)
	// Prometheus forgets a series after five minutes.
	if interval := m.ServiceMonitor.Interval.Or(0); interval < time.Second || interval > 2*time.Minute {
		check.On("monitoring.serviceMonitor.interval").Refuse("%q is not a duration from 1s to 2m. Give a unit, as in 30s.", m.ServiceMonitor.Interval)
	}
	checkPrometheusKinds(check, "monitoring", &m.ServiceMonitor.PrometheusKind, m.Alerts)
}

func checkPrometheusKinds(check *rule.Check, path rule.Path, monitor, alerts *PrometheusKind) {
	checkLabels(check, path.Key("serviceMonitor").Key("labels"), monitor.Labels)
	checkLabels(check, path.Key("alerts").Key("labels"), alerts.Labels)
	if alerts.Enabled && !monitor.Enabled {
		check.OnKey(path.Key("alerts").Key("enabled")).Warn("the alerts fire unless something scrapes the metrics with the labels namespace and service. " +
			"Enable serviceMonitor too.")
	}
}

// MonitoringInputs is the inputs that decide whether the metrics port is open.
var MonitoringInputs = []rule.Path{"monitoring.enabled", "monitoring.serviceMonitor.enabled", "monitoring.alerts.enabled", "monitoring.dashboard.enabled"}
