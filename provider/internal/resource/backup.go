package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// backUpFirst returns the Job that must succeed before the servers change, or nil.
func backUpFirst(c *spec.Cluster, children *child.Set, preflights []pulumi.Resource) pulumi.Resource {
	if c.Backup == nil || c.Backup.RunID == nil {
		return nil
	}
	return children.Disposable("backup-first", render.BackupFirst(c, children.Marks), child.After(preflights...), jobTimeout(c.Wait()))
}

// recordRun follows the revision, which follows that Job.
func recordRun(c *spec.Cluster, children *child.Set, revision pulumi.Resource) {
	if c.Backup != nil && c.Backup.RunID != nil {
		_, update := children.InPlace("backup-run", render.RunRecord(c), child.After(revision))
		update()
	}
}

// fillAndBackUp follows the verify Job, so that no backup is taken of a cluster that is half filled. It returns its last steps.
func fillAndBackUp(c *spec.Cluster, children *child.Set, last pulumi.Resource) []pulumi.Resource {
	run := func(isDue bool, role string, job func(*spec.Cluster, *rule.Marks) render.Object) {
		if isDue && !c.Paused {
			last = children.Disposable(role, job(c, children.Marks), child.After(last), jobTimeout(c.Wait()))
		}
	}
	run(c.Restore != nil, "restore", render.Restore)
	run(children.Marks.Given.Has("databases"), "databases", render.Databases)
	if c.Backup == nil {
		return []pulumi.Resource{last}
	}
	run(c.Backup.RunID != nil, "backup-last", render.BackupLast)
	run(c.Backup.RunID != nil, "prune", render.Prune)
	_, updateRecord := children.InPlace("backup", render.BackupRecord(c), child.After(last))
	steps := []pulumi.Resource{updateRecord()}
	if c.Backup.Schedule != nil {
		steps = append(steps, children.Object("backup", render.BackupSchedule(c, children.Marks), child.After(last)))
	}
	return steps
}
