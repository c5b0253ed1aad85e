package backup_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	scheduled = "analytics-backup"
	keepsOne  = `{backup: {schedule: "@daily", retention: {keepLast: 1}}}`
)

func ask(t *testing.T, n *loopback.Network, host int, sql string) string {
	t.Helper()
	answer, err := n.Ask(host, sql)
	require.NoError(t, err, sql)
	return answer
}

func TestWithAReplicaDownTheOtherIsBackedUpAndTheLastWholeBackupStays(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, loopback.TwoReplicas, loopback.PlainTables, keepsOne)
		n.Query("CREATE TABLE clicks ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.Query("CREATE TABLE only_here ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		whole := n.BackUp()

		ask(t, n, 1, "SYSTEM STOP FETCHES")
		n.Query("INSERT INTO clicks VALUES (1), (2)")
		ask(t, n, 1, "SYSTEM SYNC REPLICA clicks PULL")
		n.Stop("chi-analytics-cluster-0-0")
		n.Fails(scheduled, "No replica is up and has caught up.*0-0 does not answer", loopback.NoRetry, loopback.With("LAG", "0"))

		n.StartHosts(0)
		ask(t, n, 1, "SYSTEM START FETCHES")
		n.AwaitReplicas()
		n.Stop("chi-analytics-cluster-0-0")
		for range 2 {
			assert.Contains(t, n.Passes(scheduled, loopback.NoRetry), "It lacks the unreplicated tables of all but replica 1")
		}
		require.Len(t, n.Backups(), 2)
		assert.Equal(t, whole, n.Backups()[0], "it alone has only_here")

		n.Wipe()
		n.Up(loopback.Store, loopback.TwoReplicas, keepsOne, `{restore: {url: "`+loopback.BucketURL+`/backups/obs/analytics", backup: `+n.Backups()[1]+`}}`)
		n.Passes("analytics-restore")
		for host := range 2 {
			assert.Equal(t, "3", ask(t, n, host, "SELECT sum(n) FROM clicks"))
		}
		n.Passes(scheduled, loopback.NoRetry)
		assert.Len(t, n.Backups(), 1, "a whole backup takes the place of both")
	})
}

func TestABackupIsTriedAgainAndOneThatLacksATableSaysSo(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, keepsOne)
		assert.NotContains(t, n.Fails(scheduled, "would be empty"), "Trying again")
		n.Query("CREATE TABLE a ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Query("CREATE TABLE b ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")

		// The first try hears that the server has restarted under its backup.
		lostOnce := loopback.WithProgram("clickhouse-client", `case "$*" in *transfer-status.sql*) ! mkdir /tmp/once 2>/dev/null || exec echo LOST ;; esac
			exec /usr/bin/clickhouse-client "$@"`)
		log := n.Passes(scheduled, lostOnce, loopback.With("PAUSES", "1"))
		assert.Regexp(t, `(?s)was lost.*Trying again.*is complete`, log)
		require.Len(t, n.Backups(), 1)

		n.Query("DETACH TABLE b")
		assert.Contains(t, n.Passes(scheduled), "It lacks default.b, which is detached")
		assert.Len(t, n.Backups(), 2)
		assert.Equal(t, 1, strings.Count(strings.Join(n.Objects(), " "), "/.partial"))
	})
}
