package kube

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// clickhouseUID is the user of the official images. They start as root unless the pod names this user by number.
const clickhouseUID int64 = 101

// JobLabel marks the pod of a Job. Its value is the name of the cluster or Keeper.
const JobLabel = spec.LabelPrefix + "job-of"

// RestrictedPod passes the Pod Security level restricted.
func RestrictedPod(uid int64) *corev1.PodSecurityContext {
	return &corev1.PodSecurityContext{
		RunAsNonRoot:   new(true),
		RunAsUser:      &uid,
		RunAsGroup:     &uid,
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

// RestrictedContainer passes the Pod Security level restricted.
func RestrictedContainer() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

// OutsideMesh turns service meshes off for a pod. A sidecar keeps a Job from ending, and hides the operator's address from the server.
func OutsideMesh() (labels, annotations map[string]string) {
	return map[string]string{"sidecar.istio.io/inject": "false"}, map[string]string{"linkerd.io/inject": "disabled"}
}

// Pod is a pod around one container of a ClickHouse image.
func Pod(container corev1.Container, pullPolicy spec.PullPolicy, pullSecrets []string) corev1.PodSpec {
	container.ImagePullPolicy = corev1.PullPolicy(pullPolicy)
	container.SecurityContext = RestrictedContainer()
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	pod := corev1.PodSpec{
		Containers:                   []corev1.Container{container},
		SecurityContext:              RestrictedPod(clickhouseUID),
		AutomountServiceAccountToken: new(false),
		// A Service named clickhouse would set CLICKHOUSE_PORT and the like.
		EnableServiceLinks: new(false),
	}
	pod.SecurityContext.FSGroup = new(clickhouseUID)
	// Otherwise kubelet walks every file of the volume at each start.
	pod.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	for _, name := range pullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return pod
}

// Resources converts checked requests and limits.
func Resources(r *spec.Resources) corev1.ResourceRequirements {
	amounts := func(given map[string]spec.Quantity) corev1.ResourceList {
		amounts := corev1.ResourceList{}
		for name, quantity := range given {
			amounts[corev1.ResourceName(name)] = quantity.Parsed()
		}
		return amounts
	}
	return corev1.ResourceRequirements{Requests: amounts(r.Requests), Limits: amounts(r.Limits)}
}

// Mount gives a pod's first container a volume.
func Mount(pod *corev1.PodSpec, name, path string, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
}

// EmptyDir is a volume that starts empty and goes with its pod.
func EmptyDir() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

// EnvFromSecret is a variable that holds one key of a Secret.
func EnvFromSecret(name, secret, key string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: SecretKeyRef(secret, key)}
}

// SecretKeyRef refers to one key of a Secret.
func SecretKeyRef(secret, key string) *corev1.EnvVarSource {
	return &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key,
	}}
}
