package step

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Occasion says which of the Steps for a runId a RunNow is.
type Occasion string

// A new backup.runId has a Step before the update and one after it. Only one of them takes the backup.
const (
	BackupFirst Occasion = "backup-first"
	BackupLast  Occasion = "backup-last"
	Drill       Occasion = "drill"
)

// RunNow starts a Job from one of the cluster's CronJobs, and waits for it. Before an update, the CronJob is as the last update left it, so
// it matches the servers that are running.
type RunNow struct {
	Cluster  string   `json:"cluster"`
	Occasion Occasion `json:"occasion"`
	// Run is a digest of the runId.
	Run string `json:"run"`
}

// runLabel marks the Jobs that were started for one new runId, so that an update finds the Job that a killed update started.
const runLabel = spec.LabelPrefix + "run"

// Apply implements the task.
func (t RunNow) Apply(ctx context.Context, r *Run) error {
	var started *batchv1.Job
	// The same update reads status.backup.lastDrillTime from the mark on the drill's Job.
	watch := jobWatch{role: string(t.Occasion), awaitsMark: t.Occasion == Drill}
	err := r.until(ctx, names.Cluster{Name: t.Cluster}.Backup(), func() (_ plan.Plan, err error) {
		if started == nil {
			if started, err = t.start(ctx, r.Kube); err != nil || started == nil {
				return plan.Plan{}, err
			}
		}
		return watch.look(ctx, r.Kube, started.Name)
	})
	switch {
	case err != nil && t.Occasion == BackupFirst:
		return fmt.Errorf("%w To update with no backup, set backup.runId back", err)
	case err == nil && watch.seen.Outcome != "":
		r.Log.Inform(watch.seen.Outcome)
	}
	return err
}

// start returns the Job to wait for, or nil if none is due. It decides from the ConfigMaps that earlier updates wrote, which a
// new cluster does not have yet.
func (t RunNow) start(ctx context.Context, k *live.Kube) (*batchv1.Job, error) {
	n := names.Cluster{Name: t.Cluster}
	cronJob, record := n.Backup(), n.BackupRun()
	if t.Occasion == Drill {
		cronJob, record = n.Drill(), n.Drill()
	}
	running, errRunning := live.Find[corev1.ConfigMap](ctx, k, live.ConfigMaps, n.Backup())
	last, errLast := live.Find[corev1.ConfigMap](ctx, k, live.ConfigMaps, record)
	if err := errors.Join(errRunning, errLast); err != nil {
		return nil, err
	}
	last = cmp.Or(last, &corev1.ConfigMap{})
	couldBackUp, hasRun := running != nil && running.Data[names.CanBackUpKey] != "", last.Data[names.LastRunKey] == t.Run
	if isDue := map[Occasion]bool{BackupFirst: couldBackUp && !hasRun, BackupLast: !couldBackUp, Drill: !hasRun}; !isDue[t.Occasion] {
		return nil, nil
	}
	// A runId can be used again later. The ConfigMap's resourceVersion has changed by then, so the old Job is not mistaken for the new one.
	label := kube.Sum(t.Occasion, t.Run, last.ResourceVersion)
	earlier, err := live.List[*batchv1.Job](ctx, k, live.Jobs, live.Selector{Labels: runLabel + "=" + label})
	if at := slices.IndexFunc(earlier, func(job *batchv1.Job) bool { return !plan.HasFailed(job) && strings.HasPrefix(job.Name, cronJob) }); at >= 0 {
		return earlier[at], nil
	}
	schedule, errSchedule := live.Find[batchv1.CronJob](ctx, k, live.CronJobs, cronJob)
	if err := errors.Join(err, errSchedule); err != nil {
		return nil, err
	}
	if schedule == nil {
		return nil, &obstacleError{plan.Obstacle{What: "There is no CronJob " + cronJob + " to start a Job from", IsFinal: true, Remedy: "Set runId back, and run pulumi up --refresh."}}
	}
	// PAUSES is long enough for kubelet to deliver a new certificate. MAY_BE_EMPTY is set if no backup was possible before this update,
	// as in a new cluster: a runId stays in the program, and must not fail each new stack because it has no data yet.
	job := jobFrom(schedule, label, map[string]string{"PAUSES": "20 90", "PATIENCE": "60", "MAY_BE_EMPTY": fmt.Sprint(!couldBackUp)})
	if deadline, hasOne := ctx.Deadline(); hasOne {
		// The Job's deadline comes before this Step's, so that the Job can report what it was doing.
		job.Spec.ActiveDeadlineSeconds = new(int64(max(time.Until(deadline)-2*time.Minute, time.Until(deadline)/4).Seconds()) + 1)
	}
	if err := k.Create(ctx, live.Jobs, job); err != nil {
		return nil, err
	}
	return job, nil
}

