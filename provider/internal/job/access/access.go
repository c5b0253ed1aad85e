// Package access is the Job that moves users, roles, row policies, quotas and settings profiles from each host's disk to Keeper.
package access

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	lib.Hosts
	// IsOn is the input replicateSqlUsers. A preview may not know it, so it cannot decide whether there is a Job.
	IsOn   bool `env:"IS_ON"`
	Secure bool `env:"SECURE"`
	// Fence names the row policy that closes a table during the move, and whatever else the Job makes for that time.
	Fence   string `env:"FENCE"`
	RerunOn []string
}

// Job runs again whenever a host may be on another volume.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("access", lib.Build(folder, settings{
		Hosts: lib.HostsOf(c), IsOn: c.ReplicateSQLUsers, Secure: c.RequiresTLS(), Fence: spec.OwnPrefix + "moving",
		RerunOn: []string{kube.Sum(c.ReconcileID, c.Storage.ClaimName)},
	}))
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), "replicateSqlUsers", "clusterName", "shards", "replicas", "reconcileId", "storage.claimName")
}
