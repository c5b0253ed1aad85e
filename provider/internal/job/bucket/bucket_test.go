package bucket_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job = "analytics-bucket-preflight"
	// ClickHouse would take these folders for Hive partitions, and the first for the column of the scratch object.
	everyPlace = `{storage: {mode: s3, size: 1Gi, prefix: a/n=1, cache: {size: 100Mi}}, backup: {schedule: "@daily", prefix: b=2},
		restore: {url: "` + loopback.BucketURL + `/c=3/old"}}`
)

func TestJob_EachPlaceIsTriedAndKeepsOnlyTheOwnersMark(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Cluster(loopback.Store, everyPlace)
		n.BreakEachCheck(job, nil)
		assert.Empty(t, n.Unbroken(job))
		assert.Regexp(t, `^\[a/n=1/obs/analytics/\.owners/\w{16}\]$`, n.Objects())

		n.UseKeys("canary-wrong")
		assert.NotContains(t, n.Fails(job, "the store does not accept the keys. Correct the Secret, and give .*revision a new value"), "canary")
		n.UseKeys("canary-first")
		n.MC("rb", "--force", "store/bucket")
		n.Fails(job, "the bucket for storage does not exist")
	})
}

// Before 24.8, ClickHouse refuses several statements without --multiquery, and has no setting for Hive. No such version can run here.
func TestTheOldestVersionGetsOnlyFlagsThatItTakes(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Cluster(loopback.Store, everyPlace)
		n.Passes(job, loopback.With("SERIES", "24.3"), loopback.WithProgram("clickhouse", `
			case "$*" in *--use_hive_partitioning*) exit 1 ;; *--multiquery*) ;; *';'*) exit 1 ;; esac
			exec /usr/bin/clickhouse "$@"`))
	}, loopback.Older)
}
