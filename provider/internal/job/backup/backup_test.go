package backup_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestJob_EachWayToBackUpTakesOneBackupWhenItIsDue(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		// ClickHouse would take this prefix for a Hive partition.
		n.Up(loopback.Store, `{backup: {schedule: "@daily", runId: a, fullEvery: 24h, prefix: shards=9, databases: [my-shop]}}`)
		n.Query("CREATE TABLE left_out ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Fails("analytics-backup", "The backup would be empty")
		n.Query("CREATE DATABASE `my-shop`")
		n.Query("CREATE TABLE `my-shop`.orders ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Passes("analytics-backup", loopback.NoRetry)

		assert.Contains(t, n.Passes("analytics-backup-first"), "No backup is due")
		n.Forget("ConfigMap analytics-backup-run")
		n.BreakEachCheck("analytics-backup-first", nil)
		assert.ElementsMatch(t, []string{"read-state.sql", "lag.sql"}, n.Unbroken("analytics-backup-first"),
			"these are for several hosts")

		assert.Contains(t, n.Passes("analytics-backup-last"), "No backup is due")
		n.Forget("ConfigMap analytics-backup")
		time.Sleep(time.Second) // a backup is named after its second
		n.Passes("analytics-backup-last")
		assert.Len(t, n.Backups(), 3)

		n.Query("TRUNCATE TABLE `my-shop`.orders")
		assert.Contains(t, n.Passes("analytics-backup-last"), "nothing to back up yet")
	})
}
