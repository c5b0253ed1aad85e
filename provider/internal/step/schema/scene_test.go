package schema_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	step       = "tables-schema"
	makeRuns   = "CREATE TABLE runs (n UInt64) ENGINE = MergeTree ORDER BY n"
	readRuns   = "SELECT arraySort(groupArray(n)) FROM runs"
	twoShards  = `{shards: 2, keeper: {replicas: 1, version: "` + loopback.Default + `"}}`
	noQueryLog = `{systemLogs: {tables: {query_log: {enabled: false}}}}`
)

type files = map[string]string

func listOf(statements ...string) string {
	list, _ := json.Marshal(statements)
	return `{statements: ` + string(list) + `}`
}

func folderOf(t testing.TB, all files) string {
	folder := t.TempDir()
	for name, text := range all {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600))
	}
	return `{directory: "` + folder + `"}`
}

func use(n *loopback.Network, inputs string) { n.Attached(harness.Schema, "tables", inputs) }

func passes(n *loopback.Network, inputs string) {
	use(n, inputs)
	n.Passes(step, loopback.Within(60))
}

func fails(n *loopback.Network, inputs, reason string) string {
	use(n, inputs)
	return n.Fails(step, reason, loopback.Within(60))
}

// startOver leaves one host as it was made.
func startOver(n *loopback.Network) {
	n.On(0, "DROP TABLE IF EXISTS runs SYNC", "DROP DATABASE IF EXISTS pulumi_schema SYNC")
}
