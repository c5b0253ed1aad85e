package step

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

type tree = map[string]any

func (r *Run) act(ctx context.Context, actions []plan.Action) error {
	var late []string
	for _, action := range actions {
		var err error
		switch a := action.(type) {
		case plan.DeliverFiles:
			late = append(late, a.Host)
		case plan.GiveClass:
			err = r.giveClass(ctx, a)
		case plan.ReplacePod:
			err = r.replacePod(ctx, a)
		case plan.CreateDatabase:
			err = r.createDatabase(ctx, a)
		}
		if err != nil {
			return err
		}
	}
	r.deliverFiles(ctx, late)
	return nil
}

// deliverFiles changes an annotation on each host's pod, which makes kubelet refresh the pod's mounted files at once. Kubelet would get
// there by itself, so a failure is ignored.
func (r *Run) deliverFiles(ctx context.Context, hosts []string) {
	if r.delivered == nil {
		r.delivered = map[string]time.Time{}
	}
	var due []string
	for _, host := range hosts {
		if time.Since(r.delivered[host]) >= time.Second {
			r.delivered[host], due = time.Now(), append(due, host)
		}
	}
	patch := tree{"metadata": tree{"annotations": tree{spec.LabelPrefix + "synced-at": time.Now().UTC().Format(time.RFC3339Nano)}}}
	catalog.Each(due, func(host string) (any, error) { return nil, r.Kube.Patch(ctx, live.Pods, catalog.PodOf(host), patch) })
}

func (r *Run) giveClass(ctx context.Context, a plan.GiveClass) error {
	err := r.Kube.Patch(ctx, live.Claims, a.Claim, tree{"metadata": tree{"resourceVersion": a.ResourceVersion}, "spec": tree{"storageClassName": a.Class}})
	// If the PVC has changed or is gone, the next round sees that. If Kubernetes rejects the class, the plan
	// ends the wait and names the PVC.
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) || apierrors.IsInvalid(err) {
		return nil
	}
	return err
}

// replacePod restarts a host by deleting its pod, at most once in a run. A second restart would fix nothing that the first did not.
func (r *Run) replacePod(ctx context.Context, a plan.ReplacePod) error {
	if r.replaced[a.Host] {
		return &obstacleError{plan.Obstacle{
			What: a.Host + " has started with the files of another revision, also after a restart", IsFinal: true, Remedy: "Give reconcileId a new value.",
		}}
	}
	if err := r.Kube.Delete(ctx, live.Pods, catalog.PodOf(a.Host), a.UID); err != nil {
		return err
	}
	if r.replaced == nil {
		r.replaced = map[string]bool{}
	}
	r.replaced[a.Host] = true
	return nil
}

// replicatedAt returns the engine clause of a Replicated database that the inputs declare, at a path in Keeper.
func replicatedAt(path string) string {
	return fmt.Sprintf("Replicated(%s, '{shard}', '{replica}') SETTINGS collection_name = %s", live.Literal(path), live.Literal(spec.ClusterCollection))
}

func (r *Run) createDatabase(ctx context.Context, a plan.CreateDatabase) error {
	create := live.Query{Text: "CREATE DATABASE IF NOT EXISTS {name:Identifier} ENGINE = Atomic", Params: map[string]string{"name": a.Name}}
	if a.Path != "" {
		create.Text = "CREATE DATABASE IF NOT EXISTS {name:Identifier} ENGINE = " + replicatedAt(a.Path)
	}
	if err := r.servers.Host(a.Host).Exec(ctx, create); err != nil {
		return &obstacleError{plan.Obstacle{What: "Could not create " + a.Input + " on " + a.Host, Err: err, Patience: 5 * time.Second}}
	}
	return nil
}
