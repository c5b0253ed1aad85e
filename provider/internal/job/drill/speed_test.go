package drill_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// BenchmarkBackups times a backup and a restore of 2 GB, each beside MinIO's client copying the same files.
// It also compares the drill's peak memory at that size and at a tenth of it.
func BenchmarkBackups(b *testing.B) {
	const inputs = `{backup: {runId: a, drill: {schedule: "@weekly"}}, restore: {url: "` + loopback.BucketURL + `/backups/obs/analytics"}}`
	n := loopback.ForBenchmark(b)
	n.StartStore()
	n.Up(loopback.Store, inputs)
	n.Query("CREATE TABLE blobs (n UInt64, text String) ENGINE = MergeTree ORDER BY n SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0")
	// Random text does not compress, so this adds one part of 100 MB.
	grow := func(parts int) {
		for range parts {
			n.Query("INSERT INTO blobs SELECT number, randomString(1000) FROM numbers(100000)")
		}
	}
	drill := func() float64 {
		result := n.Run(job)
		require.True(b, result.Passed, result.Log)
		return float64(result.PeakMemory) / (1 << 20)
	}
	totals := map[string]float64{}
	timed := func(name string, work func()) {
		// Otherwise each step would pay for what the one before it has written.
		require.NoError(b, exec.Command("sync").Run())
		start := time.Now()
		work()
		totals[name] += time.Since(start).Seconds()
	}

	grow(2)
	n.BackUp()
	small := drill()
	grow(18)
	var large float64
	for b.Loop() {
		n.MC("rm", "--recursive", "--force", "store/bucket/")
		files := n.Volume(0) + strings.TrimPrefix(n.Query("SELECT data_paths[1] FROM system.tables WHERE name = 'blobs'"), "/var/lib/clickhouse")
		timed("upload", func() { n.MC("cp", "--quiet", "--recursive", files, "store/bucket/copy/") })
		timed("backup", func() { n.BackUp() })
		timed("drill", func() { large = max(large, drill()) })
		n.Wipe()
		n.Up(loopback.Store, inputs)
		timed("download", func() { n.MC("cp", "--quiet", "--recursive", "store/bucket/copy/", n.Volume(0)+"/copy/") })
		require.NoError(b, os.RemoveAll(n.Volume(0)+"/copy"))
		timed("restore", func() { n.Passes("analytics-restore") })
		require.Equal(b, "2000000", n.Query("SELECT count() FROM blobs"))
	}
	for name, seconds := range totals {
		b.ReportMetric(seconds/float64(b.N), fmt.Sprint(name, "-s"))
	}
	b.ReportMetric(totals["upload"]/totals["backup"], "backup-speed-of-mc")
	b.ReportMetric(totals["download"]/totals["restore"], "restore-speed-of-mc")
	b.ReportMetric(small, "drill-MiB-at-200MB")
	b.ReportMetric(large, "drill-MiB-at-2GB")
}
