package render

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The official images start as root unless they are given their own user by number.
const clickhouseUID int64 = 101

func restrictedPod(uid int64) *corev1.PodSecurityContext {
	return &corev1.PodSecurityContext{
		RunAsNonRoot:   new(true),
		RunAsUser:      &uid,
		RunAsGroup:     &uid,
		SeccompProfile: &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

func restrictedContainer() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		AllowPrivilegeEscalation: new(false),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
	}
}

// A mesh's sidecar keeps a Job from ending, and hides the operator's address from the server.
func outsideMesh() (labels, annotations map[string]string) {
	return map[string]string{"sidecar.istio.io/inject": "false"}, map[string]string{"linkerd.io/inject": "disabled"}
}

// podOf is a pod around one container of a ClickHouse image.
func podOf(container corev1.Container, image *spec.Image, version spec.Version) corev1.PodSpec {
	container.Image = image.Reference(version)
	container.ImagePullPolicy = corev1.PullPolicy(*image.PullPolicy)
	container.SecurityContext = restrictedContainer()
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	pod := corev1.PodSpec{
		Containers:                   []corev1.Container{container},
		SecurityContext:              restrictedPod(clickhouseUID),
		AutomountServiceAccountToken: new(false),
		// A Service named clickhouse would set CLICKHOUSE_PORT and the like.
		EnableServiceLinks: new(false),
	}
	pod.SecurityContext.FSGroup = new(clickhouseUID)
	// Otherwise kubelet walks every file of the volume at each start.
	pod.SecurityContext.FSGroupChangePolicy = new(corev1.FSGroupChangeOnRootMismatch)
	for _, name := range image.PullSecrets {
		pod.ImagePullSecrets = append(pod.ImagePullSecrets, corev1.LocalObjectReference{Name: name})
	}
	return pod
}

func resources(r *spec.Resources) corev1.ResourceRequirements {
	amounts := func(given map[string]spec.Quantity) corev1.ResourceList {
		amounts := corev1.ResourceList{}
		for name, quantity := range given {
			amounts[corev1.ResourceName(name)] = quantity.Parsed()
		}
		return amounts
	}
	return corev1.ResourceRequirements{Requests: amounts(r.Requests), Limits: amounts(r.Limits)}
}

// mount gives a pod's first container a volume.
func mount(pod *corev1.PodSpec, name, path string, source corev1.VolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: source})
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path})
}

func emptyFolder() corev1.VolumeSource {
	return corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}
}

func envFromSecret(name, secret, key string) corev1.EnvVar {
	return corev1.EnvVar{Name: name, ValueFrom: secretKey(secret, key)}
}

func secretKey(secret, key string) *corev1.EnvVarSource {
	return &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{
		LocalObjectReference: corev1.LocalObjectReference{Name: secret}, Key: key,
	}}
}