// jobFrom does what kubectl create job --from does, and overrides some environment variables. The CronJob owns the Job, so it records the
// Job's success and deletes it later.
func jobFrom(schedule *batchv1.CronJob, label string, variables map[string]string) *batchv1.Job {
	job := &batchv1.Job{Spec: *schedule.Spec.JobTemplate.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		GenerateName: schedule.Name + "-", Labels: map[string]string{runLabel: label}, Annotations: map[string]string{"cronjob.kubernetes.io/instantiate": "manual"},
		OwnerReferences: []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "CronJob", Name: schedule.Name, UID: schedule.UID, Controller: new(true)}},
	}}
	maps.Copy(job.Labels, schedule.Labels)
	pod := &job.Spec.Template.Spec
	for _, container := range slices.Concat(pod.InitContainers, pod.Containers) {
		for i, variable := range container.Env {
			container.Env[i].Value = cmp.Or(variables[variable.Name], variable.Value)
		}
	}
	return job
}

// LastBackup reads the value of the output status.backup.
type LastBackup struct {
	catalog.Layout
	IsSecure, KnowsHive, HasDrill bool
	URL                           string
}

// Look returns nil if there is no backup yet. It lists the bucket only if no host has a record, as that takes long in a large one.
func (l LastBackup) Look(ctx context.Context, r *Run) (*contract.BackupStatus, error) {
	defer r.logOut()
	servers, err := r.logIn(ctx, l.Name, l.IsSecure)
	if err != nil {
		return nil, err
	}
	var last catalog.LastBackup
	for _, answer := range catalog.Ask(ctx, servers, l.Hosts(), func(ctx context.Context, host live.SQL) (catalog.LastBackup, error) {
		return catalog.ReadLastBackup(ctx, host, l.URL)
	}) {
		if answer.Value.Name > last.Name {
			last = answer.Value
		}
	}
	status := &contract.BackupStatus{Name: last.Name, Partial: len(last.Lacks) > 0, Lacks: append([]string{}, last.Lacks...)}
	if last.Name == "" {
		stored := catalog.Shelf{URL: l.URL, KnowsHive: l.KnowsHive, Host: servers.Host(l.Hosts()[0])}.FindLatestBackup(ctx)
		status.Name, status.Partial = stored.Name, stored.IsPartial
	}
	stamp, _, _ := strings.Cut(status.Name, "-")
	taken, err := time.Parse("20060102150405", stamp)
	if err != nil {
		return nil, nil //nolint:nilerr // there is no name
	}
	if status.Time = taken.Format(time.RFC3339); l.HasDrill {
		status.LastDrillTime, err = lastSuccess(ctx, r.Kube, names.Cluster{Name: l.Name}.Drill())
	}
	return status, err
}

// lastSuccess returns the time at which a CronJob last succeeded, or nil. It also reads the Jobs, because the CronJob's status lags
// behind a Job that has just ended.
func lastSuccess(ctx context.Context, k *live.Kube, cronJob string) (*string, error) {
	schedule, err := live.Find[batchv1.CronJob](ctx, k, live.CronJobs, cronJob)
	if err != nil || schedule == nil {
		return nil, err
	}
	last := cmp.Or(schedule.Status.LastSuccessfulTime, &metav1.Time{}).Time
	jobs, err := live.List[*batchv1.Job](ctx, k, live.Jobs, live.Selector{Labels: runLabel})
	for _, job := range jobs {
		for _, c := range job.Status.Conditions {
			if metav1.IsControlledBy(job, schedule) && (c.Type == batchv1.JobComplete || c.Type == batchv1.JobSuccessCriteriaMet) && c.LastTransitionTime.After(last) {
				last = c.LastTransitionTime.Time
			}
		}
	}
	if last.IsZero() {
		return nil, err
	}
	return new(last.UTC().Format(time.RFC3339)), err
}
