package lib

import corev1 "k8s.io/api/core/v1"

// AddOwner gives a pod what tells one Kubernetes cluster from another. Kubernetes puts that ConfigMap in every namespace.
func AddOwner(pod *corev1.PodSpec) {
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: "KUBERNETES_CA", ValueFrom: &corev1.EnvVarSource{
		ConfigMapKeyRef: &corev1.ConfigMapKeySelector{LocalObjectReference: corev1.LocalObjectReference{Name: "kube-root-ca.crt"}, Key: "ca.crt", Optional: new(true)},
	}})
}
