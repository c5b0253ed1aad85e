package relocate_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/relocate"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	_ "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness" // it seeds the property tests
)

var layout = catalog.Layout{Name: "a", Prefix: "chi-a-c-", ClaimName: "data", Shards: 1, Replicas: 2}

func pinnedTo(zone string) *corev1.NodeSelector {
	return &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchExpressions: []corev1.NodeSelectorRequirement{{Key: corev1.LabelTopologyZone, Operator: corev1.NodeSelectorOpIn, Values: []string{zone}}},
	}}}
}

func wanting(class, size string, zones ...string) relocate.Volumes {
	v := relocate.Volumes{Layout: layout, Size: size, Class: &class, Zones: zones}
	for _, zone := range zones {
		v.Affinities = append(v.Affinities, &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: pinnedTo(zone)})
	}
	return v
}

// world is Kubernetes, with hosts whose data is a number that grows while they serve.
type world struct {
	t            require.TestingT
	installation *catalog.Installation
	move         *relocate.Move
	claims       map[string]*corev1.PersistentVolumeClaim
	volumes      map[string]*corev1.PersistentVolume
	sets         map[string]*catalog.StatefulSet
	runs, serves map[string]bool
	// data is what each volume holds, and written what each host has acknowledged. A retired host's rows are on its peer.
	data, written map[string]int
	isRetired     map[string]bool
	copying       *relocate.Copy
	copyHas       *plan.Obstacle
	copyFails     bool
	made          int
}

func newWorld(t require.TestingT, before relocate.Volumes) *world {
	w := &world{
		t: t, claims: map[string]*corev1.PersistentVolumeClaim{}, volumes: map[string]*corev1.PersistentVolume{}, sets: map[string]*catalog.StatefulSet{},
		runs: map[string]bool{}, serves: map[string]bool{}, data: map[string]int{}, written: map[string]int{}, isRetired: map[string]bool{},
	}
	claim := corev1.PersistentVolumeClaimSpec{
		StorageClassName: before.Class, Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(before.Size)}},
	}
	var replicas, templates []any
	for i, host := range layout.Hosts() {
		w.claims[layout.ClaimOf(host)] = &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: layout.ClaimOf(host), UID: "first"}, Spec: claim}
		w.sets[host] = &catalog.StatefulSet{}
		w.sets[host].Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: before.Affinities[i]}
		replicas = append(replicas, tree{"templates": tree{"podTemplate": host}})
		templates = append(templates, tree{"name": host, "spec": w.sets[host].Spec.Template.Spec})
		w.provision(w.claims[layout.ClaimOf(host)], host)
		w.runs[host], w.serves[host] = true, true
	}
	w.installation = spec.As[*catalog.Installation](tree{"spec": tree{
		"configuration": tree{"clusters": []any{tree{"layout": tree{"shardsCount": 1, "replicasCount": 2, "replicas": replicas}}}},
		"templates":     tree{"podTemplates": templates, "volumeClaimTemplates": []any{tree{"spec": claim}}},
	}})
	return w
}

type tree = map[string]any

func (w *world) zoneOf(host string) string {
	return w.sets[host].NodeAffinity().RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms[0].MatchExpressions[0].Values[0]
}

// provision gives a claim a volume where a host's pod may run. The zone typo has no nodes.
func (w *world) provision(claim *corev1.PersistentVolumeClaim, host string) {
	if claim == nil || claim.Spec.VolumeName != "" || w.zoneOf(host) == "typo" {
		return
	}
	w.made++
	claim.Spec.VolumeName = fmt.Sprint("pv", w.made)
	w.volumes[claim.Spec.VolumeName] = &corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: claim.Spec.VolumeName}, Spec: corev1.PersistentVolumeSpec{
		PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete, ClaimRef: &corev1.ObjectReference{Name: claim.Name, UID: claim.UID},
		NodeAffinity: &corev1.VolumeNodeAffinity{Required: pinnedTo(w.zoneOf(host))},
	}}
}

