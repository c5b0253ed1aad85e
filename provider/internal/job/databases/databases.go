// Package databases is the Job that creates the input databases on every host.
package databases

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	lib.Hosts
	Secure bool   `env:"SECURE"`
	Path   string `env:"DATABASES_PATH"`
	// Databases has name:engine for each, in the order of the input.
	Databases  []string `env:"DATABASES,optional"`
	Collection string   `env:"COLLECTION"`
	RerunOn    []string
}

// Job runs again when the list changes, and whenever a host may be on a new volume.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	given := settings{
		Hosts: lib.HostsOf(c), Secure: c.RequiresTLS(), Path: names.Of(c).DatabasesPath(), Collection: spec.ClusterCollection,
		RerunOn: []string{kube.Sum(c.ReconcileID, c.Storage.ClaimName)},
	}
	for _, d := range c.Databases {
		given.Databases = append(given.Databases, d.Name+":"+string(*d.Engine))
	}
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("databases", lib.Build(folder, given))
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), "databases", "clusterName", "shards", "replicas", "reconcileId", "storage.claimName")
}
