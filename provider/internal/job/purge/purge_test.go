package purge_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// This Job runs in the image of the AWS CLI, so the server's version makes no difference.
func TestJob_OnlyTheFoldersOfItsOwnHostsAreEmptied(t *testing.T) {
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		const job = "analytics-purge"
		n.StartStore()
		n.Cluster(loopback.Store, `{deletionPolicy: Delete, storage: {mode: s3, size: 1Gi, prefix: a.b/n=1, cache: {size: 100Mi}}}`)
		n.AddJob(job, n.Task(job).(step.Purge).Job)
		others := []string{
			"a.b/n=1/obs/analytics/0/chi-analytics-cluster-0-two-0-0/part", "a.b/n=1/obs/analytics/0/chi-other-cluster-0-0/part", "a.b/n=1/obs/analytics/backups/20270101000000-a/.backup",
			"a.b/n=1/obs/analytics/nested/0/chi-analytics-cluster-0-0/part", "a.b/n=1/obs/analytics2/0/chi-analytics-cluster-0-0/part",
		}
		for _, key := range append(others, "a.b/n=1/obs/analytics/0/chi-analytics-cluster-0-0/abc/part", "a.b/n=1/obs/analytics/12/chi-analytics-cluster-12-3/part") {
			n.PutObject(key, "rows")
		}
		elsewhere := loopback.With("KUBERNETES_CA", "of another Kubernetes cluster")
		n.Passes("analytics-bucket-preflight")
		n.Passes("analytics-bucket-preflight", elsewhere)
		before := n.Objects()
		n.Fails(job, `keeps its data in the same folders.* s3://bucket/a.b/n=1/obs/analytics/.owners/\w{16}\.`, elsewhere)
		assert.Len(t, n.Objects(), len(before)-1, "only its own mark is gone")

		n.Fails(job, `a.b/n=1/obs/analytics/0/chi-analytics-cluster-0-0/ still has objects`, loopback.WithProgram("aws", `case $* in *--recursive*) ;; *) PATH=${PATH#*:} exec aws "$@" ;; esac`))
		n.Fails(job, "Emptying the prefix failed", loopback.WithProgram("aws", "exit 0"))
		n.Passes(job)
		assert.ElementsMatch(t, others, n.Objects())
	}, loopback.Default)
}
