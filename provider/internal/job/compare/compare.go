// Package compare is the Job that makes a green update mean that every replica has every replicated table of its shard.
// It warns of the other ways in which replicas differ.
package compare

import (
	"embed"
	"strings"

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
	Namespace string `env:"NAMESPACE"`
	Secure    bool   `env:"SECURE"`
	ClaimName string `env:"CLAIM_NAME"`
	Warnings  string `env:"WARNINGS"`
	// Converts is the input replicateTables, on which the remedy for a plain table depends.
	Converts bool `env:"CONVERTS"`
	RerunOn  []string
}

// Job runs whenever one that may make or change a table has run.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("compare", lib.Build(folder, settings{
		Hosts: lib.HostsOf(c), Namespace: c.Namespace, Secure: c.RequiresTLS(), ClaimName: c.Storage.ClaimName, Warnings: names.Of(c).Warnings(),
		Converts: c.ReplicateTables, RerunOn: []string{kube.EarlierJobs},
	}))
	jobs.AllowAPI(&pod)
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), "namespace", "clusterName", "shards", "replicas", "storage.claimName", "replicateTables")
}

// Warnings is the ConfigMap that Jobs write their warnings to.
func Warnings(c *spec.Cluster) kube.Object {
	return kube.Of(&c.Installation).Object("v1", "ConfigMap", names.Of(c).Warnings())
}

// Found returns the warnings in the data of that ConfigMap.
func Found(data map[string]any) []string {
	text, _ := data["shown"].(string)
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}
