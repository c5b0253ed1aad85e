package backup

import (
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Running is the settings that describe the running cluster. The next update reads them from RunningConfigMap.
type Running struct {
	lib.Transfer
	Replicas int `env:"REPLICAS"`
	// ID ends the name of each of this cluster's backups.
	ID string `env:"ID"`
}

func runningOf(c *spec.Cluster) Running {
	return Running{lib.TransferOf(c, c.BackupPlace(), c.Backup.Databases), c.Replicas, kube.ClusterID}
}

// RunningConfigMap says how the running cluster is backed up. It is written last, so the next update finds it as this one left the servers.
func RunningConfigMap(c *spec.Cluster) kube.Object {
	data := lib.Env(runningOf(c))
	if data["CAN_BACK_UP"] = "true"; c.Paused {
		data["CAN_BACK_UP"] = ""
	}
	return lib.Record(c, names.Of(c).Backup(), data, append(inputs(c), "paused")...)
}

// LastRunConfigMap says which runId has had its backup, so that an update which mends a failed one does not take another.
func LastRunConfigMap(c *spec.Cluster) kube.Object {
	return lib.Record(c, names.Of(c).BackupRun(), map[string]string{"LAST_RUN": kube.Sum(c.Backup.RunID)}, "backup.runId")
}
