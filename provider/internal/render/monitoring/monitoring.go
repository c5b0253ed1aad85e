// Package monitoring renders what Prometheus needs: Services to scrape, ServiceMonitors and alerts.
package monitoring

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const prometheusVersion = "monitoring.coreos.com/v1"

const scrapedLabel = spec.LabelPrefix + "metrics-of"

// ServerService lists every server, ready or not, and is never behind a load balancer.
func ServerService(c *spec.Cluster) kube.Object {
	return metricsService(c, names.Of(c).Metrics(), altinity.ServerLabel)
}

// KeeperService is like ServerService, for the members of a managed Keeper.
func KeeperService(c *spec.Cluster) kube.Object {
	return metricsService(c, names.Of(c).Metrics()+"-keeper", altinity.KeeperLabel)
}

func metricsService(c *spec.Cluster, name, label string) kube.Object {
	o := headlessService(c, name, label, kube.ServicePort("metrics", names.MetricsPort))
	o.Labels.Value[scrapedLabel] = c.Name
	return o
}

func headlessService(c *spec.Cluster, name, label string, port corev1.ServicePort, reads ...rule.Path) kube.Object {
	o := kube.Of(&c.Installation).Object("v1", "Service", name)
	// Pulumi would wait for endpoints, and a paused cluster has none.
	o.Annotations = rule.Derive(map[string]string{"pulumi.com/skipAwait": "true"})
	o.Content = rule.Derive(kube.Tree{"spec": kube.Untyped(&corev1.ServiceSpec{
		ClusterIP: corev1.ClusterIPNone, PublishNotReadyAddresses: true,
		Selector: map[string]string{label: c.Name}, Ports: []corev1.ServicePort{port},
	})}, append(reads, "name")...)
	return o
}

func prometheusObject(c *spec.Cluster, kind, name, input string, given *spec.PrometheusKind, content rule.Derived[kube.Tree]) kube.Object {
	o := kube.Of(&c.Installation).Object(prometheusVersion, kind, name)
	maps.Copy(o.Labels.Value, given.Labels)
	o.Labels.Reads = append(o.Labels.Reads, rule.Path("monitoring").Key(input).Key("labels"))
	o.Content = rule.Derive(kube.Tree{"spec": content.Value}, content.Reads...)
	return o
}

func interval(c *spec.Cluster) string {
	return fmt.Sprintf("%.0fs", c.Monitoring.ServiceMonitor.Interval.Or(0).Seconds())
}

// ServiceMonitor has Prometheus scrape both Services.
func ServiceMonitor(c *spec.Cluster) kube.Object {
	return prometheusObject(c, "ServiceMonitor", c.Name+"-clickhouse", "serviceMonitor", &c.Monitoring.ServiceMonitor.PrometheusKind, rule.Derive(kube.Tree{
		"selector":  kube.Tree{"matchLabels": kube.Tree{scrapedLabel: c.Name}},
		"endpoints": kube.List{kube.Tree{"port": "metrics", "interval": interval(c)}},
	}, "name", "monitoring.serviceMonitor.interval"))
}

// PrometheusRule holds the cluster's alerts.
func PrometheusRule(c *spec.Cluster) kube.Object {
	return prometheusObject(c, "PrometheusRule", c.Name+"-clickhouse", "alerts", c.Monitoring.Alerts,
		rule.Derive(ruleGroup(c.Namespace, c.Name, clusterAlerts(c)), slices.Concat(spec.KeeperInputs, spec.TableScrapeInputs,
			[]rule.Path{"name", "namespace", "storage.mode", "backup.schedule", "backup.drill.schedule", "keeper.replicas", "keeper.clusterName"})...))
}
