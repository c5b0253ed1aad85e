// Package compare is the Job that makes a green update mean that every replica has every replicated table of its shard.
// It warns of the other ways in which replicas differ, of what backups leave out or cannot keep private, and of row filters that hide nothing.
package compare

import (
	"embed"
	"slices"
	"strings"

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
	lib.Hosts
	Namespace string `env:"NAMESPACE"`
	Secure    bool   `env:"SECURE"`
	ClaimName string `env:"CLAIM_NAME"`
	Warnings  string `env:"WARNINGS"`
	// Converts is the input replicateTables, on which the remedy for a plain table depends.
	Converts  bool `env:"CONVERTS"`
	HasKeeper bool `env:"KEEPER"`
	BacksUp   bool `env:"BACKS_UP"`
	IsPrivate bool `env:"IS_PRIVATE"`
	// Collections are the named collections of the configuration. A server has any other from SQL.
	Collections   []string `env:"COLLECTIONS,optional"`
	FilteredUsers []string `env:"FILTERED_USERS,optional"`
	RerunOn       []string
}

// IsNeeded says whether a cluster has this Job, and so warnings.
func IsNeeded(c *spec.Cluster) bool {
	filtered, _ := c.FilteredUsers()
	return c.HasKeeper() || c.Backup != nil || filtered != nil
}

// Job runs whenever one that may make or change a table has run.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	jobs := lib.ForCluster(c, marks)
	given := settings{
		Hosts: lib.HostsOf(c), Namespace: c.Namespace, Secure: c.RequiresTLS(), ClaimName: c.Storage.ClaimName, Warnings: names.Of(c).Warnings(),
		Converts: c.ReplicateTables, HasKeeper: c.HasKeeper(), RerunOn: []string{kube.EarlierJobs},
	}
	reads := append([]rule.Path{"namespace", "clusterName", "shards", "replicas", "storage.claimName", "replicateTables"}, spec.KeeperInputs...)
	filtered, filterInputs := c.FilteredUsers()
	given.FilteredUsers, reads = filtered, append(reads, filterInputs...)
	if c.Backup != nil {
		given.BacksUp, given.IsPrivate, given.Collections = true, c.KeepsBackupsPrivate(), collections(c)
		// Whoever asks for a backup should hear what it leaves out.
		given.RerunOn = append(given.RerunOn, kube.Sum(c.Backup.RunID))
		reads = slices.Concat(reads, server.ConfigInputs(c), []rule.Path{"backup.runId"})
	}
	pod := jobs.Pod("compare", lib.Build(folder, given))
	jobs.AllowAPI(&pod)
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait(), reads...)
}

func collections(c *spec.Cluster) (found []string) {
	for _, element := range server.ConfigOf(c).Elements() {
		if element.Tag == "named_collections" {
			for _, collection := range element.ChildElements() {
				found = append(found, collection.Tag)
			}
		}
	}
	return found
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
