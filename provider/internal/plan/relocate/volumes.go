// Package relocate plans the move of a cluster's hosts to other volumes, and of the cluster to another Keeper.
//
// Both moves happen before the installation changes, so comparing the running installation with the inputs shows what the edit is.
// Progress is recorded on the Lease. Wherever an update is killed, the next one can finish the move or undo it.
package relocate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// MovedKey annotates a claim that a move has made, with the size that it was given. If the edit is undone, such a claim is moved back.
const MovedKey = spec.LabelPrefix + "moved"

// Volumes is where the inputs want the hosts' data.
type Volumes struct {
	catalog.Layout
	Size string `json:"size"`
	// Class is nil for Kubernetes' default StorageClass. No host is moved for that.
	Class *string `json:"class,omitempty"`
	// Zones and Affinities have an entry for each replica. A zone is empty if the replica is pinned to none.
	Zones      []string               `json:"zones"`
	Affinities []*corev1.NodeAffinity `json:"affinities"`
	// Retains is set if each old PersistentVolume is kept after its move.
	Retains bool `json:"retains,omitempty"`
}

// Move is the record of the host that is being moved. Only one host moves at a time.
type Move struct {
	Host string
	// Rebuilds is set for a move to another zone. No pod can mount both volumes then, so the host is filled from a peer.
	Rebuilds bool
	// Target is the class, size and zone that the host is moving to. If the inputs no longer match it, the move is given up.
	Target string
	// Claim is the new PVC, which gets the name of the old one.
	Claim corev1.PersistentVolumeClaim
	Old   Held
	// IsRetired is set once a peer is proven to have every part of a host that is rebuilt.
	IsRetired bool
	// StoppedAt is the state of the stopped StatefulSet when the copy began. If that state changes, the server may have run since, and the copy is made again.
	StoppedAt string
	// New is set once the copy has been compared with the original. Failure says why it could not be made.
	New     Held
	Failure string
}

// Held is a PersistentVolume with its original reclaim policy. The move sets the policy to Retain, and restores it afterwards.
type Held struct {
	Name   string
	Policy corev1.PersistentVolumeReclaimPolicy
}

// Scene is the state of the servers and their volumes, as read from Kubernetes.
type Scene struct {
	catalog.Workload
	// Move is nil unless one has begun.
	Move    *Move
	Volumes map[string]*corev1.PersistentVolume

	// The rest is about the host of Move.

	Set *catalog.StatefulSet
	// Next is the claim that the copy is made into.
	Next *corev1.PersistentVolumeClaim
	// Copy is nil if there is no copy Job. CopyHas says why that Job has not succeeded yet, and is nil once it has.
	Copy    *Copy
	CopyHas *plan.Obstacle
}

// Copy is the Job that copies a volume. StoppedAt is the Move.StoppedAt that it was started for.
type Copy struct{ StoppedAt string }

// Verb is a kind of action.
type Verb int

// The verbs. Retire and Fill are done by package mend, and last for several looks.
const (
	Wait Verb = iota
	Record
	Scale
	Pin
	CreateClaim
	DeleteClaim
	SetPolicy
	Reserve
	StartCopy
	DeleteCopy
	Retire
	Fill
)

// Action is the one thing to do next.
type Action struct {
	Verb Verb
	// Move is the new record, or nil for none. Warning is kept with it.
	Move    *Move
	Warning string
	// Replicas is for Scale, and Affinity for Pin.
	Replicas int
	Affinity *corev1.NodeAffinity
	// Claim is the one to create or delete, or that Volume is reserved for.
	Claim  *corev1.PersistentVolumeClaim
	Volume Held
	// Obstacle is what Wait waits for. It is nil if all is done.
	Obstacle *plan.Obstacle
}

func wait(format string, args ...any) Action {
	return Action{Obstacle: &plan.Obstacle{What: fmt.Sprintf(format, args...), MayHaveEvent: true, Remedy: "Run pulumi up to go on, or undo the edit."}}
}

func refuse(format string, args ...any) Action {
	return Action{Obstacle: &plan.Obstacle{What: fmt.Sprintf(format, args...), IsFinal: true}}
}

