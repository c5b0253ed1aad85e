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

// Defaults holds what the review needs to check whether a default would break something that the cluster does now, or
// open something that is closed now.
type Defaults struct {
	// OpensClientPorts and WithholdsEngines are set only if that behaviour comes from a default, and the user has not chosen it.
	OpensClientPorts, WithholdsEngines bool
	GrantsEngines                      bool
	// LackingEngines are as in spec.Cluster.
	LackingEngines []string
	// ScrapeNamespace is the default of monitoring.scrapeNamespace. It is empty if the user has set that input, or if monitoring is off.
	ScrapeNamespace string
	// Stack is project/stack/. The owner of each ClickHouseUser in this stack starts with it.
	Stack string
	// Filtered has the tables in the rowFilters of each user that has any.
	Filtered map[string][]catalog.Table
}

// review returns a refusal that tells the user which line to add, or "". converts is set if the update converts the unreplicated tables.
func (d Defaults) review(ctx context.Context, r *Run, e *Edit, converts bool) (refusal string, err error) {
	if d.OpensClientPorts {
		if refusal, err = overruledPolicy(ctx, r.Kube, e); refusal != "" || err != nil {
			return refusal, err
		}
	}
	running := e.found.Installation
	// An installation that defines the engines role already runs with these defaults. One that is being adopted does not have the plugin's
	// user, so its servers cannot be asked.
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

// scrapersShutOut returns a refusal if the default scrape namespace does not exist. It returns "" if the plugin cannot read namespaces.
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

// newlyHidden returns a refusal if row filters would hide a table that their user reads now. It ignores hosts that do not answer. That is
// safe: a table that it misses shows the user no rows, so nothing leaks.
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

// ReviewFilters refuses a ClickHouseUser's row filters if they would hide tables that the user reads now. listed are
// the tables that the filters name.
func (u User) ReviewFilters(ctx context.Context, r *Run, listed []catalog.Table) (refusal string, _ error) {
	defer r.logOut()
	found, err := u.find(ctx, r.Kube)
	if err != nil {
		return "", err
	}
	return newlyHidden(ctx, r, found, map[string][]catalog.Table{u.Name: listed})
}
