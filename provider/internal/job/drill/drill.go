// Package drill is the Job that proves the latest backup whole, by reading it from the bucket.
//
// It restores nothing: RESTORE accepts a corrupt object, needs a disk as large as the backup, and would start what the backup defines.
package drill

import (
	"embed"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Series spec.Series `env:"SERIES"`
	URL    string      `env:"URL"`
	// Reader is the configuration of the engine that reads the backup.
	Reader string `env:"READER"`
	// MayBeEmpty makes it a success if there is no backup. An update can set it.
	MayBeEmpty bool `env:"MAY_BE_EMPTY"`
}

// Schedule is the CronJob. Its pod has the servers' login to the store, and none to a server or to Keeper.
func Schedule(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("drill", lib.Build(folder, settings{Series: c.Version.Series(), URL: c.PlaceURL("backup"), Reader: server.BackupReader(c)}))
	server.AddStoreLogin(&pod, c)
	// A proxy or a CA for the store comes with the pod's environment and mounts.
	lib.ImitatePod(&pod, c.Pod)
	reads := slices.Concat(c.StoreInputs(), spec.StoreAuthInputs, spec.ConfiguredInputs, []rule.Path{"pod", "backup.drill.schedule"})
	return jobs.CronJob(c, names.Of(c).Drill(), c.Backup.Drill.Schedule, pod, reads...)
}

// LastRunConfigMap says which runId has had its drill.
func LastRunConfigMap(c *spec.Cluster) kube.Object {
	return lib.Record(c, names.Of(c).Drill(), map[string]string{names.LastRunKey: kube.Sum(c.Backup.Drill.RunID)}, "backup.drill.runId")
}
