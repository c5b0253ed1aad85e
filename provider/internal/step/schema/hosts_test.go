package schema_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const addNote = "ALTER TABLE orders ON CLUSTER cluster ADD COLUMN note String"

func TestAHostOnANewVolumeRunsNoHistoryAgain(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(loopback.TwoReplicas)
		history := []string{"DROP TABLE IF EXISTS orders ON CLUSTER cluster SYNC", "CREATE TABLE IF NOT EXISTS orders ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n"}
		passes(n, listOf(history...))
		n.Query("INSERT INTO orders SETTINGS insert_quorum = 2 SELECT * FROM numbers(1000)")
		n.LoseVolume(0)
		n.StartHosts(0)
		use(n, listOf(append(history, addNote)...))
		n.Fails(step, firstHost+" is not ready.*Run pulumi up in the cluster's stack", loopback.Within(1))
		assert.Equal(t, "1000", n.On(1, "SELECT count() FROM orders"))
		n.Update()
		n.Passes(step, loopback.Within(60))
		n.OnEach("1000", "SELECT countIf(note = '') FROM orders")

		t.Log("an error of one host says nothing of the other")
		n.On(1, "CREATE VIEW lone AS SELECT 1")
		fails(n, listOf("DROP VIEW lone ON CLUSTER cluster"), "Code: 60.* may have had part of its effect")
	})
}

func TestAKilledUpdateWhoseHostIsThenEmptiedRunsNothingTwice(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Create(loopback.TwoReplicas)
		list := []string{"CREATE TABLE runs ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n"}
		passes(n, listOf(list...))
		for lost := range 2 {
			n.Query("TRUNCATE TABLE runs")
			// Equal inserts would be dropped by the table itself.
			sent, unsent := fmt.Sprintf("INSERT INTO runs SELECT rand() + %d", lost), fmt.Sprintf("INSERT INTO runs SELECT rand64() + %d", lost)
			use(n, listOf(append(list, sent, unsent)...))
			n.Fails(step, loopback.Killed, loopback.KillBefore(unsent))
			n.LoseVolume(lost)
			n.Update()
			if lost == 0 {
				n.Fails(step, `^statements\[1\] and statements\[2\]: an earlier update was cut off`)
				use(n, listOf(append(list, "/* pulumi:done */ "+sent, "/* pulumi:again */ "+unsent)...))
			}
			n.Passes(step)
			n.OnEach("2", "SELECT count() FROM runs")
		}
	}, loopback.Default)
}

func TestTheRecordOutlivesEitherShard(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(twoShards)
		history := []string{"CREATE TABLE IF NOT EXISTS orders ON CLUSTER cluster (n UInt64) ENGINE = MergeTree ORDER BY n", "TRUNCATE TABLE orders ON CLUSTER cluster"}
		n.On(0, history...)
		// Release 0.2.0 kept it on the first shard alone.
		storeRecord(n, 0, "done", history...)
		passes(n, listOf(history...))
		for lost, added := range []string{addNote, strings.Replace(addNote, "note", "other", 1)} {
			n.On(1-lost, "INSERT INTO orders (n) SELECT * FROM numbers(1000)")
			n.LoseVolume(lost)
			n.StartHosts(lost)
			token := regexp.MustCompile(`"volume:[^"]+"`).FindString(n.Fails(loopback.Mend, "allowChanges", loopback.Within(60)))
			n.Update(twoShards, `{allowChanges: [`+token+`]}`)
			// Whatever the repair has copied, the other host's record is enough.
			n.On(lost, "DROP DATABASE IF EXISTS pulumi_schema SYNC")
			history = append(history, added)
			passes(n, listOf(history...))
			assert.Equal(t, "1000", n.On(1-lost, "SELECT count() FROM orders"))
			n.OnEach(fmt.Sprint(2+lost), "SELECT count() FROM system.columns WHERE table = 'orders'")
		}
	})
}

// The second replica is held back, so only an update that waits for it can see the effect there.
func TestAStatementIsDoneOnlyWhenEveryHostHasItsEffect(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(loopback.TwoReplicas, `{shards: 2, databases: [{name: shared, engine: Replicated}]}`)
		for database, onCluster := range map[string]string{"default": " ON CLUSTER cluster", "shared": ""} {
			table := database + ".orders"
			list := []string{"CREATE TABLE " + table + onCluster + " (n UInt64, v UInt64) ENGINE = ReplicatedMergeTree ORDER BY n",
				"CREATE TABLE " + table + "_all" + onCluster + " AS " + table + " ENGINE = Distributed(cluster, " + database + ", orders, n)"}
			passes(n, listOf(list...))
			for _, c := range []struct{ statement, want string }{
				{"INSERT INTO " + table + "_all VALUES (0, 0), (1, 0), (2, 0), (3, 0)", "2\t0"},
				{"ALTER TABLE " + table + onCluster + " UPDATE v = v + 1 WHERE 1 SETTINGS mutations_sync = 2, distributed_ddl_task_timeout = 0", "2\t2"},
				{"DELETE FROM " + table + onCluster + " WHERE n < 2", "1\t1"},
				{"ALTER TABLE " + table + onCluster + " ADD COLUMN added UInt8", "1\t1"},
			} {
				list = append(list, c.statement)
				use(n, listOf(list...))
				n.On(3, "SYSTEM STOP REPLICATION QUEUES "+table)
				n.Fails(step, "had not ended", loopback.Within(2))
				n.On(3, "SYSTEM START REPLICATION QUEUES "+table)
				n.Passes(step, loopback.Within(100))
				for host := 3; host >= 0; host-- {
					assert.Equal(t, c.want, n.On(host, "SELECT count(), sum(v) FROM "+table), c.statement)
				}
			}

			assert.Equal(t, "0", n.On(3, "SELECT added FROM "+table))

			t.Log("a mutation that fails on the other shard alone")
			fails(n, listOf(append(list, "ALTER TABLE "+table+onCluster+" UPDATE v = throwIf(n = 3) WHERE 1")...), "KILL MUTATION.* may have had part")
			assert.Equal(t, "1", n.On(3, "SELECT count() FROM system.mutations WHERE NOT is_done"), "it was sent once")
			for host := range 4 {
				n.On(host, "KILL MUTATION WHERE table = 'orders' SYNC")
			}
			passes(n, listOf(append(list, "ALTER TABLE "+table+onCluster+" UPDATE v = 7 WHERE 1")...))
			n.OnEach("7", "SELECT v FROM "+table)
		}
	})
}

func TestOnReplicasAnUpdateThatIsKilledAnywhereRunsEachStatementOnce(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create(loopback.TwoReplicas)
		use(n, listOf("CREATE TABLE runs ON CLUSTER cluster (n UInt64, v UInt64) ENGINE = ReplicatedMergeTree ORDER BY n", "INSERT INTO runs SELECT rand(), 1",
			"ALTER TABLE runs ON CLUSTER cluster UPDATE v = v + 1 WHERE 1"))
		kills := n.KillAtEachStatement(step,
			func() {
				n.On(0, "DROP TABLE IF EXISTS runs ON CLUSTER cluster SYNC", "DROP DATABASE IF EXISTS pulumi_schema ON CLUSTER cluster SYNC")
			},
			func() {
				n.OnEach("[2]", "SELECT groupArray(v) FROM runs")
				const record = "SELECT arraySort(groupArray((name, comment))) FROM system.tables WHERE database = 'pulumi_schema'"
				assert.Equal(t, n.On(0, record), n.On(1, record))
			}, loopback.Within(60))
		assert.GreaterOrEqual(t, kills, 8)
	})
}
