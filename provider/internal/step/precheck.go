package step

import (
	"context"
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Precheck is the part of a cluster's preflight that needs no pod: its names must be free, and its certificate usable.
type Precheck struct {
	plan.Names
	// TLS is nil for a cluster with no certificate.
	TLS     *plan.WantedCertificate `json:"tls,omitempty"`
	RerunOn []string                `json:"rerunOn"`
}

// Apply implements the task.
func (t Precheck) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, t.Cluster, func() (plan.Plan, error) {
		running, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, t.Cluster)
		if p := t.AreFree(running); err != nil || !p.IsDone() || t.TLS == nil {
			return p, err
		}
		secret, err := live.Find[corev1.Secret](ctx, r.Kube, live.Secrets, t.TLS.Secret)
		return t.TLS.IsIn(secret), err
	})
}

// UserPrecheck is the part of a ClickHouseUser's preflight that needs no pod: nobody else may have a user of that name.
type UserPrecheck struct {
	User
	// Owner identifies this resource, to distinguish it from a ClickHouseUser of the same name in another stack.
	Owner   string   `json:"owner"`
	RerunOn []string `json:"rerunOn"`
}

// Apply implements the task.
func (t UserPrecheck) Apply(ctx context.Context, r *Run) error {
	return r.until(ctx, t.Cluster, func() (plan.Plan, error) {
		found, err := t.find(ctx, r.Kube)
		if err != nil {
			return plan.Plan{}, err
		}
		if found.Installation == nil {
			return plan.Plan{WaitsFor: &plan.Obstacle{What: t.noCluster(r.Kube.Namespace).Error(), IsFinal: true}}, nil
		}
		maps.DeleteFunc(found.Pods, func(_ string, pod *catalog.Pod) bool { return !pod.IsReady() })
		madeBySQL, err := ask(ctx, r, found, func(ctx context.Context, server live.SQL) (bool, error) {
			return catalog.HasSQLUser(ctx, server, t.Name)
		})
		return plan.UserNameIsFree(found.Installation.UserOwners()[t.Name], t.Owner, madeBySQL), err
	})
}
