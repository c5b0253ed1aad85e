package step

import (
	"context"
	"errors"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/relocate"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// keeperMoveKey annotates the Lease with a relocate.KeeperMove.
const keeperMoveKey = spec.LabelPrefix + "keeper-move"

// MoveKeeper runs before Keeper and the servers change, and does nothing unless the servers are to use another tree. It gathers each
// shard's rows on its first replica, stops the servers, and makes sure that the new tree is empty. The servers then start as they do after
// Keeper has been lost, and Mend recreates their tables.
type MoveKeeper struct {
	Wanted relocate.Keeper `json:"wanted"`
	// Login has the route to the new tree.
	Login  KeeperLogin `json:"login"`
	Tables Tables      `json:"tables"`
}

var lostKeeperRemedy = fmt.Sprintf("Fix that first. If that Keeper is gone for good, add allowChanges: [%q].", lostKeeperToken)

// keeperMoveRights are needed only by an update that moves the tree.
var keeperMoveRights = []live.Right{
	{Verb: "delete", Kind: live.StatefulSets}, {Verb: "delete", Kind: live.Claims}, {Verb: "delete", Kind: live.Keepers}, {Verb: "create", Kind: live.Keepers},
	{Verb: "create", Kind: live.Pods, Part: "exec"},
}

func (t MoveKeeper) isManaged() bool { return t.Login.Members != nil }

func (t MoveKeeper) see(ctx context.Context, k *live.Kube, servers catalog.Workload) (s relocate.KeeperScene, err error) {
	s.Servers = servers
	if err := readNote(ctx, k, servers.Installation, keeperMoveKey, &s.Move); err != nil || !t.isManaged() || !t.Wanted.IsPermitted && !s.Move.IsUnderWay {
		return s, err
	}
	s.Members, err = catalog.ReadWorkload(ctx, k, *t.Login.Members)
	return s, err
}

// Apply implements the task.
func (t MoveKeeper) Apply(ctx context.Context, r *Run) error {
	changes, end := r.startChanges(ctx, t.Wanted.Cluster)
	defer end()
	m := keeperMoving{MoveKeeper: t, changer: changes}
	return r.until(ctx, t.Login.Prefix, func() (plan.Plan, error) { return m.round(ctx) })
}

type keeperMoving struct {
	MoveKeeper
	*changer
	isDrained bool
}

func (m *keeperMoving) round(ctx context.Context) (plan.Plan, error) {
	servers, err := catalog.ReadWorkload(ctx, m.Kube, m.Login.Layout)
	if err != nil || servers.Installation == nil {
		return plan.Plan{}, err
	}
	s, err := m.see(ctx, m.Kube, servers)
	if err != nil || !m.Wanted.IsDue(s, m.isManaged()) {
		return plan.Plan{}, err
	}
	wasHeld := m.lease.isHeld(m.lookedAt)
	if o, err := m.begin(ctx, servers.Installation); o != nil || err != nil || !wasHeld {
		return plan.Plan{WaitsFor: orNext(o, "Moving to another Keeper")}, err
	}
	sets, err := catalog.ReadSets(ctx, m.Kube, m.Login.Layout)
	if err != nil {
		return plan.Plan{}, err
	}
	s.Sets = len(sets)
	var waits string
	switch verb, record := m.Wanted.Next(s, m.isManaged(), m.isDrained); verb {
	case relocate.KeeperDone:
		return plan.Plan{}, m.switchLogin(ctx)
	case relocate.RecordKeeper:
		err = m.lease.note(ctx, keeperMoveKey, record)
	case relocate.CheckTree:
		return m.checkTree(ctx, s)
	case relocate.Drain:
		return m.drain(ctx, s)
	case relocate.StopServers:
		for _, set := range sets {
			err = errors.Join(err, m.Kube.Delete(ctx, live.StatefulSets, set.Name, set.UID))
		}
	case relocate.AwaitServers:
		waits = "The servers are stopping, to move to another Keeper"
	case relocate.DeleteKeeper:
		err = m.Kube.Delete(ctx, live.Keepers, s.Members.Installation.Name, s.Members.Installation.UID)
	case relocate.AwaitKeeper:
		waits = "The old Keeper is stopping"
	case relocate.DeleteKeeperClaims:
		for _, claim := range s.Members.Claims {
			err = errors.Join(err, m.Kube.Delete(ctx, live.Claims, claim.Name, claim.UID))
		}
		waits = "The old Keeper's claims are being deleted"
	case relocate.HoldName:
		err = m.Kube.Create(ctx, live.Keepers, &tree{
			"apiVersion": altinity.KeeperAPIVersion, "kind": altinity.KeeperKind, "metadata": tree{"name": m.Wanted.Cluster}, "spec": tree{"suspend": "yes"},
		})
	}
	if waits != "" {
		return plan.Plan{WaitsFor: &plan.Obstacle{What: waits, MayHaveEvent: true, Remedy: "Run pulumi up to go on."}}, err
	}
	return plan.Plan{WaitsFor: orNext(nil, "Moving to another Keeper")}, err
}

// switchLogin stores the credentials of identitySecretRef, if it is set. No ACL has to change: no server is
// running, and the new tree is empty.
func (m *keeperMoving) switchLogin(ctx context.Context) error {
	stored, err := readLogin(ctx, m.Kube, m.Wanted.Cluster)
	if err == nil && m.Login.Given != nil {
		stored.identity, err = m.Login.givenIdentity(ctx, m.Kube)
	}
	if err != nil || !stored.isStored && stored.identity == "" {
		return err
	}
	return login{identity: stored.identity}.store(ctx, m.Kube, m.Wanted.Cluster)
}

// checkTree refuses a new tree that already has this cluster's path, because stale replica records would make the servers drop rows. If it
// is a private tree that this cluster left in an earlier move, checkTree empties it instead.
func (m *keeperMoving) checkTree(ctx context.Context, s relocate.KeeperScene) (p plan.Plan, _ error) {
	running := s.Servers.Running(m.Login.Hosts())
	if len(running) == 0 {
		return plan.Plan{WaitsFor: refused("keeper.external: no server runs, and the plugin reaches that Keeper only through one. " +
			"Bring the cluster up with the Keeper that it last had, and then make this edit")}, nil
	}
	stored, err := readLogin(ctx, m.Kube, m.Wanted.Cluster)
	identities := []string{stored.identity}
	if err == nil && m.Login.Given != nil {
		var given string
		given, err = m.Login.givenIdentity(ctx, m.Kube)
		identities = append(identities, given)
	}
	servers, errLogin := m.logIn(ctx, m.Wanted.Cluster, s.Servers.Installation.Spec.RequiresTLS())
	if err := errors.Join(err, errLogin); err != nil {
		return p, err
	}
	// The current Keeper may be lost. Its id is then empty.
	own, errOwn := catalog.ReadTreeID(ctx, servers.Host(running[0]))
	isSame := false
	err = m.Login.withTree(ctx, m.Kube, identities, func(tree *live.Tree) error {
		id, err := tree.ID()
		if isSame = id != "" && id == own; err != nil || isSame {
			return err
		}
		if m.Login.IsPrivate && slices.ContainsFunc(s.Move.Left, m.Wanted.Meets) {
			// Without the id, this could be the tree that the servers use now, under another name.
			if errOwn != nil && !slices.Contains(m.Tables.AllowChanges, lostKeeperToken) {
				return &obstacleError{plan.Obstacle{What: running[0] + " cannot reach Keeper", Err: errOwn, Patience: downPatience, Remedy: lostKeeperRemedy}}
			}
			return tree.Empty()
		}
		if _, err := tree.Get("/clickhouse/" + m.Wanted.Cluster); errors.Is(err, live.ErrNoNode) {
			return nil
		} else if err != nil && !errors.Is(err, live.ErrNoAuth) {
			return err
		}
		return &obstacleError{*refused("keeper.external.root: a cluster of this name has used that tree, and its records would make this cluster lose rows. Give root a new value")}
	})
	// If both ids match, the inputs only give the same Keeper another name, and nothing has to move.
	if err != nil || isSame {
		return p, err
	}
	s.Move.Checked = m.Wanted.String()
	return plan.Plan{WaitsFor: orNext(nil, "Moving to another Keeper")}, m.lease.note(ctx, keeperMoveKey, s.Move)
}

// drain retires all but the first replica of each shard. That replica then has every row, and is the only one
// that clients can still write to.
func (m *keeperMoving) drain(ctx context.Context, s relocate.KeeperScene) (plan.Plan, error) {
	if refusal, err := m.refuseTenants(ctx); refusal != nil || err != nil {
		return plan.Plan{WaitsFor: refusal}, err
	}
	if s.Servers.Installation.Spec.Stop {
		return plan.Plan{WaitsFor: refused("keeper: only a cluster that runs moves to another Keeper. Undo this edit, resume the cluster, and then make it again")}, nil
	}
	layout, tables := m.Login.Layout, m.Tables
	layout.Shards, layout.Replicas = s.Servers.Installation.Spec.Counts()
	c := tables.clusterOf(layout, s.Servers, layout.Hosts())
	c.Replicas = 1
	// Draining needs the old Keeper. It is skipped below if that is unreachable, and allowChanges says that it is gone for good.
	servers, err := m.logIn(ctx, layout.Name, s.Servers.Installation.Spec.RequiresTLS())
	if err != nil {
		return plan.Plan{}, err
	}
	if first := c.Hosts[0]; first.Err == nil && slices.Contains(tables.AllowChanges, lostKeeperToken) && catalog.ReachKeeper(ctx, servers.Host(first.Name)) != nil {
		m.isDrained = true
		return plan.Plan{WaitsFor: orNext(nil, "Moving to another Keeper")}, nil //nolint:nilerr // the token allows for that error
	}
	p, err := m.retireLeavers(ctx, c, s.Servers.Installation.Spec.RequiresTLS(), func(*catalog.Servers) string { return c.Uncarried() })
	if p.IsDone() && err == nil {
		p.WaitsFor = c.Unsettled()
		m.isDrained, p.WaitsFor = p.IsDone(), orNext(p.WaitsFor, "Moving to another Keeper")
	}
	if o := p.WaitsFor; o != nil && c.Hosts[0].Err != nil {
		o.What, o.Err = "keeper: "+c.Hosts[0].Name+" does not answer, or cannot reach the Keeper that it has", c.Hosts[0].Err
		o.Patience, o.Remedy = downPatience, lostKeeperRemedy
	}
	return p, err
}

const lostKeeperToken = "keeper:lost->empty"

// refuseTenants refuses to replace a managed Keeper that another cluster uses too. It checks only this namespace if the credentials may
// not list installations in all.
func (m *keeperMoving) refuseTenants(ctx context.Context) (*plan.Obstacle, error) {
	if !m.isManaged() {
		return nil, nil
	}
	clusters, err := live.List[catalog.Installation](ctx, m.Kube.In(""), live.Installations, live.Selector{})
	if apierrors.IsForbidden(err) {
		clusters, err = live.List[catalog.Installation](ctx, m.Kube, live.Installations, live.Selector{})
	}
	own := network.Keeper{Namespace: m.Kube.Namespace, Name: m.Wanted.Cluster, MembersPrefix: m.Login.Members.Prefix + "0-"}
	for _, c := range clusters {
		if (c.Namespace != own.Namespace || c.Name != own.Name) && slices.ContainsFunc(c.Spec.KeeperHosts(), func(host string) bool { return own.Serves(host, c.Namespace) }) {
			return refused(fmt.Sprintf("keeper: the cluster %s/%s uses this Keeper too, and would lose its tree. Move that one to another Keeper first", c.Namespace, c.Name)), nil
		}
	}
	return nil, err
}

// endKeeperMove records that a move to another Keeper has ended, so that the next move drains the replicas again.
func endKeeperMove(ctx context.Context, k *live.Kube, found *coordinationv1.Lease) error {
	var move relocate.KeeperMove
	if decodeNote(found.Annotations, keeperMoveKey, &move); !move.IsUnderWay && move.Checked == "" {
		return nil
	}
	ended := asJSON(relocate.KeeperMove{Left: move.Left})
	return k.Patch(ctx, live.Leases, found.Name, tree{"metadata": tree{"annotations": tree{keeperMoveKey: ended}}})
}
