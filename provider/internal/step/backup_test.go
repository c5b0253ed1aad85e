package step_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

func TestARunIDStartsOneJobFromTheCronJobWhenItIsDue(t *testing.T) {
	const (
		running = `{metadata: {name: a-backup}, data: {CAN_BACK_UP: "true"}}`
		paused  = `{metadata: {name: a-backup}, data: {CAN_BACK_UP: ""}}`
	)
	for name, c := range map[string]struct {
		occasion   step.Occasion
		records    []string
		mayBeEmpty string
	}{
		"a new runId":                   {step.BackupFirst, []string{running, `{metadata: {name: a-backup-run}, data: {LAST_RUN: old}}`}, "false"},
		"a runId that has had its turn": {step.BackupFirst, []string{running, `{metadata: {name: a-backup-run}, data: {LAST_RUN: new}}`}, ""},
		"before a first update":         {step.BackupFirst, nil, ""},
		"after a first update":          {step.BackupLast, nil, "true"},
		"after a pause":                 {step.BackupLast, []string{paused}, "true"},
		"after any other update":        {step.BackupLast, []string{running}, ""},
		"a drill":                       {step.Drill, []string{running}, "false"},
		"a drill that has run":          {step.Drill, []string{`{metadata: {name: a-backup-drill}, data: {LAST_RUN: new}}`}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			for _, record := range c.records {
				s.put(live.ConfigMaps, record)
			}
			var shown lines
			apply := func() error {
				return step.Apply(t.Context(), step.RunNow{Cluster: "a", Occasion: c.occasion, Run: "new"}, &step.Run{Kube: s.Kube("obs"), Log: &shown, IsHasty: true})
			}
			if c.mayBeEmpty == "" {
				require.NoError(t, apply())
				return
			}
			require.ErrorContains(t, apply(), "There is no CronJob")
			for _, cronJob := range []string{"a-backup", "a-backup-drill"} {
				s.put(live.CronJobs, `{metadata: {name: `+cronJob+`, uid: u}, spec: {jobTemplate: {spec: {template: {spec: {
					initContainers: [{name: c, env: [{name: MAY_BE_EMPTY, value: x}, {name: URL, value: kept}]}]}}}}}}`)
			}
			// The first run is cut off while the Job is at work.
			for range 2 {
				require.ErrorContains(t, apply(), "is running")
			}
			jobs := spec.As[[]batchv1.Job](s.Objects(live.Jobs, "obs"))
			require.Len(t, jobs, 1)
			env := jobs[0].Spec.Template.Spec.InitContainers[0].Env
			assert.Equal(t, []string{c.mayBeEmpty, "kept"}, []string{env[0].Value, env[1].Value})

			jobs[0].Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobComplete, Status: "True"}}
			s.Put(live.Jobs, "obs", jobs[0])
			s.put(live.Pods, `{metadata: {name: p, labels: {batch.kubernetes.io/controller-uid: `+string(jobs[0].UID)+`}},
				status: {initContainerStatuses: [{state: {terminated: {exitCode: 0, message: "Backup b is complete.\n"}}}]}}`)
			require.NoError(t, apply())
			assert.Contains(t, shown, "Backup b is complete.")
		})
	}
}

func TestADrillEndsOnlyOnceItsJobShowsTheTimeForTheStatus(t *testing.T) {
	s := newSite(t)
	s.put(live.CronJobs, `{metadata: {name: a-backup-drill, uid: u}}`)
	apply := func() error {
		return step.Apply(t.Context(), step.RunNow{Cluster: "a", Occasion: step.Drill, Run: "new"}, &step.Run{Kube: s.Kube("obs"), Log: &lines{}, IsHasty: true})
	}
	require.ErrorContains(t, apply(), "is running")
	job := spec.As[[]batchv1.Job](s.Objects(live.Jobs, "obs"))[0]
	s.put(live.Pods, `{metadata: {name: p, labels: {batch.kubernetes.io/controller-uid: `+string(job.UID)+`}},
		status: {phase: Succeeded, containerStatuses: [{state: {terminated: {exitCode: 0}}}]}}`)
	require.Error(t, apply())

	job.Status.Conditions = []batchv1.JobCondition{{Type: batchv1.JobSuccessCriteriaMet, Status: "True"}}
	s.Put(live.Jobs, "obs", job)
	require.NoError(t, apply())
}
