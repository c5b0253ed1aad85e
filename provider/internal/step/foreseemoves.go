package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/relocate"
)

// foreseeVolumes says which hosts will move, and refuses a move that cannot work.
func (v Review) foreseeVolumes(ctx context.Context, r *Run, verdict *Verdict) error {
	t := v.Volumes
	s, err := t.see(ctx, r.Kube, v.Servers.found, &jobWatch{})
	if apierrors.IsForbidden(err) {
		verdict.Refusal = lacksRights("to move data", moveRights)
		return nil
	} else if err != nil {
		return err
	}
	due, needs := t.Due(s), t.Movable(s)
	none := func(meets func(relocate.Need) bool) guard.Finding {
		return guard.Finding{IsHarmless: !slices.ContainsFunc(due, meets), Text: verdict.Findings[v.Servers.ClassFact].Text}
	}
	verdict.Findings[v.Servers.ClassFact] = none(func(n relocate.Need) bool { return n.IsClass })
	verdict.Findings["storage.size"] = none(func(n relocate.Need) bool { return n.IsSmaller })
	verdict.Findings["zones"] = none(func(n relocate.Need) bool { return n.IsPin })
	if s.Move != nil {
		verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, "finishes or undoes the move of "+s.Move.Host)
		needs = slices.DeleteFunc(needs, func(n relocate.Need) bool { return n.Host == s.Move.Host })
	}
	var copied, rebuilt []string
	for _, need := range needs {
		if need.IsPin {
			rebuilt = append(rebuilt, need.Host)
		} else {
			copied = append(copied, need.Host)
		}
	}
	if copied != nil {
		verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, "stops "+plan.Some(copied)+" in turn, and copies the data to a new volume")
	}
	if rebuilt != nil {
		verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, "moves "+plan.Some(rebuilt)+" to another zone in turn, filling each from a peer")
	}
	if needs == nil {
		return nil
	}
	if verdict.Refusal, err = v.requireRights(ctx, r, "to move data", moveRights); verdict.Refusal != nil || err != nil || s.Move != nil {
		return err
	}
	problem, err := t.obstruct(ctx, r, s, needs)
	if problem != "" {
		verdict.Refusal = errors.New(sentence(problem))
	}
	return err
}

// foreseeKeeper adds a move to another Keeper to the verdict, including one that a killed update began. That gives both Keeper
// and the servers a new revision.
func (v Review) foreseeKeeper(ctx context.Context, r *Run, verdict *Verdict) error {
	t := v.KeeperMove
	if t == nil {
		return nil
	}
	s, err := t.see(ctx, r.Kube, v.Servers.found)
	if err != nil || !t.Wanted.IsDue(s, t.isManaged()) {
		return err
	}
	verdict.RepairsKeeper, verdict.StartsAll = true, true
	verdict.Forecast.Repairs = append(verdict.Forecast.Repairs, "stops every server, and makes their replicated tables again in an empty Keeper. Queries and inserts fail until that is done")
	verdict.Refusal, err = v.requireRights(ctx, r, "to move to another Keeper", keeperMoveRights)
	return err
}

func (v Review) requireRights(ctx context.Context, r *Run, purpose string, rights []live.Right) (refusal, _ error) {
	if !v.MayTry {
		return nil, nil
	}
	lacking, err := r.Kube.Lacks(ctx, rights)
	if len(lacking) == 0 {
		return nil, err
	}
	return lacksRights(purpose, lacking), nil
}

func lacksRights(purpose string, rights []live.Right) error {
	var names []string
	for _, right := range rights {
		names = append(names, right.String())
	}
	return fmt.Errorf("%s, the Kubernetes provider's login needs these rights: %s. Grant them for this update. No server has been touched", purpose, strings.Join(names, ", "))
}
