// Package repair is the Job that fills each host that is on a new or an old volume, and takes removed hosts out of Keeper.
//
// It runs while the operator is at work, because the operator waits for such a host to be ready, and only this Job makes it so.
package repair

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	lib.Rollout
	ClaimName string `env:"CLAIM_NAME"`
	Secure    bool   `env:"SECURE"`
	Warnings  string `env:"WARNINGS"`
	// Databases are the Replicated ones of the inputs. Keeper may have records of them even if no host is left that knows.
	Databases     []string `env:"DATABASES,optional"`
	DatabasesPath string   `env:"DATABASES_PATH"`
	RerunOn       []string
}

// Job runs after each change to the installation.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	given := settings{
		Rollout: lib.RolloutOf(c), ClaimName: c.Storage.ClaimName, Secure: c.RequiresTLS(), Warnings: names.Of(c).Warnings(),
		DatabasesPath: names.Of(c).DatabasesPath(), RerunOn: []string{kube.Applied},
	}
	for _, d := range c.Databases {
		if *d.Engine == spec.ReplicatedEngine {
			given.Databases = append(given.Databases, d.Name)
		}
	}
	jobs := lib.ForCluster(c, marks)
	return jobs.ChangingJob(jobs.Pod("repair", lib.Build(folder, given)), c, server.InstallationInputs(c)...)
}
