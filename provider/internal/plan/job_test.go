package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

func TestAJobIsExplainedByWhatItsPodHasShown(t *testing.T) {
	const (
		failed = `{type: Failed, status: "True", reason: BackoffLimitExceeded}`
		late   = `{type: Failed, status: "True", reason: DeadlineExceeded}`
	)
	ended := func(state string) string {
		return `{containerStatuses: [{name: c, state: {terminated: ` + state + `}}]}`
	}
	for _, c := range []struct{ condition, pod, refusal, want string }{
		{condition: `{type: Complete, status: "True"}`, pod: ended(`{exitCode: 0, reason: Completed}`), want: `^done`},
		{pod: `{containerStatuses: [{name: c, state: {running: {}}}]}`, want: `^waits: The Job preflight is running`},
		{pod: ended(`{exitCode: 1, message: bad}`), want: `^waits`},
		{condition: failed, pod: ended(`{exitCode: 1, message: "serverSettings: 100% wrong\n"}`), want: `^fails: serverSettings: 100% wrong`},
		{condition: failed, pod: ended(`{exitCode: 137, reason: OOMKilled}`), want: `^fails: jobs.resources: .* out of memory`},
		{pod: noImage, want: `^waits: The Job preflight waits for an image: no such image`},
		{condition: late, pod: noImage, want: `^fails: .* has not started in time, as its pod waits for an image: no such image`},
		{condition: late, pod: starting, want: `^fails: .* did not finish in time. Raise timeout`},
		{refusal: "j: Error creating: exceeded quota", want: `^fails after 1m0s: The Job preflight gets no pod: .*exceeded quota`},
	} {
		seen := plan.JobTrace{Refusal: c.refusal}
		if c.pod != "" {
			seen.Add([]*catalog.Pod{decode[*catalog.Pod](t, `{spec: {nodeName: n}, status: `+c.pod+`}`)})
		}
		// Kubernetes deletes the pod at the Job's deadline.
		seen.Add([]*catalog.Pod{decode[*catalog.Pod](t, `{metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}}`)})
		assert.Regexp(t, c.want, outcome(plan.Job("preflight", decode[*batchv1.Job](t, `{status: {conditions: [`+c.condition+`]}}`), seen)))
	}
}

func TestAJobIsDoneAsSoonAsEachOfItsContainersHasEndedWell(t *testing.T) {
	const well = `{state: {terminated: {exitCode: 0}}}`
	for pod, isDone := range map[string]bool{
		`{status: {containerStatuses: [` + well + `]}}`:                                                        true,
		`{status: {containerStatuses: [` + well + `, {state: {running: {}}}]}}`:                                false,
		`{status: {containerStatuses: [{state: {terminated: {exitCode: 1}}}]}}`:                                false,
		`{status: {initContainerStatuses: [` + well + `]}}`:                                                    false,
		`{status: {phase: Failed, containerStatuses: [` + well + `]}}`:                                         false,
		`{metadata: {deletionTimestamp: "2020-01-01T00:00:00Z"}, status: {containerStatuses: [` + well + `]}}`: false,
	} {
		var seen plan.JobTrace
		seen.Add([]*catalog.Pod{decode[*catalog.Pod](t, pod)})
		assert.Equal(t, isDone, plan.Job("preflight", &batchv1.Job{}, seen).IsDone(), pod)
	}
}
