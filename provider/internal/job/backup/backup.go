// Package backup is the Job that takes one backup. It runs on a schedule, and before or after an update that has a new runId.
package backup

import (
	"embed"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/prune"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Running
	Series spec.Series `env:"SERIES"`
	// FullEvery is in seconds, and 0 makes every backup a full one.
	FullEvery int `env:"FULL_EVERY"`
	// Pauses are the seconds to wait before each further try.
	Pauses []string `env:"PAUSES,optional"`
	// MayBeEmpty makes a cluster with no rows a success, with no backup.
	MayBeEmpty bool `env:"MAY_BE_EMPTY"`
	// Remedy ends every message of a failure.
	Remedy string `env:"REMEDY,optional"`
}

// dueSettings are those of due.sh, which comes first in the Jobs for a runId.
type dueSettings struct {
	IsBeforeUpdate bool   `env:"BEFORE_UPDATE"`
	Run            string `env:"RUN"`
}

func inputs(c *spec.Cluster) []rule.Path { return lib.TransferInputs(c, "backup.databases") }

// settingsOf are for a backup that an update waits for. Its pauses outlast kubelet's delivery of a new certificate.
func settingsOf(c *spec.Cluster) settings {
	return settings{Running: runningOf(c), Series: c.Version.Series(), FullEvery: int(c.Backup.FullEvery.Or(0).Seconds()), Pauses: []string{"20", "90"}}
}

// Schedule is the CronJob. Its pod prunes once the backup has succeeded.
func Schedule(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs, given := lib.ForCluster(c, marks), settingsOf(c)
	given.Pauses = []string{"20", "120", "600", "1800"}
	backup := jobs.Pod("backup", lib.Build(folder, given))
	jobs.LogIn(&backup)
	pod := prune.Pod(c, jobs)
	pod.InitContainers = backup.Containers
	return jobs.CronJob(c, names.Of(c).Backup(), *c.Backup.Schedule, pod, slices.Concat(inputs(c), prune.Inputs(c), []rule.Path{"backup.schedule", "backup.fullEvery"})...)
}

// BeforeUpdate is the Job that takes the backup for a new runId before an update changes anything.
func BeforeUpdate(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs, given := lib.ForCluster(c, marks), settingsOf(c)
	given.Remedy = "To update with no backup, set backup.runId back."
	program := lib.Build(folder, given)
	// These settings come from RunningConfigMap, as the servers do not have this update's yet.
	for variable := range lib.Env(Running{}) {
		delete(program.Env, variable)
	}
	pod := ifDue(c, jobs, true, program)
	// At the first update there is no Secret yet, and nothing to do.
	jobs.LogInIfThere(&pod, spec.JobsUser)
	lib.TrustFormerCA(&pod)
	return jobs.Job(pod, c.Wait(), "backup.runId", "backup.fullEvery", "shards", "replicas")
}

// AfterUpdate is the Job that takes that backup if the servers could not take one before the update.
func AfterUpdate(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs, given := lib.ForCluster(c, marks), settingsOf(c)
	// A runId stays in the program, and must not fail every new stack.
	given.MayBeEmpty = true
	pod := ifDue(c, jobs, false, lib.Build(folder, given))
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), append(inputs(c), "backup.runId", "backup.fullEvery")...)
}

// ifDue is a pod that runs the backup only if due.sh lets it.
func ifDue(c *spec.Cluster, jobs lib.Builder, isBeforeUpdate bool, backup lib.Program) corev1.PodSpec {
	program := lib.BuildFrom(folder, "due.sh", dueSettings{isBeforeUpdate, kube.Sum(c.Backup.RunID)})
	program.Script += backup.Script
	maps.Copy(program.Env, backup.Env)
	pod := jobs.Pod("backup", program)
	lib.ReadRecords(&pod, names.Of(c).Backup(), names.Of(c).BackupRun())
	return pod
}
