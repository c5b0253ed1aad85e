package lib

import (
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ImitatePod makes a preflight fail where the real pod would not start: on a missing Secret, ConfigMap, ServiceAccount or PriorityClass.
// It has the real pod's mounts too, but an empty folder for each that could hold data.
func ImitatePod(pod *corev1.PodSpec, given *spec.Pod) {
	kube.AddIdentityAndEnv(pod, given)
	// The scripts write here, also under readOnlyRootFilesystem.
	kube.Mount(pod, spec.OwnVolumePrefix+"tmp", "/tmp", kube.EmptyDir())
	pod.PriorityClassName = given.PriorityClassName
	if len(pod.NodeSelector) == 0 {
		pod.NodeSelector = given.NodeSelector
	}
	for _, volume := range spec.As[[]corev1.Volume](given.Volumes) {
		if !holdsSettings(volume) {
			volume.VolumeSource = kube.EmptyDir()
		}
		// Kubelet does not look at a volume that no container mounts.
		kube.Mount(pod, volume.Name, "/volumes/"+volume.Name, volume.VolumeSource)
	}
	container := &pod.Containers[0]
	for _, theirs := range spec.As[[]corev1.VolumeMount](given.VolumeMounts) {
		if !slices.ContainsFunc(container.VolumeMounts, func(ours corev1.VolumeMount) bool { return ours.MountPath == path.Clean(theirs.MountPath) }) {
			theirs.MountPropagation = nil
			container.VolumeMounts = append(container.VolumeMounts, theirs)
		}
	}
}

// UnseenFolders lists the mounts for which ImitatePod has only an empty folder.
func UnseenFolders(given *spec.Pod) (folders []string) {
	volumes := spec.As[[]corev1.Volume](given.Volumes)
	for _, m := range spec.As[[]corev1.VolumeMount](given.VolumeMounts) {
		if slices.ContainsFunc(volumes, func(v corev1.Volume) bool {
			return v.Name == m.Name && !holdsSettings(v) && (v.EmptyDir == nil || len(given.InitContainers) > 0)
		}) {
			folders = append(folders, path.Clean(m.MountPath))
		}
	}
	return folders
}

func holdsSettings(v corev1.Volume) bool {
	return v.Secret != nil || v.ConfigMap != nil || v.Projected != nil || v.DownwardAPI != nil
}
