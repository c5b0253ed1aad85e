package repair_test

import (
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAHostOnANewVolumeStaysOutUntilItHasEveryRow(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		n.On(0, "CREATE FUNCTION twice ON CLUSTER cluster AS x -> 2 * x",
			"CREATE DICTIONARY a_names ON CLUSTER cluster (n UInt64) PRIMARY KEY n "+
				"SOURCE(CLICKHOUSE(TABLE 'sums' USER 'admin' PASSWORD 'password-of-analytics-user-admin')) LIFETIME(0) LAYOUT(FLAT())",
			"CREATE VIEW z_inner ON CLUSTER cluster AS SELECT twice(n) AS m FROM events.clicks WHERE dictHas('default.a_names', toUInt64(n))",
			"CREATE VIEW a_outer ON CLUSTER cluster AS SELECT max(m) FROM z_inner")

		n.LoseVolume(0)
		n.StartHosts(0)
		assert.Contains(t, n.Probe(0).Message, "volume is new")
		assert.Contains(t, n.Preview(), "This update fills "+first+" with the tables and rows of the cluster")
		n.Passes(mend)
		assert.Equal(t, allRows, n.Query(counts))
		assert.Equal(t, "198", n.Query("SELECT * FROM a_outer"))
		assert.True(t, n.Probe(0).Passed)
		assert.Empty(t, n.IsHealthy())
	})
}

func TestReplicasComeAndGo(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(3)...)
		n.On(0, "CREATE TABLE gone ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n", "INSERT INTO gone VALUES (1)",
			"CREATE TABLE events.gone (n Int) ENGINE = ReplicatedMergeTree ORDER BY n", "CREATE VIEW changed ON CLUSTER cluster AS SELECT 1")
		n.AwaitReplicas()

		for _, isRetired := range []bool{true, false} {
			n.Cluster(replicas(2)...)
			if !isRetired {
				n.Forget("Step " + retire)
			}
			n.Update()
			assert.Equal(t, "2\t2", n.Query("SELECT max(total_replicas), (SELECT count() FROM system.clusters WHERE cluster = 'events') FROM system.replicas"))
			n.On(0, "SYSTEM RELOAD CONFIG", "DROP TABLE IF EXISTS gone ON CLUSTER cluster SYNC", "DROP TABLE IF EXISTS events.gone SYNC",
				"CREATE OR REPLACE VIEW changed ON CLUSTER cluster AS SELECT 2",
				"ALTER TABLE "+oddTable+" DELETE WHERE n = "+n.Query("SELECT max(n) FROM "+oddTable)+" SETTINGS mutations_sync = 2")

			n.Cluster(replicas(3)...)
			n.Operate()
			require.Eventually(t, func() bool {
				return regexp.MustCompile("volume is removed|no longer lists it").MatchString(n.Probe(2).Message)
			}, time.Minute, time.Second, "it would serve deleted rows")
			warnings := n.Update()
			n.OnEach(n.Query(counts), counts)
			assert.True(t, n.Probe(2).Passed)
			assert.Equal(t, "0\t2", n.On(2, "SELECT (SELECT count() FROM system.tables WHERE name = 'gone'), * FROM changed"))

			if isRetired {
				require.Len(t, warnings, 1)
				assert.Regexp(t, `0-2 has set rows aside`, warnings[0])
				assert.Equal(t, "1", n.On(2, "SELECT n FROM "+n.Tables(2, "comment = 'default.gone'")[0]))
			}
			n.On(2, "DROP DATABASE IF EXISTS pulumi_aside SYNC")
			assert.Empty(t, n.IsHealthy())
		}
		n.OnEach("200\t196\t200", counts)
	})
}

func TestANewShardGetsTheTablesAndAKeptOneDoesNotCountUnasked(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(1)...)
		grown := append(replicas(1), `{shards: 2}`)
		assert.Empty(t, n.Update(grown...))
		assert.Equal(t, "0\t0\t0", n.On(1, counts))
		n.On(1, "INSERT INTO events.clicks VALUES (1)")

		n.Update(replicas(1)...)
		n.Query("CREATE VIEW events.v AS SELECT 1")

		refused := n.Preview(grown...)
		require.Regexp(t, "^error: .*would count twice.* data-chi-analytics-cluster-1-0-0", refused)
		grown = append(grown, allowing(t, refused))
		require.NotContains(t, n.Preview(grown...), "error")
		n.Update(grown...)
		assert.Equal(t, "1\t1", n.On(1, "SELECT count(), (SELECT * FROM events.v) FROM events.clicks"))
	})
}

func TestATableThatCannotBeCopiedIsNamed(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(replicas(2)...)
		// Its name in Keeper is the same on every host.
		n.Query("CREATE TABLE lonely (n Int) ENGINE = ReplicatedMergeTree('/lonely', 'only') ORDER BY n")
		n.LoseVolume(1)
		n.StartHosts(1)
		n.Fails(mend, `Could not create default.lonely on \S+-0-1 as \S+-0-0 has had it: .*already exists.* drop it on`, loopback.Within(4))
		n.On(1, "CREATE TABLE lonely (n Int) ENGINE = ReplicatedMergeTree('/lonely', 'other') ORDER BY n")
		n.Passes(mend)
		assert.Equal(t, "2", n.On(1, "SELECT active_replicas FROM system.replicas"))

		n.LoseVolume(1)
		n.StartHosts(1)
		n.Fails(mend, `Could not create default.lonely`, loopback.Within(4))
		n.Query("DROP TABLE lonely SYNC")
		n.Passes(mend)
	})
}

func TestAKilledRepairLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	// The statements are the same on each version, and the other tests run them on both.
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		assert.Greater(t, n.KillAtEachStatement(mend, func() {
			n.LoseVolume(1)
			n.StartHosts(1)
		}, func() {
			assert.Equal(t, allRows, n.On(1, counts))
			assert.True(t, n.Probe(1).Passed)
		}), 5)
	}, loopback.Default)
}

func TestTwoUpdatesTakeTurns(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		n.LoseVolume(1)
		n.StartHosts(1)
		var other loopback.Result
		n.Passes(mend, loopback.Before("CREATE TABLE", func() { other = n.Run(mend, loopback.Within(20)) }))
		assert.Contains(t, other.Message, "Another update is changing the tables", "the first renews its Lease while it is held up")
		n.OnEach(allRows, counts)
	}, loopback.Default)
}
