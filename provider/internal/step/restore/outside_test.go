package restore_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestARestoredClusterTouchesNothingOutsideUntilItTakesOver(t *testing.T) {
	const (
		keys    = `'` + loopback.KeyID + `', 'canary-first'`
		refresh = `{profiles: {default: {allow_experimental_refreshable_materialized_view: 1, allow_suspicious_low_cardinality_types: 1}}}`
	)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, hasKeeper, refresh, drilled)
		n.On(0, "CREATE TABLE events (n LowCardinality(UInt8)) ENGINE = MergeTree ORDER BY n AS SELECT 1",
			"CREATE TABLE queue (n UInt8) ENGINE = S3Queue('"+loopback.BucketURL+"/inbox/*', "+keys+", 'CSV') "+
				"SETTINGS mode = 'unordered', after_processing = 'delete', keeper_path = '/queue', s3queue_polling_min_timeout_ms = 100, s3queue_polling_max_timeout_ms = 200",
			"CREATE MATERIALIZED VIEW consumer TO events AS SELECT n FROM queue",
			"CREATE TABLE outbox (n UInt8) ENGINE = S3('"+loopback.BucketURL+"/outbox/a.csv', "+keys+", 'CSV')",
			"CREATE TABLE exported (n UInt8) ENGINE = MergeTree ORDER BY n", "CREATE MATERIALIZED VIEW exporter TO outbox AS SELECT n FROM exported",
			"CREATE TABLE waiting AS outbox ENGINE = Buffer(default, outbox, 1, 1, 1, 1, 1, 1, 1)",
			"CREATE MATERIALIZED VIEW totals REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY c AS SELECT count() AS c FROM events",
			"CREATE TABLE remote_one AS url('http://10.0.0.1:1/', 'CSV', 'n UInt8')",
			"CREATE DATABASE ext ENGINE = PostgreSQL('10.0.0.1:1', 'shop', 'reader', 'its password')")
		n.AwaitAnswer("1", "SELECT max(c) FROM totals")
		backup := n.BackUp()
		assert.NotContains(t, strings.Join(n.Objects(), " "), ".partial")

		// The new cluster's profile allows neither the type nor the view.
		n.Wipe()
		n.PutObject("inbox/a.csv", "7\n")
		n.Up(loopback.Store, hasKeeper, restoring(backup))
		assert.Contains(t, n.Passes(job), "has held back ext, default.exporter, default.outbox, default.queue, default.remote_one, default.totals and default.waiting")
		for range 2 {
			n.Query("INSERT INTO exported VALUES (5)")
			time.Sleep(2 * time.Second)
			assert.Equal(t, "1\t1\t0", n.Query("SELECT sum(n), (SELECT c FROM totals), (SELECT count() FROM system.view_refreshes) FROM events"))
			assert.Contains(t, n.Objects(), "inbox/a.csv")
			assert.NotContains(t, n.Objects(), "outbox/a.csv")
			n.Restart()
			assert.Contains(t, n.Passes(job), "set restore.takeOver: true")
		}

		n.Query("DROP TABLE exported SYNC")
		n.Cluster(loopback.Store, hasKeeper, strings.Replace(restoring(backup), "backup:", "takeOver: true, backup:", 1))
		require.NotContains(t, n.Passes(job), "held back")
		// The S3Queue of 24.8 loses its session with ZooKeeper at each file, so it reads nothing here, restored or not.
		if n.Version != loopback.Older {
			n.AwaitAnswer("8", "SELECT sum(n) FROM events")
		}
		assert.Equal(t, "['consumer']", n.Query("SELECT dependencies_table FROM system.tables WHERE name = 'queue'"))
		assert.Equal(t, "totals", n.Query("SELECT view FROM system.view_refreshes"))
		assert.Equal(t, "PostgreSQL\t0", n.Query("SELECT engine, (SELECT count() FROM system.tables WHERE database = 'default' AND name = 'exported') FROM system.databases WHERE name = 'ext'"))

		t.Log("it takes over once")
		n.Query("DROP TABLE queue SYNC")
		n.Passes(job)
		assert.Equal(t, "0", n.Query("EXISTS TABLE queue"))
	})
}
