package step_test

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	databases = "analytics-databases"
	events    = `{databases: [{name: events, engine: Replicated}]}`
)

func assertWarnings(t *testing.T, warnings []string, want ...string) {
	t.Helper()
	require.Len(t, warnings, len(want))
	for i, warning := range warnings {
		assert.Regexp(t, want[i], warning)
	}
}

func TestReplicasGetTheirDatabasesAndWhatIsNotReplicatedGetsAWarning(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, `{allowUnreplicatedTables: true, databases: [{name: events, engine: Replicated}, {name: my-shop, engine: Atomic}]}`)
		n.Passes(verify)
		n.Passes(databases)
		n.Passes(databases, loopback.AtOnce)
		n.Query("CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		assert.Equal(t, "2", n.Query("SELECT count() FROM clusterAllReplicas(events, system.tables) WHERE database = 'events'"))
		assert.Equal(t, "Atomic", n.Query("SELECT engine FROM system.databases WHERE name = 'my-shop'"))
		for host := range 2 {
			n.On(host, "CREATE TABLE apart (n Int) ENGINE = ReplicatedMergeTree('/apart', '{replica}') ORDER BY n")
		}
		assert.Empty(t, n.IsHealthy())

		n.On(0,
			// What dbt and clickhouse-migrations make with their defaults.
			"CREATE TABLE events.orders (n Int) ENGINE = MergeTree() ORDER BY (tuple()) SETTINGS replicated_deduplication_window = 0",
			"CREATE TABLE events.schema_versions (version UInt32, md5 String, script String, created_at DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY tuple(created_at)",
			"CREATE MATERIALIZED VIEW events.sums ENGINE = SummingMergeTree ORDER BY n AS SELECT n FROM events.clicks",
			"CREATE TABLE `<it's \"odd\">` ENGINE = Log AS SELECT 1",
			"CREATE TABLE alone (n Int) ENGINE = ReplicatedMergeTree('/alone', '{replica}') ORDER BY n",
			"CREATE VIEW other AS SELECT 1", "CREATE FUNCTION twice AS x -> 2 * x", "CREATE DATABASE other ENGINE = Memory")
		n.On(1, "CREATE VIEW other AS SELECT 2")
		assertWarnings(t, n.IsHealthy(),
			`^The database other is missing on \S+-0-1`,
			`^The function twice is missing on \S+-0-1`,
			`^The table default.<it's "odd"> has the engine Log, so its rows on \S+-0-0 are on no other host: copy them`,
			`^The table default.alone is missing on \S+-0-1: create it there`,
			`^The table default.other is not defined alike`,
			`^The table events.orders is a plain MergeTree, .*: set replicateTables: true`,
			`^The table events.schema_versions is a plain MergeTree, .*: set replicateTables: true`,
			`^The view events.sums is a plain SummingMergeTree, .* use ReplicatedSummingMergeTree`)

		n.Cluster(loopback.TwoReplicas, `{databases: [{name: events, engine: Replicated}, {name: other, engine: Atomic}]}`)
		n.Fails(databases, `databases\[1\].engine: .* this database is Memory`)
	})
}

func TestReplicasThatShareNoRowsAreNotGreen(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		fails := func(reason string) {
			t.Helper()
			assert.Regexp(t, "An update would fail now.* "+reason, n.Look().Warnings)
		}
		n.On(0, "CREATE DATABASE events ENGINE = Replicated('/source', '{shard}', '{replica}')")
		n.On(1, "CREATE DATABASE events ENGINE = Replicated('/own', '{shard}', '{replica}')")
		fails(`The database events is at /own on \S+-0-1 and is at /source on \S+-0-0.* rename that`)
		n.On(1, "DROP DATABASE events SYNC")
		n.Cluster(loopback.TwoReplicas, events)
		n.Passes(databases)
		n.IsHealthy()

		for host := range 2 {
			n.On(host, fmt.Sprintf("CREATE TABLE t (n Int) ENGINE = ReplicatedMergeTree('/t%d', '{replica}') ORDER BY n", host))
		}
		fails(`The table default.t is at /t0 on \S+ and is at /t1 on`)
		n.LoseVolume(1)
		n.StartHosts(1)
		n.Passes(loopback.Mend)
		n.IsHealthy()

		n.On(1, "DETACH TABLE t SYNC")
		fails(`The table default.t is missing on \S+-0-1, though Keeper lists that replica. If it is detached there, attach it`)
		n.Query("SYSTEM DROP REPLICA 'chi-analytics-cluster-0-1' FROM TABLE t")
		n.On(1, "ATTACH TABLE t")
		fails(`The table default.t is read-only on \S+-0-1`)
		n.Passes(loopback.Mend)
		n.IsHealthy()

		// Kubernetes takes a while to notice.
		n.API.Answer("pods", func(*http.Request) any { return n.API.Pods(loopback.Ready) })
		n.Kill("chi-analytics-cluster-0-1")
		fails(`\S+-0-1 does not answer`)
	})
}

