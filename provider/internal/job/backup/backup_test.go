package backup_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/loopback"
)

const (
	// ClickHouse would take this prefix for a Hive partition.
	backedUp  = `{backup: {schedule: "@daily", runId: a, prefix: shards=9, retention: {keepLast: 2}}}`
	backupURL = loopback.BucketURL + "/shards=9/obs/analytics"
)

func restoring(backup string) string {
	return fmt.Sprintf(`{restore: {url: %q, backup: %s}}`, backupURL, backup)
}

// backups lists the complete ones, oldest first.
func backups(n *loopback.Network) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)([^/]+)/\.backup$`).FindAllStringSubmatch(strings.Join(n.Objects(), "\n"), -1) {
		names = append(names, match[1])
	}
	return names
}

func TestEachWayToBackUpGivesABackupThatRestores(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, backedUp)
		n.Fails("analytics-backup", "The backup would be empty")
		n.Query("CREATE DATABASE `my-shop`")
		n.Query("CREATE TABLE `my-shop`.orders ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Passes("analytics-backup")

		assert.Contains(t, n.Passes("analytics-backup-first"), "No backup is due")
		n.Forget("ConfigMap analytics-backup-run")
		n.Query("INSERT INTO `my-shop`.orders VALUES (10)")
		n.Passes("analytics-backup-first")

		assert.Contains(t, n.Passes("analytics-backup-last"), "No backup is due")
		n.Forget("ConfigMap analytics-backup")
		n.Query("INSERT INTO `my-shop`.orders VALUES (100)")
		n.Passes("analytics-backup-last")

		taken := backups(n)
		require.Len(t, taken, 3)
		n.Passes("analytics-prune")
		require.Equal(t, taken[1:], backups(n))

		for backup, sum := range map[string]string{"latest": "111", taken[1]: "11"} {
			n.Wipe()
			n.Up(loopback.Store, restoring(taken[0]))
			n.Fails("analytics-restore", "there is no complete backup")
			n.Cluster(loopback.Store, restoring(backup))
			n.Passes("analytics-restore")
			assert.Contains(t, n.Passes("analytics-restore"), "restored already")
			assert.Equal(t, sum, n.Query("SELECT sum(n) FROM `my-shop`.orders"))
		}
	})
}

func TestTwoShardsAreBackedUpAndRestored(t *testing.T) {
	const shards = `{shards: 2, keeper: {replicas: 1, version: "25.8.2"}}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, shards, backedUp)
		n.Query("CREATE TABLE events ON CLUSTER cluster ENGINE = MergeTree ORDER BY n AS SELECT toUInt8(getMacro('shard')) + 1 AS n")
		n.Passes("analytics-backup")

		n.Wipe()
		n.Up(loopback.Store, restoring("latest"))
		n.Fails("analytics-restore", `has 2 shard\(s\) and this cluster 1`)
		n.Wipe()
		n.Up(loopback.Store, shards, restoring("latest"))
		n.Passes("analytics-restore")
		assert.Equal(t, "1\t0\n2\t1", n.Query("SELECT n, _shard_num - 1 FROM cluster(cluster, default.events) ORDER BY n"))
	})
}
