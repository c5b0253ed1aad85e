package convert_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func makePartitions(n *loopback.Network, count int) {
	n.On(0, "DROP TABLE IF EXISTS events SYNC", "CREATE TABLE events (n UInt64) ENGINE = MergeTree PARTITION BY toDate(n) ORDER BY n",
		fmt.Sprintf("INSERT INTO events SELECT * FROM numbers(%d) SETTINGS max_partitions_per_insert_block = 0", count))
}

func TestATableOfManyPartitionsIsConvertedAndBackedUp(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		create(n, loopback.Store, `{backup: {schedule: "@daily", drill: {schedule: "@weekly"}}}`)
		makePartitions(n, 2000)
		rows := n.Contents(0)
		n.Passes(mend, loopback.Within(900))
		assertConverted(t, n, 0)
		assert.Equal(t, rows, n.Contents(0))
		n.BackUp()
		drill := n.Run("analytics-drill")
		require.True(t, drill.Passed, drill.Log)
		assert.Less(t, drill.PeakMemory, int64(1<<30), "the limit of its pod")
	})
}

func BenchmarkConversionOfPartitions(b *testing.B) {
	n := loopback.ForBenchmark(b)
	create(n)
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				makePartitions(n, count)
				b.StartTimer()
				n.Passes(mend, loopback.Within(900))
			}
		})
	}
}

// BenchmarkConversionOfTables reports the longest time for which any table has refused inserts. Each is written to about twice a second.
func BenchmarkConversionOfTables(b *testing.B) {
	n := loopback.ForBenchmark(b)
	create(n)
	for _, count := range []int{10, 100} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			var longest time.Duration
			for b.Loop() {
				b.StopTimer()
				var tables []string
				n.On(0, "DROP DATABASE IF EXISTS many SYNC", "CREATE DATABASE many")
				for i := range count {
					tables = append(tables, fmt.Sprint("many.t", i))
					n.Query("CREATE TABLE " + tables[i] + " ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(1000)")
				}
				stop := n.Write(500*time.Millisecond/time.Duration(count), tables...)
				b.StartTimer()
				n.Passes(mend, loopback.Within(900))
				b.StopTimer()
				for table, written := range stop() {
					require.Equal(b, written.Acknowledged, n.Query(loopback.WrittenTo(table)), table)
					longest = max(longest, written.LongestRefusal)
				}
				b.StartTimer()
			}
			b.ReportMetric(longest.Seconds(), "s-refused")
		})
	}
}
