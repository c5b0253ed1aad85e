package step

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"path"
	"slices"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// SQLUsers is where a cluster keeps the users, roles and row policies that SQL has made.
type SQLUsers struct {
	KeeperRoute
	IsSecure bool `json:"isSecure,omitempty"`
}

// usersWatch restores the users made by SQL if Keeper has lost them. The hosts are not ready until then, and the operator waits for the
// hosts, so this runs as part of each wait for the operator.
type usersWatch struct {
	*SQLUsers
	askedAt time.Time
	// obstacle is the result of the last try.
	obstacle *plan.Obstacle
}

func (w *usersWatch) look(ctx context.Context, r *Run, found catalog.Workload) *plan.Obstacle {
	if w.SQLUsers == nil || time.Since(w.askedAt) < 3*time.Second {
		return w.obstacle
	}
	unready := slices.DeleteFunc(found.Running(w.Hosts()), func(host string) bool { return found.Pod(host).IsReady() })
	if w.obstacle = nil; len(unready) == 0 {
		return nil
	}
	w.askedAt = time.Now()
	servers, err := r.logIn(ctx, w.Name, w.IsSecure)
	// A server that is still starting does not answer, and is asked again.
	if err == nil && slices.ContainsFunc(catalog.Ask(ctx, servers, unready, catalog.MissesUsers), func(answer catalog.Answer[bool]) bool { return answer.Value }) {
		if err := w.putBack(ctx, r.Kube, found); err != nil {
			w.obstacle = failure(err)
		}
	}
	return w.obstacle
}

// putBack writes the newest copy on the hosts back to Keeper. It creates the node restored last, and only then do the hosts become ready.
// So it is safe to kill at any point.
func (u SQLUsers) putBack(ctx context.Context, k *live.Kube, found catalog.Workload) error {
	withVolume := slices.DeleteFunc(u.Hosts(), func(host string) bool { return found.Pod(host) == nil && !found.HasClaim(u.ClaimOf(host)) })
	kept, obstacle := plan.NewestCopy(catalog.Each(withVolume, func(host string) (catalog.UsersCopy, error) { return catalog.ReadUsersCopy(ctx, k, host) }))
	if obstacle != nil {
		return &obstacleError{*obstacle}
	}
	stored, err := readLogin(ctx, k, u.Name)
	if err != nil {
		return err
	}
	mark, access := path.Join(names.Cluster{Name: u.Name}.AccessPath(), "restored"), live.AccessFor(stored.identity)
	return u.withTree(ctx, k, []string{stored.identity}, func(tree *live.Tree) error {
		// If the mark exists, the restore is complete. Writing again would bring back users that have been dropped since.
		if _, err := tree.Get(mark); !errors.Is(err, live.ErrNoNode) {
			return err
		}
		// Keeper has a node for each name, which points to a node under uuid. The names sort first, so every name is checked for a conflict
		// before a server sees any entity.
		for _, node := range slices.Sorted(maps.Keys(kept.Nodes)) {
			switch now, err := tree.Get(node); {
			case errors.Is(err, live.ErrNoNode):
				if err := tree.Put(node, kept.Nodes[node], access); err != nil {
					return err
				}
			case err != nil:
				return err
			case now != kept.Nodes[node] && path.Base(path.Dir(node)) != "uuid":
				name, _ := url.PathUnescape(path.Base(node))
				return &obstacleError{plan.Obstacle{
					What: "Keeper has lost the users and row policies that SQL made, and one of them has been made anew since", Detail: name, IsFinal: true,
					Remedy: "The others do not refer to the new one, so drop that and run pulumi up.",
				}}
			}
		}
		return tree.Put(mark, "", access)
	})
}
