package repair_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func askSecond(t *testing.T, n *loopback.Network, statements ...string) (answer string) {
	t.Helper()
	for _, statement := range statements {
		var err error
		answer, err = n.Ask(1, statement)
		require.NoError(t, err, statement)
	}
	return answer
}

// withoutClaim has Kubernetes list every claim but that of one host.
func withoutClaim(n *loopback.Network, host string) {
	n.API.Answer("persistentvolumeclaims", func(*http.Request) any {
		text, _ := json.Marshal(n.API.Claims("1Gi", "1Gi"))
		return strings.ReplaceAll(string(text), host, "another")
	})
}

func TestAHostIsNotFilledWhileTheOnlyCopyIsDown(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, events)
		fill(n)
		n.AwaitReplicas()
		n.Stop("chi-analytics-cluster-0-1")
		n.LoseVolume(0)
		n.StartHosts(0)
		n.Fails(job, `0-0 stays out of the Service, as \S+-0-1 may hold the only copy of its tables and does not answer.* delete the claim data-\S+-0-1-0`, loopback.AtOnce)
		assert.False(t, n.Probe(0).Passed)
		n.StartHosts(1)
		n.Passes(job)
		assertRows(t, n, 0, "200\t200\t200")

		t.Log("a part that no other replica has fetched")
		n.Query("SYSTEM STOP FETCHES")
		askSecond(t, n, "INSERT INTO events.clicks VALUES (1000)")
		n.LoseVolume(1)
		n.StartHosts(1)
		n.Passes(job)
		warnings := n.IsHealthy()
		require.Len(t, warnings, 1)
		assert.Regexp(t, `0-1 lost its volume before another replica had fetched events.clicks/all_2_2_0, so insert`, warnings[0])

		t.Log("every volume is lost")
		n.LoseVolume(0)
		n.LoseVolume(1)
		n.StartHosts(0)
		withoutClaim(n, "chi-analytics-cluster-0-1")
		running := n.Start(job)
		running.AwaitLog("0-0 is whole", 1)
		n.StartHosts(1)
		require.True(t, running.Wait().Passed, running.Log())
		n.Passes("analytics-databases")
		assert.Regexp(t, `no other replica has the \d part\(s\) of events.clicks \(all_0_.*restore its rows from a backup`, n.IsHealthy()[0])
		n.Query("CREATE TABLE events.again (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
	})
}

func TestAWholeHostStaysInTheServiceWithoutKeeperOrItsPeer(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		// A server that keeps its SQL users in Keeper cannot start without it.
		n.Up(loopback.TwoReplicas, events, `{replicateSqlUsers: false}`)
		fill(n)
		n.AwaitReplicas()
		isReady := func() bool { return n.Probe(1).Passed }
		n.Stop("chi-analytics-cluster-0-1")
		n.Query("INSERT INTO events.clicks VALUES (1000)")
		n.Stop("chi-analytics-cluster-0-0")
		n.StartHosts(1)
		require.Eventually(t, isReady, time.Minute, time.Second, "its peer is away, with a part that it lacks")

		n.Kill("keeper")
		assert.Never(t, func() bool { return !isReady() }, 5*time.Second, time.Second)
		n.StartHosts(1)
		require.Eventually(t, isReady, time.Minute, time.Second, "it has started without Keeper")
	})
}

func TestAHostThatHasMissedRowsWaitsForThem(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		n.Query("CREATE TABLE slow ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS max_replicated_fetches_network_bandwidth = 100000")
		n.Stop("chi-analytics-cluster-0-1")
		n.Query("INSERT INTO slow SELECT rand64() FROM numbers(200000)")
		n.StartHosts(1)
		require.Eventually(t, func() bool { return strings.Contains(n.Probe(1).Message, "fetches what it has missed") }, time.Minute, time.Second)
		require.Eventually(t, func() bool { return n.Probe(1).Passed }, time.Minute, time.Second)
		assert.Equal(t, "200000", askSecond(t, n, "SELECT count() FROM slow"))
	})
}

