package repair_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestAHostIsNotFilledWhileTheOnlyCopyIsDown(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, replicas(2)...)
		n.Stop(second)
		n.LoseVolume(0)
		n.StartHosts(0)
		n.Fails(mend, `0-1 does not answer, and may hold the only copy of the tables that \S+-0-0 needs.* delete the claim data-\S+-0-1-0`, loopback.AtOnce)
		assert.False(t, n.Probe(0).Passed)
		n.StartHosts(1)
		n.Passes(mend)
		assert.Equal(t, allRows, n.Query(counts))

		t.Log("a part that no other replica has fetched")
		n.Query("SYSTEM STOP FETCHES")
		n.On(1, "INSERT INTO events.clicks SETTINGS insert_quorum = 0 VALUES (1000)")
		n.LoseVolume(1)
		warnings := n.Update()
		require.Len(t, warnings, 1)
		assert.Regexp(t, `0-1 lost its volume, and no other replica had fetched events.clicks/all_2_2_0. Check`, warnings[0])
		assert.Equal(t, allRows, n.On(1, counts))
	})
}

func TestAReplicaThatWasLongDownKeepsItsRowsWhenItsPeerLosesItsVolume(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(replicas(2)...)
		n.On(0, "CREATE TABLE kept ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS "+soonLost, "INSERT INTO kept SELECT * FROM numbers(100000)")
		n.AwaitReplicas()
		n.Stop(second)
		neglect(t, n, 0, "kept")
		// Merges reach old parts in time.
		n.Query("OPTIMIZE TABLE kept FINAL SETTINGS alter_sync = 1")
		n.LoseVolume(0)
		n.StartHosts(0, 1)
		awaitOn(t, n, 1, "clone", "SELECT any(reason) FROM system.detached_parts")

		warnings := n.Update()
		n.OnEach("100000", "SELECT count() FROM kept")
		require.Len(t, warnings, 1)
		assert.Regexp(t, `0-0 lost its volume, and no other replica had fetched default.kept/all_0_`, warnings[0])
		n.Query("INSERT INTO kept VALUES (7777777)")
		n.OnEach("100001", "SELECT count() FROM kept")
	})
}

func TestAShardThatHasLostEveryVolumeIsRedUntilATokenAcceptsThat(t *testing.T) {
	loopback.Slow(t)
	for name, inputs := range map[string][]string{"one replica": append(replicas(1), `{shards: 2}`), "two replicas": replicas(2)} {
		t.Run(name, func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				n.StartStore()
				inputs := append([]string{loopback.Store, loopback.PlainTables, `{backup: {schedule: "@daily"}}`}, inputs...)
				create(n, inputs...)
				n.Query("CREATE TABLE orders ON CLUSTER cluster ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(1000)")
				backup := n.BackUp()
				n.LoseVolume(0)
				if name == "two replicas" {
					n.LoseVolume(1)
				}
				n.Operate()

				assert.Contains(t, n.Preview(), "It will stop at the following. A shard has lost its rows")
				message := n.Fails(mend, "^A shard has lost its rows: "+first+" is on a new volume.* The newest backup is "+backup)
				assert.False(t, n.Probe(0).Passed)

				n.Update(append(inputs, allowing(t, message))...)
				assert.True(t, n.Probe(0).Passed)
				assert.Equal(t, "0", n.Query("SELECT count() FROM events.clicks"))
				n.Query("CREATE TABLE events.again (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
				if name == "one replica" {
					assert.Equal(t, "1000", n.Query("SELECT count() FROM cluster(cluster, default.orders)"))
				}
			})
		})
	}
}

func TestTheOnlyHostOfAClusterDoesNotComeBackEmptyUnasked(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create()
		n.Query("CREATE TABLE orders ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.LoseVolume(0)
		n.Operate()
		n.Update(allowing(t, n.Fails(mend, "^A shard has lost its rows")))
		assert.Empty(t, n.Tables(0, "database = 'default'"))
	})
}
