package lib

import (
	"cmp"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A scheduled run that hangs would hold back every later one.
const maxScheduled = 23 * time.Hour

// CronJob runs a pod on a schedule, in the backups' time zone, unless the cluster is paused.
// With no schedule it is suspended, and is only what an update starts its Job from.
func (b Builder) CronJob(c *spec.Cluster, name string, schedule *string, pod corev1.PodSpec, reads ...rule.Path) kube.Object {
	o := b.Owner().Object("batch/v1", "CronJob", name)
	o.Content = rule.Derive(kube.Tree{"spec": kube.Untyped(&batchv1.CronJobSpec{
		Schedule: *cmp.Or(schedule, new("@yearly")), TimeZone: &c.Backup.TimeZone, ConcurrencyPolicy: batchv1.ForbidConcurrent, Suspend: new(c.Paused || schedule == nil),
		// Without a deadline, a controller that has missed a hundred runs starts no more.
		StartingDeadlineSeconds: new(int64(time.Hour.Seconds())),
		JobTemplate:             batchv1.JobTemplateSpec{Spec: b.Spec(pod, maxScheduled)},
	})}, slices.Concat(reads, b.Reads("backup.timeZone", "paused"))...)
	return o
}

// Record is a ConfigMap in which an update leaves values for later ones.
func Record(c *spec.Cluster, name string, data map[string]string, reads ...rule.Path) kube.Object {
	o := kube.Of(&c.Installation).Object("v1", "ConfigMap", name)
	o.Annotations = kube.KeysAnnotation(data)
	o.Content = rule.Derive(kube.Tree{"data": data}, reads...)
	return o
}
