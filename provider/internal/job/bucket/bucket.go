// Package bucket is the second half of the preflight: the Job that tries the object store with the servers' login.
//
// It has a pod of its own for two reasons. The scratch server then needs no login to the store. And a new IAM role
// takes a while to work, so this Job may need retries, which must not delay the news of a bad setting.
package bucket

import (
	"embed"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Series     spec.Series `env:"SERIES"`
	StorageURL string      `env:"STORAGE_URL,optional"`
	BackupURL  string      `env:"BACKUP_URL,optional"`
	RestoreURL string      `env:"RESTORE_URL,optional"`
	// Logins is the server configuration that has an entry for each of those places.
	Logins  string `env:"LOGINS"`
	RerunOn []string
}

// Kubernetes doubles its wait from 10 seconds, so four more pods take about two and a half minutes.
const retriesForARole = 4

// Job runs after the preflight's first Job, and whenever that has run.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	given := settings{
		Series:     c.Version.Series(),
		StorageURL: c.PlaceURL("storage"), BackupURL: c.PlaceURL("backup"), RestoreURL: c.PlaceURL("restore"),
		Logins: server.StoreLogins(c), RerunOn: []string{kube.LastPreflight},
	}
	if c.UsesRole() {
		given.RerunOn = append(given.RerunOn, kube.Sum(aws.Policy(c).Value, aws.TrustPolicy(c).Value))
	}
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("bucket", lib.Build(folder, given))
	server.AddStoreLogin(&pod, c)
	lib.AddOwner(&pod)
	// A proxy or a CA for the store comes with the pod's environment and mounts.
	lib.ImitatePod(&pod, c.Pod)

	job := jobs.Spec(pod, c.Timeout.Or(lib.ShortWait))
	if c.UsesRole() {
		// A role reaches only new pods. No podFailurePolicy may end these retries early: Pulumi does not see such a Job as failed.
		job.BackoffLimit = new(int32(retriesForARole))
	}
	return jobs.Object(job, slices.Concat(c.StoreInputs(), []rule.Path{"objectStore.auth", "objectStore.ca", "objectStore.kmsKeyArn", "pod"})...)
}
