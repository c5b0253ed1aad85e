package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// JobTrace is what the pods of a Job have shown.
type JobTrace struct {
	// LastWords is the termination message of the container that failed last. The Job's program has hidden any secret in it.
	LastWords string
	// Outcome is the termination message of a container that has exited with 0.
	Outcome string
	// HasEndedWell is set once every container of a pod has exited with 0. Kubernetes takes about two seconds
	// more to mark the Job complete.
	HasEndedWell bool
	// Hindrance is what Kubernetes said about the newest pod before it began to stop.
	Hindrance catalog.Hindrance
	// Refusal is Kubernetes' warning about a Job that has no pod.
	Refusal string
}

// Add takes the Job's pods, the oldest first.
func (t *JobTrace) Add(pods []*catalog.Pod) {
	for _, pod := range pods {
		if hindrance := pod.Hindrance(); hindrance.State != catalog.IsStopping {
			t.Hindrance = hindrance
		}
		t.HasEndedWell = t.HasEndedWell || hasEndedWell(pod)
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 && ended.Reason != "ContainerStatusUnknown" {
				t.LastWords = cmp.Or(strings.TrimSpace(ended.Message), "The container "+container.Name+" has ended with "+ended.Reason)
			}
			if ended := container.State.Terminated; ended != nil && ended.ExitCode == 0 {
				t.Outcome = cmp.Or(strings.TrimSpace(ended.Message), t.Outcome)
			}
			if ended := container.State.Terminated; ended != nil && ended.Reason == "OOMKilled" {
				t.LastWords = "jobs.resources: the container " + container.Name + " has run out of memory. Raise its limit"
			}
		}
	}
}

// hasEndedWell does not count a pod that is being deleted, as a container that is told to stop may exit with 0 before its work is done.
func hasEndedWell(pod *catalog.Pod) bool {
	containers := pod.Status.ContainerStatuses
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && len(containers) > 0 &&
		!slices.ContainsFunc(containers, func(c corev1.ContainerStatus) bool {
			return c.State.Terminated == nil || c.State.Terminated.ExitCode != 0
		})
}

// A quota may soon have room again, as the pods of other Jobs end.
const refusedPodPatience = time.Minute

// Job waits until a Job has succeeded.
func Job(role string, job *batchv1.Job, seen JobTrace) Plan {
	subject := "The Job " + role
	failed, hasFailed := condition(job, batchv1.JobFailed)
	// SuccessCriteriaMet is set about a second before Complete, so accept either.
	_, isComplete := condition(job, batchv1.JobComplete)
	_, hasSucceeded := condition(job, batchv1.JobSuccessCriteriaMet)
	switch {
	case isComplete, hasSucceeded, seen.HasEndedWell && !hasFailed:
		return Plan{}
	case hasFailed && seen.LastWords != "":
		return refuse("%s", seen.LastWords)
	case hasFailed && seen.Hindrance.Detail != "":
		return wait(Obstacle{What: subject + " has not started in time, as its pod " + seen.Hindrance.State, Detail: seen.Hindrance.Detail, IsFinal: true})
	case hasFailed && failed.Reason == batchv1.JobReasonDeadlineExceeded:
		return refuse("%s did not finish in time. Raise timeout", subject)
	case hasFailed:
		return wait(Obstacle{What: subject + " has failed", Detail: failed.Message, IsFinal: true})
	case strings.Contains(seen.Refusal, "Error creating"):
		return wait(Obstacle{What: subject + " gets no pod", Detail: seen.Refusal, Patience: refusedPodPatience})
	case seen.Hindrance.Detail != "":
		return wait(Obstacle{What: subject + " " + seen.Hindrance.State, Detail: seen.Hindrance.Detail})
	}
	return wait(Obstacle{What: subject + " is running", Remedy: "Raise timeout.", MayHaveEvent: true})
}

// HasFailed says whether a Job has failed for good.
func HasFailed(job *batchv1.Job) bool {
	_, hasFailed := condition(job, batchv1.JobFailed)
	return hasFailed
}

func condition(job *batchv1.Job, kind batchv1.JobConditionType) (batchv1.JobCondition, bool) {
	for _, c := range job.Status.Conditions {
		if c.Type == kind && c.Status == corev1.ConditionTrue {
			return c, true
		}
	}
	return batchv1.JobCondition{}, false
}
