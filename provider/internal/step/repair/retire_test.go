package repair_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func createOneTable(n *loopback.Network) {
	n.Create(replicas(2)...)
	n.Query("CREATE TABLE t ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
}

// insertOnLeaver makes two parts that are byte for byte alike.
func insertOnLeaver(n *loopback.Network, table string) {
	insert := "INSERT INTO " + table + " SETTINGS insert_deduplicate = 0, insert_quorum = 0 VALUES (1)"
	n.On(1, insert, insert)
}

func TestAReplicaGoesOnlyOnceAnotherHasItsParts(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		createOneTable(n)
		n.On(0, "CREATE TABLE buffered ON CLUSTER cluster AS t ENGINE = Buffer(default, t, 1, 999, 999, 999, 999, 99999, 99999)", "SYSTEM STOP FETCHES")
		insertOnLeaver(n, "t")
		insertOnLeaver(n, "buffered")
		n.Cluster(replicas(1)...)
		n.Fails(retire, `only \S+-0-1 has default.t/all_0_0_0 and default.t/all_1_1_0`, loopback.AtOnce)
		n.Query("SYSTEM START FETCHES")
		n.Passes(retire)
		assert.Equal(t, "4", n.Query("SELECT count() FROM t"))

		n.Cluster(replicas(2)...)
		_, err := n.Ask(1, "INSERT INTO t VALUES (2)")
		require.Error(t, err, "it takes no more rows")
		assert.Contains(t, n.Probe(1).Message, "volume is removed")

		t.Log("the edit is reverted before the operator has stopped it")
		assert.Empty(t, n.Update())
		n.On(1, "INSERT INTO t VALUES (2)")
		n.OnEach("5", "SELECT count() FROM t")
	})
}

func TestRowsThatNoQueueNamesKeepAReplicaToo(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(append(replicas(2), loopback.PlainTables)...)
		const table, slow = " ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS ", "max_replicated_fetches_network_bandwidth = 100000"
		const rows = " SELECT rand64() AS n FROM numbers(200000)"
		n.On(0, "CREATE TABLE cloned"+table+slow+", "+soonLost, "CREATE TABLE swapped"+table+slow)
		// While the edit is rendered, a test can ask only the replica that stays.
		refused := func(reason string) {
			t.Helper()
			n.Cluster(replicas(1)...)
			n.Fails(retire, `^(Not ready after \d+ s: )?replicas: only \S+-0-1 has `+reason, loopback.Within(3))
			n.Cluster(append(replicas(2), loopback.PlainTables)...)
		}

		t.Log("the replica that stays was long down, and is cloning")
		n.Stop(first)
		n.On(1, "INSERT INTO cloned"+rows)
		neglect(t, n, 1, "cloned")
		n.StartHosts(0)
		refused("default.cloned/")
		n.AwaitAnswer("200020", "SELECT count() FROM cloned")

		t.Log("a partition was swapped in, as dbt does")
		n.On(1, "CREATE TABLE staged ENGINE = MergeTree ORDER BY n AS"+rows, "ALTER TABLE swapped REPLACE PARTITION tuple() FROM staged SETTINGS alter_sync = 1", "DROP TABLE staged SYNC")
		refused("default.swapped/")

		t.Log("a table was made with no ON CLUSTER")
		const lonely = "CREATE TABLE lonely (n UInt64) ENGINE = ReplicatedMergeTree('/lonely/{shard}', '{replica}') ORDER BY n"
		n.On(1, lonely, "INSERT INTO lonely SELECT * FROM numbers(1000)")
		refused("the table default.lonely. Create it on " + first)
		n.Query(lonely)

		const all, want = "SELECT (SELECT count() FROM cloned), (SELECT count() FROM swapped), (SELECT count() FROM lonely)", "200020\t200000\t1000"
		assert.Empty(t, n.Update(replicas(1)...))
		assert.Equal(t, want, n.Query(all))
		assert.Empty(t, n.Update(replicas(2)...))
		n.OnEach(want, all)
	})
}

func TestTheOnlyReplicaWithAPartIsNotGivenUpWhileItIsDown(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		createOneTable(n)
		n.Query("SYSTEM STOP FETCHES")
		insertOnLeaver(n, "t")
		n.Stop(second)
		n.Query("SYSTEM START FETCHES")
		n.Cluster(replicas(1)...)
		n.Fails(retire, `0-1 does not answer, and may hold rows that no other replica has.* Get it running`, loopback.AtOnce)
		// As if it had been removed all the same.
		n.Operate()
		n.Fails(mend, `0-1 was removed, and only its volume has default.t/all_0_0_0.* Set replicas to 2`, loopback.AtOnce)

		n.Update(replicas(2)...)
		n.Update(replicas(1)...)
		assert.Equal(t, "2", n.Query("SELECT count() FROM t"))

		t.Log("the replica that stays is down")
		n.Update(replicas(2)...)
		n.Stop(first)
		n.Cluster(replicas(1)...)
		n.Fails(retire, `0-1 may hold the only copy of its rows, as no replica that stays is running`, loopback.AtOnce)
	})
}

func TestAKilledRetirementLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		createOneTable(n)
		rows := 0
		assert.Greater(t, n.KillAtEachStatement(retire, func() {
			assert.Empty(t, n.Update(replicas(2)...))
			require.True(t, n.Probe(1).Passed)
			insertOnLeaver(n, "t")
			n.Cluster(replicas(1)...)
			rows += 2
		}, func() { assert.Equal(t, strconv.Itoa(rows), n.Query("SELECT count() FROM t")) }), 1)
	}, loopback.Default)
}
