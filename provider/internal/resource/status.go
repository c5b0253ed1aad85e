package resource

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/outputs"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// health is the result of the survey that ends every update.
type health struct {
	// step fails if the survey has found a fault.
	step *child.Step
	// first is the Step that takes a backup before the update, or nil.
	first *child.Step
	step.Findings
	// isKnown is false in a preview of a change, and in a preview that cannot read the cluster.
	isKnown bool
}

// survey looks at the cluster once the earlier Steps have run.
func survey(children *child.Set, look step.Survey, reads []rule.Path, revision *child.Revision, task step.Health, earlier ...*child.Step) (h health) {
	h.Phase = contract.Installing
	_, hasRun := children.HasRun(earlier...)
	taskID, isKnown := children.Await(revision.TaskID)
	problem := ""
	if hasRun && isKnown {
		look.TaskID = taskID.(string)
		hasLooked, err := children.Look(lookLimit, reads, func(ctx context.Context, r *step.Run) (err error) {
			h.Findings, err = look.Take(ctx, r)
			return err
		})
		// An update must return a known status, even if its provider only renders files or skips an unreachable cluster.
		h.isKnown = hasLooked && err == nil || children.Renders() || !children.Preview()
		if err != nil && children.Preview() {
			children.Warn("An update would fail now. " + err.Error())
		} else if err != nil {
			problem = err.Error()
		}
	}
	h.step = children.StepWithProblem("health", rule.Derive[step.Task](task, "name", "paused"), problem, child.After(asResources(earlier)...), gateLimit)
	return h
}

// surveyCluster runs the survey and shows the warnings: the survey's own, those of the Steps in noting, and those that the Steps which
// change tables stored in the Lease. update changes whenever one of the earlier Steps runs.
func surveyCluster(c *spec.Cluster, children *child.Set, revision *child.Revision, noting []*child.Step, update pulumi.StringOutput, earlier ...*child.Step) health {
	wanted := wantedServers(c)
	look := step.Survey{Wanted: wanted.Value, IsSecure: c.RequiresTLS(), HasKeeper: c.HasKeeper(), Converts: c.ReplicateTables, IsRestored: c.Restore != nil}
	look.FilteredUsers, _ = c.FilteredUsers()
	if k := c.ManagedKeeper(); k != nil {
		look.Members = new(wantedMembers(k).Value.Layout)
	}
	if c.Backup != nil {
		look.Backups = &plan.Backups{Collections: server.ConfigOf(c).Collections(), IsPrivate: c.KeepsBackupsPrivate()}
	}
	children.Provide(kube.EarlierSteps, update)
	h := survey(children, look, wanted.Reads, revision, step.Health{Lease: names.Of(c).Lease(), Update: kube.EarlierSteps}, earlier...)
	ofSteps, hasRun := children.HasRun(append(noting, h.step)...)
	h.Warnings, h.isKnown = slices.Concat(ofSteps, h.Warnings), h.isKnown && hasRun
	showWarnings(children, h.Warnings, quotedInWarnings(c)...)
	return h
}

func quotedInWarnings(c *spec.Cluster) []rule.Path {
	_, filters := c.FilteredUsers()
	return append(filters, "databases")
}

// showWarnings prints the warnings. If one of the inputs in quoted is secret, it prints a notice instead, as a
// warning could repeat that input.
func showWarnings(children *child.Set, warnings []string, quoted ...rule.Path) {
	const mostShown = 100
	if len(warnings) > 0 && children.Marks.Secret.Touches(quoted...) {
		warnings = []string{"There are warnings about tables or row filters. They are not shown here, as databases or rowFilters holds a secret."}
	}
	for _, warning := range warnings[:min(len(warnings), mostShown)] {
		children.Warn(warning)
	}
	if len(warnings) > mostShown {
		children.Warn("There are more warnings, which status.warnings lists.")
	}
}

// knownIf returns an output that is unknown unless isKnown is set. A value that depends on it is then unknown in a preview too.
func knownIf(children *child.Set, isKnown bool) pulumi.StringOutput {
	if !isKnown {
		return children.UnknownText()
	}
	return children.Text("")
}

// clusterStatus returns the output status. It is secret only if an input that it repeats is secret.
func clusterStatus(c *spec.Cluster, children *child.Set, h health, roleARN pulumi.StringOutput) pulumi.Output {
	planned := outputs.PlannedStatus(c)
	repeated := children.Text("", append(quotedInWarnings(c), "version")...)
	return pulumi.All(roleARN, child.Input(children, planned), repeated, knownIf(children, h.isKnown)).ApplyT(func(values []any) contract.ClusterStatus {
		status := planned.Value.With(h.Observed, h.Warnings)
		if status.Storage.RoleARN != nil {
			status.Storage.RoleARN = new(values[0].(string))
		}
		return status
	})
}
