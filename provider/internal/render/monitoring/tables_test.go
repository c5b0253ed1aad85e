package monitoring_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	scraped = `{monitoring: {serviceMonitor: {enabled: true}}}`

	listed       = "pulumi_clickhouse_tables_listed"
	unreplicated = "pulumi_clickhouse_unreplicated_table"
	digest       = "pulumi_clickhouse_replicated_digest"
)

// scrape returns the values of one metric by their labels. Prometheus' own parser must accept the whole answer.
func scrape(t *testing.T, n *loopback.Network, host int, metric string) map[string]string {
	t.Helper()
	text, err := n.ScrapeTables(host)
	require.NoError(t, err)
	parser := exec.Command("promtool", "check", "metrics")
	parser.Stdin = strings.NewReader(text + "\n")
	output, err := parser.CombinedOutput()
	require.NoError(t, err, "%s\n%s", output, text)
	values := map[string]string{}
	for line := range strings.SplitSeq(text, "\n") {
		if sample, isWanted := strings.CutPrefix(line, metric+"{"); isWanted {
			labels, value, _ := strings.Cut(sample, "} ")
			values[labels] = value
		}
	}
	return values
}

func awaitScrape(t *testing.T, n *loopback.Network, host int) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := n.ScrapeTables(host)
		assert.NoError(c, err)
	}, 3*time.Minute, 200*time.Millisecond)
}

func ask(t *testing.T, n *loopback.Network, host int, statements ...string) {
	t.Helper()
	for _, sql := range statements {
		_, err := n.Ask(host, sql)
		require.NoError(t, err, sql)
	}
}

func TestRunningServersTakeUpTheScrapeAndNameEachUnreplicatedTable(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, loopback.PlainTables, `{monitoring: {enabled: true}}`)
		before := n.ServerPod()
		n.Cluster(loopback.TwoReplicas, loopback.PlainTables, scraped)
		require.Equal(t, before, n.ServerPod())
		_, err := n.ScrapeTables(0)
		require.ErrorContains(t, err, "AUTHENTICATION_FAILED")
		n.Passes("analytics-preflight")
		n.Deliver()
		n.AwaitAnswer("2", "SELECT count() FROM clusterAllReplicas(cluster, system.users) WHERE name = 'pulumi_metrics'")
		require.NoError(t, n.FlushLogs())
		assert.Equal(t, map[string]string{`shard="0"`: "1"}, scrape(t, n, 0, listed))
		assert.Empty(t, scrape(t, n, 0, unreplicated))

		want := map[string]string{}
		ask(t, n, 0, "CREATE DATABASE pulumi_aside", "CREATE TABLE pulumi_aside.t ENGINE = Log AS SELECT 1",
			"CREATE TABLE copied (n Int) ENGINE = ReplicatedMergeTree('/copied', '{replica}') ORDER BY n",
			"CREATE MATERIALIZED VIEW sums ENGINE = SummingMergeTree ORDER BY n AS SELECT n FROM copied", "INSERT INTO copied VALUES (1)")
		want[n.Query("SELECT concat('.inner_id.', toString(uuid)) FROM system.tables WHERE name = 'sums'")] = ""
		for _, engine := range []string{"MergeTree ORDER BY n", "ReplacingMergeTree ORDER BY n", "Log", "TinyLog", "StripeLog", "Set", "Join(ANY, LEFT, n)"} {
			name := strings.FieldsFunc(engine, func(r rune) bool { return r == ' ' || r == '(' })[0]
			ask(t, n, 0, "CREATE TABLE empty"+name+" (n Int) ENGINE = "+engine, "CREATE TABLE full"+name+" (n Int) ENGINE = "+engine,
				"INSERT INTO full"+name+" VALUES (1)")
			want["full"+name] = ""
		}
		for name, label := range map[string]string{`a"b'c\\d`: `a\"b'c\\d`, `a\nb`: `a\nb`, `a\tb`: "a\uFFFDb", `b\xFF`: "b\uFFFD", `b\xFE`: "b\uFFFD"} {
			ask(t, n, 0, "CREATE TABLE `"+name+"` ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
			want[label] = ""
		}
		series := map[string]string{}
		for table := range want {
			series[`database="default",shard="0",table="`+table+`"`] = "1"
		}
		assert.Equal(t, series, scrape(t, n, 0, unreplicated))
		assert.Empty(t, scrape(t, n, 1, unreplicated))
		n.Restart()
		assert.Equal(t, series, scrape(t, n, 0, unreplicated), "after a restart")

		for _, sql := range []string{"SELECT * FROM copied", "SELECT * FROM system.query_log", "DROP TABLE copied"} {
			_, err := n.AskAs("pulumi_metrics", "password-of-analytics-metrics", 0, sql)
			assert.ErrorContains(t, err, "ACCESS_DENIED", sql)
		}
	})
}

