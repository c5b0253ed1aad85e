package step

import (
	"context"
	"slices"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// loadingWatch finds a host whose readiness probe fails because a table has failed to load. The operator would wait
// for that host without saying why.
type loadingWatch struct {
	askedAt time.Time
	found   *plan.Obstacle
}

const (
	// loadingInterval is the time before the first query, and between queries. Most hosts are ready before the first.
	loadingInterval = 5 * time.Second
	// loadingPatience is how long such a host may stay unready. After an ordinary restart the probe does pass, and the update should go on
	// to the other hosts. Verify reports the failed table in the end.
	loadingPatience = 45 * time.Second
)

// look returns the obstacle of such a host, or nil. It ignores errors, because the rest of the Step reports a host that cannot be reached.
func (w *loadingWatch) look(ctx context.Context, k *live.Kube, wanted plan.Wanted, found catalog.Workload) *plan.Obstacle {
	hosts := slices.DeleteFunc(found.Running(wanted.Hosts()), func(host string) bool {
		return found.Pod(host).IsReady() || found.Pod(host).Digest() != wanted.PodDigest
	})
	if len(hosts) == 0 || found.Installation == nil || w.askedAt.IsZero() {
		*w = loadingWatch{askedAt: time.Now()}
	}
	if time.Since(w.askedAt) < loadingInterval {
		return w.found
	}
	ctx, cancel := context.WithTimeout(ctx, loadingInterval)
	defer cancel()
	defer func() { w.askedAt = time.Now() }()
	servers, err := catalog.OpenServers(ctx, k, wanted.Name, found.Installation.Spec.RequiresTLS())
	if err != nil {
		return w.found
	}
	defer servers.Close()
	w.found = nil
	for _, answer := range catalog.Ask(ctx, servers, hosts, catalog.ReadLoading) {
		if answer.Value.Failed != nil {
			w.found = new(plan.NotLoaded(answer.Host, answer.Value))
			w.found.IsFinal, w.found.Patience = false, loadingPatience
			break
		}
	}
	return w.found
}
