package step

import (
	"cmp"
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
)

// Defaults are the inputs that decide whether a default would stop what a cluster does now, or open what is closed.
type Defaults struct {
	// OpensClientPorts and WithholdsEngines are set if that is so only because the input is left out.
	OpensClientPorts, WithholdsEngines bool
	GrantsEngines                      bool
	// LackingEngines are as in spec.Cluster.
	LackingEngines []string
	// ScrapeNamespace is set if the servers have metrics, and only the default says who may read them.
	ScrapeNamespace string
	// Stack is project/stack/, with which the owner of a ClickHouseUser of the same program starts.
	Stack string
	// Filtered has the tables in the rowFilters of each user that has any.
	Filtered map[string][]catalog.Table
}

// review returns a refusal with the line to add, or nothing. converts is set if the update converts the plain tables.
func (d Defaults) review(ctx context.Context, r *Run, e *Edit, converts bool) (refusal string, err error) {
	if d.OpensClientPorts {
		if refusal, err = overruledPolicy(ctx, r.Kube, e); refusal != "" || err != nil {
			return refusal, err
		}
	}
	running := e.found.Installation
	// An installation that defines the role has these defaults already, and one that is being adopted has no login of ours.
	if running == nil || running.Spec.DefinesEngines() || !running.Spec.HasOwnLogin() {
		return d.usersWithoutEngines(running), nil
	}
	if _, replicas := running.Spec.Counts(); d.WithholdsEngines && replicas > 1 || d.LackingEngines != nil {
		answers, err := ask(ctx, r, e.found, catalog.ReadInventory)
		if err != nil {
			return "", err
		}
		if d.WithholdsEngines && replicas > 1 {
			refusal = plan.UnreplicatedInUse(answers, converts)
		}
		refusal = cmp.Or(refusal, plan.EnginesInUse(answers, d.LackingEngines))
	}
	if refusal = cmp.Or(refusal, d.usersWithoutEngines(running), d.scrapersShutOut(ctx, r.Kube)); refusal != "" {
		return refusal, nil
	}
	return newlyHidden(ctx, r, e.found, d.Filtered)
}

func (d Defaults) usersWithoutEngines(running *catalog.Installation) string {
	if running == nil || !d.GrantsEngines || running.Spec.GrantsEngines() {
		return ""
	}
	return plan.UsersWithoutEngines(running, d.Stack)
}

// scrapersShutOut says nothing if the plugin may not look.
func (d Defaults) scrapersShutOut(ctx context.Context, k *live.Kube) string {
	if d.ScrapeNamespace == "" {
		return ""
	}
	if found, err := live.Find[corev1.Namespace](ctx, k, live.Namespaces, d.ScrapeNamespace); found != nil || err != nil {
		return ""
	}
	return "monitoring.scrapeNamespace: only the namespace " + d.ScrapeNamespace + " may now read the metrics, and there is no such namespace. " +
		"Add this line to monitoring, here and on the operator:\n    scrapeNamespace: <the namespace of Prometheus>"
}

func overruledPolicy(ctx context.Context, k *live.Kube, e *Edit) (string, error) {
	policies, err := live.List[networkingv1.NetworkPolicy](ctx, k, live.NetworkPolicies, live.Selector{})
	planned := map[string]string{altinity.ServerLabel: e.Name}
	maps.Copy(planned, e.Pod.Labels)
	pods := []map[string]string{planned}
	for _, pod := range e.found.Pods {
		pods = append(pods, pod.Labels)
	}
	return plan.OverruledPolicy(policies, names.Cluster{Name: e.Name}.ServerPolicy(), pods), err
}

// newlyHidden goes by the hosts that answer. A table that it misses shows no rows, which leaks none.
func newlyHidden(ctx context.Context, r *Run, found catalog.Workload, filtered map[string][]catalog.Table) (string, error) {
	if len(filtered) == 0 {
		return "", nil
	}
	answers, err := ask(ctx, r, found, catalog.ReadFiltering)
	for _, user := range slices.Sorted(maps.Keys(filtered)) {
		for _, answer := range answers {
			if refusal := plan.NewlyHidden(answer.Value, user, filtered[user]); refusal != "" && r.IsDiscreet {
				return "rowFilters: a filter now hides every row of the other tables and views of its database. List each that its user reads, with the filter \"1\".", nil
			} else if refusal != "" {
				return refusal, nil
			}
		}
	}
	return "", err
}

// ReviewFilters refuses filters of a ClickHouseUser that would hide tables which it reads now. listed are their tables.
func (u User) ReviewFilters(ctx context.Context, r *Run, listed []catalog.Table) (refusal string, _ error) {
	defer r.logOut()
	found, err := u.find(ctx, r.Kube)
	if err != nil {
		return "", err
	}
	return newlyHidden(ctx, r, found, map[string][]catalog.Table{u.Name: listed})
}
