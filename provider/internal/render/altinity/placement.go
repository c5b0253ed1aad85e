package altinity

import (
	"maps"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Replicas are pods that hold the same data, and so should not fail together.
type Replicas struct {
	// Template names the pod template. One that is pinned to a zone adds a dash and that zone.
	Template string
	// Label is ServerLabel or KeeperLabel.
	Label string
	Count int
	Zones []string
	Given *spec.Pod
}

// Layout returns the replicas' part of a layout, and their pod templates.
// A template does not depend on the count, so adding a replica restarts no other.
func (r Replicas) Layout(owner *spec.Installation, pod corev1.PodSpec) (layout kube.Tree, templates kube.List) {
	layout = kube.Tree{"replicasCount": r.Count}
	if len(r.Zones) == 0 {
		return layout, kube.List{r.podTemplate(owner, pod, "")}
	}
	var replicas kube.List
	var used []string
	for replica := range r.Count {
		zone := spec.ZoneOf(replica, r.Zones)
		// Named entries would rename the hosts, and with them the volumes.
		replicas = append(replicas, kube.Tree{"templates": kube.Tree{"podTemplate": r.Template + "-" + zone}})
		if !slices.Contains(used, zone) {
			used = append(used, zone)
			templates = append(templates, r.podTemplate(owner, pod, zone))
		}
	}
	layout["replicas"] = replicas
	return layout, templates
}

// Defaults is the section that gives every host its pod and volume.
func (r Replicas) Defaults(owner *spec.Installation, claim string) kube.Tree {
	templates := kube.Tree{"dataVolumeClaimTemplate": claim}
	if len(r.Zones) == 0 {
		templates["podTemplate"] = r.Template
	}
	// With the operator as provisioner, a volume grows without a restart. The policy Retain also keeps the operator from dropping tables.
	return kube.Tree{"storageManagement": kube.Tree{"provisioner": "Operator", "reclaimPolicy": *owner.DeletionPolicy}, "templates": templates}
}

// placed adds our placement to the user's.
func (r Replicas) placed(owner *spec.Installation, template corev1.PodSpec, zone string) corev1.PodSpec {
	pod := *template.DeepCopy()
	installation, shard := r.Label, path.Dir(r.Label)+"/shard"
	// Hosts are kept apart by anti-affinity, not a second spread constraint. The scheduler ignores all spread constraints on nodes that have no zone.
	apart := &ensure(&ensure(&pod.Affinity).PodAntiAffinity).PreferredDuringSchedulingIgnoredDuringExecution
	*apart = append(*apart, corev1.WeightedPodAffinityTerm{
		Weight: 100,
		PodAffinityTerm: corev1.PodAffinityTerm{
			TopologyKey: corev1.LabelHostname,
			// The operator fills in the macro.
			LabelSelector: kube.Selector(map[string]string{installation: owner.Name, shard: "{shard}"}),
		},
	})
	byZone := func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == corev1.LabelTopologyZone }
	if zone != "" {
		pin(ensure(&ensure(&pod.Affinity.NodeAffinity).RequiredDuringSchedulingIgnoredDuringExecution), zone)
	} else if !slices.ContainsFunc(pod.TopologySpreadConstraints, byZone) {
		pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:  kube.Selector(map[string]string{installation: owner.Name}),
			MatchLabelKeys: []string{shard},
		})
	}
	return pod
}

// pin adds the zone to every term, as a node need match only one.
func pin(nodes *corev1.NodeSelector, zone string) {
	if len(nodes.NodeSelectorTerms) == 0 {
		nodes.NodeSelectorTerms = make([]corev1.NodeSelectorTerm, 1)
	}
	for i := range nodes.NodeSelectorTerms {
		term := &nodes.NodeSelectorTerms[i]
		term.MatchExpressions = append(term.MatchExpressions,
			corev1.NodeSelectorRequirement{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}})
	}
}

func ensure[T any](pointer **T) *T {
	if *pointer == nil {
		*pointer = new(T)
	}
	return *pointer
}

func (r Replicas) podTemplate(owner *spec.Installation, pod corev1.PodSpec, zone string) kube.Tree {
	return kube.Tree{
		"name": strings.TrimSuffix(r.Template+"-"+zone, "-"), "metadata": podMetadata(owner, r.Given), "spec": kube.Untyped(new(r.placed(owner, pod, zone))),
	}
}

func podMetadata(owner *spec.Installation, given *spec.Pod) kube.Tree {
	labels, annotations := kube.OutsideMesh()
	// Istio prefers the label to the annotation, so drop our label if the user has set the annotation.
	maps.DeleteFunc(labels, func(key, _ string) bool { return given.Annotations[key] != "" })
	maps.Copy(labels, owner.Labels)
	maps.Copy(labels, given.Labels)
	maps.Copy(annotations, given.Annotations)
	return kube.Tree{"labels": kube.Untyped(&labels), "annotations": kube.Untyped(&annotations)}
}
