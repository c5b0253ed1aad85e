package restore_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job = "analytics-restore"
	// ClickHouse would take this prefix for a Hive partition.
	backedUp = `{backup: {runId: a, fullEvery: 24h, prefix: shards=9}}`
	drilled  = `{backup: {schedule: "@daily", prefix: shards=9, drill: {schedule: "@weekly"}}}`
)

func restoring(backup string) string {
	return fmt.Sprintf(`{restore: {url: %q, backup: %s}}`, loopback.BucketURL+"/shards=9/obs/analytics", backup)
}

func TestANamedBackupOrTheLatestRestoresOnce(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, backedUp)
		n.Query("CREATE DATABASE `my-shop`")
		n.Query("CREATE TABLE `my-shop`.orders ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.BackUp()
		n.Query("INSERT INTO `my-shop`.orders VALUES (10)")
		n.BackUp()
		taken := n.Backups()
		require.Len(t, taken, 2)
		n.Cluster(loopback.Store, restoring("latest"))
		n.Fails(job, "this cluster holds data")

		n.Wipe()
		n.Up(loopback.Store, restoring("20200101000000-missing0"))
		n.Fails(job, "there is no complete backup")
		n.Cluster(loopback.Store, restoring(taken[0]))
		// An application has made its table already.
		n.On(0, "CREATE DATABASE `my-shop`", "CREATE TABLE `my-shop`.orders (n UInt8) ENGINE = MergeTree ORDER BY n")
		assert.Contains(t, n.Passes(job), "Backup "+taken[0]+" is restored")
		assert.NotContains(t, n.Passes(job), "is restored")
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
		n.BackUp()

		n.Wipe()
		n.Up(loopback.Store, restoring("latest"))
		n.Fails(job, `has 2 shard\(s\) and this cluster 1`)
		n.Up(loopback.Store, shards, restoring("latest"))
		n.Passes(job)
		assert.Equal(t, "1\t0\n2\t1", n.Query("SELECT n, _shard_num - 1 FROM cluster(cluster, default.events) ORDER BY n"))
	})
}

func TestTheRecordOfSchemasIsAlwaysHeldAndRestored(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, `{backup: {runId: a, prefix: shards=9, databases: [default]}}`)
		n.Attached("ClickHouseSchema", "tables", `{statements: ["CREATE TABLE IF NOT EXISTS seeds (n UInt8) ENGINE = MergeTree ORDER BY n", "INSERT INTO seeds VALUES (1)"]}`)
		n.Passes("tables-schema")
		n.BackUp()

		n.Wipe()
		n.Up(loopback.Store, strings.Replace(restoring("latest"), "backup:", "databases: [default], backup:", 1))
		n.Passes(job)
		n.Passes("tables-schema")
		assert.Equal(t, "1", n.Query("SELECT count() FROM seeds"))
	})
}
