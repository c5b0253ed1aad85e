package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/monitoring"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// monitor registers the metrics Services, the dashboard, the ServiceMonitors and the alerts. They come last, so that a missing CRD stops nothing else.
func monitor(c *spec.Cluster, children *child.Set, last ...pulumi.Resource) {
	m := c.Monitoring
	if !m.Enabled {
		return
	}
	last = append(last, children.Object("metrics", monitoring.ServerService(c), child.After(last...), unprotected))
	if c.ManagedKeeper() != nil {
		last = append(last, children.Object("keeper-metrics", monitoring.KeeperService(c), child.After(last...), unprotected))
	}
	if m.Dashboard.Enabled {
		last = append(last, children.Object("dashboard", monitoring.Dashboard(c), child.After(last...), unprotected))
	}
	if c.ScrapesTables() {
		service := children.Object("table-metrics", monitoring.TablesService(c), child.After(last...), unprotected)
		login := children.Object("table-metrics", monitoring.TablesSecret(c), child.After(last...), unprotected)
		children.Object("table-metrics", monitoring.TablesMonitor(c), child.After(service, login), unprotected)
	}
	if m.ServiceMonitor.Enabled {
		children.Object("metrics", monitoring.ServiceMonitor(c), child.After(last...), unprotected)
	}
	if m.Alerts.Enabled && !c.Paused {
		children.Object("alerts", monitoring.PrometheusRule(c), child.After(last...), unprotected)
	}
}
