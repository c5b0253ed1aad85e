package step

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// KeeperRoute says how to reach a cluster's tree, which is all the nodes that it has in Keeper.
type KeeperRoute struct {
	// Layout is that of the servers.
	catalog.Layout
	// Members is nil for an external Keeper, which has Nodes and Root instead. An empty Root is the whole of that Keeper.
	Members *catalog.Layout   `json:"members,omitempty"`
	Nodes   []spec.KeeperNode `json:"nodes,omitempty"`
	Root    string            `json:"root,omitempty"`
	// IsPrivate is set if the tree was made for this cluster alone: it is in the cluster's own Keeper, or at the default root.
	IsPrivate bool `json:"isPrivate,omitempty"`
}

// withTree opens a session with Keeper and calls work. The plugin has no direct route to an external Keeper, so it
// connects through a server's pod.
func (t KeeperRoute) withTree(ctx context.Context, k *live.Kube, identities []string, work func(*live.Tree) error) error {
	var ports []live.Port
	if t.Members != nil {
		for _, member := range t.Members.Hosts() {
			ports = append(ports, live.Port{Pod: catalog.PodOf(member), Container: spec.KeeperContainer, Number: spec.KeeperPort})
		}
	} else {
		pods, err := catalog.ReadPods(ctx, k, t.Layout)
		if err != nil {
			return err
		}
		if running := (catalog.Workload{Pods: pods}).Running(t.Hosts()); len(running) > 0 {
			for _, node := range t.Nodes {
				ports = append(ports, live.Port{Pod: catalog.PodOf(running[0]), Container: spec.ServerContainer, Beyond: strings.Trim(node.Host, "[]"), Number: node.Port})
			}
		}
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	tree, err := k.OpenTree(ctx, ports, t.Root, identities...)
	if err == nil {
		err = work(tree)
	}
	if _, isExplained := errors.AsType[*obstacleError](err); err == nil || isExplained {
		return err
	}
	return &obstacleError{plan.Obstacle{What: "The plugin cannot use Keeper", Err: err, Patience: time.Minute, Remedy: "Once it can, run pulumi up."}}
}

// closeTree sets the ACL of every node. The root in an external Keeper stays readable by everyone, because the operator checks for it
// without credentials. That reveals only the top-level names.
func (t KeeperRoute) closeTree(tree *live.Tree, access live.Access) error {
	return tree.Walk(func(node string) (bool, error) {
		if node == "/" && t.Members == nil {
			return true, tree.SetAccess(node, access.AndReaders())
		}
		return true, tree.SetAccess(node, access)
	})
}

// CloseKeeper gives all servers credentials for Keeper at the same time, if they have none. It then sets an ACL on every node of the tree,
// so that only those credentials have access.
type CloseKeeper struct {
	KeeperRoute
	IsSecure bool `json:"isSecure,omitempty"`
	// HasOwnLogin is set if the user's settings or files give the servers credentials for Keeper. The ACLs are then left to the user.
	HasOwnLogin bool     `json:"hasOwnLogin,omitempty"`
	RerunOn     []string `json:"rerunOn"`
}

// The node at KeeperLoginPath has this value once the whole tree has been closed.
const isClosed = "closed"

// Apply implements the task.
func (t CloseKeeper) Apply(ctx context.Context, r *Run) error { return t.closeFor(ctx, r, t.Hosts()) }

// closeFor closes the tree once the given hosts use the credentials. Any other host must be down, and reads the credentials when it starts.
func (t CloseKeeper) closeFor(ctx context.Context, r *Run, hosts []string) error {
	mark := names.Cluster{Name: t.Name}.KeeperLoginPath()
	var stored login
	isDue := false
	if err := r.until(ctx, t.Prefix, func() (_ plan.Plan, err error) {
		if stored, err = readLogin(ctx, r.Kube, t.Name); err == nil {
			isDue, err = t.prepare(ctx, r, &stored, mark)
		}
		return plan.Plan{}, err
	}); err != nil || !isDue {
		return err
	}
	if err := t.await(ctx, r, hosts, "has not taken up the login to Keeper", func(ctx context.Context, server live.SQL) (bool, error) {
		return catalog.CanRead(ctx, server, mark)
	}); err != nil {
		return err
	}
	// From now on the servers set the ACL on each node that they create, so one pass over the tree leaves no node open.
	if err := r.until(ctx, t.Prefix, func() (plan.Plan, error) {
		access := live.AccessFor(stored.identity)
		err := t.withTree(ctx, r.Kube, []string{stored.identity, stored.former}, func(tree *live.Tree) error {
			if err := t.closeTree(tree, access); err != nil {
				return err
			}
			return tree.Put(mark, isClosed, access)
		})
		if err == nil && stored.former != "" {
			err = login{identity: stored.identity}.store(ctx, r.Kube, t.Name)
		}
		return plan.Plan{}, err
	}); err != nil {
		return err
	}
	// A server starts a new Keeper session to use the credentials, so its tables are read-only for a moment.
	return t.await(ctx, r, hosts, "has a read-only table since it logged in to Keeper", func(ctx context.Context, server live.SQL) (bool, error) {
		vitals, err := catalog.ReadVitals(ctx, server)
		return err == nil && vitals.ReadOnly == "", err
	})
}

// prepare decides whether the tree must be closed. If so, it makes sure that the Secret has credentials, and creates the node mark, which
// only those credentials can read.
func (t CloseKeeper) prepare(ctx context.Context, r *Run, stored *login, mark string) (isDue bool, _ error) {
	leaveOpen := func(cause, remedy string) {
		// Servers that have credentials set the ACL on the nodes that they create, so warn only if there are none.
		if stored.identity == "" {
			r.Notes = []string{"Any client that reaches Keeper can read and change this cluster's tree, as " + cause + ". " + remedy}
		}
	}
	const shareLogin = "To close it, give each cluster there the same keeper.external.identitySecretRef, and close the nodes that exist with setAcl."
	switch {
	case t.HasOwnLogin:
		return false, nil
	case t.Members == nil && t.Root == "":
		leaveOpen("it has no root of its own", shareLogin)
		return false, nil
	case stored.isAdopted:
		leaveOpen("it was adopted, and others may use it", fmt.Sprintf(`If none does, remove adoptExisting, run kubectl patch secret %s --namespace %s `+
			`--patch '{"data": {"adopted": null}}', and give reconcileId a new value.`,
			names.Cluster{Name: t.Name}.KeeperLogin(), r.Kube.Namespace))
		return false, nil
	}
	err := t.withTree(ctx, r.Kube, []string{stored.identity, stored.former}, func(tree *live.Tree) error {
		state, err := tree.Get(mark)
		if errors.Is(err, live.ErrNoAuth) {
			return t.recoverLogin(ctx, r.Kube, *stored)
		}
		if state == isClosed && stored.former == "" || err != nil && !errors.Is(err, live.ErrNoNode) {
			return err
		}
		tenant, err := catalog.FindOtherTenant(tree, t.Name, t.IsPrivate)
		if tenant != "" {
			leaveOpen("its node "+tenant+" shows that another cluster shares it", "If that cluster is gone, delete the node and give reconcileId a new value. "+shareLogin)
		}
		if tenant != "" || err != nil {
			return err
		}
		isDue = true
		if stored.identity != "" {
			return putMark(tree, mark, stored.identity)
		}
		// Store the Secret first, so that no node ever gets an ACL for credentials that have been lost.
		stored.identity = newIdentity()
		if err := stored.store(ctx, r.Kube, t.Name); err != nil {
			return err
		}
		r.deliverFiles(ctx, t.Hosts())
		return putMark(tree, mark, stored.identity)
	})
	return isDue, err
}

// putMark creates the mark and a child below it. A server proves that it has the credentials by listing that child. The ACL is set last,
// because this session may not have those credentials.
func putMark(tree *live.Tree, mark, identity string) error {
	if err := tree.Put(mark+"/proof", "", live.AccessFor()); err != nil {
		return err
	}
	return tree.SetAccess(mark, live.AccessFor(identity))
}

// recoverLogin handles a tree whose ACL needs credentials that the Secret does not have. It restores the Secret from the copy on a server's
// volume, and returns an obstacle so that the caller tries again.
func (t CloseKeeper) recoverLogin(ctx context.Context, k *live.Kube, stored login) error {
	kept, err := catalog.ReadKeptIdentity(ctx, k, t.Hosts())
	if kept == "" || kept == stored.identity {
		return &obstacleError{plan.Obstacle{
			What: "The cluster's tree in Keeper is closed with a login that the Secret " + names.Cluster{Name: t.Name}.KeeperLogin() + " does not have", Err: err, IsFinal: true,
			Remedy: "Put that Secret back. The plugin does so by itself if a server's volume has a copy, and it has the right to create pods/exec.",
		}}
	}
	if err := (login{identity: kept}).store(ctx, k, t.Name); err != nil {
		return err
	}
	return &obstacleError{plan.Obstacle{What: "The login to Keeper has been put back from a server's volume"}}
}

// await waits until each of the hosts passes a check. flaw follows the name of a host that does not, in the message.
func (t CloseKeeper) await(ctx context.Context, r *Run, hosts []string, flaw string, check func(context.Context, live.SQL) (bool, error)) error {
	return r.until(ctx, t.Prefix, func() (p plan.Plan, _ error) {
		servers, err := r.logIn(ctx, t.Name, t.IsSecure)
		if err != nil {
			return p, err
		}
		for _, answer := range catalog.Ask(ctx, servers, hosts, check) {
			if !answer.Value {
				p.Actions, p.WaitsFor = append(p.Actions, plan.DeliverFiles{Host: answer.Host}), &plan.Obstacle{What: answer.Host + " " + flaw, Err: answer.Err}
			}
		}
		return p, nil
	})
}
