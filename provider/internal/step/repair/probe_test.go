package repair_test

import (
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
