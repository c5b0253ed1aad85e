package databases_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestJob_ADatabaseIsCreatedOnceAndKeepsItsEngine(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{databases: [{name: my-shop}]}`)
		n.BreakEachCheck("analytics-databases", nil)
		n.Passes("analytics-databases")
		assert.Equal(t, "Atomic", n.Query("SELECT engine FROM system.databases WHERE name = 'my-shop'"))

		n.Query("CREATE DATABASE other ENGINE = Memory")
		n.Cluster(`{databases: [{name: my-shop}, {name: other}]}`)
		n.Fails("analytics-databases", `databases\[1\].engine: .* this database is Memory`)
	})
}

func TestJob_AReplicatedDatabaseReachesEveryHost(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, `{databases: [{name: events, engine: Replicated}]}`)
		n.BreakEachCheck("analytics-databases", nil)
		assert.Equal(t, []string{"create-atomic.sql"}, n.Unbroken("analytics-databases"))
		n.Query("CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		assert.Equal(t, "2", n.Query("SELECT count() FROM clusterAllReplicas(events, system.tables) WHERE database = 'events'"))
	})
}
