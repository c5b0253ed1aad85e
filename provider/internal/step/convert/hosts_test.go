package convert_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestEachShardKeepsItsOwnRows(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, two, shared, `{shards: 2}`)
		for host := range 4 {
			n.On(host, events, totals)
		}
		n.On(0, inShared(events), inShared(totals), fill, inShared(fill), "CREATE TABLE alone ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.On(3, fill, fill, inShared(fill), inShared(fill))
		n.Passes(mend)
		for host, want := range []string{"100\t100", "100\t100", "200\t200", "200\t200"} {
			assertConverted(t, n, host)
			assert.Equal(t, want, n.On(host, counts))
			assert.Equal(t, want, n.On(host, inShared(counts)))
		}
		assert.Equal(t, "1", n.Query("SELECT count() FROM alone"))
	})
}

func TestItWaitsForEachHostThatMayHoldRows(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, two)
		n.On(0, events)
		n.On(1, events, fill)
		n.Kill("chi-analytics-cluster-0-1")
		assert.Contains(t, n.Preview(hasKeeper, converts, two, `{replicas: 3}`), "0-1 does not answer, and may hold the only rows")
		n.Fails(mend, "0-1", loopback.Within(3))
		assert.Equal(t, "MergeTree", n.Query("SELECT engine FROM system.tables WHERE name = 'events' AND database = 'default'"))

		n.StartHosts(1)
		n.Update(hasKeeper, converts, two, `{replicas: 3}`)
		for host := range 3 {
			assertConverted(t, n, host)
			assert.Equal(t, "100", n.On(host, "SELECT count() FROM events"))
		}
	})
}
