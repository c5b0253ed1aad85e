package step

import (
	"context"
	"errors"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/restore"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
)

// RestoreTables is the task of a ClickHouseRestore. The cluster may belong to another stack, so the task reads the layout and the
// backups' URL from the installation.
type RestoreTables struct {
	restore.Wanted
	// URL is empty for the cluster's own backups.
	URL    string `json:"url,omitempty"`
	Backup string `json:"backup"`
}

// Apply implements the task.
func (t RestoreTables) Apply(ctx context.Context, r *Run) error {
	task := Restore{Wanted: t.Wanted, URL: t.URL, Backup: t.Backup}
	task.Source = kube.Sum(t.Owner, t.URL, t.Backup, t.Tables, t.Into)
	var refusal error
	err := r.until(ctx, t.Name, func() (plan.Plan, error) {
		installation, err := catalog.FindInstallation(ctx, r.Kube, live.Installations, t.Name)
		if err != nil {
			return plan.Plan{}, err
		}
		if refusal = requireRunning(installation, t.Name, r.Kube.Namespace); refusal != nil {
			return plan.Plan{}, nil //nolint:nilerr // a refusal is not tried again
		}
		running := &installation.Spec
		task.Shards, task.Replicas = running.Counts()
		task.IsSecure, task.HasKeeper = running.RequiresTLS(), running.KeeperHosts() != nil
		places := server.PlacesIn(running.Configuration.Files)
		switch {
		case t.URL == "" && places["backup"] == "":
			refusal = errors.New("url: the cluster takes no backups, so it has none of its own. Set url to the status.storage.backupUrl of the cluster that took them")
		case t.URL == "":
			task.URL = places["backup"]
		case t.URL != places["backup"] && t.URL != places["restore"]:
			task.keys, err = readStoreKeys(ctx, r.Kube, running.Template(0).Spec)
		}
		return plan.Plan{}, err
	})
	if err = errors.Join(err, refusal); err != nil {
		return err
	}
	return task.Apply(ctx, r)
}

func requireRunning(installation *catalog.Installation, name, namespace string) error {
	if installation == nil {
		return User{Cluster: name}.noCluster(namespace)
	}
	if installation.Spec.Stop {
		return errors.New("cluster: it is paused. Set paused: false on it, and run pulumi up")
	}
	return nil
}

// readStoreKeys returns nil for servers that have no keys, such as those with an IAM role.
func readStoreKeys(ctx context.Context, k *live.Kube, pod corev1.PodSpec) (keys []string, _ error) {
	for _, from := range server.StoreKeysIn(pod) {
		secret, err := live.Find[corev1.Secret](ctx, k, live.Secrets, from.Name)
		if err != nil || secret == nil || len(secret.Data[from.Key]) == 0 {
			return nil, err
		}
		keys = append(keys, strings.TrimSpace(string(secret.Data[from.Key])))
	}
	return keys, nil
}
