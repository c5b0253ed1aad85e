package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// useExample gives the cluster the inputs that an example gives its own, in the test's namespaces and on the tests' version.
func (p *program) useExample(name string, replacements ...string) {
	example := stack.Example(p.t, name, append(replacements, "observability", p.namespace, "26.7.3", version)...)
	p.Resources["analytics"], p.Outputs = example.Resources["analytics"], example.Outputs
	p.cluster = p.Resources["analytics"]
}

func TestThePlatformAndApplicationExamples(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	shop := p.newApplication()
	p.useExample("platform")
	p.cluster.Set(`{keeper: {replicas: 1}}`)
	p.Up()
	example := stack.Example(t, "application", "${appNamespace}", shop.namespace)
	example.Resources["platform"] = shop.Resources["platform"]
	shop.Resources, shop.Outputs = example.Resources, example.Outputs
	shop.Run("up", "--yes")

	shop.from("clickhouse").answers("", "INSERT INTO orders VALUES (now(), 9.5, 'NZ')")
	p.eachReplicaAnswers("9.5\tNZ", "events.orders", "total, country")
	p.from("analytics-user-dashboards").answers("9.5\tNZ", "SELECT total, country FROM orders")
}

func (s site) eachReplicaAnswers(want, table, columns string) {
	s.t.Helper()
	hosts := s.hosts()
	assert.Len(s.t, hosts, 2)
	// An example's NetworkPolicy may let in no client of this namespace, so this asks from inside each pod.
	admin := []string{"--user", "admin", "--password", s.kubectl("get", "secret", "analytics-user-admin", "-o", "go-template={{.data.CLICKHOUSE_PASSWORD | base64decode}}")}
	for _, host := range hosts {
		login{s, host + "-0", admin}.answers(want, "SYSTEM SYNC REPLICA "+table+"; SELECT "+columns+" FROM "+table)
	}
}

func TestLangfuseCanDoWhatItNeeds(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	app := anotherSite(t)
	p.useExample("langfuse", "${appNamespace}", app.namespace)
	p.cluster.Set(`{replicas: 2, keeper: {replicas: 1}, podResources: null}`) // what a small machine holds
	p.Up()

	langfuse := app.from("clickhouse")
	langfuse.flags = []string{"--host", p.hosts()[0] + "." + p.namespace + ".svc.cluster.local"}
	langfuse.answers("UTC\t2", "SELECT timezone(), uniqExact(hostName()) FROM clusterAllReplicas('default', system.processes)")
	langfuse.runs(`
		CREATE TABLE observations_pid_tid_sorting ON CLUSTER default (a Int, b Int) ENGINE = ReplicatedMergeTree ORDER BY a
		INSERT INTO observations_pid_tid_sorting SETTINGS async_insert = 0 VALUES (1, 2)
		CREATE TABLE sink (a Int) ENGINE = MergeTree ORDER BY a
		CREATE MATERIALIZED VIEW feed TO sink AS SELECT a FROM observations_pid_tid_sorting
		ALTER TABLE feed MODIFY QUERY SELECT b AS a FROM observations_pid_tid_sorting
		DROP VIEW feed
		ALTER TABLE observations_pid_tid_sorting UPDATE b = 3 WHERE a = 1
		ALTER TABLE observations_pid_tid_sorting DELETE WHERE a = 2
		ALTER TABLE observations_pid_tid_sorting ADD COLUMN c Int, MODIFY COLUMN b Int64
		ALTER TABLE observations_pid_tid_sorting ADD INDEX i c TYPE minmax
		ALTER TABLE observations_pid_tid_sorting MATERIALIZE INDEX i
		ALTER TABLE observations_pid_tid_sorting DROP INDEX i
		ALTER TABLE observations_pid_tid_sorting MODIFY SETTING merge_with_ttl_timeout = 1
		SYSTEM SYNC REPLICA observations_pid_tid_sorting
		SYSTEM STOP MERGES observations_pid_tid_sorting
		DROP TABLE sink
		SELECT * FROM system.parts, system.mutations, system.tables, system.processes LIMIT 0`)
	langfuse.answers("1", "CHECK GRANT SELECT ON system.query_log_0")
	langfuse.refuses("ACCESS_DENIED", "DROP DATABASE langfuse")
}

