package resource

import (
	"context"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// lookLimit is the timeout of a read-only check that a component runs during an update.
const lookLimit = 5 * time.Minute

// editOf describes an installation as it will be applied.
func editOf(owner *spec.Installation, installation kube.Object, wanted plan.Wanted, classFact string, resourcesInput rule.Path) *step.Edit {
	next := spec.As[*catalog.Installation](installation.Content.Value)
	next.Annotations = installation.Annotations.Value
	pod := spec.As[corev1.PodTemplateSpec](altinity.PodCheck(owner, installation, wanted.ClaimName).Content.Value["template"])
	return &step.Edit{Wanted: wanted, Next: next, Pod: pod, ClassFact: classFact, ResourcesInput: string(resourcesInput)}
}

func keeperEdit(k *spec.KeeperInstallation) *step.Edit {
	return editOf(&k.Installation, keeper.Installation(k), wantedMembers(k).Value, guard.KeeperClassFact, k.Source("podResources"))
}

func defaultsOf(c *spec.Cluster, children *child.Set) step.Defaults {
	given := &children.Marks.Given
	d := step.Defaults{
		OpensClientPorts: !c.NetworkPolicy.Enabled && !given.Has("networkPolicy.enabled"),
		WithholdsEngines: c.WithholdsUnreplicatedEngines() && !given.Has("allowUnreplicatedTables"),
		GrantsEngines:    c.GrantsEngines(), Stack: children.StackAddress(), Filtered: map[string][]catalog.Table{},
		LackingEngines: c.LackingEngines(),
	}
	if c.Monitoring.Enabled && !given.Has("monitoring.scrapeNamespace") {
		d.ScrapeNamespace = c.Monitoring.ScrapeNamespace
	}
	for _, a := range c.Accounts() {
		if len(a.RowFilters) > 0 {
			d.Filtered[a.Name] = filteredTables(a)
		}
	}
	return d
}

func filteredTables(a *spec.Account) (tables []catalog.Table) {
	for key := range a.RowFilters {
		database, name := spec.SplitTableName(key)
		tables = append(tables, catalog.Table{Database: database, Name: name})
	}
	return tables
}

// review compares the edits with the running cluster once the preflights have passed, and passes the findings to the guard. It returns the
// lines that a preview should print. edits is called only if the cluster can be read, and reads are the inputs that it uses.
func review(children *child.Set, guarded guard.Inputs, preflights []pulumi.Resource, reads []rule.Path, edits func() step.Review) (forecast []string, verdict step.Verdict, _ error) {
	children.AwaitAll(preflights...)
	hasLooked, err := children.Look(lookLimit, reads, func(ctx context.Context, r *step.Run) (err error) {
		edit := edits()
		_, edit.MayTry = children.CanLook()
		verdict, err = edit.Take(ctx, r)
		return err
	})
	switch canLook, _ := children.CanLook(); {
	case err != nil && !children.Preview():
		return nil, verdict, err
	case err != nil:
		forecast = []string{"This preview cannot look at the cluster, so it does not say what restarts: " + err.Error() + "."}
	case !hasLooked && canLook:
		forecast = []string{"This preview does not say what restarts, as some inputs are not known yet."}
	case !hasLooked:
	case verdict.Refusal != nil:
		return nil, verdict, verdict.Refusal
	case verdict.Obstacle != nil && !children.Preview():
		return nil, verdict, verdict.Obstacle
	default:
		forecast = verdict.Forecast.Lines()
		if verdict.Obstacle != nil {
			forecast = append(forecast, "The update will stop unless this program fixes the following first. "+verdict.Obstacle.Error())
		}
		if verdict.Loss != "" {
			forecast = append(forecast, verdict.Loss)
		}
		guarded.Tell(verdict.Findings)
		return forecast, verdict, children.Err()
	}
	// The review has not run, and only the PVCs can show whether naming a storage class for the first time is harmful. So treat it as
	// harmless: a preview leaves the check to the update, and rendered files have no PVCs.
	guarded.Tell(map[string]guard.Finding{guard.ServersClassFact: {IsHarmless: true}, guard.KeeperClassFact: {IsHarmless: true}})
	return forecast, verdict, children.Err()
}

// foretell prints the forecast in a preview, if the update would change the revision.
func foretell(children *child.Set, revision *child.Revision, forecast []string) {
	if _, isUnchanged := children.Await(revision.TaskID); children.Preview() && !isUnchanged {
		for _, line := range forecast {
			children.Inform(line)
		}
	}
}
