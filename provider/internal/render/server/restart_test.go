package server_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// The operator restarts nothing for a file of this name, so the pod's template has to change wherever a reload is not enough.
func TestOnlyWhatAServerReloadsLeavesItsPodAlone(t *testing.T) {
	names := strings.Fields(`max_connections keep_alive_timeout max_thread_pool_size max_concurrent_queries max_concurrent_insert_queries
		max_concurrent_select_queries max_waiting_queries mark_cache_size uncompressed_cache_size index_mark_cache_size
		index_uncompressed_cache_size mmap_cache_size max_table_size_to_drop max_partition_size_to_drop`)
	file := func(names ...string) string {
		var text string
		for _, name := range names {
			text += fmt.Sprintf("<%s>7777</%[1]s>", name)
		}
		return `{files: {config.d/dictionary-tuning.xml: "<clickhouse>` + text + `</clickhouse>"}}`
	}
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		before := n.ServerPod()
		var live []string
		for _, name := range names {
			if n.Cluster(file(name)); assert.ObjectsAreEqual(before, n.ServerPod()) {
				live = append(live, name)
			}
		}
		assert.Equal(t, names[3:], live)

		inEffect := func(names []string) []string {
			n.Cluster(file(names...))
			n.Deliver()
			n.Query("SYSTEM RELOAD CONFIG")
			return strings.Fields(n.Query("SELECT name FROM system.server_settings WHERE value = '7777'"))
		}
		assert.Empty(t, inEffect(names), "that file is for the next pod")
		assert.Subset(t, inEffect(live), live)
	})
}

func TestPodDigestMovesWithWhatNeedsARestart(t *testing.T) {
	digest := func(keys string) any {
		return harness.Built(t, harness.Cluster, keys).At(t, harness.CHI, `spec.configuration.files["config.d/pulumi-pod.txt"]`)
	}
	plain := digest(`{}`)
	require.NotNil(t, plain)
	for _, keys := range []string{
		`{probes: {startup: {failureThreshold: 180}}}`, `{podResources: {limits: {memory: 4Gi}}}`, `{labels: {a: b}}`,
		`{serverSettings: {mark_cache_size: 1}}`, `{files: {config.d/a.xml: <clickhouse/>}}`, `{systemLogs: {retentionDays: 1}}`,
		// The operator would restart nothing for these, though a server reads them only when it starts.
		`{files: {config.d/dictionary-tuning.xml: <clickhouse><max_connections>9</max_connections></clickhouse>}}`,
		`{files: {config.d/a_no_restart.xml: <clickhouse><logger><log>/a</log></logger></clickhouse>}}`, `{serverSettings: {logger/formatting/type: json}}`,
	} {
		assert.NotEqual(t, plain, digest(keys), keys)
	}
	for _, keys := range []string{
		`{serverSettings: {max_concurrent_queries: 1, logger/level: trace, logger/console: true}}`, `{files: {users.d/a.xml: <clickhouse/>}}`,
		`{files: {config.d/dict.xml: <clickhouse><logger><level>trace</level></logger></clickhouse>}}`,
		`{storage: {size: 1Ti}}`, `{deletionPolicy: Delete}`, `{admin: {enabled: false}}`,
	} {
		assert.Equal(t, plain, digest(keys), keys)
	}
	assert.NotEqual(t, plain, digest(`{keeper: {enabled: true}}`), "a Keeper brings another readiness probe")
	assert.Equal(t, digest(`{shards: 2}`), digest(`{shards: 2, replicas: 3}`))
}

func TestOnlyItsOwnTokenLetsAVolumeStartUnderOtherStorage(t *testing.T) {
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, `{storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}, prefix: first}}`)
		startsWith := func(token string) error {
			n.Cluster(loopback.Store, `{storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}, prefix: second}, allowChanges: ["storage.prefix:`+token+`"]}`)
			return n.TryRestart()
		}
		for _, token := range []string{"first->third", "third->second"} {
			require.ErrorContains(t, startsWith(token), `allowChanges: ["storage.prefix:first->second"]`)
		}
		digest := func(text string) string { return fmt.Sprintf("sha256-%.6x", sha256.Sum256([]byte(text))) }
		require.NoError(t, startsWith(digest("first")+"->"+digest("second")))
	}, loopback.Default)
}
