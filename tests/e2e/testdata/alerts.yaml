# Cases for promtool. Each says which alert fires, and so that no other does. The cluster has two replicas, one Keeper, and a daily backup and drill.
rule_files: [rules.json]
tests:
  - name: all is well
    interval: 1m
    input_series:
      - &drill {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup-drill"}', values: 0+0x99}
      # A drill is running, and the one before it passed.
      - {series: 'kube_cronjob_status_last_successful_time{namespace="NS",cronjob="analytics-backup-drill"}', values: -80000+0x99}
      - {series: 'kube_cronjob_status_last_schedule_time{namespace="NS",cronjob="analytics-backup-drill"}', values: 1+0x99}
      - {series: 'kube_cronjob_status_active{namespace="NS",cronjob="analytics-backup-drill"}', values: 1+0x99}
      - &a {series: 'up{namespace="NS",service="metrics-analytics",pod="a"}', values: 1+0x99}
      - &aListed {series: 'pulumi_clickhouse_tables_listed{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0"}', values: 1+0x99}
      - &b {series: 'up{namespace="NS",service="metrics-analytics",pod="b"}', values: 1+0x99}
      - &bListed {series: 'pulumi_clickhouse_tables_listed{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0"}', values: 1+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events"}', values: 7+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="events"}', values: 7+0x20 8+0x9 7+0x60}
      - {series: 'pulumi_clickhouse_unreplicated_table{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events",table="clicks"}', values: _x20 1+0x9 stale}
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'ClickHouseMetrics_ReadonlyReplica{namespace="NS",service="metrics-analytics",pod="a"}', values: 0+0x26 1 1 1 1}
      - {series: 'ClickHouseAsyncMetrics_ReplicasMaxAbsoluteDelay{namespace="NS",service="metrics-analytics",pod="a"}', values: 300+0x99}
      - {series: 'ClickHouseAsyncMetrics_MaxPartCountForPartition{namespace="NS",service="metrics-analytics",pod="a"}', values: 500+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskAvailable_default{namespace="NS",service="metrics-analytics",pod="a"}', values: 11+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskTotal_default{namespace="NS",service="metrics-analytics",pod="a"}', values: 100+0x99}
      - {series: 'kube_pod_status_ready{namespace="NS",pod="chk-analytics-keeper-0-0-0",condition="true"}', values: 1+0x99}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="NS",cronjob="analytics-backup"}', values: -100000+0x99}
      - {series: 'clickhouse_operator_chi_reconciles_aborted{service="NS-metrics",namespace="NS",chi="analytics"}', values: 3+0x99}
      - {series: 'up{namespace="other",service="metrics-analytics"}', values: 0+0x99}
    promql_expr_test:
      - expr: &firing count by (__name__, alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples: []
  - name: a host fails
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'up{namespace="NS",service="metrics-analytics",pod="a"}', values: 0+0x99}
      - *b
      - *bListed
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="events"}', values: 7+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseHostDown"}', value: 1}]
  - name: its pod is gone
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseHostDown"}', value: 1}]
  - name: a replica is read-only
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'ClickHouseMetrics_ReadonlyReplica{namespace="NS",service="metrics-analytics",pod="a"}', values: 1+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseReplicaReadOnly"}', value: 1}]
  - name: the last backup is partial
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'pulumi_clickhouse_last_backup_time{namespace="NS",service="metrics-analytics-tables",pod="a",backup="first",lacks="the rows of a.b"}', values: 1+0x99}
      # A whole backup follows, which only one host hears of.
      - {series: 'pulumi_clickhouse_last_backup_time{namespace="NS",service="metrics-analytics-tables",pod="b",backup="second"}', values: _x40 2+0x59}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseBackupPartial"}', value: 1}]
      - expr: count(ALERTS{alertstate="firing",backup="first",lacks="the rows of a.b"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 1}]
      - expr: *firing
        eval_time: 60m
        exp_samples: []
  - name: a replica lags
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'ClickHouseAsyncMetrics_ReplicasMaxAbsoluteDelay{namespace="NS",service="metrics-analytics",pod="a"}', values: 301+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseReplicationLag"}', value: 1}]
  - name: a table is not replicated
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'pulumi_clickhouse_unreplicated_table{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events",table="clicks"}', values: 1+0x99}
      - {series: 'pulumi_clickhouse_unreplicated_table{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="events",table="clicks"}', values: 1+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseUnreplicatedTable"}', value: 1}]
      - expr: count(ALERTS{alertstate="firing",database="events",table="clicks"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 1}]
  - name: a replica has other tables or paths
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events"}', values: 4294967295+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="events"}', values: 4294967294+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="other"}', values: 7+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="other"}', values: 7+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseReplicasDiffer"}', value: 1}]
      - expr: count(ALERTS{alertstate="firing",shard="0",database="events"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 1}]
  - name: a replica is empty
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events"}', values: 7+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseReplicasDiffer"}', value: 1}]
      - expr: count(ALERTS{alertstate="firing",shard="0",database="events"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 1}]
  - name: shards differ from each other
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events"}', values: 7+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="events"}', values: 7+0x99}
      - {series: 'pulumi_clickhouse_tables_listed{namespace="NS",service="metrics-analytics-tables",pod="c",shard="1"}', values: 1+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="c",shard="1",database="events"}', values: 8+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="c",shard="1",database="other"}', values: 9+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: []
  - name: a host is up, and its tables are no longer listed
    interval: 1m
    input_series:
      - *drill
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *a
      - *aListed
      - *b
      - {series: 'pulumi_clickhouse_tables_listed{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0"}', values: 1+0x5 stale}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="a",shard="0",database="events"}', values: 7+0x99}
      - {series: 'pulumi_clickhouse_replicated_digest{namespace="NS",service="metrics-analytics-tables",pod="b",shard="0",database="events"}', values: 7+0x5 stale}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseTablesNotScraped"}', value: 1}]
      - expr: count(ALERTS{alertstate="firing",pod="b"})
        eval_time: 30m
        exp_samples: [{labels: '{}', value: 1}]
  - name: parts pile up
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'ClickHouseAsyncMetrics_MaxPartCountForPartition{namespace="NS",service="metrics-analytics",pod="a"}', values: 501+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseTooManyParts"}', value: 1}]
  - name: a disk fills
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskAvailable_default{namespace="NS",service="metrics-analytics",pod="a"}', values: 9+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskTotal_default{namespace="NS",service="metrics-analytics",pod="a"}', values: 100+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseDiskNearlyFull"}', value: 1}]
  - name: a disk fills, as 26.8 reports it
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskAvailable{namespace="NS",service="metrics-analytics",pod="a",disk="default"}', values: 9+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskTotal{namespace="NS",service="metrics-analytics",pod="a",disk="default"}', values: 100+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskAvailable{namespace="NS",service="metrics-analytics",pod="a",disk="cache"}', values: 0+0x99}
      - {series: 'ClickHouseAsyncMetrics_DiskTotal{namespace="NS",service="metrics-analytics",pod="a",disk="cache"}', values: 100+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseDiskNearlyFull"}', value: 1}]
  - name: Keeper's pods are gone
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'kube_pod_status_ready{namespace="NS",pod="a",condition="true"}', values: 1+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseKeeperWithoutQuorum"}', value: 1}]
  - name: Keeper is not ready
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'kube_pod_status_ready{namespace="NS",pod="chk-analytics-keeper-0-0-0",condition="true"}', values: 0+0x99}
      - {series: 'kube_pod_status_ready{namespace="NS",pod="chk-analytics-keeper-0-0-0",condition="false"}', values: 1+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseKeeperWithoutQuorum"}', value: 1}]
  - name: the last backup is 37 hours old
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="NS",cronjob="analytics-backup"}', values: -133200+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseBackupOverdue"}', value: 1}]
  - name: none has ever succeeded
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: -133200+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseBackupOverdue"}', value: 1}]
  - name: nothing reports on backups
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseBackupOverdue"}', value: 1}]
  - name: the last drill failed, and the next passes
    interval: 1m
    input_series:
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *drill
      - {series: 'kube_cronjob_status_last_successful_time{namespace="NS",cronjob="analytics-backup-drill"}', values: -80000+0x39 2400+0x59}
      - {series: 'kube_cronjob_status_last_schedule_time{namespace="NS",cronjob="analytics-backup-drill"}', values: 1+0x99}
      - {series: 'kube_cronjob_status_active{namespace="NS",cronjob="analytics-backup-drill"}', values: 1+0x9 0+0x89}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseDrillFailed"}', value: 1}]
      - {expr: *firing, eval_time: 45m, exp_samples: []}
  - name: no drill has run lately
    interval: 1m
    input_series:
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - *drill
      - {series: 'kube_cronjob_status_last_successful_time{namespace="NS",cronjob="analytics-backup-drill"}', values: -133200+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseDrillOverdue"}', value: 1}]
  - name: the operator is gone
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseOperatorDown"}', value: 1}]
  - name: the operator gives up
    interval: 1m
    input_series:
      - *drill
      - *a
      - *aListed
      - *b
      - *bListed
      - {series: 'up{namespace="NS",service="NS-metrics"}', values: 1+0x99}
      - {series: 'kube_cronjob_created{namespace="NS",cronjob="analytics-backup"}', values: 0+0x99}
      - {series: 'clickhouse_operator_chi_reconciles_aborted{service="NS-metrics",namespace="NS",chi="analytics"}', values: 0+0x20 1+0x70}
    promql_expr_test:
      - expr: *firing
        eval_time: 30m
        exp_samples: [{labels: 'ALERTS{alertname="ClickHouseReconcileAborted"}', value: 1}]
