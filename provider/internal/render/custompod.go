package render

import (
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// customize adds what users ask for to one of our pods.
func customize(pod *corev1.PodSpec, given *spec.Pod) {
	pod.NodeSelector, pod.PriorityClassName = given.NodeSelector, given.PriorityClassName
	pod.Tolerations = spec.As[[]corev1.Toleration](given.Tolerations)
	pod.Affinity = spec.As[*corev1.Affinity](given.Affinity)
	pod.TopologySpreadConstraints = spec.As[[]corev1.TopologySpreadConstraint](given.TopologySpreadConstraints)
	pod.Volumes = append(pod.Volumes, spec.As[[]corev1.Volume](given.Volumes)...)
	pod.Containers[0].VolumeMounts = append(pod.Containers[0].VolumeMounts, spec.As[[]corev1.VolumeMount](given.VolumeMounts)...)
	pod.InitContainers = spec.As[[]corev1.Container](given.InitContainers)
	for i, container := range pod.InitContainers {
		if container.SecurityContext == nil {
			pod.InitContainers[i].SecurityContext = restrictedContainer()
		}
	}
	impersonate(pod, given)
}

// impersonate gives a pod the identity and environment that users ask for.
func impersonate(pod *corev1.PodSpec, given *spec.Pod) {
	if given.ServiceAccountName != "" {
		pod.ServiceAccountName = given.ServiceAccountName
	}
	secure(pod, given)
	container := &pod.Containers[0]
	container.SecurityContext = spec.As[*corev1.SecurityContext](merge(untyped(container.SecurityContext), given.ContainerSecurityContext))
	// Ours come last, so that in a Job they win.
	container.Env = append(spec.As[[]corev1.EnvVar](given.Env), container.Env...)
	container.EnvFrom = spec.As[[]corev1.EnvFromSource](given.EnvFrom)
}

// secure is for Jobs too: a policy that admits only some users would otherwise turn them away.
func secure(pod *corev1.PodSpec, given *spec.Pod) {
	pod.SecurityContext = spec.As[*corev1.PodSecurityContext](merge(untyped(pod.SecurityContext), given.SecurityContext))
}

// ImitatePod makes a preflight fail where the real pod would not start: on a missing Secret, ConfigMap, ServiceAccount or PriorityClass.
// It has the real pod's mounts too, but an empty folder for each that could hold data.
func ImitatePod(pod *corev1.PodSpec, given *spec.Pod) {
	impersonate(pod, given)
	// The scripts write here, also under readOnlyRootFilesystem.
	mount(pod, spec.OwnVolumePrefix+"tmp", "/tmp", emptyFolder())
	pod.PriorityClassName, pod.NodeSelector = given.PriorityClassName, given.NodeSelector
	for _, volume := range spec.As[[]corev1.Volume](given.Volumes) {
		if !holdsSettings(volume) {
			volume.VolumeSource = emptyFolder()
		}
		// Kubelet does not look at a volume that no container mounts.
		mount(pod, volume.Name, "/volumes/"+volume.Name, volume.VolumeSource)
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

func podMetadata(home *spec.Home, given *spec.Pod) tree {
	labels, annotations := outsideMesh()
	// Istio reads the label first.
	maps.DeleteFunc(labels, func(key, _ string) bool { return given.Annotations[key] != "" })
	maps.Copy(labels, home.Labels)
	maps.Copy(labels, given.Labels)
	maps.Copy(annotations, given.Annotations)
	return tree{"labels": untyped(&labels), "annotations": untyped(&annotations)}
}

var macro = regexp.MustCompile(`\{[a-zA-Z]+\}`)

// PodCheck is an installation's first pod template as an object of its own, which Kubernetes validates and never runs.
// The operator would delete a StatefulSet before it finds that the new one is invalid.
func PodCheck(home *spec.Home, installation Object, claim string) Object {
	var pod corev1.PodTemplateSpec
	// An override that is unknown as yet may have removed them.
	if templates := spec.As[struct {
		Spec struct {
			Templates struct{ PodTemplates []json.RawMessage }
		}
	}](installation.Content.Value).Spec.Templates.PodTemplates; len(templates) > 0 {
		pod = spec.As[corev1.PodTemplateSpec](json.RawMessage(macro.ReplaceAll(templates[0], []byte("0"))))
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, m := range container.VolumeMounts {
			isFromOperator := m.Name == claim || strings.HasPrefix(m.Name, "chi-") || strings.HasPrefix(m.Name, "chk-")
			if isFromOperator && !slices.ContainsFunc(pod.Spec.Volumes, func(v corev1.Volume) bool { return v.Name == m.Name }) {
				pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: m.Name, VolumeSource: emptyFolder()})
			}
		}
	}
	o := object(home, "v1", "PodTemplate", "")
	o.Name.Reads = nil
	o.Content = from(tree{"template": untyped(&pod)}, installation.Content.Reads...)
	return o
}
