package prune_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job    = "analytics-prune"
	folder = "backups/obs/analytics/"
)

// This Job runs in the AWS CLI's image, so the server's version makes no difference.
func TestJob_OnlyItsOwnOldAndDeadBackupsAreDeleted(t *testing.T) {
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		render := func(inputs string) {
			n.Cluster(loopback.Store, inputs)
			pod := n.Pod("analytics-backup")
			pod.InitContainers = nil
			n.AddJob(job, &batchv1.Job{Spec: batchv1.JobSpec{Template: corev1.PodTemplateSpec{Spec: pod}}})
		}
		render(`{backup: {runId: a}}`)
		id := n.Variable(job, "ID")
		daysAgo := func(days int) string { return time.Now().UTC().AddDate(0, 0, -days).Format("20060102150405-") + id }
		running, newest, young, dead, old := daysAgo(0)+"/.lock", daysAgo(1)+"/.backup", daysAgo(2)+"/.backup", daysAgo(3)+"/.lock", daysAgo(99)+"/.backup"
		const foreign = "20200101000000-another0/.backup"
		for _, key := range []string{running, newest, young, dead, old, foreign} {
			n.PutObject(folder+key, "x")
		}

		n.Passes(job)
		assert.ElementsMatch(t, []string{folder + running, folder + newest, folder + young, folder + old, folder + foreign}, n.Objects())

		render(`{backup: {runId: a, retention: {keepLast: 1, days: 7}}}`)
		n.BreakEachCheck(job, []string{"s3 rm"})
		assert.ElementsMatch(t, []string{folder + running, folder + newest, folder + young, folder + foreign}, n.Objects())
	}, loopback.Default)
}
