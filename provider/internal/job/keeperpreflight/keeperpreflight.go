// Package keeperpreflight is the Job that runs Keeper's new image, before any member gets it.
package keeperpreflight

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh
var folder embed.FS

type settings struct {
	Series spec.Series `env:"SERIES"`
	// Input is the one that decides Keeper's version.
	Input  rule.Path `env:"INPUT"`
	Domain string    `env:"CLUSTER_DOMAIN"`
}

// Job also fails where a member's pod would not start.
func Job(k *spec.KeeperInstallation) kube.Object {
	jobs := lib.ForKeeper(k)
	pod := jobs.Pod("preflight", lib.Build(folder, settings{k.Version.Series(), k.Source("version"), k.ClusterDomain}))
	lib.ImitatePod(&pod, k.Pod)
	return jobs.Job(pod, k.Timeout.Or(lib.ShortWait), append(k.Reads("pod"), "clusterDomain")...)
}
