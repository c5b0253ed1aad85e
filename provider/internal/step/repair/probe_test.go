package repair_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAWholeHostStaysInTheServiceWithoutKeeperOrItsPeer(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		// A server that keeps its SQL users in Keeper cannot start without it.
		create(n, append(replicas(2), `{replicateSqlUsers: false}`)...)
		isReady := func() bool { return n.Probe(1).Passed }
		n.Stop(second)
		n.Query("INSERT INTO events.clicks VALUES (1000)")
		n.Stop(first)
		n.StartHosts(1)
		require.Eventually(t, isReady, time.Minute, time.Second, "its peer is away, with a part that it lacks")

		n.Kill("keeper")
		assert.Never(t, func() bool { return !isReady() }, 5*time.Second, time.Second)
		n.StartHosts(1)
		require.Eventually(t, isReady, time.Minute, time.Second, "it has started without Keeper")
	})
}

func TestAHostThatHasMissedRowsWaitsForThem(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		n.Query("CREATE TABLE slow ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS max_replicated_fetches_network_bandwidth = 100000")
		n.Stop(second)
		n.Query("INSERT INTO slow SELECT rand64() FROM numbers(200000)")
		n.StartHosts(1)
		require.Eventually(t, func() bool { return strings.Contains(n.Probe(1).Message, "fetches what it has missed") }, time.Minute, time.Second)
		require.Eventually(t, func() bool { return n.Probe(1).Passed }, time.Minute, time.Second)
		assert.Equal(t, "200000", n.On(1, "SELECT count() FROM slow"))
	})
}

// A server runs such a queue only by chance, so the probe's query is given one that a cluster had while it turned on TLS under a writer.
func TestAFetchThatWaitsBehindAFailingOneKeepsNoHostOut(t *testing.T) {
	query, err := os.ReadFile("../../render/server/ready.sql")
	require.NoError(t, err)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		n.Query("CREATE TABLE queue ENGINE = Memory AS SELECT database, table, type, create_time, last_exception, postpone_reason FROM system.replication_queue")
		verdictWith := func(table, kind, exception, postponed string) string {
			n.Query(fmt.Sprintf("INSERT INTO queue VALUES ('default', '%s', '%s', 0, '%s', '%s')", table, kind, exception, postponed))
			return n.Query(strings.ReplaceAll(string(query), "system.replication_queue", "default.queue"))
		}
		const behindAnother = "Not executing log entry queue-1 for part all_1_1_0 because it is not disjoint with part all_0_9_2 that is currently executing."
		assert.Contains(t, verdictWith("events", "GET_PART", "", behindAnother), "behind")
		assert.Contains(t, verdictWith("other", "MERGE_PARTS", "Interserver schemes are different", ""), "behind")
		assert.Equal(t, "ok", verdictWith("events", "MERGE_PARTS", "Interserver schemes are different", ""))
		assert.Contains(t, verdictWith("events", "GET_PART", "", "Not executing fetch of part because 8 fetches already executing"), "behind")
	})
}
