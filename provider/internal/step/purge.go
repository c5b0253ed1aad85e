package step

import (
	"context"
	"fmt"
	"time"

	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Purge empties the data's prefix once the servers have gone. The operator only drops tables, which leaves those that are too large,
// and all of a paused cluster. The installation depends on this Step, so a destroy deletes it afterwards.
type Purge struct {
	Cluster string `json:"cluster"`
	// Job is nil unless deletionPolicy is Delete. It must run in a pod, as only a pod has the login to the bucket.
	Job *batchv1.Job `json:"job,omitempty"`
}

// Delete also runs when a cluster merely stops using a bucket, so it looks whether the installation is really gone.
func (p Purge) Delete(ctx context.Context, r *Run) error {
	var started *batchv1.Job
	// The same destroy may have deleted a Secret that the pod needs.
	watch := jobWatch{role: "that empties the bucket", patience: 3 * time.Minute}
	err := r.until(ctx, p.Job.GenerateName, func() (plan.Plan, error) {
		if started != nil {
			return watch.look(ctx, r.Kube, started.Name)
		}
		installation, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, p.Cluster)
		if err != nil || installation != nil && installation.DeletionTimestamp == nil {
			return plan.Plan{}, err
		}
		pods, err := catalog.ReadPods(ctx, r.Kube, catalog.Layout{Name: p.Cluster})
		if err != nil || installation != nil || len(pods) > 0 {
			return plan.Plan{WaitsFor: &plan.Obstacle{What: "The servers have not stopped yet"}}, err
		}
		job := p.Job.DeepCopy()
		if err := r.Kube.Create(ctx, live.Jobs, job); err != nil {
			return plan.Plan{}, err
		}
		started = job
		return watch.look(ctx, r.Kube, started.Name)
	})
	if started != nil {
		// Kubernetes removes a Job that is left behind, so a failure here does no harm.
		_ = r.Kube.Delete(context.WithoutCancel(ctx), live.Jobs, started.Name, started.UID)
	}
	if err != nil {
		return fmt.Errorf("the data in the bucket has not been deleted: %w\nOnce that is fixed, run the same command again", err)
	}
	return nil
}
