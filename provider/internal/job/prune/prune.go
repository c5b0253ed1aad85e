// Package prune is the container that deletes old backups. It may run only after a backup has succeeded.
package prune

import (
	"cmp"
	"embed"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh
var folder embed.FS

type settings struct {
	lib.Bucket
	// ID ends the name of each of this cluster's backups.
	ID string `env:"ID"`
	// KeepLast is 0 to keep every complete backup.
	KeepLast int `env:"KEEP_LAST"`
	Days     int `env:"DAYS"`
}

// Inputs are those that Pod reads.
func Inputs(c *spec.Cluster) []rule.Path {
	return slices.Concat(c.StoreInputs(), spec.StoreAuthInputs, []rule.Path{"backup.retention", "backup.pruneImage"})
}

// Pod prunes once.
func Pod(c *spec.Cluster, jobs lib.Builder) corev1.PodSpec {
	given := settings{Bucket: lib.BucketOf(c.BackupPlace()), ID: kube.ClusterID}
	if r := c.Backup.Retention; r != nil {
		given.KeepLast, given.Days = r.KeepLast, *cmp.Or(r.Days, new(0))
	}
	return jobs.AWSCLIPod(c, "prune", lib.Build(folder, given))
}
