package render

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// replicaSet is pods that hold the same data, and so should fail apart.
type replicaSet struct {
	// template names the pod template. One that is pinned adds a dash and its zone.
	template string
	// labelPrefix and kind make the labels that the operator gives the pods.
	labelPrefix, kind string
	count             int
	zones             []string
	given             *spec.Pod
}

// place returns the replicas' part of a layout, and their pod templates.
// A template does not depend on the count, so adding a replica restarts no other.
func (r replicaSet) place(home *spec.Home, pod corev1.PodSpec) (layout tree, templates list) {
	layout = tree{"replicasCount": r.count}
	if len(r.zones) == 0 {
		return layout, list{r.podTemplate(home, pod, "")}
	}
	var replicas list
	var used []string
	for replica := range r.count {
		zone := spec.ZoneOf(replica, r.zones)
		// Named entries would rename the hosts, and with them the volumes.
		replicas = append(replicas, tree{"templates": tree{"podTemplate": r.template + "-" + zone}})
		if !slices.Contains(used, zone) {
			used = append(used, zone)
			templates = append(templates, r.podTemplate(home, pod, zone))
		}
	}
	layout["replicas"] = replicas
	return layout, templates
}

// defaults is the section that gives every host its pod and volume.
func (r replicaSet) defaults(home *spec.Home, claim string) tree {
	templates := tree{"dataVolumeClaimTemplate": claim}
	if len(r.zones) == 0 {
		templates["podTemplate"] = r.template
	}
	// With the operator as provisioner, a volume grows without a restart. Retain also keeps it from dropping tables.
	return tree{"storageManagement": tree{"provisioner": "Operator", "reclaimPolicy": *home.DeletionPolicy}, "templates": templates}
}

// placed adds our placement to the user's.
func (r replicaSet) placed(home *spec.Home, template corev1.PodSpec, zone string) corev1.PodSpec {
	pod := *template.DeepCopy()
	installation, shard := r.labelPrefix+r.kind, r.labelPrefix+"shard"
	// Not a second spread constraint: the scheduler ignores them all on nodes that have no zone.
	apart := &ensure(&ensure(&pod.Affinity).PodAntiAffinity).PreferredDuringSchedulingIgnoredDuringExecution
	*apart = append(*apart, corev1.WeightedPodAffinityTerm{
		Weight: 100,
		PodAffinityTerm: corev1.PodAffinityTerm{
			TopologyKey: corev1.LabelHostname,
			// The operator fills in the macro.
			LabelSelector: labelled(map[string]string{installation: home.Name, shard: "{shard}"}),
		},
	})
	byZone := func(c corev1.TopologySpreadConstraint) bool { return c.TopologyKey == corev1.LabelTopologyZone }
	if zone != "" {
		pin(ensure(&ensure(&pod.Affinity.NodeAffinity).RequiredDuringSchedulingIgnoredDuringExecution), zone)
	} else if !slices.ContainsFunc(pod.TopologySpreadConstraints, byZone) {
		pod.TopologySpreadConstraints = append(pod.TopologySpreadConstraints, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: corev1.LabelTopologyZone, WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:  labelled(map[string]string{installation: home.Name}),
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

func (r replicaSet) podTemplate(home *spec.Home, pod corev1.PodSpec, zone string) tree {
	return tree{
		"name": strings.TrimSuffix(r.template+"-"+zone, "-"), "metadata": podMetadata(home, r.given), "spec": untyped(new(r.placed(home, pod, zone))),
	}
}