func record(m Move) Action { return Action{Verb: Record, Move: &m} }

// NextClaim is the name of the claim that a host's copy is made into.
func (v Volumes) NextClaim(host string) string { return v.ClaimOf(host) + "-next" }

func (v Volumes) replicaOf(host string) int {
	return max(slices.Index(v.Hosts(), host), 0) % v.Replicas
}

func (v Volumes) target(host string) string {
	return strings.Join([]string{*cmp.Or(v.Class, new("")), v.Size, v.Zones[v.replicaOf(host)]}, " ")
}

// Claim returns a host's data claim, or nil.
func (s Scene) Claim(l catalog.Layout, host string) *corev1.PersistentVolumeClaim {
	if at := slices.IndexFunc(s.Claims, func(claim corev1.PersistentVolumeClaim) bool { return claim.Name == l.ClaimOf(host) }); at >= 0 {
		return &s.Claims[at]
	}
	return nil
}

// Next plans one action.
func (v Volumes) Next(s Scene) Action {
	if s.Move == nil {
		return v.begin(s)
	}
	m, claim := *s.Move, s.Claim(v.Layout, s.Move.Host)
	// Deleting the old claim is the point of no return. Until then, the move can be given up.
	if claim == nil || claim.Spec.VolumeName != m.Old.Name || claim.DeletionTimestamp != nil {
		return v.arrive(s, m, claim)
	}
	if m.Failure != "" || m.Target != v.target(m.Host) || !slices.Contains(v.Hosts(), m.Host) {
		return v.giveUp(s, m)
	}
	return v.leave(s, m, claim)
}

func (v Volumes) begin(s Scene) Action {
	needs := v.Movable(s)
	switch {
	case needs == nil:
		return Action{}
	case bool(s.Installation.Spec.Stop):
		return refuse("storage: data moves only in a cluster that runs. Undo this edit, resume the cluster, and then make it again")
	case s.Installation.IsBusy():
		return wait("The operator is still at work on an earlier change")
	}
	need := needs[0]
	for _, peer := range v.Peers(s, need.Host) {
		if !s.Pod(peer).IsReady() {
			a := wait("%s cannot move while %s is not ready", need.Host, peer)
			a.Obstacle.Patience = 2 * time.Minute
			return a
		}
	}
	old := s.Claim(v.Layout, need.Host)
	volume := s.Volumes[old.Spec.VolumeName]
	if volume == nil {
		return refuse("storage: the volume of the claim %s is gone. Undo this edit, and run pulumi up, which repairs that", old.Name)
	}
	return record(Move{Host: need.Host, Rebuilds: need.IsPin, Target: v.target(need.Host), Claim: v.claimLike(old), Old: Held{volume.Name, volume.Spec.PersistentVolumeReclaimPolicy}})
}

// claimLike keeps the labels by which the operator knows a claim, and none of the annotations that tie it to its volume.
func (v Volumes) claimLike(old *corev1.PersistentVolumeClaim) (claim corev1.PersistentVolumeClaim) {
	size := resource.MustParse(v.Size)
	claim.Name, claim.Labels, claim.Annotations = old.Name, old.Labels, map[string]string{MovedKey: size.String()}
	claim.Spec = corev1.PersistentVolumeClaimSpec{
		AccessModes: old.Spec.AccessModes, StorageClassName: cmp.Or(v.Class, old.Spec.StorageClassName),
		Resources: corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size}},
	}
	return claim
}

func (s Scene) stop(host string) (_ Action, isStopped bool) {
	switch {
	case s.Set == nil:
		return refuse("storage: the StatefulSet %s is gone. Undo this edit, and run pulumi up, which repairs that", host), false
	case s.Set.Replicas() != 0:
		return Action{Verb: Scale}, false
	case s.Pod(host) != nil:
		return wait("%s is stopping, to move its data", host), false
	}
	return Action{}, true
}

func (s Scene) policyOf(volume Held) corev1.PersistentVolumeReclaimPolicy {
	if found := s.Volumes[volume.Name]; found != nil {
		return found.Spec.PersistentVolumeReclaimPolicy
	}
	return ""
}

