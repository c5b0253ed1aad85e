package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

// Survey checks the cluster's health at the end of every update, including one with no edit. It changes nothing.
type Survey struct {
	plan.Wanted
	IsSecure, HasKeeper bool
	// Members are those of the cluster's own Keeper, or nil.
	Members *catalog.Layout
	// Converts is the input replicateTables.
	Converts bool
	// IsRestored is set if the cluster was filled from a backup.
	IsRestored    bool
	Backups       *plan.Backups
	FilteredUsers []string
}

// Findings are what a Survey has seen.
type Findings struct {
	contract.Observed
	Warnings []string
}

const (
	// downPatience is how long a host may be down. A pod that Kubernetes has just moved is back within seconds.
	downPatience = 15 * time.Second
	// differencePatience is how long replicas may differ. DDL reaches the hosts one after the other, so a
	// difference counts only if it lasts.
	differencePatience = 30 * time.Second
	mendHosts          = "Its events and its log say why. Once that is fixed, run pulumi up."
)

// Take fails if a host is down, or if a replica lacks a replicated table. It returns what it has seen even then.
func (s Survey) Take(ctx context.Context, r *Run) (seen Findings, _ error) {
	err := r.until(ctx, s.Prefix, func() (plan.Plan, error) {
		found, err := catalog.ReadWorkload(ctx, r.Kube, s.Layout)
		if err != nil {
			return plan.Plan{}, err
		}
		seen = Findings{Observed: s.observe(found)}
		if p := plan.Standing(s.Wanted, found, mendHosts); !p.IsDone() || s.IsPaused {
			return impatient(p), nil
		}
		if s.IsKeeper {
			return impatient(askMembers(ctx, r.Kube, s.Layout)), nil
		}
		servers, err := r.logIn(ctx, s.Name, s.IsSecure)
		if err != nil {
			return plan.Plan{}, err
		}
		p := s.judge(catalog.Ask(ctx, servers, s.Hosts(), s.examine), &seen)
		return p, s.warnOfMembers(ctx, r.Kube, &seen)
	})
	return seen, err
}

func impatient(p plan.Plan) plan.Plan {
	if !p.IsDone() {
		p.WaitsFor.Patience = downPatience
	}
	return p
}

func (s Survey) observe(found catalog.Workload) (seen contract.Observed) {
	seen.Phase = contract.Installing
	for _, host := range s.Hosts() {
		seen.Hosts = append(seen.Hosts, contract.HostStatus{Name: host, Ready: found.Pod(host).IsReady()})
	}
	if found.Installation == nil {
		return seen
	}
	switch seen.Endpoint = found.Installation.Status.Endpoint; found.Installation.Progress(s.TaskID, s.IsKeeper) {
	// AtWork counts as ready, because this revision has been verified. The operator reconciles it again when the operator
	// restarts, and for each ClickHouseUser.
	case catalog.Completed, catalog.AtWork:
		seen.Phase = contract.Ready
	case catalog.Aborted:
		seen.Phase = contract.Failed
	}
	if seen.Phase == contract.Ready && s.IsPaused {
		seen.Phase = contract.Paused
	}
	return seen
}

// examination is all that a Survey asks of one host.
type examination struct {
	loading   catalog.Loading
	vitals    catalog.Vitals
	inventory catalog.Inventory
	definers  []catalog.Definer
	filtering catalog.Filtering
	exposure  catalog.Exposure
	// failed continues a sentence that starts with the host's name.
	failed string
}

