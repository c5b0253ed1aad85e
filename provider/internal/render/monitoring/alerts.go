package monitoring

import (
	"fmt"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

type alert struct{ name, severity, pending, condition, summary string }

func ruleGroup(namespace, name string, alerts []alert) kube.Tree {
	var rules kube.List
	for _, a := range alerts {
		rules = append(rules, kube.Tree{
			"alert": a.name, "expr": a.condition, "for": a.pending,
			"labels":      kube.Tree{"severity": a.severity, "installation": namespace + "/" + name},
			"annotations": kube.Tree{"summary": a.summary, "runbook": "pulumi-kubernetes-clickhouse: docs/runbooks.md#" + strings.ToLower(a.name)},
		})
	}
	return kube.Tree{"groups": kube.List{kube.Tree{"name": "clickhouse/" + namespace + "/" + name, "rules": rules}}}
}

// down is the alert condition for each target that fails. A pod that is gone has no target, so too few targets also fire one alert for all.
func down(targets string, count int) string {
	return fmt.Sprintf("up%[1]s == 0 or on() (sum(up%[1]s) or vector(0)) < %d", targets, count)
}

// ofHosts selects the series of a cluster's servers.
func ofHosts(c *spec.Cluster) string {
	return fmt.Sprintf(`{namespace=%q,service=%q}`, c.Namespace, names.Of(c).Metrics())
}

func clusterAlerts(c *spec.Cluster) []alert {
	hosts := ofHosts(c)
	alerts := []alert{
		{"ClickHouseHostDown", "critical", "5m", down(hosts, c.Hosts()), `{{ or $labels.pod "A host" }} does not answer.`},
		{"ClickHouseReplicaReadOnly", "critical", "5m", "ClickHouseMetrics_ReadonlyReplica" + hosts + " > 0",
			"{{ $labels.pod }} refuses writes to {{ $value }} replicated table(s)."},
		{"ClickHouseReplicationLag", "warning", "10m", "ClickHouseAsyncMetrics_ReplicasMaxAbsoluteDelay" + hosts + " > 300",
			"{{ $labels.pod }} is {{ $value | humanizeDuration }} behind."},
		// Inserts are slowed from 1,000 parts, and refused from 3,000.
		{"ClickHouseTooManyParts", "warning", "10m", "ClickHouseAsyncMetrics_MaxPartCountForPartition" + hosts + " > 500",
			"{{ $labels.pod }} has a partition of {{ $value }} parts."},
		{"ClickHouseDiskNearlyFull", "critical", "10m",
			fmt.Sprintf("%s / %s < %v", ofVolume("DiskAvailable", hosts), ofVolume("DiskTotal", hosts), leastFree(c)),
			"{{ $labels.pod }} has {{ $value | humanizePercentage }} of its volume left."},
	}
	if c.ScrapesTables() {
		alerts = append(alerts, tableAlerts(c, hosts)...)
	}
	if k := c.ManagedKeeper(); k != nil {
		// A member is ready only while it leads or follows. If all are gone, other pods show that kube-state-metrics is there.
		alerts = append(alerts, alert{"ClickHouseKeeperWithoutQuorum", "critical", "2m",
			fmt.Sprintf(`(sum(kube_pod_status_ready{namespace=%[1]q,condition="true",pod=~"%s[0-9]-0"}) or 0 * sum(kube_pod_status_ready{namespace=%[1]q})) < %[3]d`,
				c.Namespace, names.KeeperPrefix(k), k.Replicas/2+1),
			"Only {{ $value }} Keeper member(s) are ready."})
	}
	if c.Backup != nil {
		alerts = append(alerts, backupAlerts(c)...)
	}
	return alerts
}

func backupAlerts(c *spec.Cluster) (alerts []alert) {
	labels := func(cronJob string) string { return fmt.Sprintf(`{namespace=%q,cronjob=%q}`, c.Namespace, cronJob) }
	const lastSuccess = "(kube_cronjob_status_last_successful_time%[1]s or kube_cronjob_created%[1]s)"
	overdue := func(cronJob, schedule string) string {
		gap := spec.LongestGap(schedule)
		return fmt.Sprintf("time() - "+lastSuccess+" > %.0[2]f or absent(kube_cronjob_created%[1]s)", labels(cronJob), (gap + max(gap/2, time.Hour)).Seconds())
	}
	if c.Backup.Schedule != nil {
		alerts = append(alerts, alert{"ClickHouseBackupOverdue", "warning", "15m", overdue(names.Of(c).Backup(), *c.Backup.Schedule),
			"No scheduled backup is known to have succeeded lately."})
	}
	if drill := c.Backup.Drill; drill != nil && drill.Schedule != nil {
		alerts = append(alerts,
			// The last run began after the last success, and has ended.
			alert{"ClickHouseDrillFailed", "critical", "5m",
				fmt.Sprintf("kube_cronjob_status_last_schedule_time%[1]s > "+lastSuccess+" and kube_cronjob_status_active%[1]s == 0", labels(names.Of(c).Drill())),
				"The last drill failed, so the latest backup may not restore."},
			alert{"ClickHouseDrillOverdue", "warning", "15m", overdue(names.Of(c).Drill(), *drill.Schedule), "No drill is known to have passed lately."})
	}
	return alerts
}

// tableAlerts read the metrics of tables.sql. They wait 15 minutes, for a migration to end or a new host to get its tables.
func tableAlerts(c *spec.Cluster, hosts string) []alert {
	scraped := fmt.Sprintf(`{namespace=%q,service=%q}`, c.Namespace, names.Of(c).TableMetrics())
	listed := "pulumi_clickhouse_tables_listed" + scraped
	digests := "by (namespace, shard, database) (pulumi_clickhouse_replicated_digest" + scraped + ")"
	alerts := []alert{{"ClickHouseTablesNotScraped", "warning", "15m", fmt.Sprintf("up%s == 1 unless on(pod) %s", hosts, listed),
		"{{ $labels.pod }} is up, but Prometheus cannot list its tables."}}
	if c.Backup != nil {
		// A host that was down during the last backup still has the record of an earlier one.
		last := "pulumi_clickhouse_last_backup_time" + strings.TrimSuffix(scraped, "}")
		alerts = append(alerts, alert{"ClickHouseBackupPartial", "warning", "5m",
			fmt.Sprintf(`max by (namespace, backup, lacks) (%[1]s,lacks!=""}) == scalar(max(%[1]s}))`, last), "Backup {{ $labels.backup }} lacks {{ $labels.lacks }}."})
	}
	if c.Replicas == 1 {
		return alerts
	}
	return append(alerts, []alert{
		{"ClickHouseUnreplicatedTable", "warning", "15m", "count by (namespace, database, table) (pulumi_clickhouse_unreplicated_table" + scraped + ")",
			"{{ $labels.database }}.{{ $labels.table }} is not replicated, and holds rows on {{ $value }} host(s)."},
		// The digests differ, or a host has none for that database. Only hosts that answer are counted, so one that is down fires nothing.
		{"ClickHouseReplicasDiffer", "critical", "15m",
			fmt.Sprintf("max %[1]s != min %[1]s or count %[1]s < on(shard) group_left() count by (shard) (%s)", digests, listed),
			"The replicas of shard {{ $labels.shard }} differ in the replicated tables or Keeper paths of database {{ $labels.database }}."},
	}...)
}

// ofVolume is a metric of the default disk. From 26.8 on, the disk's name is a label.
func ofVolume(metric, hosts string) string {
	return fmt.Sprintf(`(ClickHouseAsyncMetrics_%[1]s_default%[2]s or ignoring(disk) ClickHouseAsyncMetrics_%[1]s{disk="default",%[3]s)`, metric, hosts, hosts[1:])
}

// leastFree is the free share of the volume below which the alert fires.
// With a bucket it is under a tenth, because a tiered policy by default moves parts only at a tenth, and a cache may leave no more than a tenth.
func leastFree(c *spec.Cluster) float64 {
	if c.Storage.InBucket() {
		return 0.05
	}
	return 0.1
}

func operatorAlerts(o *spec.Operator) []alert {
	service := fmt.Sprintf(`service="%s-metrics"`, o.Name)
	return []alert{
		{"ClickHouseOperatorDown", "warning", "10m", down(fmt.Sprintf(`{namespace=%q,%s}`, o.Namespace, service), 1), "The operator does not answer."},
		{"ClickHouseReconcileAborted", "warning", "0m", "increase(clickhouse_operator_chi_reconciles_aborted{" + service + "}[30m]) > 0",
			"The operator gave up on a change to {{ $labels.namespace }}/{{ $labels.chi }}."},
	}
}
