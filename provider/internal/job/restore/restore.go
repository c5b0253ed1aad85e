// Package restore is the Job that fills an empty cluster from a backup, once.
package restore

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	lib.Transfer
	// HostPrefix and Replicas are the settings of hosts.sh that Transfer lacks.
	HostPrefix string `env:"HOST_PREFIX"`
	Replicas   int    `env:"REPLICAS"`
	HasKeeper  bool   `env:"HAS_KEEPER"`
	// DatabasesPath and Collection make a Replicated database as the Step for the input databases does.
	DatabasesPath string      `env:"DATABASES_PATH"`
	Collection    string      `env:"COLLECTION"`
	Timeout       int         `env:"TIMEOUT"`
	Series        spec.Series `env:"SERIES"`
	Backup        string      `env:"BACKUP"`
	// Source tells this restore from another. The cluster keeps it in OwnDatabase, so its digest never changes.
	Source      string `env:"SOURCE"`
	OwnDatabase string `env:"OWN_DATABASE"`
}

// Job does nothing on a cluster that it has filled before.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("restore", lib.Build(folder, settings{
		Transfer: lib.TransferOf(c, c.RestorePlace(), c.Restore.Databases), Series: c.Version.Series(), Backup: c.Restore.Backup,
		Source: kube.Sum(c.RestorePlace().URL(), c.Restore.Backup, c.Restore.Databases), OwnDatabase: spec.OwnDatabase,
		HostPrefix: lib.HostsOf(c).Prefix, Replicas: c.Replicas, HasKeeper: c.HasKeeper(), Timeout: int(c.Wait().Seconds()),
		DatabasesPath: names.Of(c).DatabasesPath(), Collection: spec.ClusterCollection,
	}))
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), append(lib.TransferInputs(c, "restore"), spec.KeeperInputs...)...)
}
