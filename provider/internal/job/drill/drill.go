// Package drill is the Job that proves the latest backup whole, by reading it from the bucket.
//
// It restores nothing: RESTORE accepts a corrupt object, needs a disk as large as the backup, and would start what the backup defines.
package drill

import (
	"embed"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Series spec.Series `env:"SERIES"`
	URL    string      `env:"URL"`
	// Reader is the configuration of the engine that reads the backup.
	Reader string `env:"READER"`
	// Run stands for backup.drill.runId, and is empty on a schedule.
	Run string `env:"RUN,optional"`
}

func inputs(c *spec.Cluster, more ...rule.Path) []rule.Path {
	return slices.Concat(c.StoreInputs(), spec.StoreAuthInputs, []rule.Path{"pod"}, more)
}

// pod has the servers' login to the store, and none to a server or to Keeper.
func pod(c *spec.Cluster, jobs lib.Builder, run string) corev1.PodSpec {
	pod := jobs.Pod("drill", lib.Build(folder, settings{c.Version.Series(), c.PlaceURL("backup"), server.BackupReader(c), run}))
	server.AddStoreLogin(&pod, c)
	// A proxy or a CA for the store comes with the pod's environment and mounts.
	lib.ImitatePod(&pod, c.Pod)
	return pod
}

// Schedule is the CronJob.
func Schedule(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	return jobs.CronJob(c, names.Of(c).Drill(), *c.Backup.Drill.Schedule, pod(c, jobs, ""), inputs(c, "backup.drill.schedule")...)
}

// Job is the drill for a runId.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	once := pod(c, jobs, kube.Sum(c.Backup.Drill.RunID))
	lib.ReadRecords(&once, names.Of(c).Backup(), names.Of(c).Drill())
	return jobs.Job(once, c.Wait(), inputs(c, "backup.drill.runId")...)
}

// LastRunConfigMap says which runId has had its drill, so that a new image does not have the whole backup read again.
func LastRunConfigMap(c *spec.Cluster) kube.Object {
	return lib.Record(c, names.Of(c).Drill(), map[string]string{"LAST_RUN": kube.Sum(c.Backup.Drill.RunID)}, "backup.drill.runId")
}
