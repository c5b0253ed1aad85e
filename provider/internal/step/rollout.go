package step

import (
	"cmp"
	"context"

	"k8s.io/apimachinery/pkg/types"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// rolloutWatch follows the operator's work on a revision of the servers.
type rolloutWatch struct {
	wanted plan.Wanted
	// explained has, for each pod, its restart count when the wait began. Crashes of containers up to that number are ignored. It
	// is nil before the first round.
	explained map[types.UID]int32
	users     usersWatch
	loading   loadingWatch
}

func (w *rolloutWatch) look(ctx context.Context, r *Run) (catalog.Workload, plan.Plan, error) {
	found, err := catalog.ReadWorkload(ctx, r.Kube, w.wanted.Layout)
	if err != nil {
		return found, plan.Plan{}, err
	}
	known := plan.Circumstances{Crash: w.crash(ctx, r.Kube, found), IsMending: r.isMending()}
	if found.Installation != nil {
		if known.AwaitsUndoing, err = found.Installation.AwaitsUndoing(ctx, r.Kube); err != nil {
			return found, plan.Plan{}, err
		}
	}
	p := plan.Rollout(w.wanted, found, known)
	if o := w.users.look(ctx, r, found); o != nil && (p.IsDone() || !p.WaitsFor.IsFinal) {
		p.WaitsFor = o
	}
	if !p.IsDone() && !p.WaitsFor.IsFinal && !known.IsMending {
		p.WaitsFor = cmp.Or(w.loading.look(ctx, r.Kube, w.wanted, found), p.WaitsFor)
	}
	return found, p, nil
}

// crash finds a server that has crashed on this revision. A container that existed when the wait began proves nothing: the cause may have
// been fixed since, or the operator may have stopped it. In a new pod, the first container's crash is ignored too, so it gets one more try.
func (w *rolloutWatch) crash(ctx context.Context, k *live.Kube, found catalog.Workload) *catalog.Crash {
	if w.explained == nil {
		w.explained = map[types.UID]int32{}
		for _, pod := range found.Pods {
			w.explained[pod.UID] = pod.Server().RestartCount
		}
	}
	for _, pod := range found.Pods {
		if ended, _ := pod.LastEnd(); ended > w.explained[pod.UID] && pod.Digest() == w.wanted.PodDigest && !pod.IsReady() {
			if crash := catalog.ReadCrash(ctx, k, pod, w.wanted.TaskID); crash != nil {
				return crash
			}
		}
	}
	return nil
}

// Logins waits until the servers accept a revision's passwords. The connection Secrets are updated straight
// after this Step, and not before.
type Logins struct {
	plan.Wanted
	UsersDigest string `json:"usersDigest"`
	IsSecure    bool   `json:"isSecure,omitempty"`
	// IsFirst is set for a new cluster, whose Secrets were made with the right passwords.
	IsFirst bool `json:"isFirst,omitempty"`
}

// Apply implements the task.
func (l Logins) Apply(ctx context.Context, r *Run) error {
	if l.IsFirst || l.IsPaused {
		return nil
	}
	watch := rolloutWatch{wanted: l.Wanted}
	return r.until(ctx, l.Prefix, func() (plan.Plan, error) {
		found, rollout, err := watch.look(ctx, r)
		if err != nil || found.Installation == nil {
			return rollout, err
		}
		// A server keeps its old ports until it restarts, so it may not answer yet.
		servers, err := r.logIn(ctx, l.Name, l.IsSecure)
		if err != nil {
			return rollout, err
		}
		p := plan.Logins(found, catalog.Ask(ctx, servers, found.Running(l.Hosts()), func(ctx context.Context, server live.SQL) (bool, error) {
			digest, err := catalog.ReadUsersDigest(ctx, server)
			return digest == l.UsersDigest, err
		}), "has not loaded the new users")
		// During a reconcile, report the operator's progress, as that is what the hosts are waiting for.
		if !p.IsDone() && !rollout.IsDone() {
			p.WaitsFor = rollout.WaitsFor
		}
		p.Actions = append(p.Actions, rollout.Actions...)
		return p, nil
	})
}
