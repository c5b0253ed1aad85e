// Package prune is the Job that deletes old backups. It may run only after a backup has succeeded.
package prune

import (
	"cmp"
	"embed"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh
var folder embed.FS

type settings struct {
	Bucket   string `env:"BUCKET"`
	Prefix   string `env:"PREFIX"`
	Endpoint string `env:"ENDPOINT,optional"`
	Region   string `env:"REGION"`
	// Addressing is empty for the AWS CLI's default, which is the same as ours.
	Addressing spec.Addressing `env:"ADDRESSING,optional"`
	// ID ends the name of each of this cluster's backups.
	ID string `env:"ID"`
	// KeepLast is 0 to keep every complete backup.
	KeepLast int `env:"KEEP_LAST"`
	Days     int `env:"DAYS"`
	RerunOn  []string
}

// Inputs are those that Pod reads.
func Inputs(c *spec.Cluster) []rule.Path {
	return slices.Concat(c.StoreInputs(), spec.StoreAuthInputs, []rule.Path{"backup.retention", "backup.pruneImage"})
}

// Pod runs in the image of the AWS CLI, as SQL cannot delete a folder.
func Pod(c *spec.Cluster, jobs lib.Builder, rerunOn ...string) corev1.PodSpec {
	place := c.BackupPlace()
	given := settings{
		Bucket: place.Bucket, Prefix: place.Prefix, Endpoint: place.Endpoint, Region: cmp.Or(place.Region, "us-east-1"),
		Addressing: place.Addressing, ID: kube.ClusterID, RerunOn: rerunOn,
	}
	if r := c.Backup.Retention; r != nil {
		given.KeepLast, given.Days = r.KeepLast, *cmp.Or(r.Days, new(0))
	}
	pod := jobs.Pod("prune", lib.Build(folder, given))
	pod.Containers[0].Image = c.Backup.PruneImage
	aws.AddLogin(&pod, c, "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
	return pod
}

// Job follows the backup for a runId. It has a pod of its own, because Pulumi would not show why an init container failed.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	return jobs.Job(Pod(c, jobs, kube.Sum(c.Backup.RunID)), c.Wait(), append(Inputs(c), "backup.runId")...)
}
