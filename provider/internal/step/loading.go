package step

import (
	"context"
	"slices"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// loadingWatch explains a host that its probe keeps out because a table has failed to load. The operator would wait for it in vain.
type loadingWatch struct {
	askedAt time.Time
	found   *plan.Obstacle
}

const (
	// Most hosts are ready before they would be asked.
	loadingInterval = 5 * time.Second
	// After an ordinary restart the probe lets such a host in, and the update should then go on to the other hosts. Verify fails it in the end.
	loadingPatience = 45 * time.Second
)

// look returns nil if it knows of no such host. What keeps it from asking is for the rest of the Step to report.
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
