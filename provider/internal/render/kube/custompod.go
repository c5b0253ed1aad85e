package kube

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Customize adds what users ask for to one of our pods.
func Customize(pod *corev1.PodSpec, given *spec.Pod) {
	pod.NodeSelector, pod.PriorityClassName = given.NodeSelector, given.PriorityClassName
	pod.Tolerations = spec.As[[]corev1.Toleration](given.Tolerations)
	pod.Affinity = spec.As[*corev1.Affinity](given.Affinity)
	pod.TopologySpreadConstraints = spec.As[[]corev1.TopologySpreadConstraint](given.TopologySpreadConstraints)
	pod.Volumes = append(pod.Volumes, spec.As[[]corev1.Volume](given.Volumes)...)
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, spec.As[[]corev1.VolumeMount](given.VolumeMounts)...)
	pod.InitContainers = spec.As[[]corev1.Container](given.InitContainers)
	for i, container := range pod.InitContainers {
		if container.SecurityContext == nil {
			pod.InitContainers[i].SecurityContext = RestrictedContainer()
		}
	}
	AddIdentityAndEnv(pod, given)
}

// AddIdentityAndEnv gives a pod the identity and environment that users ask for.
func AddIdentityAndEnv(pod *corev1.PodSpec, given *spec.Pod) {
	if given.ServiceAccountName != "" {
		pod.ServiceAccountName = given.ServiceAccountName
	}
	AddSecurityContext(pod, given.SecurityContext)
	container := &pod.Containers[0]
	container.SecurityContext = spec.As[*corev1.SecurityContext](Merge(Untyped(container.SecurityContext), given.ContainerSecurityContext))
	// Our variables come last, so that in a Job they win over the user's.
	container.Env = append(spec.As[[]corev1.EnvVar](given.Env), container.Env...)
	container.EnvFrom = spec.As[[]corev1.EnvFromSource](given.EnvFrom)
}

// AddSecurityContext lays the user's securityContext over a pod's own.
func AddSecurityContext(pod *corev1.PodSpec, given spec.Shape) {
	pod.SecurityContext = spec.As[*corev1.PodSecurityContext](Merge(Untyped(pod.SecurityContext), given))
}