func TestBackupsFiltersAndViewsThatAreAmissGetAWarning(t *testing.T) {
	const inputs = `{backup: {runId: a}, files: {config.d/c.xml: "<clickhouse><named_collections><in_a_file><a>1</a></in_a_file></named_collections></clickhouse>"},
		users: [{name: everything, grants: [GRANT ALL ON *.*]}, {name: loader, grants: ["GRANT S3 ON *.*"]}, {name: owner, grants: ["GRANT ALL ON shop.*"]},
			{name: reader, grants: ["GRANT SELECT ON *.*"], rowFilters: {default.local: a, default.lokal: a, later.table: a}}]}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.UseKeys("unused")
		n.Up(loopback.Store, inputs)
		assert.Empty(t, n.IsHealthy())

		n.On(0, "CREATE NAMED COLLECTION orders_db AS password = 'canary'", "CREATE ROLE archivists", "GRANT BACKUP ON shop.* TO archivists",
			"CREATE TABLE local (a Int) ENGINE = Log", "CREATE TABLE spread AS local ENGINE = Distributed(cluster, default, local)")
		n.Cluster(`{objectStore: {bucket: acme, region: us-east-2, auth: {irsa: {roleArn: "arn:aws:iam::123456789012:role/a"}}}}`, inputs)
		assertWarnings(t, n.IsHealthy(),
			"The named collection orders_db was made by SQL", "reader is on default.lokal, and there is no such table",
			"With an IAM role, or before version 24.8, everything, loader, owner and the role archivists can reach the backups")
	})
}

func TestAUserThatAViewRunsAsIsNotRemovedAndIsMissedAfterARestore(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{users: [{name: app, grants: [GRANT ALL ON *.*]}, {name: other, grants: [GRANT ALL ON *.*]}]}`)
		n.On(0, "CREATE TABLE source (n Int) ENGINE = Null", "CREATE TABLE target (n Int) ENGINE = Log",
			"CREATE MATERIALIZED VIEW feed TO target DEFINER = app SQL SECURITY DEFINER AS SELECT n FROM source")
		running := n.API.Installation("Completed")
		n.API.Answer("analytics", func(*http.Request) any { return running })
		n.Cluster(`{users: [{name: app, grants: [GRANT ALL ON *.*]}]}`)
		require.NoError(t, n.Look().Err)
		n.Cluster(`{users: [{name: other, grants: [GRANT ALL ON *.*]}]}`)
		require.ErrorContains(t, n.Look().Err, "users: the user app is the DEFINER of default.feed")

		n.API.Answer("analytics", nil)
		n.Restart()
		assertWarnings(t, n.IsHealthy(), "The view default.feed runs as the user app, who does not exist")
		n.UseKeys("unused")
		n.Cluster(loopback.Store, `{restore: {url: "`+loopback.BucketURL+`/theirs"}}`)
		assert.Contains(t, n.Look().Warnings, "An update would fail now. The view default.feed runs as the user app")

		t.Log("the remedy")
		n.On(0, "ALTER TABLE feed MODIFY DEFINER = other SQL SECURITY DEFINER", "INSERT INTO source VALUES (1)")
		assert.Empty(t, n.IsHealthy())
	})
}

