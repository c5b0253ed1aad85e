// Package preflight is the Job that starts a real server with a cluster's new configuration, before any of its servers gets it.
package preflight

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
	Series spec.Series `env:"SERIES"`
	Domain string      `env:"CLUSTER_DOMAIN"`
	// SettingNames are the serverSettings that have no section. Only those can be compared with the server's own lists.
	SettingNames []string `env:"SETTING_NAMES,optional"`
	// UnseenFolders hold files on a server that this Job cannot have.
	UnseenFolders []string `env:"UNSEEN_FOLDERS,optional"`
	ProbeURL      string   `env:"PROBE_URL,optional"`
	Secure        bool     `env:"SECURE"`
	FilteredUsers []string `env:"FILTERED_USERS,optional"`
	// RehearsalLogin is empty here. The plugin sets it in the copy of this Job that rehearses an upgrade.
	RehearsalLogin string `env:"REHEARSAL_LOGIN,optional"`
	RerunOn        []string
}

// Job returns the Job, and the ConfigMap that it reads the configuration from.
func Job(c *spec.Cluster, marks *rule.Marks) (configMap, job kube.Object) {
	files, fileInputs := scratchFiles(c), server.ConfigInputs(c)
	reads := slices.Concat(fileInputs, server.MountedInputs(c), []rule.Path{"pod", "clusterDomain", "probes", "overrides.installation.spec.templates"})
	given := settings{
		Series: c.Version.Series(), Domain: c.ClusterDomain, Secure: c.TLS != nil, UnseenFolders: lib.UnseenFolders(c.Pod), ProbeURL: server.ProbeURL(c),
		SettingNames: slices.DeleteFunc(c.ServerSettings.Names(), func(name string) bool { return strings.Contains(name, "/") }),
		// A provider with enableConfigMapMutable keeps the ConfigMap's name when its files change.
		// The real configuration counts too, as the bucket's Job runs whenever this one does.
		RerunOn: []string{kube.Sum(files), server.ConfigDigest(c)},
	}
	given.FilteredUsers, _ = c.FilteredUsers()

	program := lib.Build(folder, given)
	for _, variable := range server.SecretVariables {
		program.Env[variable] = "unused"
	}
	jobs := lib.ForCluster(c, marks)
	pod := jobs.Pod("preflight", program)
	configMap = lib.MountScratchServer(&pod, jobs.Owner(), files, fileInputs)
	lib.MountLive(&pod, "live", names.Of(c).LiveUsers())
	server.MountPasswords(&pod.Containers[0], c)
	server.MountCollections(&pod.Containers[0], c)
	server.MountCertificate(&pod, c)
	lib.ImitatePod(&pod, c.Pod)
	return configMap, jobs.Job(pod, c.Timeout.Or(lib.ShortWait), reads...)
}
