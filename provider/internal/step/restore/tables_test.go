package restore_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const twoByTwo = `{shards: 2, replicas: 2, keeper: {replicas: 1, version: "` + loopback.Default + `"}, databases: [{name: shop, engine: Replicated}]}`

// shop has orders that their TTL would delete, and a view that counts each insert into them. It returns the checksum of each shard.
func shop(n *loopback.Network) (checksums func(table string) []string) {
	n.StartStore()
	n.Create(loopback.Store, twoByTwo, backedUp, `{users: [{name: app, grants: ["GRANT SELECT ON *.*"]}]}`)
	n.On(0, "CREATE TABLE shop.orders (n UInt64, day Date, note String TTL day + INTERVAL 1 DAY) ENGINE = ReplicatedMergeTree PARTITION BY n % 3 ORDER BY n TTL day + INTERVAL 1 DAY "+
		"SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0, max_number_of_merges_with_ttl_in_pool = 0",
		"CREATE TABLE shop.fresh (day Date) ENGINE = ReplicatedMergeTree ORDER BY day TTL day + INTERVAL 1 YEAR", "INSERT INTO shop.fresh VALUES (today())",
		"CREATE TABLE shop.seen (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n", "CREATE MATERIALIZED VIEW shop.watch TO shop.seen AS SELECT n FROM shop.orders")
	for _, host := range []int{0, 2} {
		n.On(host, fmt.Sprintf("INSERT INTO shop.orders SELECT number, '2001-01-01', 'a' FROM numbers(%d)", 100+host))
	}
	n.AwaitReplicas()
	return func(table string) (sums []string) {
		for host := range 4 {
			sums = append(sums, n.On(host, "SELECT count(), sum(cityHash64(*)) FROM "+table))
		}
		return sums
	}
}

func TestADroppedTableComesBackUnderItsOwnNameOrBesideALiveOne(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		checksums := shop(n)
		orders, seen, backup := checksums("shop.orders"), checksums("shop.seen"), n.BackUp()
		n.Attached(harness.Restore, "back", `{tables: [shop.orders, shop.fresh]}`)
		n.Fails("back-restore", "^tables: .* has a table shop.fresh, and a restore changes no table that exists. Set into")

		t.Log("beside the live ones")
		n.On(0, "CREATE ROW POLICY few ON shop.orders USING n < 10 TO app", "ALTER TABLE shop.orders DROP PARTITION 0")
		n.AwaitReplicas()
		live := checksums("shop.orders")
		n.Attached(harness.Restore, "side", `{tables: ["shop.*"], into: shop}`)
		n.Fails("side-restore", "^into: .* has a database shop, which this resource has not made")
		n.Attached(harness.Restore, "side", `{tables: ["shop.*"], into: old}`)
		result := n.Run("side-restore")
		require.True(t, result.Passed, result.Log)
		outcome, warnings := step.ParseRestored(result.Notes)
		assert.Equal(t, step.Restored{BackupName: backup, Rows: map[string]int64{"old.fresh": 1, "old.orders": 202, "old.seen": 202}}, outcome)
		assert.Regexp(t, "create these again.*shop.watch.*Only admin sees the rows in old", warnings)
		n.On(0, "ALTER TABLE old.orders ON CLUSTER cluster RESET SETTING max_bytes_to_merge_at_max_space_in_pool", "OPTIMIZE TABLE old.orders FINAL")
		assert.Equal(t, orders, checksums("old.orders"))
		assert.Equal(t, live, checksums("shop.orders"))
		rows, err := n.AskAs("app", "password-of-analytics-user-app", 1, "SELECT count() FROM old.orders")
		require.NoError(t, err)
		assert.Equal(t, "0", rows)

		t.Log("under their own names, after a backup that lacks them")
		n.On(0, "DROP TABLE shop.orders", "DROP TABLE shop.fresh")
		before := time.Now().Add(time.Second)
		time.Sleep(time.Second)
		n.BackUp()
		n.Fails("back-restore", "holds less than half as much|has no table shop.orders that holds rows")
		n.Attached(harness.Restore, "back", `{tables: [shop.orders, shop.fresh], backup: "`+before.Format(time.RFC3339)+`"}`)
		log := n.Passes("back-restore")
		assert.Equal(t, orders, checksums("shop.orders"))
		assert.Equal(t, seen, checksums("shop.seen"))
		assert.Equal(t, []string{"`shop`.`fresh`"}, n.Tables(3, "create_table_query LIKE '%TTL%'"))
		assert.Equal(t, "few ON shop.orders\npulumi_copy ON old.*", n.Query("SELECT name FROM system.row_policies ORDER BY name"))
		n.On(3, "INSERT INTO shop.orders VALUES (7777, today(), '')")
		assert.Equal(t, "1", n.On(3, "SELECT count() FROM shop.seen WHERE n = 7777"), "the live view is fed again")
		n.Query(harness.Matches(`on the whole cluster: (ALTER TABLE .*)`, log)[0])
		assert.Len(t, n.Tables(0, "create_table_query LIKE '%String TTL%) ENGINE%TTL%'"), 1)
		assert.Empty(t, n.IsHealthy())
	})
}