// setPolicy returns the action that sets a volume's reclaim policy. isDue is false if the volume is gone, or already has that policy.
func (s Scene) setPolicy(volume Held, wanted corev1.PersistentVolumeReclaimPolicy) (_ Action, isDue bool) {
	return Action{Verb: SetPolicy, Volume: Held{volume.Name, wanted}}, s.policyOf(volume) != "" && s.policyOf(volume) != wanted
}

// leave plans the first half of a move: it stops the host, makes sure that its data is elsewhere, and deletes the old PVC.
func (v Volumes) leave(s Scene, m Move, claim *corev1.PersistentVolumeClaim) Action {
	if m.Rebuilds && !m.IsRetired {
		return Action{Verb: Retire}
	}
	if a, isStopped := s.stop(m.Host); !isStopped {
		return a
	}
	if !m.Rebuilds {
		if a, isCopied := v.copy(s, m); !isCopied {
			return a
		}
	}
	for _, volume := range []Held{m.Old, m.New} {
		if a, isDue := s.setPolicy(volume, corev1.PersistentVolumeReclaimRetain); isDue {
			return a
		}
	}
	return Action{Verb: DeleteClaim, Claim: claim}
}

func (v Volumes) copy(s Scene, m Move) (_ Action, isCopied bool) {
	if now := s.Set.State(); m.StoppedAt != now {
		if a, isDue := s.setPolicy(m.New, m.New.Policy); isDue {
			return a, false
		}
		m.StoppedAt, m.New = now, Held{}
		return record(m), false
	}
	switch {
	case s.Copy != nil && (s.Copy.StoppedAt != m.StoppedAt || m.New.Name != ""):
		return Action{Verb: DeleteCopy}, false
	case m.New.Name != "":
		return Action{}, true
	case s.Next == nil:
		next := m.Claim
		// With the operator's labels, the operator would take it for a leftover of its own.
		next.Name, next.Labels = v.NextClaim(m.Host), nil
		return Action{Verb: CreateClaim, Claim: &next}, false
	case s.Next.DeletionTimestamp != nil:
		return wait("The claim %s of an earlier move is being deleted", s.Next.Name), false
	case s.Copy == nil:
		return Action{Verb: StartCopy}, false
	case s.CopyHas != nil && s.CopyHas.IsFinal:
		m.Failure = strings.TrimSpace(s.CopyHas.What + " " + s.CopyHas.Detail)
		return record(m), false
	case s.CopyHas != nil:
		return Action{Obstacle: s.CopyHas}, false
	}
	volume := s.Volumes[s.Next.Spec.VolumeName]
	if volume == nil {
		return wait("The claim %s has no volume", s.Next.Name), false
	}
	m.New = Held{volume.Name, volume.Spec.PersistentVolumeReclaimPolicy}
	return record(m), false
}

// giveUp puts a host back on its old volume. Only a copy is discarded.
func (v Volumes) giveUp(s Scene, m Move) Action {
	// Record that the move is given up before deleting the copy. Otherwise, if the same edit were made again, the deleted copy would count as complete.
	if m.Target != "" {
		m.Target = ""
		return record(m)
	}
	for _, volume := range []Held{m.Old, m.New} {
		if a, isDue := s.setPolicy(volume, volume.Policy); isDue {
			return a
		}
	}
	switch {
	case s.Copy != nil:
		return Action{Verb: DeleteCopy}
	case s.Next != nil && s.Next.DeletionTimestamp == nil:
		return Action{Verb: DeleteClaim, Claim: s.Next}
	case s.Set != nil && s.Set.Replicas() == 0:
		return Action{Verb: Scale, Replicas: 1}
	case m.Rebuilds && s.Set != nil && !s.Pod(m.Host).IsReady():
		return Action{Verb: Fill}
	}
	a := Action{Verb: Record}
	if m.Failure != "" {
		a.Obstacle = refuse("storage: the data of %s could not be copied, so it is back on its old volume. %s", m.Host, m.Failure).Obstacle
	}
	return a
}

