package upgrade_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// BenchmarkRehearsal times the whole Step: reading the definitions, starting the server, and loading them. No two tables are alike.
func BenchmarkRehearsal(b *testing.B) {
	n := loopback.ForBenchmark(b)
	n.Version = loopback.Older
	n.Up(`{profiles: {default: {fsync_metadata: 0, log_queries: 0}}}`)
	n.Propose(newer)
	made := 0
	for _, count := range []int{1000, 10000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for ; made < count; made++ {
				n.Query(fmt.Sprintf(`CREATE TABLE t%[1]d (at DateTime CODEC(Delta, ZSTD), service LowCardinality(String), body String, tags Map(String, String),
					c%[1]d UInt64 DEFAULT length(body) + %[1]d, INDEX words body TYPE tokenbf_v1(1024, 2, 0) GRANULARITY 1)
					ENGINE = MergeTree PARTITION BY toYYYYMM(at) ORDER BY (service, at, c%[1]d) TTL at + INTERVAL 30 DAY`, made))
			}
			for b.Loop() {
				require.Contains(b, n.Passes(loopback.Rehearse, loopback.Within(900)), fmt.Sprintf(": %d in all", count))
			}
		})
	}
}