func TestTablesThatAreRestoredWithAKillAnywhereHaveEveryRowOnce(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		checksums := shop(n)
		n.On(0, "CREATE ROW POLICY few ON shop.orders USING n < 10 TO app")
		orders, seen := checksums("shop.orders"), checksums("shop.seen")
		n.BackUp()
		for table, c := range map[string]struct{ inputs, drop string }{
			"shop.orders": {`{tables: [shop.orders]}`, "DROP TABLE shop.orders SYNC"},
			"old.orders":  {`{tables: [shop.orders], into: old}`, "DROP DATABASE IF EXISTS old ON CLUSTER cluster SYNC"},
		} {
			n.Attached(harness.Restore, "back", c.inputs)
			kills := n.KillAtEachStatement("back-restore", func() { n.On(0, c.drop, "DROP DATABASE IF EXISTS pulumi_internal ON CLUSTER cluster SYNC") }, func() {
				assert.Equal(t, orders, checksums(table))
				assert.Equal(t, seen, checksums("shop.seen"))
				assert.Empty(t, n.Tables(1, "(name LIKE 'pulumi%' OR engine_full LIKE '%max_replicated_merges%')"))
			})
			assert.Greater(t, kills, 10)
		}
	}, loopback.Default)
}

func TestWhatAStoppedServerHasHalfRestoredIsLoadedAgainAndAWrongCountIsRefused(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, drilled)
		n.Query("CREATE TABLE events ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n AS SELECT number AS n FROM numbers(100)")
		backup := n.BackUp()
		n.Attached(harness.Restore, "back", `{tables: [default.events], into: old}`)
		n.Fails("back-restore", loopback.Killed, loopback.KillBefore("RENAME TABLE"))
		n.Query("ALTER TABLE " + n.Tables(0, "database = 'old'")[0] + " DROP PARTITION 1")
		n.Restart()
		n.Passes("back-restore")
		assert.Equal(t, "100\t4950", n.Query("SELECT count(), sum(n) FROM old.events"))

		manifest := "shards=9/obs/analytics/" + backup + "/.manifest"
		n.PutObject(manifest, strings.Replace(n.MC("cat", "store/bucket/"+manifest), "100", "101", 1))
		n.Fails("analytics-drill", "it has 100 rows of default.events, and its manifest says 101")
		n.Attached(harness.Restore, "again", `{tables: [default.events], into: older}`)
		n.Fails("again-restore", "has 100 rows of default.events after restoring it, and backup "+backup+" counts 101")

		t.Log("another cluster's backup is read with this one's keys, and what the failed restore has left goes")
		n.MC("rm", "store/bucket/"+manifest, "store/bucket/shards=9/obs/analytics/"+backup+"/.wants-manifest")
		n.MC("cp", "--quiet", "--recursive", "store/bucket/shards=9/obs/analytics/", "store/bucket/theirs/")
		n.Attached(harness.Restore, "again", `{tables: [default.events], into: older, url: "`+loopback.BucketURL+`/theirs/"}`)
		n.Passes("again-restore")
		assert.Equal(t, []string{"`older`.`events`"}, n.Tables(0, "database = 'older' AND total_rows = 100"))
		require.NoError(t, n.FlushLogs())
		assert.NotContains(t, n.Query("SELECT * FROM system.query_log")+n.Query("SELECT * FROM system.backups")+n.ServerLog(), "canary-first")
	})
}
