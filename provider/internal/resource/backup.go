package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/backup"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// backUpFirst returns the Job that must succeed before the servers change, or nil.
func backUpFirst(c *spec.Cluster, children *child.Set, preflights []pulumi.Resource) *child.Step {
	if c.Backup == nil || c.Backup.RunID == nil {
		return nil
	}
	return runJob(children, "backup-first", backup.BeforeUpdate(c, children.Marks), c.Wait(), preflights...).Step
}

// saveRunID saves backup.runId once its backup is complete, so that the backup is not taken twice. The revision waits for that backup.
func saveRunID(c *spec.Cluster, children *child.Set, revision pulumi.Resource) {
	if c.Backup != nil && c.Backup.RunID != nil {
		_, update := children.InPlace("backup-run", backup.LastRunConfigMap(c), child.After(revision))
		update()
	}
}
