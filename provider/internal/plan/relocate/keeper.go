package relocate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Place is where a cluster keeps its tree of nodes: a Keeper's members, and a root path.
type Place struct {
	Nodes []spec.KeeperNode `json:"nodes"`
	Root  string            `json:"root,omitempty"`
}

// Keeper is where the inputs want the cluster's tree.
type Keeper struct {
	Place
	Cluster   string `json:"cluster"`
	Namespace string `json:"namespace"`
	// IsPermitted is set if allowChanges has a token for another Keeper. No move begins without one.
	IsPermitted bool `json:"isPermitted,omitempty"`
}

// KeeperMove is the record of a move to another Keeper.
type KeeperMove struct {
	// IsUnderWay is set from just before the servers stop until they run again. While it is set, an update that resumes the move does not drain them again.
	IsUnderWay bool
	// Checked is the external tree that was found empty, and Left has those that the cluster has left.
	Checked string
	Left    []Place
	// Resets is set while the managed Keeper is being deleted. HadKeeper is set if its installation existed then, so that Pulumi expects to find one.
	Resets, HadKeeper bool
}

// KeeperScene is the state of the servers and of Keeper, as read from Kubernetes.
type KeeperScene struct {
	Servers, Members catalog.Workload
	Move             KeeperMove
	// Sets is the number of the servers' StatefulSets.
	Sets int
}

func (s KeeperScene) allServe() bool {
	hosts := s.Servers.Hosts()
	return s.Sets > 0 && len(hosts) == s.Sets && !slices.ContainsFunc(hosts, func(host string) bool { return !s.Servers.Pod(host).IsReady() })
}

// members returns the prefix of the names of a managed Keeper's members, or "" for an external Keeper. It ignores the cluster domain.
func (k Keeper) members(p Place) string {
	for _, node := range p.Nodes {
		labels := strings.Split(node.Host, ".")
		if prefix, _, isMember := strings.Cut(labels[0], "-0-"); isMember && len(labels) > 1 && labels[1] == k.Namespace && strings.HasPrefix(prefix, "chk-"+k.Cluster+"-") {
			return prefix
		}
	}
	return ""
}

// Running returns the Keeper and root that the servers are configured with now.
func Running(servers *catalog.Installation) Place {
	section := servers.Spec.Configuration.Zookeeper
	return Place{section.Nodes, section.Root}
}

// Meets says whether two places are the same tree in an external Keeper: they have the same root, and share at least one node.
func (p Place) Meets(other Place) bool {
	return p.Root == other.Root && slices.ContainsFunc(p.Nodes, func(node spec.KeeperNode) bool { return slices.Contains(other.Nodes, node) })
}

func (p Place) String() string { return fmt.Sprint(p.Nodes, p.Root) }

// IsDue says whether the servers need another tree than the one that they have. isManaged is set if the wanted Keeper is the cluster's own.
func (k Keeper) IsDue(s KeeperScene, isManaged bool) bool {
	servers := s.Servers.Installation
	if servers == nil || !servers.Spec.HasOwnLogin() || Running(servers).Nodes == nil || !k.IsPermitted && !s.Move.IsUnderWay {
		return false
	}
	running := Running(servers)
	if !isManaged {
		return !running.Meets(k.Place)
	}
	isOtherCount := false
	if members := s.Members.Installation; members != nil {
		_, count := members.Spec.Counts()
		isOtherCount = count != len(k.Nodes)
	}
	return s.Move.Resets || isOtherCount || len(running.Nodes) != len(k.Nodes) || k.members(running) != k.members(k.Place)
}

// KeeperVerb is the next thing to do in a move to another Keeper.
type KeeperVerb int

// The verbs, in their order.
const (
	KeeperDone KeeperVerb = iota
	// RecordKeeper stores the record that comes with it.
	RecordKeeper
	// CheckTree makes sure that an external tree is empty. Drain ends once the first replica of each shard has all that the others have.
	CheckTree
	Drain
	StopServers
	AwaitServers
	// The managed Keeper is deleted with its PVCs. The new members all start empty, which avoids changing the membership of a running Keeper.
	DeleteKeeper
	DeleteKeeperClaims
	AwaitKeeper
	// HoldName creates a placeholder installation that the operator ignores. Pulumi is about to update the installation that was deleted, so one of that name must exist.
	HoldName
)

// IsPlaceholder says whether an installation is the one that HoldName has made.
func IsPlaceholder(members *catalog.Installation) bool {
	return members != nil && members.DeletionTimestamp == nil && len(members.Spec.Configuration.Clusters) == 0
}

// Next plans one action. isDrained is set once Drain has ended in this run.
func (k Keeper) Next(s KeeperScene, isManaged, isDrained bool) (KeeperVerb, KeeperMove) {
	m, members := s.Move, s.Members.Installation
	switch {
	case !k.IsDue(s, isManaged):
		return KeeperDone, m
	// The servers may have used that tree since it was checked.
	case m.Checked != "" && m.Checked != k.String():
		m.Checked = ""
		return RecordKeeper, m
	// An earlier move got far enough for the servers to take inserts again, so they must be drained again.
	case m.IsUnderWay && !isDrained && k.IsPermitted && s.allServe():
		m.IsUnderWay = false
		return RecordKeeper, m
	case !isManaged && m.Checked != k.String():
		return CheckTree, m
	case !m.IsUnderWay && !isDrained:
		return Drain, m
	case !m.IsUnderWay || !slices.ContainsFunc(m.Left, Running(s.Servers.Installation).Meets):
		m.IsUnderWay, m.Left = true, append(slices.Clone(m.Left), Running(s.Servers.Installation))
		return RecordKeeper, m
	case s.Sets > 0:
		return StopServers, m
	case len(s.Servers.Pods) > 0:
		return AwaitServers, m
	case !isManaged:
		return KeeperDone, m
	}
	isClear := len(s.Members.Pods)+len(s.Members.Claims) == 0 && (members == nil || IsPlaceholder(members))
	switch {
	case !isClear && !m.Resets:
		m.Resets, m.HadKeeper = true, members != nil
		return RecordKeeper, m
	case members != nil && !IsPlaceholder(members) && members.DeletionTimestamp == nil:
		return DeleteKeeper, m
	case members != nil && !IsPlaceholder(members), len(s.Members.Pods) > 0:
		return AwaitKeeper, m
	case len(s.Members.Claims) > 0:
		return DeleteKeeperClaims, m
	case m.Resets && m.HadKeeper && members == nil:
		return HoldName, m
	case m.Resets:
		m.Resets = false
		return RecordKeeper, m
	}
	return KeeperDone, m
}
