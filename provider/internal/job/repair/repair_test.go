package repair_test

import (
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job      = "analytics-repair"
	events   = `{databases: [{name: events, engine: Replicated}]}`
	oddTable = "`it's \\`odd`"
)

func replicas(count int) string { return fmt.Sprintf(`{replicas: %d}`, count) }

// fill makes tables of each kind, with two parts that are byte for byte alike.
func fill(n *loopback.Network) {
	n.Passes("analytics-databases")
	for _, statement := range []string{
		"CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree ORDER BY n",
		"CREATE TABLE " + oddTable + " ON CLUSTER cluster (n Int, small LowCardinality(UInt8)) ENGINE = ReplicatedMergeTree ORDER BY n " +
			"SETTINGS index_granularity = 64 SETTINGS allow_suspicious_low_cardinality_types = 1",
		"CREATE MATERIALIZED VIEW sums ON CLUSTER cluster ENGINE = ReplicatedMergeTree('/sums/{shard}', '{replica}') ORDER BY n AS SELECT n FROM " + oddTable,
	} {
		n.Query(statement)
	}
	for range 2 {
		n.Query("INSERT INTO events.clicks SETTINGS insert_deduplicate = 0 SELECT number FROM numbers(100)")
		n.Query("INSERT INTO " + oddTable + " SETTINGS insert_deduplicate = 0 SELECT number, 1 FROM numbers(100)")
	}
}

const counts = "SELECT (SELECT count() FROM events.clicks), (SELECT count() FROM " + oddTable + "), (SELECT count() FROM sums)"

func assertRows(t *testing.T, n *loopback.Network, host int, want string) {
	t.Helper()
	got, err := n.Ask(host, counts)
	require.NoError(t, err)
	assert.Equal(t, want, got)
}

func TestJob_AHostOnANewVolumeStaysOutUntilItHasEveryRow(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, events)
		fill(n)
		n.Query("CREATE FUNCTION twice ON CLUSTER cluster AS x -> 2 * x")
		n.Query("CREATE DICTIONARY a_names ON CLUSTER cluster (n UInt64) PRIMARY KEY n SOURCE(CLICKHOUSE(TABLE 'sums' USER 'admin' PASSWORD 'password-of-analytics-user-admin')) LIFETIME(0) LAYOUT(FLAT())")
		n.Query("CREATE VIEW z_inner ON CLUSTER cluster AS SELECT twice(n) AS m FROM events.clicks WHERE dictHas('default.a_names', toUInt64(n))")
		n.Query("CREATE VIEW a_outer ON CLUSTER cluster AS SELECT max(m) FROM z_inner")
		n.AwaitReplicas()

		n.LoseVolume(0)
		n.StartHosts(0)
		assert.Contains(t, n.Probe(0).Message, "volume is new")
		n.Passes(job)
		assertRows(t, n, 0, "200\t200\t200")

		n.LoseVolume(1)
		n.StartHosts(1)
		n.BreakEachCheck(job, nil, loopback.ByHost)
		assertRows(t, n, 1, "200\t200\t200")
		assert.True(t, n.Probe(1).Passed)
		assert.Empty(t, n.IsHealthy())
	})
}

func TestReplicasComeAndGo(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, events, replicas(3))
		fill(n)
		n.Query("CREATE TABLE gone ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.Query("CREATE TABLE events.gone (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.Query("CREATE VIEW changed ON CLUSTER cluster AS SELECT 1")
		n.AwaitReplicas()

		for _, wasRetired := range []bool{true, false} {
			n.Cluster(loopback.TwoReplicas, events)
			if wasRetired {
				n.API.Answer("pods", func(*http.Request) any { return n.API.Pods(corev1.ContainerStatus{}) })
				n.Passes("analytics-retire", loopback.With("LINGER", "0"))
				n.API.Answer("pods", nil)
			}
			n.Stop("chi-analytics-cluster-0-2")
			n.Deliver()
			n.Passes(job)
			assert.Equal(t, "2\t2", n.Query("SELECT max(total_replicas), (SELECT count() FROM system.clusters WHERE cluster = 'events') FROM system.replicas"))
			n.Query("SYSTEM RELOAD CONFIG")
			n.Query("DROP TABLE IF EXISTS gone ON CLUSTER cluster SYNC")
			n.Query("DROP TABLE IF EXISTS events.gone SYNC")
			n.Query("CREATE OR REPLACE VIEW changed ON CLUSTER cluster AS SELECT 2")
			n.Query("ALTER TABLE " + oddTable + " DELETE WHERE n = (SELECT max(n) FROM " + oddTable + ") SETTINGS mutations_sync = 2, allow_nondeterministic_mutations = 1, mutations_execute_subqueries_on_initiator = 1")

			n.Cluster(loopback.TwoReplicas, events, replicas(3))
			n.Deliver()
			n.StartHosts(2)
			require.Eventually(t, func() bool {
				return regexp.MustCompile("volume is removed|no longer lists it").MatchString(n.Probe(2).Message)
			}, time.Minute, time.Second, "it would serve deleted rows")
			assert.Contains(t, n.Passes(job), "0-2 is whole")
			assertRows(t, n, 2, n.Query(counts))
			assert.True(t, n.Probe(2).Passed)
			got, err := n.Ask(2, "SELECT (SELECT count() FROM system.tables WHERE name LIKE '%gone'), * FROM changed")
			require.NoError(t, err)
			assert.Equal(t, "0\t2", got)
			warnings := n.IsHealthy()
			if wasRetired {
				require.Len(t, warnings, 1)
				table := harness.Matches(`^default.gone was dropped .* ATTACH and DROP TABLE (\S+) on that host`, warnings[0])[0]
				for _, verb := range []string{"ATTACH", "DROP"} {
					_, err := n.Ask(2, verb+" TABLE "+table)
					require.NoError(t, err)
				}
			}
		}
		assertRows(t, n, 2, "200\t196\t200")
	})
}
