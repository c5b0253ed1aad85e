package restore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// Under the old analyzer, the query that reads a backup's definitions would take all the memory that the server may have.
const capped = `{serverSettings: {max_server_memory_usage: 2000000000}}`

func TestOurQueriesDoNotDependOnTheProfileDefault(t *testing.T) {
	for name, profile := range map[string]string{
		"the old analyzer": `{allow_experimental_analyzer: 0, use_query_cache: 1, join_use_nulls: 1, prefer_column_name_to_alias: 1, extremes: 1,
			aggregate_functions_null_for_empty: 1, max_memory_usage: 500000000, constraints/max_memory_usage/max: 500000000}`,
		"an old version": `{compatibility: "23.8"}`,
	} {
		t.Run(name, func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				profiles := `{profiles: {default: ` + profile + `}, admin: {settings: {extremes: 0, use_query_cache: 0}}}`
				n.StartStore()
				n.Up(loopback.Store, loopback.TwoReplicas, capped, profiles, backedUp)
				n.Passes("analytics-preflight")
				n.Query("CREATE TABLE orders ON CLUSTER cluster (n UInt8) ENGINE = ReplicatedMergeTree ORDER BY n")
				n.Query("INSERT INTO orders VALUES (7)")
				n.AwaitReplicas()
				// The probe passes if its query fails, so the log shows whether that has run.
				probe := n.Probe(0)
				require.True(t, probe.Passed, probe.Log)
				assert.Empty(t, probe.Log)
				n.BackUp()

				n.Wipe()
				n.Up(loopback.Store, loopback.TwoReplicas, capped, profiles, restoring("latest"))
				n.Passes(job)
				assert.Equal(t, "7", n.Query("SELECT n FROM orders"))
			})
		})
	}
}