func TestAHostIsEmptyOnlyIfNothingOnItCouldHoldRows(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		servers, err := catalog.OpenServers(t.Context(), n.Kube(), "analytics", false)
		require.NoError(t, err)
		defer servers.Close()
		contents := func() (listed []string) {
			found, err := catalog.ReadContents(t.Context(), servers.Host("chi-analytics-cluster-0-0"))
			require.NoError(t, err)
			for _, content := range found {
				listed = append(listed, strings.TrimPrefix(content.Table, "default."))
			}
			return listed
		}
		engines := map[string]string{"tree": "MergeTree ORDER BY n", "log": "Log", "tiny": "TinyLog", "stripe": "StripeLog", "memory": "Memory", "set": "Set"}
		for name, engine := range engines {
			n.Query("CREATE TABLE " + name + " (n Int) ENGINE = " + engine)
		}
		n.On(0, "CREATE VIEW v AS SELECT 1", "CREATE TABLE spread AS tree ENGINE = Distributed(cluster, default, tree)",
			"CREATE TABLE parts AS tree", "CREATE TABLE away AS tree", "CREATE TABLE dropped AS tree", "DROP TABLE dropped")
		assert.Empty(t, contents())

		for _, name := range []string{"tree", "log", "tiny", "stripe", "memory", "set", "parts", "away"} {
			n.Query("INSERT INTO " + name + " VALUES (1)")
		}
		n.On(0, "CREATE TABLE file ENGINE = File(TSV) AS SELECT 1", "ALTER TABLE parts DETACH PARTITION ALL", "DETACH TABLE away PERMANENTLY")
		assert.ElementsMatch(t, []string{"tree", "log", "tiny", "stripe", "memory", "set", "file", "parts (detached parts)", "away (detached)"}, contents())
		n.Restart()
		assert.Subset(t, contents(), []string{"tree", "log", "tiny", "stripe", "set", "file", "parts (detached parts)", "away (detached)"})
	})
}

// BenchmarkComparison takes the look that ends an update, on two replicas that have a number of replicated tables each.
func BenchmarkComparison(b *testing.B) {
	n := loopback.ForBenchmark(b)
	// A server with thousands of tables would otherwise spend two cores on their timers.
	n.Up(loopback.TwoReplicas, `{serverSettings: {merge_tree/cleanup_delay_period: 3600, merge_tree/max_cleanup_delay_period: 3600,
		merge_tree/merge_selecting_sleep_ms: 3600000, merge_tree/max_merge_selecting_sleep_ms: 3600000, background_schedule_pool_size: 16}}`)
	made, first := 0, 0.0
	for _, tables := range []int{1000, 10000} {
		var group sync.WaitGroup
		for host := range 2 {
			group.Go(func() {
				for i := made; i < tables && !b.Failed(); i++ {
					_, err := n.Ask(host, fmt.Sprintf("CREATE TABLE t%[1]d (n Int) ENGINE = ReplicatedMergeTree('/t/%[1]d', '{replica}') ORDER BY n SETTINGS fsync_metadata = 0", i))
					assert.NoError(b, err)
				}
			})
		}
		group.Wait()
		made = tables
		b.Run(fmt.Sprint(tables, " tables"), func(b *testing.B) {
			for b.Loop() {
				n.IsHealthy()
			}
			seconds := b.Elapsed().Seconds() / float64(b.N)
			first = cmp.Or(first, seconds)
			b.ReportMetric(seconds/first, "x-first")
		})
	}
}

// BenchmarkObservation takes that look at mock hosts, which each answer a query in 50 ms.
func BenchmarkObservation(b *testing.B) {
	n := loopback.ForBenchmark(b)
	n.Up(loopback.TwoReplicas)
	n.Query("CREATE TABLE events ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
	first := 0.0
	for _, hosts := range []int{4, 100} {
		survey := step.Survey{HasKeeper: true}
		survey.Layout = catalog.Layout{Name: "analytics", Prefix: "chi-analytics-cluster-", Shards: hosts / 2, Replicas: 2}
		kube := n.Crowd(survey.Layout, 50*time.Millisecond)
		look := func() {
			run := &step.Run{Kube: kube, IsHasty: true}
			seen, err := survey.Take(b.Context(), run)
			require.NoError(b, err)
			require.NotEmpty(b, seen.Hosts[hosts-1].Version)
		}
		look() // the real host answers
		b.Run(fmt.Sprint(hosts, " hosts"), func(b *testing.B) {
			for b.Loop() {
				look()
			}
			seconds := b.Elapsed().Seconds() / float64(b.N)
			first = cmp.Or(first, seconds)
			b.ReportMetric(seconds/first, "x-first")
		})
	}
}
