package schema_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// BenchmarkSmallStatements compares the Step with clickhouse-client, on one file and through one port-forward.
// The client's own start is timed with one query, and taken off. The Step's time is whole, with its Lease and its record.
func BenchmarkSmallStatements(b *testing.B) {
	n := loopback.ForBenchmark(b)
	n.Up()
	fileOf := func(count int) string {
		var file strings.Builder
		for i := range count / 4 {
			fmt.Fprintf(&file, "CREATE TABLE t%[1]d (n UInt64) ENGINE = MergeTree ORDER BY n;\nALTER TABLE t%[1]d ADD COLUMN c String;\n"+
				"INSERT INTO t%[1]d VALUES (1, 'a');\nCREATE VIEW v%[1]d AS SELECT n FROM t%[1]d;\n", i)
		}
		return file.String()
	}
	empty := func() {
		n.On(0, "DROP DATABASE IF EXISTS trial SYNC", "DROP DATABASE IF EXISTS pulumi_schema SYNC", "CREATE DATABASE trial")
	}
	timeStep := func(count int) time.Duration {
		empty()
		use(n, strings.Replace(folderOf(b, files{"1_all.sql": fileOf(count)}), "{", "{database: trial, ", 1))
		began := time.Now()
		n.Passes(step)
		return time.Since(began)
	}
	var start, client, small, large time.Duration
	for b.Loop() {
		empty()
		start += n.TimeClient("trial", "SELECT 1")
		client += n.TimeClient("trial", fileOf(200))
		small += timeStep(200)
		large += timeStep(2000)
	}
	for unit, sum := range map[string]time.Duration{"s/client-start": start, "s/client-200": client - start, "s/step-200": small, "s/step-2000": large} {
		b.ReportMetric(sum.Seconds()/float64(b.N), unit)
	}
	b.ReportMetric(small.Seconds()/(client-start).Seconds(), "step/client")
	b.ReportMetric(large.Seconds()/small.Seconds(), "2000/200")
}
