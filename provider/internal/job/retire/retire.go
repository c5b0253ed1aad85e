// Package retire is the Job that lets no running replica go before another has fetched all its parts.
package retire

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
	lib.Hosts
	Name      string `env:"NAME"`
	Namespace string `env:"NAMESPACE"`
	ClaimName string `env:"CLAIM_NAME"`
	Seconds   int    `env:"TIMEOUT"`
	RerunOn   []string
}

// Job runs before the installation changes. It does nothing unless that has more replicas than the inputs.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("retire", lib.Build(folder, settings{
		Hosts: lib.HostsOf(c), Name: c.Name, Namespace: c.Namespace, ClaimName: c.Storage.ClaimName, Seconds: int(c.Wait().Seconds()),
		// An update that failed may have added a replica since this Job last ran.
		RerunOn: []string{kube.TaskID},
	}))
	lib.TrustFormerCA(&pod)
	lib.MountLive(&pod, "live", names.Of(c).LiveConfig())
	return jobs.ChangingJob(pod, c, "namespace", "clusterName", "shards", "replicas", "storage.claimName")
}