func TestClickStackCanDoWhatItNeeds(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	p.useExample("clickstack")
	p.cluster.Set(`{keeper: {replicas: 1}}`)
	p.Up()
	// On 26.2 and later its index is of the type text.
	p.from("analytics-user-otelcollector").runs(`
		CREATE TABLE otel_logs (Body String, INDEX words Body TYPE tokenbf_v1(32768, 3, 0)) ENGINE = ReplicatedMergeTree ORDER BY tuple()
		CREATE TABLE otel_logs_sizes (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n
		CREATE MATERIALIZED VIEW otel_logs_sizes_mv TO otel_logs_sizes AS SELECT length(Body) AS n FROM otel_logs
		INSERT INTO otel_logs VALUES ('hello there')
		SHOW TABLES`)
	p.from("analytics-user-otelcollector").refuses("TABLE ENGINE ON MergeTree", "CREATE TABLE seeded (n Int) ENGINE = MergeTree ORDER BY n")
	p.eachReplicaAnswers("hello there", "otel.otel_logs", "Body")
	p.eachReplicaAnswers("11", "otel.otel_logs_sizes", "n")
	app := p.from("analytics-user-app")
	app.answers("hello there", "SELECT Body FROM otel_logs WHERE hasToken(Body, 'hello')")
	app.answers("['64','100','4096']", `SELECT groupArray(value) FROM (SELECT value FROM system.server_settings
		WHERE name IN ('keep_alive_timeout', 'max_concurrent_queries', 'max_connections') ORDER BY name)`)
	app.refuses("ACCESS_DENIED", "INSERT INTO otel_logs VALUES ('a')")
	assert.Contains(t, p.kubectl("exec", app.pod, "--", "wget", "-qO-", "metrics-analytics:9363/metrics"), "\nClickHouseProfileEvents_InsertedRows ")
}

func TestSigNozCanDoWhatItNeeds(t *testing.T) {
	slow(t)
	s := newProgram(t, `{storage: {mode: tiered, size: 2Gi, cache: {size: 1Gi}}, backup: {schedule: "0 2 * * *"}}`).withBucket()
	app := anotherSite(t)
	// The lab cannot download SigNoz's archive. In this one, the program answers each row with its last argument.
	const archive = `wget() { printf '%s\n' '#!/bin/bash' 'while read -r row; do echo "$${row##*,}"; done' >/tmp/histogram-quantile; tar -C /tmp -cz histogram-quantile; }; `
	s.useExample("signoz", "${appNamespace}", app.namespace, "${storageClassName}", "standard", "wget -O", archive+"wget -O")
	s.cluster.Set(`{keeper: {replicas: 1}}`)
	s.useBucket(s.namespace)
	s.Up()

	signoz := app.from("clickhouse")
	for _, database := range strings.Fields("traces metrics logs metadata analytics meter") {
		signoz.runs("CREATE DATABASE signoz_" + database + " ON CLUSTER cluster")
	}
	signoz.runs(`
		CREATE TABLE signoz_logs.logs ON CLUSTER cluster (at DateTime) ENGINE = ReplicatedMergeTree ORDER BY at
		CREATE TABLE signoz_logs.distributed_logs ON CLUSTER cluster AS signoz_logs.logs ENGINE = Distributed(cluster, signoz_logs, logs, rand())
		CREATE TABLE signoz_logs.days ON CLUSTER cluster (day Date) ENGINE = ReplicatedReplacingMergeTree ORDER BY day
		CREATE MATERIALIZED VIEW signoz_logs.days_mv ON CLUSTER cluster TO signoz_logs.days AS SELECT toDate(at) AS day FROM signoz_logs.logs
		INSERT INTO signoz_logs.distributed_logs SELECT now()
		ALTER TABLE signoz_logs.logs ON CLUSTER cluster MODIFY SETTING storage_policy = 'tiered'
		ALTER TABLE signoz_logs.logs ON CLUSTER cluster MODIFY TTL at + INTERVAL 1 DAY TO VOLUME 's3'
		SELECT * FROM system.mutations LIMIT 0
		CREATE TABLE signoz_traces.spans ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree('/` + s.namespace + `/{shard}', '{replica}') ORDER BY n`)
	signoz.answers("1\t0", "SELECT toUInt8(getSetting('allow_nondeterministic_mutations')), getSetting('query_plan_max_limit_for_lazy_materialization')")
	signoz.answers("0.99", "SELECT histogramQuantile([1., 2.], [3., 4.], 0.99)")
	signoz.answers("1", "INSERT INTO signoz_traces.spans SELECT 1; SELECT n FROM signoz_traces.spans")
	s.eachReplicaAnswers("1", "signoz_logs.days", "count()")
	signoz.answers("2", "SELECT count() FROM system.clusters WHERE cluster = 'cluster'")
	signoz.flags = []string{"--host", s.addressOf(firstServer)}
	signoz.answers("signoz", "SELECT currentUser()")
}
