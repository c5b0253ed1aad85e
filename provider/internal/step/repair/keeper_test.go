package repair_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// assertMended holds that every host has every row, and takes DDL and inserts.
func assertMended(t *testing.T, n *loopback.Network) {
	t.Helper()
	n.OnEach(allRows, counts)
	n.On(0, "CREATE TABLE events.later (n Int) ENGINE = ReplicatedMergeTree ORDER BY n", "ALTER TABLE "+oddTable+" ON CLUSTER cluster COMMENT COLUMN n 'mended' SETTINGS distributed_ddl_task_timeout = 30")
	n.On(1, "INSERT INTO events.later VALUES (1)", "INSERT INTO events.clicks VALUES (1000)", "INSERT INTO "+oddTable+" VALUES (1000, 1)")
	n.OnEach("201\t201\t201\t1", counts+", (SELECT count() FROM events.later)")
	n.OnEach("0", "SELECT count() FROM system.databases WHERE name IN ('pulumi_work', 'pulumi_aside')")
	assert.True(t, n.Probe(0).Passed)
	assert.True(t, n.Probe(1).Passed)
}

// loseKeeper returns once the hosts that run have noticed.
func loseKeeper(t *testing.T, n *loopback.Network, hosts ...int) {
	n.LoseKeeper()
	for _, host := range hosts {
		awaitOn(t, n, host, "0", "SELECT count() FROM system.zookeeper WHERE path = '/' AND name = 'sums'")
	}
}

func TestALostKeeperIsMendedWithEveryRowViewAndUser(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		n.On(0, "CREATE VIEW events.largest AS SELECT max(n) FROM events.clicks",
			"CREATE MATERIALIZED VIEW events.copied ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT n FROM events.clicks",
			"INSERT INTO events.copied VALUES (5)",
			"CREATE USER limited IDENTIFIED BY 'limited'", "GRANT SELECT ON events.clicks TO limited", "CREATE ROW POLICY few ON events.clicks USING n < 10 TO limited")
		n.AwaitReplicas()
		n.AwaitCopyOfUsers(0, "few")
		n.AwaitCopyOfUsers(1, "few")
		loseKeeper(t, n, 0, 1)
		assert.Contains(t, n.Preview(), "This update makes the replicated tables of "+first+" and "+second+" again with their rows")

		n.API.RunProbes()
		assert.Empty(t, n.Update())
		assertMended(t, n)
		n.OnEach("1000\t[5,1000]", "SELECT *, (SELECT arraySort(groupArray(n)) FROM events.copied) FROM events.largest")
		for host := range 2 {
			rows, err := n.AskAs("limited", "limited", host, "SELECT count() FROM events.clicks")
			require.NoError(t, err)
			assert.Equal(t, "20", rows)
		}
	})
}

func TestAnEmptyHostFoundsNoTableWhenKeeperIsLostToo(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		n.LoseVolume(0)
		loseKeeper(t, n, 1)
		assert.Empty(t, n.Update())
		assertMended(t, n)
	})
}

func TestReplicasThatDifferWhenKeeperIsLostNeedAWinner(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		n.Query("SYSTEM STOP FETCHES ON CLUSTER cluster")
		n.On(0, "INSERT INTO events.clicks SETTINGS insert_quorum = 0 VALUES (1000)")
		n.On(1, "INSERT INTO events.clicks SETTINGS insert_quorum = 0 VALUES (2000), (2001)")
		n.LoseKeeper()
		n.Restart()
		message := n.Fails(mend, `Keeper has lost events.clicks, and each replica has rows that another lacks: it has 201 rows on \S+-0-0 and 202 rows on \S+-0-1`)
		assert.Equal(t, "201", n.Query("SELECT count() FROM events.clicks"))

		warnings := n.Update(append(replicas(2), allowing(t, message))...)
		n.OnEach("202\t200\t200", counts)
		require.Len(t, warnings, 1)
		assert.Regexp(t, `0-0 .*pulumi_aside`, warnings[0])
		assert.Equal(t, "1", n.Query("SELECT countIf(n = 1000) FROM "+n.Tables(0, "comment = 'events.clicks'")[0]))
	})
}

func TestAKilledMendingOfKeeperLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		loseKeeper(t, n, 0, 1)
		// Each try may send one statement more than the last, until it has come to tables that the hosts have not had before.
		kills, allowed := 0, 1
		for seen := map[string]bool{}; ; kills++ {
			require.Less(t, kills, 300, "it does not get on")
			result := n.Run(mend, loopback.KillAfter(allowed))
			if result.Passed {
				break
			}
			require.Contains(t, result.Message, loopback.Killed)
			state := n.Query("SELECT arraySort(groupArray((database, name, total_rows))) FROM clusterAllReplicas(cluster, system.tables) WHERE name != 'definitions' AND" + loopback.UsersOwn)
			if allowed++; !seen[state] {
				allowed, seen[state] = 1, true
			}
		}
		assert.Greater(t, kills, 20)
		assertMended(t, n)
	}, loopback.Default)
}
