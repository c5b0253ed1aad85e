package resource

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/backup"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/drill"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// runNow returns the Step for a runId, or nil. Its wait outlasts the Job's own deadline, so that the Job can say why it failed.
func runNow(c *spec.Cluster, children *child.Set, occasion step.Occasion, runID *string, input rule.Path, after ...pulumi.Resource) *child.Step {
	if runID == nil {
		return nil
	}
	task := step.RunNow{Cluster: c.Name, Occasion: occasion, Run: kube.Sum(runID)}
	return children.Step(string(occasion), rule.Derive[step.Task](task, "name", input), child.After(after...), child.Timeout(c.Wait()+2*lib.Margin))
}

// backUpFirst returns the Step that must succeed before the servers change, or nil.
func backUpFirst(c *spec.Cluster, children *child.Set, preflights []pulumi.Resource) *child.Step {
	if c.Backup == nil {
		return nil
	}
	return runNow(c, children, step.BackupFirst, c.Backup.RunID, "backup.runId", preflights...)
}

// saveRunID stores backup.runId in a ConfigMap, so that its backup is not taken twice. It comes after the
// revision, which waits for that backup.
func saveRunID(c *spec.Cluster, children *child.Set, revision pulumi.Resource) {
	if c.Backup != nil && c.Backup.RunID != nil {
		_, update := children.InPlace("backup-run", backup.LastRunConfigMap(c), child.After(revision))
		update()
	}
}

// runBackups registers the backups and the drills, adds the latest backup to h, and returns the children that it registered last. They come
// after the health check, so that no backup is taken of a half-filled cluster.
func runBackups(c *spec.Cluster, children *child.Set, h *health) []pulumi.Resource {
	if c.Backup == nil {
		return []pulumi.Resource{h.step}
	}
	last := []pulumi.Resource{children.Object("backup", backup.Schedule(c, children.Marks), child.After(h.step))}
	var backedUp, drilled *child.Step
	if !c.Paused {
		backedUp = runNow(c, children, step.BackupLast, c.Backup.RunID, "backup.runId", last...)
	}
	if wanted := c.Backup.Drill; wanted != nil {
		last = append(last, children.Object("drill", drill.Schedule(c, children.Marks), child.After(h.step)))
		if !c.Paused && wanted.RunID != nil {
			drilled = runNow(c, children, step.Drill, wanted.RunID, "backup.drill.runId", append(slices.Clone(last), backedUp)...)
			_, update := children.InPlace("drill-run", drill.LastRunConfigMap(c), child.After(drilled))
			last = append(last, update())
		}
	}
	_, update := children.InPlace("backup", backup.RunningConfigMap(c), child.After(h.step, backedUp, drilled))
	last = append(last, update())
	_, hasRun := children.HasRun(h.first, backedUp, drilled)
	if h.isKnown = h.isKnown && hasRun; h.isKnown && !c.Paused {
		lookAtBackups(c, children, h)
	}
	return last
}

func lookAtBackups(c *spec.Cluster, children *child.Set, h *health) {
	look := step.LastBackup{Layout: serversLayout(c), IsSecure: c.RequiresTLS(), KnowsHive: c.Version.AtLeast(24, 8, 0), HasDrill: c.Backup.Drill != nil, URL: c.PlaceURL("backup")}
	_, err := children.Look(lookLimit, slices.Concat(layoutInputs, c.StoreInputs(), []rule.Path{"tls", "version"}), func(ctx context.Context, r *step.Run) (err error) {
		h.Backup, err = look.Look(ctx, r)
		return err
	})
	var warnings []string
	if err != nil {
		warnings = []string{"status.backup may be incomplete: " + err.Error() + "."}
	}
	if b := h.Backup; b != nil && len(b.Lacks) > 0 {
		warnings = append(warnings, fmt.Sprintf("Backup %s is partial: it lacks %s. The runbook of the alert ClickHouseBackupPartial says what to do.", b.Name, plan.Some(b.Lacks)))
	}
	h.Warnings = append(h.Warnings, warnings...)
	showWarnings(children, warnings, quotedInWarnings(c)...)
}
