// Package upgrade_test takes real servers from one version to another, and back.
package upgrade_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	newer      = `{version: "` + loopback.Default + `"}`
	withKeeper = `{keeper: {enabled: true, replicas: 1, version: "` + loopback.Default + `"}}`
	// permissive has the older version accept what its users could have made.
	permissive = `{profiles: {default: {allow_experimental_full_text_index: 1, allow_experimental_inverted_index: 1, allow_experimental_dynamic_type: 1,
		allow_experimental_variant_type: 1, allow_experimental_json_type: 1, allow_experimental_refreshable_materialized_view: 1,
		allow_deprecated_syntax_for_merge_tree: 1, allow_suspicious_low_cardinality_types: 1, allow_suspicious_codecs: 1}}}`

	summedKey = "CREATE TABLE summed (k UInt8, v UInt8, note String DEFAULT 'canary-note') ENGINE = SummingMergeTree((k, v)) ORDER BY k"
)

// fromOlder runs a test on a network of the older version.
func fromOlder(t *testing.T, test func(t *testing.T, n *loopback.Network)) {
	loopback.On(t, test, loopback.Older)
}

// load runs the statements of a file on the first host, but for those that have one of some words.
func load(t *testing.T, n *loopback.Network, file string, without ...string) {
	text, err := os.ReadFile("testdata/" + file)
	require.NoError(t, err)
	script := strings.ReplaceAll(string(text), "$ADMIN", "USER 'admin' PASSWORD 'password-of-analytics-user-admin'")
	for statement := range strings.SplitSeq(strings.TrimSuffix(script, ";\n"), ";\n") {
		if !slices.ContainsFunc(without, func(word string) bool { return strings.Contains(statement, word) }) {
			n.Query(statement)
		}
	}
}
