package retire_test

import (
	"net/http"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job    = "analytics-retire"
	leaver = "chi-analytics-cluster-0-1"
	one    = `{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`
)

var noLinger = loopback.With("LINGER", "0")

// prepare starts two replicas of a table, whose pods have left the Service.
func prepare(n *loopback.Network) {
	n.Up(loopback.TwoReplicas)
	n.Query("CREATE TABLE t ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
	n.API.Answer("pods", func(*http.Request) any { return n.API.Pods(corev1.ContainerStatus{}) })
}

// insertOnLeaver makes two parts that are byte for byte alike.
func insertOnLeaver(t *testing.T, n *loopback.Network, table string) {
	n.Cluster(loopback.TwoReplicas)
	for range 2 {
		_, err := n.Ask(1, "INSERT INTO "+table+" SETTINGS insert_deduplicate = 0 VALUES (1)")
		require.NoError(t, err)
	}
	n.Cluster(one)
}

func TestJob_AReplicaGoesOnlyOnceAnotherHasItsParts(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		prepare(n)
		n.Query("CREATE TABLE buffered ON CLUSTER cluster AS t ENGINE = Buffer(default, t, 1, 999, 999, 999, 999, 99999, 99999)")
		n.Query("SYSTEM STOP FETCHES")
		insertOnLeaver(t, n, "t")
		insertOnLeaver(t, n, "buffered")
		n.Fails(job, `only \S+-0-1 has default.t/all_0_0_0, default.t/all_1_1_0`, noLinger, loopback.AtOnce)
		n.Query("SYSTEM START FETCHES")
		n.Passes(job, noLinger)
		assert.Equal(t, "4", n.Query("SELECT count() FROM t"))

		n.Cluster(loopback.TwoReplicas)
		_, err := n.Ask(1, "INSERT INTO t VALUES (2)")
		require.Error(t, err, "it takes no more rows")
		assert.Contains(t, n.Probe(1).Message, "volume is removed")

		n.StartHosts(1)
		n.Cluster(one)
		n.BreakEachCheck(job, []string{"stop-listening.sql"}, noLinger)
	})
}

func TestTheOnlyReplicaWithAPartIsNotGivenUpWhileItIsDown(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		prepare(n)
		n.Query("SYSTEM STOP FETCHES")
		insertOnLeaver(t, n, "t")
		n.Stop(leaver)
		n.Query("SYSTEM START FETCHES")
		hasClaim := func(*http.Request) any { return `{"items": [{"metadata": {"name": "data-` + leaver + `-0"}}]}` }
		n.API.Answer("persistentvolumeclaims", hasClaim)
		n.Fails(job, `0-1 is down, and only it has default.t/all_0_0_0, default.t/all_1_1_0. Get it running`)
		// As if it had been removed all the same.
		n.Fails("analytics-repair", `0-1 was removed, and only its volume has default.t/all_0_0_0.* Set replicas to 2`)

		n.Cluster(loopback.TwoReplicas)
		n.StartHosts(1)
		n.Cluster(one)
		n.Passes(job, noLinger)
		assert.Equal(t, "2", n.Query("SELECT count() FROM t"))

		t.Log("the replica that stays is down")
		n.Stop("chi-analytics-cluster-0-0")
		n.Fails(job, `0-1 may hold the only copy of its rows, as no replica that stays is running`)
	})
}

func TestAKilledRetirementLosesAndDoublesNoRow(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		prepare(n)
		rows := 0
		assert.Greater(t, n.KillAtEachStatement(job, func() {
			n.Cluster(loopback.TwoReplicas)
			n.StartHosts(1)
			// An update that goes back takes the host in again.
			n.Passes("analytics-repair")
			require.True(t, n.Probe(1).Passed)
			insertOnLeaver(t, n, "t")
			rows += 2
		}, func() { assert.Equal(t, strconv.Itoa(rows), n.Query("SELECT count() FROM t")) }, noLinger), 2)
	}, loopback.Default)
}
