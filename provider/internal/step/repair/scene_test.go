// Package repair_test has real servers filled, retired and given a new Keeper, by the Steps mend and retire.
package repair_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	mend, retire  = loopback.Mend, loopback.Retire
	first, second = "chi-analytics-cluster-0-0", "chi-analytics-cluster-0-1"
	hasKeeper     = `{keeper: {enabled: true, replicas: 1, version: "` + loopback.Default + `"}}`
	events        = `{databases: [{name: events, engine: Replicated}]}`
	oddTable      = "`it's \\`odd`"
	counts        = "SELECT (SELECT count() FROM events.clicks), (SELECT count() FROM " + oddTable + "), (SELECT count() FROM sums)"
	allRows       = "200\t200\t200"
	// With these Keeper gives up on a replica after a few inserts, and not after a thousand.
	soonLost = "max_replicated_logs_to_keep = 8, min_replicated_logs_to_keep = 4, cleanup_delay_period = 1, max_cleanup_delay_period = 2, cleanup_delay_period_random_add = 0"
)

func replicas(count int) []string {
	return []string{hasKeeper, events, fmt.Sprintf(`{replicas: %d}`, count)}
}

// create makes a cluster with tables of each kind. Each has two parts that are byte for byte alike, and never merges them.
func create(n *loopback.Network, inputs ...string) {
	n.Create(inputs...)
	const unmerged = " ORDER BY n SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0"
	n.On(0, "CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree"+unmerged,
		"CREATE TABLE "+oddTable+" ON CLUSTER cluster (n Int, small LowCardinality(UInt8)) ENGINE = ReplicatedMergeTree"+unmerged+" SETTINGS allow_suspicious_low_cardinality_types = 1",
		"CREATE MATERIALIZED VIEW sums ON CLUSTER cluster ENGINE = ReplicatedMergeTree('/sums/{shard}', '{replica}')"+unmerged+" AS SELECT n FROM "+oddTable)
	for range 2 {
		n.On(0, "INSERT INTO events.clicks SETTINGS insert_deduplicate = 0 SELECT number FROM numbers(100)",
			"INSERT INTO "+oddTable+" SETTINGS insert_deduplicate = 0 SELECT number, 1 FROM numbers(100)")
	}
	n.AwaitReplicas()
}

// awaitOn asks a host until it answers as wanted.
func awaitOn(t *testing.T, n *loopback.Network, host int, want, query string) {
	t.Helper()
	require.Eventually(t, func() bool { got, _ := n.Ask(host, query); return got == want }, 2*time.Minute, 100*time.Millisecond, query)
}

// neglect inserts into a table on one host until Keeper has given up on the other.
func neglect(t *testing.T, n *loopback.Network, host int, table string) {
	for i := range 20 {
		n.On(host, fmt.Sprintf("INSERT INTO %s VALUES (%d)", table, i))
	}
	awaitOn(t, n, host, "1", "SELECT max(value) FROM system.zookeeper WHERE name = 'is_lost' AND path IN "+
		"(SELECT concat(zookeeper_path, '/replicas/', arrayJoin(mapKeys(replica_is_active))) FROM system.replicas WHERE table = '"+table+"')")
}

var offered = regexp.MustCompile(`allowChanges: \[".*?"\]`)

// allowing returns the input that a message offers.
func allowing(t *testing.T, message string) string {
	t.Helper()
	require.Regexp(t, offered, message)
	return "{" + offered.FindString(message) + "}"
}
