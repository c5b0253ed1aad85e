package compare_test

import (
	"cmp"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job    = "analytics-compare"
	events = `{databases: [{name: events, engine: Replicated}]}`
)

func ask(t *testing.T, n *loopback.Network, host int, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := n.Ask(host, statement)
		require.NoError(t, err, statement)
	}
}

func TestJob_WhatIsNotReplicatedGetsAWarning(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, events)
		n.Passes("analytics-databases")
		n.Query("CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.Query("CREATE TABLE apart (n Int) ENGINE = ReplicatedMergeTree('/apart', '{replica}') ORDER BY n")
		ask(t, n, 1, "CREATE TABLE apart (n Int) ENGINE = ReplicatedMergeTree('/apart', '{replica}') ORDER BY n")
		n.Passes(job, loopback.NoRetry)
		assert.Empty(t, n.API.Warnings())

		ask(t, n, 0,
			// What dbt and clickhouse-migrations make with their defaults.
			"CREATE TABLE events.orders (n Int) ENGINE = MergeTree() ORDER BY (tuple()) SETTINGS replicated_deduplication_window = 0",
			"CREATE TABLE events.schema_versions (version UInt32, md5 String, script String, created_at DateTime DEFAULT now()) ENGINE = MergeTree ORDER BY tuple(created_at)",
			"CREATE MATERIALIZED VIEW events.sums ENGINE = SummingMergeTree ORDER BY n AS SELECT n FROM events.clicks",
			"CREATE TABLE `<it's \"odd\">` ENGINE = Log AS SELECT 1",
			"CREATE TABLE alone (n Int) ENGINE = ReplicatedMergeTree('/alone', '{replica}') ORDER BY n",
			"CREATE VIEW other AS SELECT 1")
		ask(t, n, 1, "CREATE VIEW other AS SELECT 2")
		n.BreakEachCheck(job, []string{"put.sql"}, loopback.NoRetry)
		n.Passes(job)
		want := []string{
			`^The table default.<it's "odd"> has the engine Log, so its rows on \S+-0-0 are on no other host: copy them`,
			`^The table default.alone is missing on \S+-0-1: create it there`,
			`^The table default.other is not defined alike`,
			`^The table events.orders is a plain MergeTree, .*: set replicateTables: true`,
			`^The table events.schema_versions is a plain MergeTree, .*: set replicateTables: true`,
			`^The view events.sums is a plain SummingMergeTree, .* use ReplicatedSummingMergeTree`,
		}
		require.Len(t, n.API.Warnings(), len(want))
		for i, warning := range n.API.Warnings() {
			assert.Regexp(t, want[i], warning)
		}
	})
}

func TestReplicasThatShareNoRowsAreNotGreen(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		refill := func() {
			n.LoseVolume(1)
			n.StartHosts(1)
			n.Passes("analytics-repair")
			n.Passes(job, loopback.NoRetry)
		}
		ask(t, n, 0, "CREATE DATABASE events ENGINE = Replicated('/source', '{shard}', '{replica}')")
		ask(t, n, 1, "CREATE DATABASE events ENGINE = Replicated('/own', '{shard}', '{replica}')")
		n.Fails(job, `The database events is at /own on \S+-0-1 and is at /source on \S+-0-0.* delete the claim data-<host>-0`, loopback.NoRetry)
		ask(t, n, 1, "DROP DATABASE events SYNC")
		n.Cluster(loopback.TwoReplicas, events)
		n.Passes("analytics-databases")
		n.Passes(job, loopback.NoRetry)

		for host := range 2 {
			ask(t, n, host, fmt.Sprintf("CREATE TABLE t (n Int) ENGINE = ReplicatedMergeTree('/t%d', '{replica}') ORDER BY n", host))
		}
		n.Fails(job, `The table default.t is at /t0 on \S+ and is at /t1 on`, loopback.NoRetry)
		refill()

		ask(t, n, 1, "DETACH TABLE t SYNC")
		n.Fails(job, `The table default.t is missing on \S+-0-1, though Keeper lists that replica. If it is detached there, attach it`, loopback.NoRetry)
		n.Query("SYSTEM DROP REPLICA 'chi-analytics-cluster-0-1' FROM TABLE t")
		ask(t, n, 1, "ATTACH TABLE t")
		n.Fails(job, `The table default.t is read-only on \S+-0-1.* SYSTEM RESTORE REPLICA`, loopback.NoRetry)
		ask(t, n, 1, "SYSTEM RESTORE REPLICA t")
		n.Passes(job)

		n.Kill("chi-analytics-cluster-0-1")
		n.Fails(job, `Could not list the tables of \S+-0-1`, loopback.NoRetry)
	})
}

// BenchmarkComparison runs the Job on two replicas that have a number of replicated tables each.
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
				n.Passes(job)
			}
			seconds := b.Elapsed().Seconds() / float64(b.N)
			first = cmp.Or(first, seconds)
			b.ReportMetric(seconds/first, "x-first")
		})
	}
}

// A network plugin refuses a new pod until it has learnt of it. Here the first two calls go to a port that nothing listens on.
func TestAJobWaitsForTheFirewallToLetItIn(t *testing.T) {
	loopback.Servers(t, func(_ *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		refusing := func(calls string) loopback.Option {
			return loopback.WithProgram("clickhouse-client", `echo >>/tmp/calls
case $(wc -l </tmp/calls) in `+calls+`) set -- "$@" --port 9001 ;; esac
exec /usr/bin/clickhouse-client "$@"`)
		}
		n.Passes(job, refusing("1|2"))
		// Once a server has answered, a refusal means that it is down.
		n.Fails(job, "Connection refused", refusing("2"))
	})
}
