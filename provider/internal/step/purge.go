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

// Purge deletes the cluster's data from the bucket once the servers are gone. The operator only drops tables, which misses
// tables that are too large to drop, and every table of a paused cluster. The installation depends on this Step, so a destroy
// deletes the installation first.
type Purge struct {
	Cluster string `json:"cluster"`
	// Job is nil unless deletionPolicy is Delete. The work needs a Job, because only a pod has the credentials for the bucket.
	Job *batchv1.Job `json:"job,omitempty"`
}

// Delete runs the Job. Pulumi also deletes this Step when a cluster merely stops using a bucket, so Delete first checks
// that the installation is gone.
func (p Purge) Delete(ctx context.Context, r *Run) error {
	var started *batchv1.Job
	// The same destroy may have deleted a Secret that the pod needs, so limit how long the pod may be unable to start.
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