func TestTheDigestsDifferWhereTheReplicasDo(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, loopback.PlainTables, scraped, `{replicateSqlUsers: false}`, // so that a server starts without Keeper
			`{profiles: {default: {allow_experimental_database_replicated: 1, select_sequential_consistency: 1}}}`)
		table := func(name, path string) string {
			return "CREATE TABLE " + name + " (n Int) ENGINE = ReplicatedMergeTree('" + path + "', '{replica}') ORDER BY n"
		}
		database := func(name, path string) string {
			return "CREATE DATABASE " + name + " ENGINE = Replicated('" + path + "', '{shard}', '{replica}')"
		}
		for host, own := range []string{"/zero", "/one"} {
			ask(t, n, host, "CREATE DATABASE whole", table("whole.t", "/whole/{shard}"), "INSERT INTO whole.t VALUES (1)",
				"CREATE MATERIALIZED VIEW whole.v ENGINE = ReplicatedMergeTree('/view', '{replica}') ORDER BY n AS SELECT n FROM whole.t",
				database("joined", "/joined"), database("apart", own+"/apart"),
				"CREATE DATABASE lacking", table("lacking.t", "/lacking"),
				"CREATE DATABASE paths", table("paths.t", own+"/paths"),
				"CREATE DATABASE macros", table("macros.t", "/macros/{replica}"),
				"CREATE DATABASE uuids", table(fmt.Sprintf("uuids.t UUID '00000000-0000-4000-8000-00000000000%d'", host), "/uuids/{uuid}"),
				"CREATE DATABASE names", table("names."+own[1:], "/names"))
		}
		ask(t, n, 0, "CREATE TABLE joined.t (n Int) ENGINE = ReplicatedMergeTree ORDER BY n", table("lacking.more", "/more"),
			"CREATE TABLE whole.plain (n Int) ENGINE = Log", database("lost", "/lost"))

		first, second := scrape(t, n, 0, digest), scrape(t, n, 1, digest)
		isSame := map[string]bool{}
		for labels, value := range first {
			isSame[strings.Split(labels, `"`)[1]] = value == second[labels]
		}
		assert.Equal(t, map[string]bool{
			"whole": true, "joined": true, "apart": false, "lacking": false, "paths": false, "macros": false, "uuids": false, "names": false, "lost": false,
		}, isSame)

		n.Kill("keeper")
		assert.Equal(t, first, scrape(t, n, 0, digest), "as Keeper goes")
		n.AwaitAnswer("1", "SELECT value > 0 FROM system.metrics WHERE metric = 'ReadonlyReplica'")
		assert.Equal(t, first, scrape(t, n, 0, digest), "without Keeper")
		n.Restart()
		// A scrape waits for the tables to load, and each first tries to reach Keeper.
		awaitScrape(t, n, 0)
		assert.Equal(t, first, scrape(t, n, 0, digest), "started without Keeper")
	})
}

func TestTheScrapeUsesTLSWhereThatIsRequired(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Secret("certificate", loopback.NewCertificate(t, "*.obs.svc.cluster.local"))
		n.Up(loopback.TwoReplicas, scraped, `{tls: {secretName: certificate, required: true}}`)
		awaitScrape(t, n, 1)
		assert.Len(t, scrape(t, n, 1, listed), 1)
	})
}

func TestTablesAreScrapedOnlyWithReplicas(t *testing.T) {
	const policy, alerts = `replicas: 2, networkPolicy: {enabled: true}, `, `alerts: {enabled: true}`
	for keys, want := range map[string]struct{ isScraped, warns bool }{
		`replicas: 2, monitoring: {serviceMonitor: {enabled: true}, ` + alerts + `}`:                                                                       {isScraped: true},
		`shards: 2, monitoring: {serviceMonitor: {enabled: true}, ` + alerts + `}`:                                                                         {},
		`replicas: 2, monitoring: {` + alerts + `}`:                                                                                                        {},
		policy + `monitoring: {serviceMonitor: {enabled: true}, ` + alerts + `}`:                                                                           {isScraped: true, warns: true},
		`replicas: 2, networkPolicy: {enabled: true, allowFrom: [{namespace: monitoring}]}, monitoring: {serviceMonitor: {enabled: true}, ` + alerts + `}`: {isScraped: true},
	} {
		r := harness.Built(t, harness.Cluster, "{"+keys+"}")
		_, hasMonitor := r.Children["ServiceMonitor analytics-table-metrics"]
		assert.Equal(t, want.isScraped, hasMonitor, keys)
		assert.Equal(t, want.isScraped, r.At(t, harness.CHI, `spec.configuration.users["pulumi_metrics/profile"]`) != nil, keys)
		assert.Equal(t, want.isScraped, strings.Contains(fmt.Sprint(r.At(t, "PrometheusRule analytics-alerts", "spec")), "ClickHouseTablesNotScraped"), keys)
		assert.Equal(t, want.warns, strings.Contains(fmt.Sprint(r.Warnings), "keeps Prometheus"), keys)
	}
}

func TestTheScrapeRestartsNoServer(t *testing.T) {
	restarting := func(keys string) []any {
		r := harness.Built(t, harness.Cluster, keys)
		return []any{r.At(t, harness.CHI, "spec.templates"), r.At(t, harness.CHI, "spec.configuration.settings")}
	}
	without := restarting(`{replicas: 2, monitoring: {enabled: true}}`)
	assert.Equal(t, without, restarting(`{replicas: 2, monitoring: {serviceMonitor: {enabled: true}}}`))
	assert.Equal(t, without, restarting(`{replicas: 3, monitoring: {serviceMonitor: {enabled: true}}}`))
}

func TestTheScrapeNamesWhatTheLastBackupLacks(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, scraped, `{backup: {runId: a}}`)
		ask(t, n, 0, "CREATE TABLE `a \"set\"` ENGINE = Set AS SELECT 1")
		name := n.BackUp()
		taken, err := time.Parse("20060102150405", name[:14])
		require.NoError(t, err)
		assert.Equal(t, map[string]string{`backup="` + name + `",lacks="the rows of default.a \"set\", which ClickHouse cannot read",shard="0"`: fmt.Sprint(taken.Unix())},
			scrape(t, n, 0, "pulumi_clickhouse_last_backup_time"))
	})
}