func (s Survey) examine(ctx context.Context, server live.SQL) (e examination, err error) {
	for _, question := range []struct {
		isDue  bool
		failed string
		ask    func()
	}{
		{true, "does not answer", func() { e.loading, err = catalog.ReadLoading(ctx, server) }},
		{true, "does not answer", func() { e.vitals, err = catalog.ReadVitals(ctx, server) }},
		{s.HasKeeper, "cannot reach Keeper", func() { err = catalog.ReachKeeper(ctx, server) }},
		{s.HasKeeper, "cannot list its tables", func() { e.inventory, err = catalog.ReadInventory(ctx, server) }},
		{true, "cannot list its views", func() { e.definers, err = catalog.ReadDefiners(ctx, server) }},
		{s.FilteredUsers != nil, "cannot list its row filters", func() { e.filtering, err = catalog.ReadFiltering(ctx, server) }},
		{s.Backups != nil, "cannot list its named collections and grants", func() { e.exposure, err = catalog.ReadExposure(ctx, server) }},
	} {
		if !question.isDue {
			continue
		}
		if question.ask(); err != nil {
			e.failed = question.failed
			return e, err
		}
	}
	return e, nil
}

func (s Survey) judge(answers []catalog.Answer[examination], seen *Findings) (p plan.Plan) {
	var faults, warnings []string
	var inventories []catalog.Answer[catalog.Inventory]
	for i, answer := range answers {
		e, host := answer.Value, &seen.Hosts[i]
		host.Version, host.LagSeconds, host.DiskUsedPercent = e.vitals.Version, e.vitals.Lag, e.vitals.DiskUsedPercent
		if e.loading.Failed != nil {
			p.WaitsFor = new(plan.NotLoaded(answer.Host, e.loading))
			continue
		}
		if answer.Err != nil {
			host.Ready = false
			p.WaitsFor = &plan.Obstacle{What: answer.Host + " " + e.failed, Err: answer.Err, Patience: downPatience, Remedy: mendHosts}
			if _, isUnreachable := errors.AsType[*live.UnreachableError](answer.Err); isUnreachable {
				p.WaitsFor.Remedy = plan.RouteRemedy
			}
			continue
		}
		inventories = append(inventories, catalog.Answer[catalog.Inventory]{Host: answer.Host, Value: e.inventory})
		leaks, idle := plan.FilterFaults(e.filtering, s.FilteredUsers)
		if warnings = append(warnings, idle...); leaks != nil {
			p.WaitsFor = leaking(leaks[0])
		}
		if s.Backups != nil {
			warnings = append(warnings, s.Backups.Gaps(e.exposure)...)
		}
		// After a restore, a view whose definer is missing was created by this package, so it is a fault and not just a warning.
		if missing := plan.MissingDefiners(e.definers); s.IsRestored {
			faults = append(faults, missing...)
		} else {
			warnings = append(warnings, missing...)
		}
	}
	if !p.IsDone() {
		return p
	}
	for shard := range slices.Chunk(inventories, s.Replicas) {
		compared := plan.Compare(s.Converts, shard)
		faults, warnings = append(faults, compared.Faults...), append(warnings, compared.Warnings...)
	}
	seen.Warnings = slices.Compact(slices.Sorted(slices.Values(warnings)))
	if faults != nil {
		p.WaitsFor = &plan.Obstacle{What: faults[0], Patience: differencePatience}
	}
	return p
}

// leaking returns the obstacle for a row filter that does not hold. The fault goes in Detail, where it can be hidden, because it names a
// user and a table from rowFilters, which may be secret.
func leaking(fault string) *plan.Obstacle {
	return &plan.Obstacle{What: "A row filter does not hold", Detail: fault, IsFinal: true}
}

// warnOfMembers warns of each Keeper member that is not ready. Keeper still serves, but another failure could cost it its quorum.
func (s Survey) warnOfMembers(ctx context.Context, k *live.Kube, seen *Findings) error {
	if s.Members == nil {
		return nil
	}
	pods, err := catalog.ReadPods(ctx, k, *s.Members)
	for _, member := range s.Members.Hosts() {
		if err == nil && !pods[catalog.PodOf(member)].IsReady() {
			seen.Warnings = append(seen.Warnings, fmt.Sprintf("Keeper member %s is not ready: see the events and the log of its pod.", member))
		}
	}
	return err
}
