package lib

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// Margin lets a script reach its own deadline and say why, before Kubernetes or Pulumi ends it.
	Margin = time.Minute
	// ShortWait is the deadline of a preflight. Kubernetes retries a pull for ever, so a missing image shows only then.
	// It leaves time for a new node.
	ShortWait = 5 * time.Minute
)

// Builder makes the Jobs of one cluster or Keeper. They run in its image, and on the nodes that its own pods tolerate.
type Builder struct {
	Target contract.Target
	// reads are the inputs that every pod of this builder is made from.
	reads []rule.Path
	// hideDetails is set if an error could quote a secret input. Pulumi shows and stores a Job's last line.
	hideDetails bool
}

// ForCluster makes the Jobs of a cluster.
func ForCluster(c *spec.Cluster, marks *rule.Marks) Builder {
	return Builder{
		Target: contract.TargetOf(c), reads: []rule.Path{"name", "labels", "version", "image", "pod.tolerations", "pod.securityContext", "openShift", "jobs", "tls"},
		hideDetails: marks.Secret.Touches(append(server.ConfigInputs(c), "backup.databases", "restore", "pod.env")...),
	}
}

// ForKeeper makes the Jobs of a Keeper.
func ForKeeper(k *spec.KeeperInstallation) Builder {
	return Builder{
		Target: contract.Target{
			Name: k.Name, Namespace: k.Namespace, Labels: k.Labels,
			Image: k.Image.Reference(k.Version), PullPolicy: *k.Image.PullPolicy, PullSecrets: k.Image.PullSecrets,
			Tolerations: k.Pod.Tolerations, SecurityContext: k.Pod.SecurityContext, Jobs: k.Jobs(),
		},
		reads: append(k.Reads("version", "image", "pod.tolerations", "pod.securityContext"), "name", "labels", "openShift", "jobs"),
	}
}

// ForRef makes Jobs that work on a cluster of any stack. Their image is pinned, so that an upgrade of the cluster does not run them again.
func ForRef(ref string, hideDetails bool) Builder {
	target := contract.TargetOfRef(ref)
	target.Image = kube.PinnedImage
	return Builder{Target: target, reads: []rule.Path{"cluster"}, hideDetails: hideDetails}
}

// Owner is the cluster or Keeper that the Jobs belong to.
func (b Builder) Owner() kube.Owner { return kube.OfTarget(b.Target) }

// Reads returns the inputs that every pod of this builder is made from, and some more.
func (b Builder) Reads(more ...rule.Path) []rule.Path { return slices.Concat(b.reads, more) }

func (b Builder) given() *spec.Jobs { return cmp.Or(b.Target.Jobs, &spec.Jobs{}) }

// Pod runs a program in one container of that name.
func (b Builder) Pod(name string, program Program) corev1.PodSpec {
	container := corev1.Container{
		Name: name, Image: b.Target.Image, Command: []string{"sh", "-c", program.Script}, WorkingDir: "/tmp",
		Env: []corev1.EnvVar{{Name: "HIDE_DETAILS", Value: strconv.FormatBool(b.hideDetails)}},
		// A namespace with a quota admits only pods that state all four.
		Resources: kube.Resources(b.given().Resources.Over(spec.Resources{
			Requests: map[string]spec.Quantity{"cpu": "10m", "memory": "128Mi"},
			Limits:   map[string]spec.Quantity{"cpu": "1", "memory": "1Gi"},
		})),
	}
	for _, variable := range slices.Sorted(maps.Keys(program.Env)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: variable, Value: program.Env[variable]})
	}
	pod := kube.Pod(container, b.Target.PullPolicy, b.Target.PullSecrets)
	pod.Tolerations, pod.NodeSelector = spec.As[[]corev1.Toleration](b.Target.Tolerations), b.given().NodeSelector
	// A policy that admits only some user ids would otherwise turn the Job away.
	kube.AddSecurityContext(&pod, b.Target.SecurityContext)
	pod.RestartPolicy = corev1.RestartPolicyNever
	// On SIGTERM a program only says what it was doing.
	pod.TerminationGracePeriodSeconds = new(int64(1))
	return pod
}

// LogIn gives a pod what client.sh needs: the login of the Jobs' user, and the cluster's CA.
func (b Builder) LogIn(pod *corev1.PodSpec) {
	container := &pod.Containers[0]
	password := kube.EnvFromSecret("CLICKHOUSE_PASSWORD", b.Target.Names().InternalSecret(), server.JobsPasswordKey)
	container.Env = append(container.Env, corev1.EnvVar{Name: "CLICKHOUSE_USER", Value: spec.JobsUser}, password)
	if b.Target.TLSSecret != "" {
		container.Env = append(container.Env, ifThere("CA", b.Target.TLSSecret, "ca.crt"), kube.EnvFromSecret("CHAIN", b.Target.TLSSecret, "tls.crt"))
	}
}

func ifThere(variable, secret, key string) corev1.EnvVar {
	value := kube.EnvFromSecret(variable, secret, key)
	value.ValueFrom.SecretKeyRef.Optional = new(true)
	return value
}

// Job runs a pod once, under a name that Pulumi chooses. reads are the inputs that the pod's settings are made from.
func (b Builder) Job(pod corev1.PodSpec, deadline time.Duration, reads ...rule.Path) kube.Object {
	return b.Object(b.Spec(pod, deadline), reads...)
}

// Object is Job for a spec that has been adjusted.
func (b Builder) Object(job batchv1.JobSpec, reads ...rule.Path) kube.Object {
	o := b.Owner().AutoNamed("batch/v1", "Job")
	o.Content = rule.Derive(kube.Tree{"spec": kube.Untyped(&job)}, append(b.Reads(reads...), "timeout")...)
	return o
}

// Spec runs a pod once.
func (b Builder) Spec(pod corev1.PodSpec, deadline time.Duration) batchv1.JobSpec {
	labels, annotations := kube.OutsideMesh()
	maps.Copy(labels, b.Owner().Labels())
	maps.Copy(annotations, b.given().Annotations)
	labels[kube.JobLabel] = b.Target.Name
	return batchv1.JobSpec{
		ActiveDeadlineSeconds: new(int64(deadline.Seconds())),
		BackoffLimit:          new(int32(0)),
		// A pod that is evicted from its node has found nothing wrong, so it is started again.
		PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action:          batchv1.PodFailurePolicyActionIgnore,
			OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
		}}},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels, Annotations: annotations}, Spec: pod},
	}
}
