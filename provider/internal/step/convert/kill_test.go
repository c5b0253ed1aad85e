package convert_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// The last replica has the rows, so that the host which is asked first is not the one that matters. A Replicated database
// gets each statement once, so a second replica would show no other state.
func TestAKillAtAnyStatementLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	for engine, replicas := range map[string]int{"Atomic": 2, "Replicated('/shared', '{shard}', '{replica}')": 1} {
		t.Run(engine[:6], func(t *testing.T) {
			// The statements are the same on each version, and the other tests run them on both.
			loopback.On(t, func(t *testing.T, n *loopback.Network) {
				create(n, loopback.PlainTables, fmt.Sprintf("{replicas: %d}", replicas))
				kills := n.KillAtEachStatement(mend, func() {
					for host := range replicas {
						n.On(host, "DROP DATABASE IF EXISTS shared SYNC", "CREATE DATABASE shared ENGINE = "+engine, inShared(events), inShared(totals))
					}
					n.On(replicas-1, "SYSTEM STOP MERGES", inShared(fill), inShared(fill))
					assert.Equal(t, "2\t1", n.On(replicas-1, "SELECT count(), uniqExact(hash_of_all_files) FROM system.parts WHERE table = 'events' AND active"))
				}, func() {
					n.On(0, "INSERT INTO shared.events VALUES (7)")
					n.OnEach("201\t201", inShared(counts))
					for host := range replicas {
						assert.Empty(t, n.Tables(host, "match(create_table_query, 'pulumi_(convert|fence)|ENGINE = (Summing)?MergeTree') OR database = 'pulumi_aside'"))
					}
				})
				assert.Greater(t, kills, 15)
			}, loopback.Default)
		})
	}
}

func TestAFenceEndsByItself(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		create(n)
		n.On(0, events, fill)
		n.Fails(mend, loopback.Killed, loopback.KillBefore("EXCHANGE"))
		_, err := n.Ask(0, fill)
		require.ErrorContains(t, err, "pulumi_fence")
		require.Eventually(t, func() bool { _, err := n.Ask(0, fill); return err == nil }, 2*time.Minute, time.Second)

		n.Passes(mend)
		assertConverted(t, n, 0)
		assert.Equal(t, "200", n.Query("SELECT count() FROM events"), "the copy of the first try lacks the second insert")
	}, loopback.Default)
}

func TestNoCopyOrFenceOutlivesARevertedConversionOrReachesABackup(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		const backup = `{backup: {schedule: "@daily", prefix: source}}`
		create(n, loopback.Store, backup)
		n.On(0, events, fill, "CREATE USER limited IDENTIFIED BY 'limited'", "GRANT SELECT ON default.* TO limited", "CREATE ROW POLICY few ON events USING n < 10 TO limited",
			"CREATE DATABASE over", "CREATE TABLE over.everything AS events ENGINE = Merge(default, '.*')")
		n.Fails(mend, loopback.Killed, loopback.KillBefore("EXCHANGE"))
		assert.Equal(t, "4950", n.Query("SELECT sum(n) FROM over.everything"))
		seen, err := n.AskAs("limited", "limited", 0, "SELECT count() FROM "+n.Tables(0, "name LIKE 'pulumi%'")[0])
		require.NoError(t, err)
		assert.Equal(t, "0", seen)
		n.BackUp()

		n.Cluster(hasKeeper, loopback.Store, backup)
		assert.Contains(t, n.Preview(), "This update clears up after a conversion")
		n.Update()
		assert.Equal(t, "0", n.On(0, "INSERT INTO events VALUES (1000)", ours))

		n.Wipe()
		n.Create(hasKeeper, loopback.Store, `{restore: {url: "`+loopback.BucketURL+`/source/obs/analytics", backup: latest}}`)
		n.Passes("analytics-restore")
		assert.Equal(t, []string{"`default`.`events`"}, n.Tables(0, "database = 'default'"))
		assert.Equal(t, "101\t0", n.On(0, "INSERT INTO events VALUES (1001)", "SELECT count(), ("+ours+") FROM events"))
	})
}
