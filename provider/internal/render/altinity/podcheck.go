package altinity

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

var macro = regexp.MustCompile(`\{[a-zA-Z]+\}`)

// PodCheck is an installation's first pod template as an object of its own, which Kubernetes validates and never runs.
// The operator would delete a StatefulSet before it finds that the new one is invalid.
func PodCheck(owner *spec.Installation, installation kube.Object, claim string) kube.Object {
	var pod corev1.PodTemplateSpec
	// There may be no pod template, if an override that is still unknown has removed the list.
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
				pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: m.Name, VolumeSource: kube.EmptyDir()})
			}
		}
	}
	o := kube.Of(owner).AutoNamed("v1", "PodTemplate")
	o.Content = rule.Derive(kube.Tree{"template": kube.Untyped(&pod)}, installation.Content.Reads...)
	return o
}
