// Package verify is the Job that makes a green update mean that every host answers, with this revision in effect, and can write.
//
// It waits for the operator in place of pulumi.com/waitFor, which has no way to fail: a server that cannot start
// would cost the whole timeout, and end with no reason.
package verify

import (
	"embed"
	"maps"
	"regexp"
	"slices"

	"github.com/beevik/etree"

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
	Service   string      `env:"SERVICE"`
	Cluster   string      `env:"CLUSTER"`
	Series    spec.Series `env:"SERIES"`
	HasKeeper bool        `env:"KEEPER"`
	Secure    bool        `env:"SECURE"`
	Paused    bool        `env:"PAUSED"`

	Size       string `env:"SIZE"`
	BucketDisk string `env:"BUCKET_DISK,optional"`
	BackupURL  string `env:"BACKUP_URL,optional"`

	// These tell this revision from another.
	ConfigDigest string   `env:"CONFIG_DIGEST"`
	UsersDigest  string   `env:"USERS_DIGEST"`
	Numbers      []string `env:"NUMBERS,optional"`

	RerunOn []string
}

// Job runs after each change to the installation, and after each preflight: that may have passed with keys that the servers do not have yet.
func Job(c *spec.Cluster, marks *rule.Marks) kube.Object {
	given := settings{
		Rollout: lib.RolloutOf(c), Service: names.Of(c).ServiceHost(), Cluster: c.ClusterName, Series: c.Version.Series(),
		HasKeeper: c.HasKeeper(), Secure: c.TLS != nil, Paused: c.Paused,
		Size: string(c.Storage.Size), BackupURL: c.PlaceURL("backup"),
		ConfigDigest: server.ConfigDigest(c), UsersDigest: kube.UsersDigest,
		Numbers: numbers(server.ConfigOf(c)),
		RerunOn: []string{kube.Applied, kube.LastPreflight},
	}
	if c.Storage.InBucket() {
		given.BucketDisk = server.BucketDisk
	}
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("verify", lib.Build(folder, given))
	jobs.AllowAPI(&pod)
	jobs.LogIn(&pod)
	return jobs.Job(pod, c.Wait()+lib.Margin, server.InstallationInputs(c)...)
}

// Every type of integer holds these, and prints them the same.
var plainNumber = regexp.MustCompile(`^(0|[1-9]\d{0,8})$`)

// numbers lists, as path=value, the settings whose value in effect can be compared with the inputs beyond doubt:
// whole numbers, of the server or of MergeTree, that are set in one place only.
// Of some that it reloads, an older server goes on showing the first value, so those are left out.
func numbers(config server.Config) (pairs []string) {
	found := map[string][]*etree.Element{}
	isMergeTreePlain := true
	for _, element := range config.Elements() {
		found[element.Tag] = append(found[element.Tag], element)
		if element.Tag == "merge_tree" {
			isMergeTreePlain = isMergeTreePlain && len(element.Attr) == 0
			for _, setting := range element.ChildElements() {
				found["merge_tree/"+setting.Tag] = append(found["merge_tree/"+setting.Tag], setting)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		element := found[path][0]
		isPlain := len(found[path]) == 1 && len(element.Attr) == 0 && (isMergeTreePlain || path == element.Tag)
		if isPlain && !server.IsReloaded(path) && plainNumber.MatchString(element.Text()) {
			pairs = append(pairs, path+"="+element.Text())
		}
	}
	return pairs
}
