package step

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Job waits for a Job that the Kubernetes provider has made. The provider's own wait would show a warning for each container that ends well.
type Job struct {
	Name string `json:"name"`
	// Role is what the status line calls it.
	Role string `json:"role"`
}

// retryLabel marks a copy of a Job. Its value is the UID of the original.
const retryLabel = spec.LabelPrefix + "retry-of"

// Apply waits for the Job. If the Job failed in an earlier update, it runs a copy and waits for that.
func (j Job) Apply(ctx context.Context, r *Run) error {
	var attempt *batchv1.Job
	watch := jobWatch{role: j.Role}
	return r.until(ctx, j.Name, func() (_ plan.Plan, err error) {
		if attempt == nil {
			if attempt, err = j.attempt(ctx, r.Kube); err != nil {
				return plan.Plan{}, err
			}
		}
		return watch.look(ctx, r.Kube, attempt.Name)
	})
}

// attempt returns the Job to wait for: the original, or a copy that has not failed. It creates a copy if all have failed. The original owns
// each copy, so Kubernetes deletes them together.
func (j Job) attempt(ctx context.Context, k *live.Kube) (*batchv1.Job, error) {
	original, err := live.Find[batchv1.Job](ctx, k, live.Jobs, j.Name)
	if err != nil || original == nil {
		return &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: j.Name}}, err
	}
	if !plan.HasFailed(original) {
		return original, nil
	}
	copies, err := live.List[batchv1.Job](ctx, k, live.Jobs, live.Selector{Labels: retryLabel + "=" + string(original.UID)})
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(copies, func(job batchv1.Job) bool { return !plan.HasFailed(&job) }); at >= 0 {
		return &copies[at], nil
	}
	again := copyOf(original, retryLabel, string(original.UID))
	if err := k.Create(ctx, live.Jobs, again); err != nil {
		return nil, err
	}
	return again, nil
}

// ownedBy has Kubernetes delete an object together with a Job.
func ownedBy(job *batchv1.Job) []metav1.OwnerReference {
	return []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: job.Name, UID: job.UID}}
}

// copyOf returns a Job that has yet to be created, with one more label.
func copyOf(original *batchv1.Job, label, value string) *batchv1.Job {
	again := &batchv1.Job{Spec: *original.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		GenerateName: original.Name + "-", Labels: map[string]string{label: value}, OwnerReferences: ownedBy(original),
	}}
	maps.Copy(again.Labels, original.Labels)
	// Kubernetes added this selector and these labels to tie pods to the original Job, so the copy must not have them.
	again.Spec.Selector = nil
	maps.DeleteFunc(again.Spec.Template.Labels, func(key, _ string) bool {
		return strings.HasSuffix(key, "controller-uid") || strings.HasSuffix(key, "job-name")
	})
	return again
}

// jobWatch follows one Job. It remembers the state of the Job's pods, because Kubernetes deletes them at the Job's deadline.
type jobWatch struct {
	role string
	// patience is how long the pod may be unable to start. With 0, the only limit is the Job's deadline.
	patience time.Duration
	// awaitsMark makes the wait last until Kubernetes has marked the Job, and not only until its containers have ended.
	awaitsMark bool
	seen       plan.JobTrace
	// pods are the Job's pods as last read, the oldest first.
	pods []*catalog.Pod
}

func (w *jobWatch) look(ctx context.Context, k *live.Kube, name string) (plan.Plan, error) {
	job, err := live.Find[batchv1.Job](ctx, k, live.Jobs, name)
	if err != nil {
		return plan.Plan{}, err
	}
	if job == nil {
		return plan.Plan{WaitsFor: &plan.Obstacle{What: fmt.Sprintf("The Job %s is gone. Run pulumi up --refresh, which makes it again", name), IsFinal: true}}, nil
	}
	pods, err := live.List[*catalog.Pod](ctx, k, live.Pods, live.Selector{Labels: batchv1.ControllerUidLabel + "=" + string(job.UID)})
	if err != nil {
		return plan.Plan{}, err
	}
	slices.SortFunc(pods, func(a, b *catalog.Pod) int {
		return cmp.Compare(a.CreationTimestamp.Unix(), b.CreationTimestamp.Unix())
	})
	w.pods = pods
	w.seen.Add(pods)
	w.seen.HasEndedWell = w.seen.HasEndedWell && !w.awaitsMark
	if w.seen.Refusal = ""; len(pods) == 0 {
		w.seen.Refusal = catalog.LatestWarning(ctx, k, name)
	}
	p := plan.Job(w.role, job, w.seen)
	if !p.IsDone() && p.WaitsFor.Detail != "" {
		p.WaitsFor.Patience = cmp.Or(p.WaitsFor.Patience, w.patience)
	}
	return p, nil
}
