// Package keeperverify is the Job that waits until every Keeper member serves. The operator waits only until each has started.
package keeperverify

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh
var folder embed.FS

type settings struct {
	Members []string `env:"MEMBERS"`
	Seconds int      `env:"TIMEOUT"`
	// Failure is why the operator has given up, if it has.
	Failure string `env:"FAILURE,optional"`
	RerunOn []string
}

// Job runs after each change to the Keeper's installation.
func Job(k *spec.KeeperInstallation) kube.Object {
	jobs, timeout := lib.ForKeeper(k), k.Timeout.Or(lib.ShortWait)
	given := settings{Seconds: int(timeout.Seconds()), Failure: kube.KeeperFailure, RerunOn: []string{kube.KeeperTaskID, kube.KeeperApplied}}
	for _, node := range names.KeeperNodes(k) {
		given.Members = append(given.Members, node.Host)
	}
	return jobs.Job(jobs.Pod("verify", lib.Build(folder, given)), timeout+lib.Margin, keeper.AddressInputs(k)...)
}
