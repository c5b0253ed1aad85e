package restore_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestEveryRowComesBackOnceOnAnyNumberOfReplicas(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, backedUp)
		n.On(0, "CREATE TABLE hits (n UInt64, a UInt64) ENGINE = MergeTree ORDER BY n", "CREATE MATERIALIZED VIEW copies ENGINE = MergeTree ORDER BY n AS SELECT n FROM hits",
			"CREATE TABLE names (n UInt64) ENGINE = Join(ANY, LEFT, n) AS SELECT 1", "SYSTEM STOP MERGES",
			// Two parts that are byte for byte alike.
			"INSERT INTO hits SELECT number, number FROM numbers(100)", "INSERT INTO hits SELECT number, number FROM numbers(100)")
		n.BackUp()

		t.Log("one host onto two: the tables and the view's inner one replicate")
		n.Wipe()
		n.Up(loopback.Store, loopback.TwoReplicas, loopback.PlainTables, `{replicateTables: true}`, backedUp, restoring("latest"))
		n.Passes(job)
		n.On(1, "INSERT INTO hits VALUES (1000, 0)")
		n.OnEach("201\t201\t1", "SELECT count(), (SELECT count() FROM copies), (SELECT count() FROM names) FROM hits")
		assert.Equal(t, "2\t2", n.Query("SELECT count(), min(total_replicas) FROM system.replicas"))
		assert.Empty(t, n.Tables(0, "engine_full LIKE '%max_bytes_to_merge%'"))

		n.On(0, "ALTER TABLE hits ADD COLUMN b UInt8", "ALTER TABLE hits RENAME COLUMN a TO a2", "ALTER TABLE hits ADD COLUMN c UInt8", "INSERT INTO hits (n, a2) VALUES (1001, 100)")
		n.AwaitReplicas()
		n.On(1, "CREATE TABLE second_only ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(50)", "CREATE DATABASE apart ON CLUSTER cluster",
			"CREATE TABLE apart.t ON CLUSTER cluster ENGINE = MergeTree ORDER BY n AS SELECT cityHash64(hostName()) AS n")
		two := n.BackUp(loopback.With("PATIENCE", "60"))

		t.Log("two onto two: each host keeps its own rows, the view has one path, and a column can be renamed")
		n.Wipe()
		n.Up(loopback.Store, loopback.TwoReplicas, restoring(two))
		n.Passes(job)
		n.On(0, "INSERT INTO hits (n) VALUES (1002)", "ALTER TABLE hits RENAME COLUMN a2 TO a3 SETTINGS alter_sync = 2")
		n.OnEach("10000\t203\t1", "SELECT sum(a3), (SELECT count() FROM copies), (SELECT countIf(n = cityHash64(hostName())) FROM apart.t) FROM hits")

		t.Log("two onto one")
		n.Wipe()
		n.Up(loopback.Store, hasKeeper, restoring(two))
		n.Fails(job, "apart.t is not replicated, and backup .* has different rows of it on 2 replicas.*leave its database out")
		require.Empty(t, n.Tables(0, "1"))
		n.Cluster(loopback.Store, hasKeeper, strings.Replace(restoring(two), "backup:", "databases: [default], backup:", 1))
		n.Passes(job)
		assert.Equal(t, "202\t50\t1", n.Query("SELECT count(), (SELECT count() FROM second_only), (SELECT count() FROM names) FROM hits"))
	})
}

func TestARestoreThatIsKilledAnywhereEndsWithEveryRowOnce(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, backedUp)
		n.On(0, "CREATE DATABASE shop", "CREATE TABLE shop.names (n UInt64, v String) ENGINE = Join(ALL, LEFT, n) AS SELECT 1, 'a'",
			"CREATE DICTIONARY shop.words (n UInt64, v String) PRIMARY KEY n SOURCE(NULL()) LIFETIME(0) LAYOUT(FLAT())",
			"CREATE TABLE shop.hits (n UInt64, v String DEFAULT dictGet('shop.words', 'v', n)) ENGINE = MergeTree ORDER BY n",
			"CREATE MATERIALIZED VIEW shop.copies ENGINE = MergeTree ORDER BY n AS SELECT n FROM shop.hits", "INSERT INTO shop.hits (n) SELECT * FROM numbers(100)")
		n.BackUp()
		n.Cluster(loopback.Store, backedUp, restoring("latest"))
		n.Restart()
		kills := n.KillAtEachStatement(job, func() { n.On(0, "DROP DATABASE shop SYNC", "DROP DATABASE IF EXISTS pulumi_internal SYNC") }, func() {
			n.Query("INSERT INTO shop.hits (n) VALUES (100)")
			assert.Equal(t, "101\t101\t1", n.Query("SELECT count(), (SELECT count() FROM shop.copies), (SELECT count() FROM shop.names) FROM shop.hits"))
			assert.Empty(t, n.Tables(0, "(name LIKE 'pulumi%' OR engine_full LIKE '%max_bytes_to_merge%')"))
		})
		assert.Greater(t, kills, 15)
	}, loopback.Default)
}
