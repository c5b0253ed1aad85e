// Package backup is the CronJob that takes one backup and prunes. An update that has a new runId starts a Job from it.
package backup

import (
	"embed"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/prune"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	URL      string      `env:"URL"`
	Host     string      `env:"HOST"`
	Secure   bool        `env:"SECURE"`
	Shards   int         `env:"SHARDS"`
	Replicas int         `env:"REPLICAS"`
	Series   spec.Series `env:"SERIES"`
	// Cluster is empty for one host, which needs no ON CLUSTER and so no Keeper.
	Cluster string `env:"CLUSTER,optional"`
	// Databases is empty for all but NotDatabases.
	Databases    []string `env:"DATABASES,optional"`
	NotDatabases []string `env:"NOT_DATABASES"`
	// ID ends the name of each of this cluster's backups.
	ID string `env:"ID"`
	// FullEvery is in seconds, and 0 makes every backup a full one.
	FullEvery int `env:"FULL_EVERY"`

	// An update gives its own Job other values for the rest.

	// Patience is how many seconds it waits for mutations and lightweight updates.
	Patience int `env:"PATIENCE"`
	// Pauses are the seconds to wait before each further try.
	Pauses []string `env:"PAUSES,optional"`
	// MayBeEmpty makes a cluster with no rows a success, with no backup.
	MayBeEmpty bool `env:"MAY_BE_EMPTY"`
}

// Schedule is the CronJob. Its pod prunes once the backup has succeeded.
func Schedule(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	given := settings{
		URL: c.PlaceURL("backup"), Host: names.Of(c).HostPrefix() + "0-0", Secure: c.RequiresTLS(), Shards: c.Shards, Replicas: c.Replicas, Series: c.Version.Series(),
		Databases: c.Backup.Databases, NotDatabases: spec.NotUserDatabases, ID: kube.ClusterID, FullEvery: int(c.Backup.FullEvery.Or(0).Seconds()),
		Patience: 600, Pauses: []string{"20", "120", "600", "1800"},
	}
	if c.Hosts() > 1 {
		given.Cluster = c.ClusterName
	}
	backup := jobs.Pod("backup", lib.Build(folder, given))
	jobs.LogIn(&backup)
	pod := prune.Pod(c, jobs)
	pod.InitContainers = backup.Containers
	reads := []rule.Path{"clusterName", "shards", "replicas", "backup.databases", "backup.schedule", "backup.fullEvery"}
	return jobs.CronJob(c, names.Of(c).Backup(), c.Backup.Schedule, pod, slices.Concat(prune.Inputs(c), reads)...)
}

// RunningConfigMap is written last, so the next update learns from it whether the servers can take a backup before they change.
func RunningConfigMap(c *spec.Cluster) kube.Object {
	data := map[string]string{names.CanBackUpKey: "true"}
	if c.Paused {
		data[names.CanBackUpKey] = ""
	}
	return lib.Record(c, names.Of(c).Backup(), data, "paused")
}

// LastRunConfigMap says which runId has had its backup, so that an update which mends a failed one does not take another.
func LastRunConfigMap(c *spec.Cluster) kube.Object {
	return lib.Record(c, names.Of(c).BackupRun(), map[string]string{names.LastRunKey: kube.Sum(c.Backup.RunID)}, "backup.runId")
}
