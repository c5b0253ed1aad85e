package step

import (
	"context"
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Edit is an installation as an update will apply it.
type Edit struct {
	plan.Wanted
	Next *catalog.Installation
	// Pod is a host's pod, with what the operator adds filled in as far as Kubernetes needs to admit it.
	Pod corev1.PodTemplateSpec
	// ClassFact is the guard's key for the storage class. ResourcesInput is the path of the input podResources.
	ClassFact, ResourcesInput string

	found  catalog.Workload
	effect plan.Effect
}

// Review compares what an update will apply with what runs, before anything changes. It changes nothing itself.
type Review struct {
	// Servers is nil for a standalone Keeper, and Keeper is nil for a cluster with no managed Keeper.
	Servers, Keeper *Edit
	Tables          Tables
	Defaults        Defaults
	// Volumes and KeeperMove are the tasks that move a cluster. The second is nil if it has no Keeper.
	Volumes    MoveVolumes
	KeeperMove *MoveKeeper
	// MayTry allows requests other than plain reads, such as a dry run. It is false in a preview that has no witness, and so cannot be sure
	// that it has reached the right cluster.
	MayTry bool
}

// Verdict is what a Review has found.
type Verdict struct {
	// Findings are for the guard, by the key of its fact.
	Findings map[string]guard.Finding
	Forecast plan.Forecast
	// RepairsKeeper is set if the operator has to reconcile Keeper again.
	RepairsKeeper bool
	// StartsAll is set if no server will be running when the installation changes.
	StartsAll bool
	// Loss describes the data on the shards that are removed. It is empty if no shard is removed.
	Loss string
	// Refusal stops a preview and an update.
	Refusal error
	// Obstacle stops an update. It does not stop a preview, because the same program may be about to fix the cause.
	Obstacle error
}

// Take runs the review. It returns an error only if it could not read the cluster. Refusals are in the verdict.
func (v Review) Take(ctx context.Context, r *Run) (verdict Verdict, err error) {
	verdict.Findings = map[string]guard.Finding{}
	edits := slices.DeleteFunc([]*Edit{v.Servers, v.Keeper}, func(e *Edit) bool { return e == nil })
	for _, e := range edits {
		if e.found, err = catalog.ReadWorkload(ctx, r.Kube, e.Layout); err != nil {
			return verdict, err
		}
		e.effect = plan.EffectOf(e.Wanted, e.Next, e.found)
		bound := plan.BoundOtherwise(e.Wanted, e.found)
		verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, plan.OperatorsRepairs(e.Wanted, e.found)...)
		verdict.Findings[e.ClassFact] = guard.Finding{IsHarmless: bound == "", Text: bound}
	}
	verdict.Forecast.HidesNames, verdict.Forecast.IsNew = r.IsDiscreet, edits[0].found.Installation == nil
	if e := v.Keeper; e != nil {
		verdict.Forecast.Keeper, verdict.Forecast.Members = e.effect, e.Replicas
		verdict.RepairsKeeper = plan.OperatorsRepairs(e.Wanted, e.found) != nil
	}
	if e := v.Servers; e != nil {
		verdict.Forecast.SwitchesFetches = e.found.Installation != nil && e.found.Installation.Spec.FetchesOverTLS() != e.Next.Spec.FetchesOverTLS()
		if verdict.Forecast.Servers = e.effect; !e.IsPaused {
			verdict.Forecast.Replicas = e.Replicas
		}
		if err := v.reviewServers(ctx, r, &verdict); err != nil {
			return verdict, err
		}
	}
	if verdict.Obstacle == nil {
		verdict.Obstacle = v.admit(ctx, r, edits)
	}
	return verdict, nil
}

func (v Review) reviewServers(ctx context.Context, r *Run, verdict *Verdict) error {
	defer r.logOut()
	refusal, err := v.Defaults.review(ctx, r, v.Servers, v.Tables.Converts && !v.Servers.IsPaused)
	if refusal != "" {
		verdict.Refusal = errors.New(refusal)
	}
	if running := v.Servers.found.Installation; refusal != "" || err != nil || running == nil || !running.Spec.HasOwnLogin() {
		return err
	}
	if refusal := plan.ReturningShard(v.Servers.Layout, v.Servers.found, v.Tables.AllowChanges); refusal != "" {
		verdict.Refusal = errors.New(refusal)
		return nil
	}
	verdict.StartsAll = len(v.Servers.found.Pods) == 0
	for _, look := range []func(context.Context, *Run, *Verdict) error{v.askServers, v.foreseeVolumes, v.foreseeKeeper, v.foresee} {
		if err := look(ctx, r, verdict); err != nil || verdict.Refusal != nil {
			return err
		}
	}
	return nil
}

// askServers logs in only for an edit that depends on what the servers hold.
func (v Review) askServers(ctx context.Context, r *Run, verdict *Verdict) error {
	e := v.Servers
	running, layout := &e.found.Installation.Spec, e.Layout
	layout.Shards, layout.Replicas = running.Counts()
	staying := e.Next.Spec.Users()
	removed := slices.DeleteFunc(running.Users(), func(user string) bool { return slices.Contains(staying, user) })
	leavesKeeper := running.KeepsUsersInKeeper() && !e.Next.Spec.KeepsUsersInKeeper()
	if len(removed) == 0 && layout.Shards <= e.Shards && !leavesKeeper {
		return nil
	}
	servers, err := r.logIn(ctx, e.Name, running.RequiresTLS())
	if err != nil {
		return err
	}
	hosts := e.found.Running(layout.Hosts())
	if len(removed) > 0 {
		if problem := plan.NeededDefiner(removed, catalog.Ask(ctx, servers, hosts, catalog.ReadDefiners)); problem != "" {
			verdict.Refusal = errors.New("users: " + problem)
		}
	}
	if layout.Shards > e.Shards {
		loss := r.lossOf(ctx, servers, layout, e.Shards)
		verdict.Loss = "What goes with the shards that are removed: " + loss.Text + "."
		verdict.Findings["shards"] = guard.Finding{IsHarmless: loss.IsNone, Text: verdict.Loss}
	}
	if leavesKeeper {
		counts := catalog.Ask(ctx, servers, hosts, catalog.CountSQLEntities)
		hasSome := slices.ContainsFunc(counts, func(answer catalog.Answer[int]) bool { return answer.Err != nil || answer.Value > 0 })
		verdict.Findings[guard.SQLUsersFact] = guard.Finding{IsHarmless: len(counts) > 0 && !hasSome}
	}
	return nil
}
