package restore_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job = "analytics-restore"
	// ClickHouse would take this prefix for a Hive partition.
	backedUp = `{backup: {runId: a, fullEvery: 24h, prefix: shards=9}}`
)

func restoring(backup string) string {
	return fmt.Sprintf(`{restore: {url: %q, backup: %s}}`, loopback.BucketURL+"/shards=9/obs/analytics", backup)
}

func backUp(n *loopback.Network) {
	n.Forget("ConfigMap analytics-backup")
	n.Passes("analytics-backup-last", loopback.NoRetry)
}

func TestJob_ANamedBackupOrTheLatestRestoresOnce(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, backedUp)
		n.Query("CREATE DATABASE `my-shop`")
		n.Query("CREATE TABLE `my-shop`.orders ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		backUp(n)
		n.Query("INSERT INTO `my-shop`.orders VALUES (10)")
		time.Sleep(time.Second) // a backup is named after its second
		backUp(n)
		taken := n.Backups()
		require.Len(t, taken, 2)
		n.Cluster(loopback.Store, restoring("latest"))
		n.Fails(job, "this cluster holds data")

		n.Wipe()
		n.Up(loopback.Store, restoring("20200101000000-missing0"))
		n.Fails(job, "there is no complete backup")
		n.Cluster(loopback.Store, restoring(taken[0]))
		n.BreakEachCheck(job, nil)
		assert.ElementsMatch(t, []string{"other-database.sql", "find-replicas.sql", "own-replicas.sql", "list-syncs.sql"}, n.Unbroken(job), "these need a Keeper")
		assert.Contains(t, n.Passes(job), "restored already")
		assert.Equal(t, "1", n.Query("SELECT sum(n) FROM `my-shop`.orders"))
		n.Cluster(loopback.Store, restoring("latest"))
		n.Fails(job, "was filled by another restore")

		n.Wipe()
		n.Restart()
		n.Passes(job)
		assert.Equal(t, "11", n.Query("SELECT sum(n) FROM `my-shop`.orders"))
	})
}

func TestTwoShardsAreBackedUpAndRestored(t *testing.T) {
	loopback.Slow(t)
	const shards = `{shards: 2, keeper: {replicas: 1, version: "25.8.2"}}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, shards, backedUp)
		n.Query("CREATE TABLE events ON CLUSTER cluster ENGINE = MergeTree ORDER BY n AS SELECT toUInt8(getMacro('shard')) + 1 AS n")
		backUp(n)

		n.Wipe()
		n.Up(loopback.Store, shards, restoring("latest"))
		n.Fails(job, `has 2 shard\(s\) and this cluster 1`, loopback.With("SHARDS", "1"))
		n.Passes(job)
		assert.Equal(t, "1\t0\n2\t1", n.Query("SELECT n, _shard_num - 1 FROM cluster(cluster, default.events) ORDER BY n"))
	})
}
