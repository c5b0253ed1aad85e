package relocate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/relocate"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// place is a managed Keeper of that many members, or with 0 the external one.
func place(members int, domain string) (p relocate.Place) {
	if members == 0 {
		return relocate.Place{Nodes: []spec.KeeperNode{{Host: "zk", Port: 2181}}, Root: "/obs/a"}
	}
	for member := range members {
		p.Nodes = append(p.Nodes, spec.KeeperNode{Host: fmt.Sprintf("chk-a-keeper-0-%d-client.obs.svc.%s", member, domain), Port: 2181})
	}
	return p
}

func keeperAt(members int) relocate.Keeper {
	return relocate.Keeper{Place: place(members, "cluster.local"), Cluster: "a", Namespace: "obs", IsPermitted: true}
}

func serversAt(p relocate.Place) *catalog.Installation {
	return spec.As[*catalog.Installation](tree{"spec": tree{"configuration": tree{"zookeeper": p, "users": tree{spec.JobsUser + "/profile": "x"}}}})
}

func membersOf(count int) *catalog.Installation {
	return spec.As[*catalog.Installation](tree{"spec": tree{"configuration": tree{"clusters": []any{tree{"layout": tree{"replicasCount": count}}}}}})
}

// keepers follows which tree has which records. A tree's version is that of the servers when they last used it, and 0 if it is empty.
type keepers struct {
	relocate.KeeperScene
	version, managed, external int
	// inState is the number of members that Pulumi believes there are, or 0.
	inState   int
	isDrained bool
}

func (w *keepers) start(t *rapid.T, members int) {
	tree := &w.managed
	if members == 0 {
		tree = &w.external
	}
	require.Contains(t, []int{0, w.version}, *tree, "the servers return to an old tree")
	require.True(t, *tree != 0 || w.isDrained, "the servers leave their tree with rows on only one")
	w.version++
	*tree, w.isDrained = w.version, false
	w.Servers.Installation, w.Sets, w.Servers.Pods = serversAt(place(members, "cluster.local")), 2, map[string]*catalog.Pod{"a": {}}
}

// update returns false if it was killed, which is after that many actions.
func (w *keepers) update(t *rapid.T, members, actions int) bool {
	k, isDrained := keeperAt(members), false
	for verb := relocate.RecordKeeper; verb != relocate.KeeperDone; actions-- {
		var record relocate.KeeperMove
		if verb, record = k.Next(w.KeeperScene, members > 0, isDrained); actions <= 0 {
			return false
		}
		switch verb {
		case relocate.KeeperDone:
		case relocate.RecordKeeper:
			w.Move = record
		case relocate.CheckTree:
			w.external, w.Move.Checked = 0, k.String()
		case relocate.Drain:
			require.NotZero(t, w.Sets, "no server is left to drain")
			isDrained, w.isDrained = true, true
		case relocate.StopServers:
			w.Sets = 0
		case relocate.AwaitServers:
			w.Servers.Pods = nil
		case relocate.DeleteKeeper:
			require.Empty(t, w.Servers.Pods)
			w.Members.Installation.DeletionTimestamp = &metav1.Time{}
		case relocate.AwaitKeeper:
			w.Members.Installation, w.Members.Pods = nil, nil
		case relocate.DeleteKeeperClaims:
			w.Members.Claims, w.managed = nil, 0
		case relocate.HoldName:
			w.Members.Installation = &catalog.Installation{}
		}
	}
	if members > 0 && actions > 0 {
		require.Equal(t, w.inState > 0, w.Members.Installation != nil, "Pulumi could not apply Keeper")
		if found := w.Members.Installation; found != nil && !relocate.IsPlaceholder(found) {
			_, count := found.Spec.Counts()
			require.Equal(t, members, count, "the membership changes")
		}
		w.inState, w.Members = members, catalog.Workload{Installation: membersOf(members), Pods: map[string]*catalog.Pod{"k": {}}, Claims: make([]corev1.PersistentVolumeClaim, 1)}
	}
	if actions > 1 {
		w.start(t, members)
		// Until the tables are made again, they take no writes.
		w.isDrained = w.Move.IsUnderWay
	}
	if actions > 2 {
		w.Move, w.isDrained = relocate.KeeperMove{Left: w.Move.Left}, false
	}
	if actions > 2 && members == 0 {
		// The claims are retained.
		w.inState, w.Members.Installation, w.Members.Pods = 0, nil, nil
	}
	return actions > 2
}

func TestServersNeverReturnToAnOldTreeOrLeaveOneUndrained(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		w := &keepers{isDrained: true, inState: 1}
		w.Members = catalog.Workload{Installation: membersOf(1), Pods: map[string]*catalog.Pod{"k": {}}, Claims: make([]corev1.PersistentVolumeClaim, 1)}
		w.start(t, 1)
		members := rapid.SampledFrom([]int{0, 1, 3})
		for range rapid.IntRange(1, 8).Draw(t, "updates") {
			w.update(t, members.Draw(t, "members"), rapid.IntRange(0, 16).Draw(t, "actions before the kill"))
		}
		last := members.Draw(t, "members at last")
		// With no server to reach it through, the Step refuses an external Keeper that it has not checked.
		require.True(t, w.update(t, last, 99))
		assert.False(t, keeperAt(last).IsDue(w.KeeperScene, last > 0))
	})
}

func TestNoMoveBeginsWithoutATokenOrForAnotherSpellingOfTheDomain(t *testing.T) {
	s := relocate.KeeperScene{Servers: catalog.Workload{Installation: serversAt(place(1, "corp.example"))}, Members: catalog.Workload{Installation: membersOf(1)}}
	assert.False(t, keeperAt(1).IsDue(s, true))
	three := keeperAt(3)
	assert.True(t, three.IsDue(s, true))
	three.IsPermitted = false
	assert.False(t, three.IsDue(s, true))
}
