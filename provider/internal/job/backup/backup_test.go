package backup_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestJob_ABackupHoldsTheListedDatabasesAndFailsIfTheyAreEmptyOrAbsent(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		// ClickHouse would take this prefix for a Hive partition.
		n.Up(loopback.Store, `{backup: {runId: a, fullEvery: 24h, prefix: shards=9, databases: [my-shop]}}`)
		n.Query("CREATE TABLE left_out ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Fails(scheduled, "backup.databases: there is no database `my-shop`")
		n.Query("CREATE DATABASE `my-shop`")
		n.Fails(scheduled, "The backup would be empty")
		assert.Contains(t, n.Passes(scheduled, loopback.With("MAY_BE_EMPTY", "true")), "nothing to back up yet")
		n.Query("CREATE TABLE `my-shop`.orders ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Query("CREATE TABLE `my-shop`.lines ENGINE = TinyLog AS SELECT 1 AS n")
		name := n.BackUp()
		assert.Regexp(t, `^{"shard":1,"replica":1,"database":"my-shop","table":"lines","rows":"?1"?,"saved":"rows.*"}\n.*"orders","rows":"?1"?,"saved":""}\n$`,
			n.MC("cat", "store/bucket/shards=9/obs/analytics/"+name+"/.manifest"))

		n.BreakEachCheck(scheduled, []string{"s3 rm"}, loopback.NoRetry)
		assert.ElementsMatch(t, []string{"read-state.sql", "lag.sql"}, n.Unbroken(scheduled), "these are for several hosts")
	})
}
