package lib

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Rollout is the settings of operator.sh.
type Rollout struct {
	Hosts
	Name      string `env:"NAME"`
	Namespace string `env:"NAMESPACE"`
	Seconds   int    `env:"TIMEOUT"`
	TaskID    string `env:"TASK_ID"`
}

// RolloutOf describes the current revision of a cluster. It reads name, namespace, clusterName, shards, replicas and timeout.
func RolloutOf(c *spec.Cluster) Rollout {
	return Rollout{HostsOf(c), c.Name, c.Namespace, int(c.Wait().Seconds()), kube.TaskID}
}

// changesDataLabel marks the pods that take_turn waits for.
const changesDataLabel = spec.LabelPrefix + "changes-data"

// ChangingJob is a Job that changes a running cluster's tables. It has the login and the API, and its program must call take_turn.
func (b Builder) ChangingJob(pod corev1.PodSpec, c *spec.Cluster, reads ...rule.Path) kube.Object {
	pod.ServiceAccountName, pod.AutomountServiceAccountToken = b.Target.Names().JobsAccount(), new(true)
	// operator.sh reads the pod's own annotations.
	kube.Mount(&pod, spec.OwnVolumePrefix+"pod", "/pod", corev1.VolumeSource{DownwardAPI: &corev1.DownwardAPIVolumeSource{
		Items: []corev1.DownwardAPIVolumeFile{{Path: "annotations", FieldRef: &corev1.ObjectFieldSelector{FieldPath: "metadata.annotations"}}},
	}})
	b.LogIn(&pod)
	job := b.Spec(pod, c.Wait()+Margin)
	job.Template.Labels[changesDataLabel] = c.Name
	return b.Object(job, reads...)
}