func TestATableThatCannotBeCopiedIsNamedAtOnce(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas)
		// Its name in Keeper is the same on every host.
		n.Query("CREATE TABLE lonely (n Int) ENGINE = ReplicatedMergeTree('/lonely', 'only') ORDER BY n")
		n.LoseVolume(1)
		n.StartHosts(1)
		n.Fails(job, `Could not create default.lonely on \S+-0-1 as \S+-0-0 has it: .*already exists.* drop it on`)
		askSecond(t, n, "CREATE TABLE lonely (n Int) ENGINE = ReplicatedMergeTree('/lonely', 'other') ORDER BY n")
		n.Passes(job)
		assert.Equal(t, "2", askSecond(t, n, "SELECT active_replicas FROM system.replicas"))

		n.LoseVolume(1)
		n.StartHosts(1)
		n.Fails(job, `Could not create default.lonely`)
		n.Query("DROP TABLE lonely SYNC")
		n.Passes(job)
	})
}

func TestANewShardGetsTheTablesAndARemovedOneLeavesKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const keeper = `{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`
		n.Up(keeper, events)
		fill(n)
		grow := func() {
			n.Cluster(keeper, events, `{shards: 2}`)
			n.Deliver()
			n.StartHosts(1)
		}
		grow()
		n.Passes(job)
		assertRows(t, n, 1, "0\t0\t0")
		askSecond(t, n, "INSERT INTO events.clicks VALUES (1)")

		n.Stop("chi-analytics-cluster-1-0")
		n.Cluster(keeper, events)
		n.Deliver()
		n.Passes(job)
		n.Query("CREATE VIEW events.v AS SELECT 1")

		grow()
		n.Fails(job, "events.clicks may hold rows that no other host has.* run DROP DATABASE `events` SYNC on that host")
		assert.Equal(t, "1", askSecond(t, n, "SELECT count() FROM events.clicks"))
		askSecond(t, n, "DROP DATABASE `events` SYNC")
		n.Passes(job)
		assert.Equal(t, "1", askSecond(t, n, "SELECT * FROM events.v"))
	})
}

func TestAKilledRepairLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	// The statements are the same on each version, and the other tests run them on both.
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, events)
		fill(n)
		isWhole := func() {
			assertRows(t, n, 0, "200\t200\t200")
			assertRows(t, n, 1, "200\t200\t200")
			assert.True(t, n.Probe(1).Passed)
		}
		n.AwaitReplicas()
		assert.Greater(t, n.KillAtEachStatement(job, func() {
			n.LoseVolume(1)
			n.StartHosts(1)
		}, isWhole), 6)

		t.Log("a host is removed, and comes back")
		const one = `{replicas: 1, keeper: {enabled: true, replicas: 1}}`
		remove := func() {
			askSecond(t, n, "INSERT INTO FUNCTION file('.pulumi/state.txt', 'RawBLOB') SETTINGS engine_file_truncate_on_insert = 1 SELECT 'removed'")
			n.Stop("chi-analytics-cluster-0-1")
			n.Cluster(one, events)
		}
		bringBack := func() {
			n.Cluster(loopback.TwoReplicas, events)
			n.StartHosts(1)
		}
		assert.Greater(t, n.KillAtEachStatement(job, remove, func() {
			assert.Equal(t, "1", n.Query("SELECT max(total_replicas) FROM system.replicas"))
			bringBack()
			n.Passes(job)
			isWhole()
		}), 2)
		assert.Greater(t, n.KillAtEachStatement(job, func() {
			remove()
			n.Passes(job)
			bringBack()
		}, isWhole), 5)
	}, loopback.Default)
}

func TestAJobOfAKilledUpdateIsWaitedFor(t *testing.T) {
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(loopback.TwoReplicas)
		asked := make(chan struct{}, 100)
		n.API.Answer("turns", func(*http.Request) any {
			asked <- struct{}{}
			return `{"items": [{"metadata": {"name": "earlier", "creationTimestamp": "2020"}, "status": {"phase": "Running"}},
				{"metadata": {"name": "analytics-repair", "creationTimestamp": "2021"}, "status": {"phase": "Running"}}]}`
		})
		running := n.Start(job)
		<-asked
		<-asked
		<-asked
		assert.Contains(t, running.Stop().Message, "The pod earlier of an earlier update is still at work")
	}, loopback.Default)
}
