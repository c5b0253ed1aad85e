package render

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// JobMargin lets a script reach its own deadline and say why, before Kubernetes or Pulumi ends it.
	JobMargin = time.Minute
	// ShortWait is the deadline of a preflight. Kubernetes retries a pull for ever, so a missing image shows only then.
	// It leaves time for a new node.
	ShortWait = 5 * time.Minute
)

// Jobs makes Jobs in the image of the installation that they check.
type Jobs struct {
	home    *spec.Home
	image   *spec.Image
	version spec.Version
	// reference stands in for the image and version, where those are not inputs.
	reference string
	given     *spec.Pod
	reads     []rule.Path
	// ClickHouse quotes the configuration in its errors, and Pulumi shows and stores a Job's last line.
	hideDetails bool
}

// ServerJobs makes the Jobs of a cluster.
func ServerJobs(c *spec.Cluster, marks *rule.Marks) Jobs {
	return Jobs{
		home: &c.Home, image: c.Image, version: c.Version, given: c.Pod, reads: []rule.Path{"version", "image", "pod.tolerations", "pod.securityContext", "tls"},
		hideDetails: marks.Secret.Touches(append(ConfigInputs(c), "backup.databases", "restore", "pod.env")...),
	}
}

// pod is Pod for a Job whose scripts are in this package.
func (j Jobs) pod(name string, env map[string]string, scripts ...string) corev1.PodSpec {
	return j.Pod(name, lib.Shared("job.sh")+"main() {\n"+script(scripts...)+"}\nrun main\n", env)
}

// Pod runs a program, which takes every value from the environment.
func (j Jobs) Pod(name, program string, env map[string]string) corev1.PodSpec {
	container := corev1.Container{
		Name:       name,
		Command:    []string{"sh", "-c", program},
		WorkingDir: "/tmp",
		Env: []corev1.EnvVar{
			{Name: "SERIES", Value: j.version.Series().String()},
			{Name: "HIDE_DETAILS", Value: strconv.FormatBool(j.hideDetails)},
		},
		// A namespace with a quota admits only pods that state all four.
		Resources: resources(&spec.Resources{
			Requests: map[string]spec.Quantity{"cpu": "10m", "memory": "128Mi"},
			Limits:   map[string]spec.Quantity{"cpu": "1", "memory": "1Gi"},
		}),
	}
	for _, variable := range slices.Sorted(maps.Keys(env)) {
		container.Env = append(container.Env, corev1.EnvVar{Name: variable, Value: env[variable]})
	}
	pod := podOf(container, j.image, j.version)
	pod.Containers[0].Image = cmp.Or(j.reference, pod.Containers[0].Image)
	pod.Tolerations = spec.As[[]corev1.Toleration](j.given.Tolerations)
	secure(&pod, j.given)
	pod.RestartPolicy = corev1.RestartPolicyNever
	// On SIGTERM a program only says what it was doing.
	pod.TerminationGracePeriodSeconds = new(int64(1))
	return pod
}

// LogIn makes a pod's first container the Jobs' user, and returns the reference to its password.
func LogIn(pod *corev1.PodSpec, c *spec.Cluster) *corev1.SecretKeySelector {
	password := envFromSecret("CLICKHOUSE_PASSWORD", names.InternalSecret(c), jobsPasswordKey)
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "CLICKHOUSE_USER", Value: spec.JobsUser}, password)
	if c.TLS != nil {
		pod.Containers[0].Env = append(pod.Containers[0].Env, envFromSecret("CA", c.TLS.SecretName, "ca.crt"))
	}
	return password.ValueFrom.SecretKeyRef
}

func (j Jobs) inputs() []rule.Path { return append(j.home.Via("name", "labels"), j.reads...) }

// Job runs a pod once, under a name that Pulumi chooses.
func (j Jobs) Job(pod corev1.PodSpec, deadline time.Duration, reads ...rule.Path) Object {
	return j.Object(j.Spec(pod, deadline), reads...)
}

// Object is Job for a spec that has been adjusted.
func (j Jobs) Object(job batchv1.JobSpec, reads ...rule.Path) Object {
	o := object(j.home, "batch/v1", "Job", "")
	o.Name.Reads = nil
	o.Content = from(tree{"spec": untyped(&job)}, slices.Concat(reads, j.inputs(), []rule.Path{"timeout"})...)
	return o
}

// Spec runs a pod once.
func (j Jobs) Spec(pod corev1.PodSpec, deadline time.Duration) batchv1.JobSpec {
	podLabels, annotations := outsideMesh()
	maps.Copy(podLabels, labels(j.home))
	podLabels[jobLabel] = j.home.Name
	return batchv1.JobSpec{
		ActiveDeadlineSeconds: new(int64(deadline.Seconds())),
		BackoffLimit:          new(int32(0)),
		// A drained node is no verdict on the cluster.
		PodFailurePolicy: &batchv1.PodFailurePolicy{Rules: []batchv1.PodFailurePolicyRule{{
			Action:          batchv1.PodFailurePolicyActionIgnore,
			OnPodConditions: []batchv1.PodFailurePolicyOnPodConditionsPattern{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue}},
		}}},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: podLabels, Annotations: annotations}, Spec: pod},
	}
}
