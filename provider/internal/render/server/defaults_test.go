package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	denied         = "ACCESS_DENIED"
	patience, tick = time.Minute, 100 * time.Millisecond
)

// runs requires that a user's statements succeed on the first host.
func runs(t *testing.T, n *loopback.Network, user string, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := n.AskAs(user, "password-of-analytics-user-"+user, 0, statement)
		require.NoError(t, err, "%s: %s", user, statement)
	}
}

func TestTwoReplicasWithNoOptionSetGiveTheRightAnswerOrAnError(t *testing.T) {
	const users = `{databases: [{name: events, engine: Replicated}], roles: {owners: {grants: [GRANT ALL ON events.*]}}, users: [
		{name: app, grants: ["GRANT ALL ON events.*", "REVOKE CREATE DICTIONARY ON events.*"]}, {name: member, roles: [owners]},
		{name: wide, grants: ["GRANT ALL ON *.*"]}, {name: loader, grants: ["GRANT ALL ON events.*", "GRANT S3 ON *.*"]}]}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(loopback.TwoReplicas, users)
		n.Attached("ClickHouseUser", "other", `{password: password-of-analytics-user-other, grants: [GRANT ALL ON events.*]}`)
		n.Up(loopback.TwoReplicas, users)
		n.Passes("analytics-databases")

		t.Log("users made by SQL hold on every host, and get their engines")
		const made = " IDENTIFIED BY 'password-of-analytics-user-%[1]s'"
		for _, user := range []string{"made", "narrow", "mighty"} {
			n.Query(fmt.Sprintf("CREATE USER %s ON CLUSTER cluster"+made, user))
		}
		runs(t, n, "admin", "GRANT ALL ON events.* TO made, narrow", "ALTER USER narrow DEFAULT ROLE NONE", "GRANT S3 ON *.* TO made")
		_, err := n.AskAs("pulumi_jobs", "password-of-analytics-jobs", 0, "GRANT ALL ON *.* TO mighty")
		require.NoError(t, err)
		n.Passes("analytics-engines")
		assert.Contains(t, n.Query("SHOW GRANTS FOR made"), "TABLE ENGINE ON S3Queue")
		n.Passes("analytics-rights")
		n.Passes("analytics-rights", loopback.AtOnce)

		for _, user := range []string{"admin", "app", "member", "wide", "other", "made", "narrow", "mighty"} {
			for _, engine := range []string{"MergeTree ORDER BY n", "ReplacingMergeTree ORDER BY n", "Log", "TinyLog", "StripeLog", "Set", "Join(ANY, LEFT, n)"} {
				assert.Contains(t, as(n, user, 0, "CREATE TABLE events.plain (n Int, v Int) ENGINE = "+engine), denied, "%s: %s", user, engine)
			}
			runs(t, n, user, fmt.Sprintf("CREATE TABLE events.%s (n Int) ORDER BY n", user), "CREATE TEMPORARY TABLE t (n Int)")
		}
		runs(t, n, "app", "CREATE TABLE events.spread AS events.app ENGINE = Distributed(cluster, events, app)", "CREATE VIEW events.v AS SELECT * FROM events.app",
			"CREATE MATERIALIZED VIEW events.feed TO events.member AS SELECT * FROM events.app", "INSERT INTO events.spread VALUES (1)")
		n.AwaitReplicas()
		for host := range 2 {
			assert.Equal(t, "1\t1", as(n, "made", host, "SELECT (SELECT n FROM events.v), (SELECT n FROM events.member)"))
		}

		t.Log("one database gives nothing outside it")
		n.Query("CREATE TABLE cards (n Int) ENGINE = Null")
		const queue = "CREATE TABLE events.queue (n Int) ENGINE = S3Queue('http://127.0.0.1:1/a/*', CSV)"
		for _, statement := range []string{
			"SELECT * FROM url('http://127.0.0.1:1/', CSV, 'n Int')", "SELECT * FROM system.zookeeper WHERE path = '/'", "SELECT * FROM default.cards", "DROP TABLE default.cards", queue,
			"CREATE TABLE events.u (n Int) ENGINE = URL('http://127.0.0.1:1/', CSV)",
			"CREATE DICTIONARY events.d (n Int) PRIMARY KEY n SOURCE(HTTP(URL 'http://127.0.0.1:1/' FORMAT CSV)) LAYOUT(FLAT()) LIFETIME(0)",
		} {
			assert.Contains(t, as(n, "app", 0, statement), denied, statement)
		}
		for _, user := range []string{"loader", "wide", "mighty"} {
			assert.Contains(t, as(n, user, 0, queue), "Bucket name length", "%s gets as far as the engine", user)
		}

		t.Log("every engine of this server is known")
		for engine := range strings.Lines(n.Query("SELECT name FROM system.table_engines")) {
			engine = strings.TrimSpace(engine)
			isWithheld := strings.Contains(as(n, "wide", 0, "CREATE TEMPORARY TABLE t (n NoSuchType) ENGINE = "+engine), denied)
			keepsOwnRows := strings.HasSuffix(engine, "MergeTree") && !strings.HasPrefix(engine, "Replicated") ||
				slices.Contains(strings.Fields("Log TinyLog StripeLog Set Join EmbeddedRocksDB TimeSeries"), engine)
			assert.Equal(t, keepsOwnRows, isWithheld, engine)
		}

		for engine := range strings.Lines(n.Query("SELECT name FROM system.database_engines")) {
			assert.NotContains(t, as(n, "wide", 0, "CREATE DATABASE events ENGINE = "+engine), denied)
		}

		t.Log("FINAL merges across partitions")
		runs(t, n, "app", "CREATE TABLE events.latest (key Int, day Int) ENGINE = ReplicatedReplacingMergeTree(day) PARTITION BY day ORDER BY key",
			"INSERT INTO events.latest VALUES (1, 1), (1, 2)")
		assert.Equal(t, "2", as(n, "app", 0, "SELECT day FROM events.latest FINAL"))

		t.Log("an insert that no shard takes is an error")
		runs(t, n, "app", "CREATE TABLE events.checked (n Int, CONSTRAINT small CHECK n < 5) ORDER BY n",
			"CREATE TABLE events.all_checked (n Int) ENGINE = Distributed(cluster, events, checked)")
		assert.Contains(t, as(n, "app", 0, "INSERT INTO events.all_checked VALUES (9)"), "VIOLATED_CONSTRAINT")

		n.Query("DROP USER made")
		assert.Eventually(t, func() bool { return strings.Contains(as(n, "made", 1, "SELECT 1"), "AUTHENTICATION_FAILED") }, patience, tick)
		assert.Regexp(t, `(?s)<send_crash_reports>.*<enabled>false</enabled>.*</send_crash_reports>`, n.MergedConfiguration())

		t.Log("a schema is held to the same, and the remedy needs no restart")
		const plain = `{database: events, statements: ["CREATE TABLE plain (n Int) ENGINE = MergeTree ORDER BY n"]}`
		n.Attached("ClickHouseSchema", "tables", plain)
		n.Fails("tables-schema", "TABLE ENGINE ON MergeTree.* allowUnreplicatedTables: true")
		n.Cluster(loopback.TwoReplicas, users, `{allowUnreplicatedTables: true}`)
		n.Deliver()
		n.Passes("analytics-verify")
		n.Passes("tables-schema")
		for _, user := range []string{"app", "other", "narrow", "mighty"} {
			runs(t, n, user, fmt.Sprintf("CREATE TABLE events.log_%s (n Int) ENGINE = Log", user))
		}

		t.Log("tables that exist go on working")
		n.Cluster(loopback.TwoReplicas, users)
		n.Deliver()
		n.Passes("analytics-verify")
		runs(t, n, "app", "ALTER TABLE events.plain ADD COLUMN v Int", "INSERT INTO events.plain VALUES (1, 2)")
		assert.Equal(t, "1\t2", as(n, "app", 0, "SELECT * FROM events.plain"))
	})
}

func TestWithThreeReplicasAnAcknowledgedRowOutlivesAVolume(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, `{replicas: 3}`)
		n.Query("CREATE TABLE t ON CLUSTER cluster (n Int) ORDER BY n")
		n.Stop("chi-analytics-cluster-0-2")
		_, err := n.Ask(1, "SYSTEM STOP FETCHES")
		require.NoError(t, err)
		assert.Contains(t, as(n, "admin", 0, "INSERT INTO t SETTINGS insert_quorum_timeout = 1000 VALUES (1)"), "UNKNOWN_STATUS_OF_INSERT")
		_, err = n.Ask(1, "SYSTEM START FETCHES")
		require.NoError(t, err)
		n.Query("INSERT INTO t VALUES (2)")
		n.LoseVolume(0)
		assert.Equal(t, "1", as(n, "admin", 1, "SELECT count() FROM t WHERE n = 2"))
	})
}

func TestOldSystemLogsTakeANewRetention(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{systemLogs: {retentionDays: 90}}`)
		require.NoError(t, n.FlushLogs())
		n.Query("INSERT INTO system.query_log (event_date, query) VALUES (today() - 30, 'old'), (today() - 1, 'new')")
		n.Cluster(`{systemLogs: {retentionDays: 7, tables: {text_log: {enabled: false}}}}`)
		n.Restart()
		n.Passes("analytics-logs")
		assert.Empty(t, n.Query("SELECT name FROM system.tables WHERE database = 'system' AND engine_full LIKE '%toIntervalDay(90)%'"))
		n.AwaitAnswer("new", "SELECT query FROM system.query_log_0 WHERE query IN ('old', 'new')")
	})
}

func TestAServerThatHasFilledItsVolumeStartsOnALargerOne(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster()
		n.LimitVolume(0, "32m")
		n.Restart()
		n.Query("CREATE TABLE t ENGINE = MergeTree ORDER BY number AS SELECT * FROM numbers(1000)")
		require.Error(t, os.WriteFile(filepath.Join(n.Volume(0), "filler"), make([]byte, 64<<20), 0o644))
		require.Error(t, n.FlushLogs())
		n.Fails("analytics-verify", "Its volume is full. Raise storage.size", loopback.AtOnce)
		// Whether it starts on the full volume is up to ClickHouse. The attempt must do no harm.
		_ = n.TryRestart()

		n.LimitVolume(0, "256m")
		n.Restart()
		require.NoError(t, n.FlushLogs())
		n.Passes("analytics-verify")
		assert.Equal(t, "1000", n.Query("SELECT count() FROM t"))
	})
}
