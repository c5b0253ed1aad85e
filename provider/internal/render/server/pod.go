package server

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// PodDigestVariable holds PodDigest in a server's pod.
const PodDigestVariable = "PULUMI_POD_TEMPLATE_DIGEST"

// serverPod returns a server's pod, and a digest of the pod and of the configuration that is read only at start. The digest is in the pod's
// environment, so a change to either replaces the pod exactly once. Without it, the operator would restart the server in place, possibly
// before kubelet has delivered the new files. It would not restart it at all when going back from a revision that never completed.
func serverPod(c *spec.Cluster) (pod corev1.PodSpec, digest string) {
	pod = kube.Pod(corev1.Container{
		Name:    spec.ServerContainer,
		Image:   c.Image.Reference(c.Version),
		Command: []string{"sh", ConfigRoot + startScript},
		Env: []corev1.EnvVar{
			// The entrypoint would write to users.d, which is read-only. The operator sets this only where there is no command.
			{Name: "CLICKHOUSE_SKIP_USER_SETUP", Value: "1"},
			kube.EnvFromSecret(interserverVariable, names.Of(c).InternalSecret(), interserverPasswordKey),
		},
		Resources:      kube.Resources(c.PodResources),
		StartupProbe:   startupProbe(c),
		LivenessProbe:  probe(c, c.Probes.Liveness),
		ReadinessProbe: probe(c, c.Probes.Readiness),
	}, *c.Image.PullPolicy, c.Image.PullSecrets)
	AddStoreLogin(&pod, c)
	MountPasswords(&pod.Containers[0], c)
	MountCollections(&pod.Containers[0], c)
	MountCertificate(&pod, c)
	if c.HasKeeper() {
		guardService(&pod, c)
		mountKeeperLogin(&pod, c)
	}
	kube.Customize(&pod, c.Pod)
	digest = kube.Sum(kube.Untyped(&pod), kube.Of(&c.Installation).Labels(), startupDigest(c))
	pod.Containers[0].Env = append(pod.Containers[0].Env, corev1.EnvVar{Name: PodDigestVariable, Value: digest})
	return pod, digest
}

// PodDigest is the value by which a server's pod is known to have the current template.
func PodDigest(c *spec.Cluster) string {
	_, digest := serverPod(c)
	return digest
}
