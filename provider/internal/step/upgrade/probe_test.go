package upgrade_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestTheFirstReplicaStaysOutUntilItHasLoadedEveryTable(t *testing.T) {
	loopback.Slow(t)
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		inputs := []string{loopback.TwoReplicas, loopback.PlainTables, permissive, `{rollbackTo: "24.8"}`}
		isReady := func() bool { return n.Probe(0).Passed }
		n.Create(inputs...)
		require.Eventually(t, isReady, time.Minute, time.Second)
		// This is a table that was made after the rehearsal.
		n.On(0, `CREATE TABLE worded (v UInt8, s String DEFAULT 'canary', INDEX i s TYPE full_text(0) GRANULARITY 1) ENGINE = MergeTree ORDER BY v`, "INSERT INTO worded (v) VALUES (2)")

		n.Cluster(append(inputs, newer)...)
		n.Deliver()
		n.Stop(hosts[0])
		n.StartHosts(0)
		n.AwaitAnswer("1", "SELECT count() FROM system.asynchronous_loader WHERE status = 'FAILED'")
		probed := n.Probe(0)
		assert.False(t, probed.Passed)
		assert.Contains(t, probed.Message, "default.worded")

		n.API.RunProbes()
		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		log := n.Fails(loopback.Mend, `0-0 could not load table default\.worded: Code: .* set it back`)
		assert.NotContains(t, log, "canary")
		n.API.Answer("analytics", nil)

		n.Propose(inputs...)
		n.Passes(loopback.Rehearse)
		n.Update(inputs...)
		assert.Equal(t, "2", n.Query("SELECT v FROM worded"), "the remedy works")
	})
}

func TestABrokenTableKeepsNoHostOutAfterAnOrdinaryRestart(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		isReady := func() bool { return n.Probe(0).Passed }
		n.Create(withKeeper)
		require.Eventually(t, isReady, time.Minute, time.Second)
		n.Query("CREATE TABLE broken (n UInt8) ENGINE = MergeTree ORDER BY n")
		format := filepath.Join(n.Volume(0), n.Query("SELECT replaceOne(data_paths[1], '/var/lib/clickhouse/', '') FROM system.tables WHERE name = 'broken'"), "format_version.txt")
		require.NoError(t, os.WriteFile(format, []byte("1x"), 0o644))
		n.Restart()
		n.AwaitAnswer("1", "SELECT count() FROM system.asynchronous_loader WHERE status = 'FAILED'")
		require.Eventually(t, isReady, time.Minute, time.Second)
		n.Fails("analytics-verify", `could not load table default\.broken: Code`, loopback.Within(30))
		assert.Contains(t, n.Look().Warnings, "could not load table default.broken", "an update with no edit finds it too")

		require.NoError(t, os.WriteFile(format, []byte("1"), 0o644))
		n.Restart()
		n.Update()
	}, loopback.Default)
}
