package step

import (
	"context"
	"errors"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/mend"
)

// foresee works out what Mend would do to the running hosts, and adds it to the forecast. A repair in the forecast makes a new revision, so
// it is carried out even by an update with no edit.
func (v Review) foresee(ctx context.Context, r *Run, verdict *Verdict) error {
	e := v.Servers
	running, layout := &e.found.Installation.Spec, e.Layout
	layout.Shards, layout.Replicas = running.Counts()
	if e.IsPaused {
		return nil
	}
	tables := v.Tables
	tables.HasKeeper = running.KeeperHosts() != nil
	staying := slices.DeleteFunc(layout.Hosts(), func(host string) bool { return !slices.Contains(e.Hosts(), host) })
	c, memory := tables.clusterOf(e.Layout, e.found, staying), mend.NewMemory("")
	held, err := live.Find[coordinationv1.Lease](ctx, r.Kube, live.Leases, names.Cluster{Name: e.Name}.Lease())
	if err != nil {
		return err
	}
	if c.IsSettled = true; held != nil && isOwnedBy(held, e.found.Installation) {
		c.Volumes = volumesIn(held)
	}
	servers, err := r.logIn(ctx, e.Name, running.RequiresTLS())
	if errors.Is(err, catalog.ErrNoLogin) {
		// The Secret with the plugin's credentials is missing. This update may recreate it, so do not fail.
		return nil
	} else if err != nil {
		return err
	}
	if verdict.RepairsKeeper {
		// Keeper needs repair, and a query that uses it would hang for a long time. So read the hosts without it.
		tables.HasKeeper, tables.Databases = false, nil
		c.HasKeeper = false
	}
	tables.see(ctx, servers, c, memory)
	var problem string
	verdict.Forecast.Converts, problem = c.Foresee(layout.Replicas)
	verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, c.Repairs()...)
	unready := slices.DeleteFunc(e.found.Running(staying), func(host string) bool { return e.found.Pod(host).IsReady() || !running.KeepsUsersInKeeper() })
	if slices.ContainsFunc(catalog.Ask(ctx, servers, unready, catalog.MissesUsers), func(answer catalog.Answer[bool]) bool { return answer.Value }) {
		verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, "puts the users and row policies that SQL made back into Keeper")
	}
	switch o := c.Next(memory).WaitsFor; {
	case problem != "" && (layout.Replicas < e.Replicas || !tables.HasKeeper):
		// Stop now. Nothing has changed yet, so the user can undo the edit without an allowChanges token.
		verdict.Obstacle = errors.New(sentence(problem))
	case o != nil && o.IsFinal:
		verdict.Forecast.Stops = r.describe(*o)
	}
	return nil
}