// tick lets Kubernetes and the writers catch up.
func (w *world) tick() {
	maps.DeleteFunc(w.claims, func(_ string, claim *corev1.PersistentVolumeClaim) bool { return claim.DeletionTimestamp != nil })
	maps.DeleteFunc(w.volumes, func(name string, volume *corev1.PersistentVolume) bool {
		claim := w.claims[volume.Spec.ClaimRef.Name]
		return volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete && (claim == nil || claim.Spec.VolumeName != name)
	})
	for host, set := range w.sets {
		claim := w.claims[layout.ClaimOf(host)]
		if w.runs[host] = set.Replicas() == 1; w.runs[host] {
			w.provision(claim, host)
		}
		w.serves[host] = w.runs[host] && claim != nil && claim.Spec.VolumeName != "" && !w.isRetired[host]
		if w.serves[host] {
			require.Equal(w.t, w.written[host], w.data[claim.Spec.VolumeName], "%s serves without some rows", host)
			w.written[host]++
			w.data[claim.Spec.VolumeName]++
		}
		require.True(w.t, w.isRetired[host] || slices.ContainsFunc(slices.Collect(maps.Keys(w.volumes)), func(name string) bool { return w.data[name] == w.written[host] }))
	}
	require.Contains(w.t, slices.Collect(maps.Values(w.serves)), true, "no replica serves")
	if w.copying != nil && w.copyHas != nil && !w.copyHas.IsFinal {
		next := w.claims[layout.ClaimOf(w.move.Host)+"-next"]
		if w.provision(next, w.move.Host); w.copyFails {
			w.copyHas, w.copyFails = &plan.Obstacle{What: "No space left", IsFinal: true}, false
		} else {
			w.copyHas, w.data[next.Spec.VolumeName] = nil, w.data[w.claims[layout.ClaimOf(w.move.Host)].Spec.VolumeName]
		}
	}
}

func (w *world) scene() relocate.Scene {
	s := relocate.Scene{Workload: catalog.Workload{Installation: w.installation, Pods: map[string]*catalog.Pod{}}, Volumes: w.volumes, Copy: w.copying, CopyHas: w.copyHas}
	for _, host := range layout.Hosts() {
		if claim := w.claims[layout.ClaimOf(host)]; claim != nil {
			s.Claims = append(s.Claims, *claim.DeepCopy())
		}
		if w.runs[host] {
			s.Pods[catalog.PodOf(host)] = &catalog.Pod{Pod: corev1.Pod{Spec: corev1.PodSpec{NodeName: "n"}, Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{
				{Name: spec.ServerContainer, Ready: w.serves[host], State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			}}}}
		}
	}
	if w.move != nil {
		s.Move, s.Set, s.Next = spec.As[*relocate.Move](w.move), w.sets[w.move.Host], w.claims[layout.ClaimOf(w.move.Host)+"-next"]
	}
	return s
}

func (w *world) scale(host string, replicas int) {
	w.sets[host].Spec.Replicas = &replicas
	w.sets[host].Generation++
}

func (w *world) apply(a relocate.Action) {
	host := cmp.Or(w.move, &relocate.Move{}).Host
	switch a.Verb {
	case relocate.Wait:
		w.tick()
	case relocate.Record:
		w.move = a.Move
	case relocate.Scale:
		w.scale(host, a.Replicas)
	case relocate.Pin:
		w.sets[host].Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: a.Affinity}
	case relocate.CreateClaim:
		a.Claim.UID, w.claims[a.Claim.Name] = "later", a.Claim
		if volume := w.volumes[a.Claim.Spec.VolumeName]; volume != nil {
			require.Equal(w.t, corev1.ObjectReference{Name: a.Claim.Name}, *volume.Spec.ClaimRef, "it would not bind")
		}
	case relocate.DeleteClaim:
		w.claims[a.Claim.Name].DeletionTimestamp = &metav1.Time{}
	case relocate.SetPolicy:
		w.volumes[a.Volume.Name].Spec.PersistentVolumeReclaimPolicy = a.Volume.Policy
	case relocate.Reserve:
		w.volumes[a.Volume.Name].Spec.ClaimRef = &corev1.ObjectReference{Name: a.Claim.Name}
	case relocate.StartCopy:
		w.copying, w.copyHas = &relocate.Copy{StoppedAt: w.move.StoppedAt}, &plan.Obstacle{What: "running"}
	case relocate.DeleteCopy:
		w.copying, w.copyHas = nil, nil
	case relocate.Retire:
		w.isRetired[host], w.serves[host], w.move.IsRetired = true, false, true
	case relocate.Fill:
		if w.tick(); w.runs[host] && w.claims[layout.ClaimOf(host)].Spec.VolumeName != "" {
			w.isRetired[host], w.data[w.claims[layout.ClaimOf(host)].Spec.VolumeName] = false, w.written[host]
		}
	}
}

