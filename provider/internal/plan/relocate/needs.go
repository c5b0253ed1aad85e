package relocate

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
)

// Need is why a host has to move.
type Need struct {
	Host                      string
	IsClass, IsSmaller, IsPin bool
}

// Suspects lists the hosts that this edit may have to move. It does not read their PersistentVolumes, because only users who move volumes need that right.
// A claim that differs from the inputs for another reason, such as one that was grown by hand, stays as it is.
func (v Volumes) Suspects(s Scene) (needs []Need) {
	running := &s.Installation.Spec
	shards, replicas := running.Counts()
	size, before := resource.MustParse(v.Size), running.Claim()
	for i, host := range v.Hosts() {
		claim, replica := s.Claim(v.Layout, host), i%v.Replicas
		if claim == nil || claim.Spec.VolumeName == "" || i/v.Replicas >= shards || replica >= replicas {
			continue
		}
		given, wasMoved := claim.Annotations[MovedKey]
		has := claim.Spec.Resources.Requests.Storage()
		need := Need{
			Host:      host,
			IsClass:   v.Class != nil && *cmp.Or(claim.Spec.StorageClassName, new("")) != *v.Class && (wasMoved || !equality.Semantic.DeepEqual(before.StorageClassName, v.Class)),
			IsSmaller: has.Cmp(size) > 0 && (before.Resources.Requests.Storage().Cmp(size) > 0 || given == has.String()),
			IsPin:     v.Zones[replica] != "" && (wasMoved || !slices.Contains(pinsOf(running.Template(replica).Spec.Affinity), v.Zones[replica])),
		}
		if need != (Need{Host: host}) {
			needs = append(needs, need)
		}
	}
	return needs
}

func pinsOf(affinity *corev1.Affinity) []string {
	if affinity == nil || affinity.NodeAffinity == nil {
		return nil
	}
	return zonesIn(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution)
}

// zonesIn also reads the keys that storage drivers use, such as topology.ebs.csi.aws.com/zone.
func zonesIn(nodes *corev1.NodeSelector) (zones []string) {
	for _, term := range cmp.Or(nodes, &corev1.NodeSelector{}).NodeSelectorTerms {
		for _, expression := range term.MatchExpressions {
			if strings.HasSuffix(expression.Key, "/zone") && expression.Operator == corev1.NodeSelectorOpIn {
				zones = append(zones, expression.Values...)
			}
		}
	}
	return zones
}

// Due narrows Suspects down, once Scene.Volumes has their PersistentVolumes.
// A new zone pin needs no move if the volume has no node affinity, or is already in that zone.
func (v Volumes) Due(s Scene) (needs []Need) {
	for _, need := range v.Suspects(s) {
		if need.IsPin {
			volume := s.Volumes[s.Claim(v.Layout, need.Host).Spec.VolumeName]
			need.IsPin = volume != nil && volume.Spec.NodeAffinity != nil && !slices.Contains(zonesIn(volume.Spec.NodeAffinity.Required), v.Zones[v.replicaOf(need.Host)])
		}
		if need != (Need{Host: need.Host}) {
			needs = append(needs, need)
		}
	}
	return needs
}

// Peers lists the other hosts of a host's shard that run before the update and after it.
func (v Volumes) Peers(s Scene, host string) []string {
	_, replicas := s.Installation.Spec.Counts()
	shard := v.Shard(max(slices.Index(v.Hosts(), host), 0) / v.Replicas)
	return slices.DeleteFunc(shard[:min(replicas, v.Replicas)], func(other string) bool { return other == host })
}

// Movable is Due without the zone moves of hosts that have no peer to be filled from.
// The guard refuses those. If a token permits one, the host is pinned and its volume is not moved.
func (v Volumes) Movable(s Scene) (needs []Need) {
	for _, need := range v.Due(s) {
		if need.IsPin = need.IsPin && len(v.Peers(s, need.Host)) > 0; need != (Need{Host: need.Host}) {
			needs = append(needs, need)
		}
	}
	return needs
}
