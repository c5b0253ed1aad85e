// Package backup is the Job that takes one backup. It runs on a schedule, and before or after an update that has a new runId.
package backup

import (
	"embed"
	"maps"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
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

// A scheduled backup that hangs would hold back every later one.
const maxScheduled = 23 * time.Hour

type settings struct {
	Running
	Series spec.Series `env:"SERIES"`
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

// Schedule is the CronJob. Its pod prunes once the backup has succeeded.
func Schedule(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	backup := jobs.Pod("backup", lib.Build(folder, settings{Running: runningOf(c), Series: c.Version.Series()}))
	jobs.LogIn(&backup)
	pod := prune.Pod(c, jobs)
	pod.InitContainers = backup.Containers
	o := jobs.Owner().Object("batch/v1", "CronJob", names.Of(c).Backup())
	o.Content = rule.Derive(kube.Tree{"spec": kube.Untyped(&batchv1.CronJobSpec{
		Schedule: *c.Backup.Schedule, TimeZone: &c.Backup.TimeZone, ConcurrencyPolicy: batchv1.ForbidConcurrent, Suspend: &c.Paused,
		// Without a deadline, a controller that has missed a hundred runs starts no more.
		StartingDeadlineSeconds: new(int64(time.Hour.Seconds())),
		JobTemplate:             batchv1.JobTemplateSpec{Spec: jobs.Spec(pod, maxScheduled)},
	})}, slices.Concat(inputs(c), prune.Inputs(c), jobs.Reads("backup.schedule", "backup.timeZone", "paused"))...)
	return o
}

// BeforeUpdate is the Job that takes the backup for a new runId before an update changes anything.
func BeforeUpdate(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	program := lib.Build(folder, settings{Series: c.Version.Series(), Remedy: "To update with no backup, set backup.runId back."})
	// These settings come from RunningConfigMap, as the servers do not have this update's yet.
	for variable := range lib.Env(Running{}) {
		delete(program.Env, variable)
	}
	pod := ifDue(c, jobs, true, program)
	// At the first update there is no Secret yet, and nothing to do.
	jobs.LogInIfThere(&pod)
	return jobs.Job(pod, c.Wait(), "backup.runId", "shards", "replicas")
}

// AfterUpdate is the Job that takes that backup if the servers could not take one before the update.
func AfterUpdate(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	// A runId stays in the program, and must not fail every new stack.
	pod := ifDue(c, jobs, false, lib.Build(folder, settings{Running: runningOf(c), Series: c.Version.Series(), MayBeEmpty: true}))
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), append(inputs(c), "backup.runId")...)
}

// ifDue is a pod that runs the backup only if due.sh lets it.
func ifDue(c *spec.Cluster, jobs lib.Builder, isBeforeUpdate bool, backup lib.Program) corev1.PodSpec {
	program := lib.BuildFrom(folder, "due.sh", dueSettings{isBeforeUpdate, kube.Sum(c.Backup.RunID)})
	program.Script += backup.Script
	maps.Copy(program.Env, backup.Env)
	pod := jobs.Pod("backup", program)
	// A container's own variables win over these.
	for _, name := range []string{names.Of(c).Backup(), names.Of(c).BackupRun()} {
		pod.Containers[0].EnvFrom = append(pod.Containers[0].EnvFrom, corev1.EnvFromSource{ConfigMapRef: &corev1.ConfigMapEnvSource{
			LocalObjectReference: corev1.LocalObjectReference{Name: name}, Optional: new(true),
		}})
	}
	return pod
}