// The planner keeps nothing between two actions, so an update that is killed and run again is the same as one that goes on.
// What can differ is the inputs, and what has happened meanwhile.
func TestHostsEndOnTheRightVolumesWithEveryRowWhereverAMoveIsInterrupted(t *testing.T) {
	t.Parallel()
	before := wanting("slow", "2Gi", "a", "b")
	edits := []relocate.Volumes{before, wanting("fast", "2Gi", "a", "b"), wanting("slow", "1Gi", "a", "b"), wanting("fast", "1Gi", "c", "a"), wanting("slow", "2Gi", "a", "typo")}
	rapid.Check(t, func(t *rapid.T) {
		w, retains := newWorld(t, before), rapid.Bool().Draw(t, "retains")
		var wanted relocate.Volumes
		for range rapid.IntRange(1, 6).Draw(t, "updates") {
			wanted = rapid.SampledFrom(edits).Draw(t, "edit")
			wanted.Retains, w.copyFails = retains, rapid.IntRange(0, 5).Draw(t, "copy fails") == 0
			for range rapid.IntRange(0, 45).Draw(t, "actions before the kill") {
				w.apply(wanted.Next(w.scene()))
			}
			if m := w.move; m != nil && rapid.Bool().Draw(t, "the host is started by hand") {
				w.scale(m.Host, 1)
				w.tick()
			}
		}
		wanted = rapid.SampledFrom(edits[:4]).Draw(t, "last edit")
		wanted.Retains, w.copyFails = retains, false
		for left := 200; ; left-- {
			a := wanted.Next(w.scene())
			if require.Positive(t, left, "%+v %+v", a.Obstacle, w.move); a.Verb == relocate.Wait && a.Obstacle == nil {
				break
			}
			w.apply(a)
		}
		w.tick()
		size := resource.MustParse(wanted.Size)
		for i, host := range layout.Hosts() {
			claim := w.claims[layout.ClaimOf(host)]
			volume := w.volumes[claim.Spec.VolumeName].Spec
			assert.True(t, w.serves[host])
			assert.Equal(t, *wanted.Class, *claim.Spec.StorageClassName)
			assert.LessOrEqual(t, claim.Spec.Resources.Requests.Storage().Value(), size.Value(), "the operator grows one that is too small")
			assert.Equal(t, pinnedTo(wanted.Zones[i]), volume.NodeAffinity.Required)
			assert.Equal(t, corev1.PersistentVolumeReclaimDelete, volume.PersistentVolumeReclaimPolicy)
		}
		assert.Len(t, w.claims, 2)
		if retains {
			assert.Subset(t, slices.Collect(maps.Keys(w.volumes)), []string{"pv1", "pv2"})
		} else {
			assert.Len(t, w.volumes, 2)
		}
	})
}

func TestAClaimThatNoEditBearsOnStays(t *testing.T) {
	before := wanting("slow", "2Gi", "a", "b")
	w := newWorld(t, before)
	claim := w.claims[layout.ClaimOf(layout.Hosts()[0])]
	claim.Spec.StorageClassName, claim.Spec.Resources.Requests = new("by-hand"), corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("9Gi")}
	assert.Empty(t, before.Suspects(w.scene()))
	assert.Len(t, wanting("fast", "2Gi", "a", "b").Movable(w.scene()), 2)
}

func TestWhatWouldNotFitOrWouldBeLeftBehindIsNamed(t *testing.T) {
	small := wanting("slow", "1Gi", "a", "b")
	assert.Empty(t, small.Overflows("h", 900<<20))
	assert.Contains(t, small.Overflows("h", 1000<<20), "h holds 1000 MiB, which would not fit in 1Gi with a tenth to spare. Use 1112Mi or more")

	table := func(name, path string, rows int64) *catalog.Held {
		return &catalog.Held{Table: catalog.Table{Database: "d", Name: name}, Path: path, Parts: []catalog.Part{{IsActive: true, Rows: rows}}}
	}
	peer := &catalog.Holdings{Tables: []*catalog.Held{table("shared", "/p", 1), table("plain", "", 0)}}
	assert.Empty(t, relocate.Strands("h", peer, peer, []string{}))
	own := &catalog.Holdings{Tables: []*catalog.Held{table("shared", "/p", 1), table("plain", "", 1), table("view", "", 0)}}
	assert.Contains(t, relocate.Strands("h", own, peer, []string{"the user u"}), "only it has the user u, the rows of d.plain and d.view.")
}
