package upgrade_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

var hosts = []string{"chi-analytics-cluster-0-0", "chi-analytics-cluster-0-1"}

// roll rehearses some inputs, and then does what the operator does: it replaces one pod, and goes on once that passes its probe.
func roll(t *testing.T, n *loopback.Network, between func(), inputs ...string) {
	n.Propose(inputs...)
	assert.Contains(t, n.Passes(loopback.Rehearse), "In a rehearsal")
	n.Cluster(inputs...)
	n.Deliver()
	for index, host := range hosts {
		n.Stop(host)
		n.StartHosts(index)
		require.Eventually(t, func() bool { return n.Probe(index).Passed }, time.Minute, time.Second/2)
		between()
	}
	n.Update()
	n.Passes("analytics-rights")
	n.Passes("analytics-logs")
}

func TestTwoReplicasGoUpAndBackUnderAWriter(t *testing.T) {
	loopback.Slow(t)
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		const held = `{rollbackTo: "24.8"}`
		n.Create(loopback.TwoReplicas)
		n.Query("CREATE TABLE compact ON CLUSTER cluster (n UInt64, s String DEFAULT toString(n)) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.Query("CREATE TABLE wide ON CLUSTER cluster (n UInt64, s String DEFAULT toString(n)) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS min_bytes_for_wide_part = 0")
		n.Query("CREATE USER early IDENTIFIED BY 'early'")
		stop, own := n.Write(50*time.Millisecond, "compact", "wide"), 0
		// The writer has only the first host. This has each write and merge too, while the versions differ and once they agree.
		work := func() {
			for host := range hosts {
				own++
				n.On(host, fmt.Sprintf("INSERT INTO compact (n) VALUES (%d)", own), "OPTIMIZE TABLE compact", "OPTIMIZE TABLE wide", "SYSTEM FLUSH LOGS")
			}
		}
		roll(t, n, work, loopback.TwoReplicas, held, newer)
		n.OnEach("25.8", "SELECT substring(version(), 1, 4)")
		n.Query("CREATE TABLE later ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.On(0, "INSERT INTO later VALUES (7)", "CREATE USER late IDENTIFIED BY 'late'", "GRANT SELECT ON default.* TO early, late")

		roll(t, n, work, loopback.TwoReplicas, held)
		n.OnEach("24.8", "SELECT substring(version(), 1, 4)")
		for table, written := range stop() {
			require.Greater(t, len(written.Acknowledged), 200)
			// An insert that a restart cut off may be there too, though it was never acknowledged.
			n.OnEach("1\t1", "SELECT hasAll(groupArray(n), "+written.Acknowledged+"), count() = uniqExact(n) FROM "+table+" WHERE s = toString(n)")
		}
		n.OnEach(fmt.Sprint(own), "SELECT count() FROM compact WHERE n < 1000")
		n.OnEach("0", "SELECT count() FROM system.detached_parts WHERE reason LIKE 'broken%'")
		for host := range hosts {
			for _, user := range []string{"early", "late"} {
				answer, err := n.AskAs(user, user, host, "SELECT n FROM later")
				require.NoError(t, err)
				assert.Equal(t, "7", answer)
			}
		}
	})
}

func TestWithoutRollbackToTheOlderVersionCannotReadWhatTheNewerWrote(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.Up()
		n.Query("CREATE TABLE compact ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.Cluster(`{version: "` + loopback.Older + `"}`)
		n.Restart()
		n.Fails("analytics-verify", `could not load table default\.compact: .*Unknown mark file extension`, loopback.Within(30))
	}, loopback.Default)
}
