package render

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const prometheusVersion = "monitoring.coreos.com/v1"

// metricsSettings open the port, in a server and in Keeper.
func metricsSettings() map[string]string {
	return map[string]string{
		"prometheus/endpoint": "/metrics", "prometheus/port": strconv.Itoa(names.MetricsPort),
		"prometheus/metrics": "true", "prometheus/events": "true", "prometheus/asynchronous_metrics": "true",
	}
}

// MonitoringChoice is the inputs that decide whether the port is open.
var MonitoringChoice = []rule.Path{"monitoring.enabled", "monitoring.serviceMonitor.enabled", "monitoring.alerts.enabled"}

const scrapedLabel = spec.LabelPrefix + "metrics-of"

// MetricsService lists every server, ready or not, and is never behind a load balancer.
func MetricsService(c *spec.Cluster) Object { return metricsService(c, names.Metrics(c), serverLabel) }

// KeeperMetricsService does the same for a managed Keeper.
func KeeperMetricsService(c *spec.Cluster) Object {
	return metricsService(c, names.Metrics(c)+"-keeper", keeperLabel)
}

func metricsService(c *spec.Cluster, name, label string) Object {
	o := object(&c.Home, "v1", "Service", name)
	o.Labels.Value[scrapedLabel] = c.Name
	// Pulumi would wait for endpoints, and a paused cluster has none.
	o.Annotations = from(map[string]string{"pulumi.com/skipAwait": "true"})
	o.Content = from(tree{"spec": untyped(&corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true,
		Selector: map[string]string{label: c.Name}, Ports: []corev1.ServicePort{servicePort("metrics", names.MetricsPort)},
	})}, "name")
	return o
}

func prometheusObject(c *spec.Cluster, kind, input string, given *spec.PrometheusKind, content From[tree]) Object {
	o := object(&c.Home, prometheusVersion, kind, c.Name+"-clickhouse")
	maps.Copy(o.Labels.Value, given.Labels)
	o.Labels.Reads = append(o.Labels.Reads, rule.Path("monitoring").Key(input).Key("labels"))
	o.Content = from(tree{"spec": content.Value}, content.Reads...)
	return o
}

// ServiceMonitor has Prometheus scrape both Services.
func ServiceMonitor(c *spec.Cluster) Object {
	given := c.Monitoring.ServiceMonitor
	return prometheusObject(c, "ServiceMonitor", "serviceMonitor", &given.PrometheusKind, from(tree{
		"selector":  tree{"matchLabels": tree{scrapedLabel: c.Name}},
		"endpoints": list{tree{"port": "metrics", "interval": fmt.Sprintf("%.0fs", given.Interval.Or(0).Seconds())}},
	}, "name", "monitoring.serviceMonitor.interval"))
}

// PrometheusRule holds the cluster's alerts.
func PrometheusRule(c *spec.Cluster) Object {
	return prometheusObject(c, "PrometheusRule", "alerts", c.Monitoring.Alerts,
		from(ruleGroup(c.Namespace, c.Name, clusterAlerts(c)), append([]rule.Path{"name", "namespace", "backup.schedule", "keeper.replicas"}, spec.KeeperChoice...)...))
}

// operatorMonitoring is templates for the chart. As children of their own, a missing CRD would fail the operator, and so every cluster.
func operatorMonitoring(o *spec.Operator) list {
	var templates list
	add := func(kind string, given *spec.PrometheusKind, content tree) {
		if !given.Enabled {
			return
		}
		manifest := func(object tree) string {
			text, _ := json.Marshal(object)
			return strconv.Quote(string(text))
		}
		metadata := tree{"name": o.Name, "namespace": o.Namespace, "labels": untyped(&given.Labels)}
		// The chart takes no empty template.
		note := tree{"name": o.Name + missingSuffix + strings.ToLower(kind), "namespace": o.Namespace}
		templates = append(templates, fmt.Sprintf(`{{ ternary %s %s (.Capabilities.APIVersions.Has "%s/%s") }}`,
			manifest(tree{"apiVersion": prometheusVersion, "kind": kind, "metadata": metadata, "spec": content}),
			manifest(tree{"apiVersion": "v1", "kind": "ConfigMap", "metadata": note}), prometheusVersion, kind))
	}
	// The exporter labels each series with the namespace of its cluster.
	endpoints := list{tree{"port": "op-metrics", "honorLabels": true}}
	if o.Metrics.Enabled {
		endpoints = append(endpoints, tree{"port": "ch-metrics", "honorLabels": true})
	}
	add("ServiceMonitor", o.ServiceMonitor, tree{
		"selector":  tree{"matchLabels": tree{"app.kubernetes.io/name": chartName, "app.kubernetes.io/instance": o.Name}},
		"endpoints": endpoints,
	})
	add("PrometheusRule", o.Alerts, ruleGroup(o.Namespace, o.Name, operatorAlerts(o)))
	return templates
}

const missingSuffix = "-lacks-crd-"

// MissingCRDs explains what a release has left out, from the names of what it holds.
func MissingCRDs(resourceNames map[string]any) []string {
	var warnings []string
	for _, kind := range [][2]string{{"serviceMonitor", "servicemonitor"}, {"alerts", "prometheusrule"}} {
		if strings.Contains(fmt.Sprint(resourceNames), missingSuffix+kind[1]) {
			warnings = append(warnings, fmt.Sprintf("%s: is left out, as the CRD %ss.monitoring.coreos.com is missing. "+
				"Install the Prometheus operator, then change timeout, which has Helm look again.", kind[0], kind[1]))
		}
	}
	return warnings
}
