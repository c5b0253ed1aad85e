// Package purge is the Job that empties the data's prefix after a destroy, under deletionPolicy Delete.
package purge

import (
	"embed"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh
var folder embed.FS

type settings struct {
	lib.Bucket
	HostPrefix string `env:"HOST_PREFIX"`
}

// Job is nil under Retain. The plugin creates it during the destroy, so it is no child.
func Job(c *spec.Cluster, marks *rule.Marks) rule.Derived[*batchv1.Job] {
	jobs := lib.ForCluster(c, marks)
	reads := jobs.Reads(slices.Concat(c.StoreInputs(), spec.StoreAuthInputs, []rule.Path{"clusterName", "deletionPolicy", "backup.pruneImage", "timeout"})...)
	if *c.DeletionPolicy != spec.Delete {
		return rule.Derive[*batchv1.Job](nil, reads...)
	}
	pod := jobs.AWSCLIPod(c, "purge", lib.Build(folder, settings{lib.BucketOf(c.DataPlace()), names.Of(c).HostPrefix()}))
	lib.AddOwner(&pod)
	job := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{GenerateName: c.Name + "-purge-", Labels: jobs.Owner().Labels()}, Spec: jobs.Spec(pod, c.Wait())}
	// A destroy that is killed leaves the Job behind.
	job.Spec.TTLSecondsAfterFinished = new(int32(time.Hour.Seconds()))
	return rule.Derive(job, reads...)
}