// arrive gives the host its new volume under the old claim's name, starts it, and lets the old volume go.
func (v Volumes) arrive(s Scene, m Move, claim *corev1.PersistentVolumeClaim) Action {
	if claim != nil && claim.DeletionTimestamp != nil {
		return wait("The claim %s is being deleted", claim.Name)
	}
	bind := v.bindCopy
	if m.Rebuilds {
		bind = v.bindEmpty
	}
	if a, isBound := bind(s, m, claim); !isBound {
		return a
	}
	switch {
	case s.Set == nil:
		return refuse("storage: the StatefulSet %s is gone halfway through a move. Its old data is on the PersistentVolume %s, so keep that volume", m.Host, m.Old.Name)
	case s.Set.Replicas() == 0:
		return Action{Verb: Scale, Replicas: 1}
	case m.Rebuilds && !s.Pod(m.Host).IsReady():
		return Action{Verb: Fill}
	case !s.Pod(m.Host).IsReady():
		return wait("%s is starting on its new volume", m.Host)
	}
	if a, isDue := s.setPolicy(m.New, m.New.Policy); isDue {
		return a
	}
	if a, isDue := s.setPolicy(m.Old, m.Old.Policy); isDue && !v.Retains {
		return a
	}
	done := Action{Verb: Record}
	if s.policyOf(m.Old) == corev1.PersistentVolumeReclaimRetain {
		done.Warning = fmt.Sprintf("%s has moved, and its old volume is kept. To delete that, run: kubectl patch pv %s --patch '{\"spec\": {\"persistentVolumeReclaimPolicy\": \"Delete\"}}'", m.Host, m.Old.Name)
	}
	return done
}

func (v Volumes) bindCopy(s Scene, m Move, claim *corev1.PersistentVolumeClaim) (_ Action, isBound bool) {
	volume := s.Volumes[m.New.Name]
	switch {
	case claim != nil && claim.Spec.VolumeName == m.New.Name && m.New.Name != "":
		return Action{}, true
	case volume == nil, claim != nil && claim.Spec.VolumeName != "":
		return refuse("storage: something else has deleted or replaced the claim %s during its move. Its data is on the PersistentVolume %s, if that is left. "+
			"Stop the host, bind that claim to that volume again, and run pulumi up", m.Claim.Name, cmp.Or(m.New.Name, m.Old.Name)), false
	case claim != nil:
		// The operator has made an empty one meanwhile.
		return Action{Verb: DeleteClaim, Claim: claim}, false
	case s.Next != nil && s.Next.DeletionTimestamp == nil:
		return Action{Verb: DeleteClaim, Claim: s.Next}, false
	case s.Next != nil:
		return wait("The claim %s is being deleted", s.Next.Name), false
	case volume.Spec.ClaimRef == nil || volume.Spec.ClaimRef.Name != m.Claim.Name || volume.Spec.ClaimRef.UID != "":
		return Action{Verb: Reserve, Volume: m.New, Claim: &m.Claim}, false
	}
	m.Claim.Spec.VolumeName = m.New.Name
	return Action{Verb: CreateClaim, Claim: &m.Claim}, false
}

// bindEmpty gives the host a new, empty PVC in its new zone. Until that PVC is bound it follows the current inputs, so that a mistyped zone or class can be corrected.
func (v Volumes) bindEmpty(s Scene, m Move, claim *corev1.PersistentVolumeClaim) (_ Action, isBound bool) {
	if claim != nil && claim.Spec.VolumeName != "" || s.Set == nil {
		return Action{}, true
	}
	wanted, affinity := v.claimLike(&m.Claim), v.Affinities[v.replicaOf(m.Host)]
	isPinned := equality.Semantic.DeepEqual(s.Set.NodeAffinity(), affinity)
	if isPinned && claim != nil && equality.Semantic.DeepEqual(claim.Spec.StorageClassName, wanted.Spec.StorageClassName) {
		return Action{}, true
	}
	switch a, isStopped := s.stop(m.Host); {
	case !isStopped:
		return a, false
	case claim != nil:
		return Action{Verb: DeleteClaim, Claim: claim}, false
	case !isPinned:
		return Action{Verb: Pin, Affinity: affinity}, false
	}
	return Action{Verb: CreateClaim, Claim: &wanted}, false
}
