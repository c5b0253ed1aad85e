package lib

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Rollout is the settings of operator.sh and pods.sh.
type Rollout struct {
	Hosts
	Name      string `env:"NAME"`
	Namespace string `env:"NAMESPACE"`
	Seconds   int    `env:"TIMEOUT"`
	ClaimName string `env:"CLAIM_NAME"`
	// Class is spelled as the guard spells it.
	Class string `env:"CLASS,optional"`
	// These tell this revision from another.
	TaskID    string `env:"TASK_ID"`
	PodDigest string `env:"POD_DIGEST"`
}

// RolloutOf describes the current revision of a cluster. It reads what server.Installation does.
func RolloutOf(c *spec.Cluster) Rollout {
	return Rollout{HostsOf(c), c.Name, c.Namespace, int(c.Wait().Seconds()), c.Storage.ClaimName, guard.ClassFact(c.Storage.StorageClassName), kube.TaskID, server.PodDigest(c)}
}

// changesDataLabel marks the pods that take_turn waits for.
const changesDataLabel = spec.LabelPrefix + "changes-data"

// ChangingJob is a Job that changes a running cluster's tables. It has the login and the API, and its program must call take_turn.
func (b Builder) ChangingJob(pod corev1.PodSpec, c *spec.Cluster, reads ...rule.Path) kube.Object {
	b.AllowAPI(&pod)
	b.LogIn(&pod)
	job := b.Spec(pod, c.Wait()+Margin)
	job.Template.Labels[changesDataLabel] = c.Name
	return b.Object(job, reads...)
}
