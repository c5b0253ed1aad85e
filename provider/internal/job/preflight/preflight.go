// Package preflight is the Job that starts a real server with a cluster's new configuration, before any of its servers gets it.
package preflight

import (
	"embed"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Adopt     bool     `env:"ADOPT"`
	UserNames []string `env:"USER_NAMES,optional"`
	// SettingNames are the serverSettings that have no section. Only those can be compared with the server's own lists.
	SettingNames []string `env:"SETTING_NAMES,optional"`
	// UnseenFolders hold files on a server that this Job cannot have.
	UnseenFolders []string `env:"UNSEEN_FOLDERS,optional"`
	ProbeURL      string   `env:"PROBE_URL,optional"`
	Secure        bool     `env:"SECURE"`
	// TLSPeers is the number of hosts that the certificate must name. The next two settings give their names.
	TLSPeers   int    `env:"TLS_PEERS"`
	HostPrefix string `env:"HOST_PREFIX,optional"`
	Replicas   int    `env:"REPLICAS"`
	RerunOn    []string
}

// Job returns the Job, and the ConfigMap that it reads the configuration from.
func Job(c *spec.Cluster, marks *rule.Marks) (configMap, job render.Object) {
	files, fileInputs := scratchFiles(c), render.ConfigInputs(c)
	reads := slices.Concat(fileInputs, render.MountedInputs(c), []rule.Path{"pod", "adoptExisting", "probes", "overrides.installation.spec.templates"})
	given := settings{
		Adopt: c.AdoptExisting, Secure: c.TLS != nil, UnseenFolders: render.UnseenFolders(c.Pod), ProbeURL: render.ProbeURL(c),
		SettingNames: slices.DeleteFunc(c.ServerSettings.Names(), func(name string) bool { return strings.Contains(name, "/") }),
		// A provider with enableConfigMapMutable keeps the ConfigMap's name when its files change.
		// The real configuration counts too, as the bucket's Job runs whenever this one does.
		RerunOn: []string{render.Sum(files), render.ConfigDigest(c)},
	}
	for _, a := range c.Accounts() {
		given.UserNames = append(given.UserNames, a.Name)
	}
	if c.RequiresTLS() {
		given.TLSPeers, given.HostPrefix, given.Replicas = c.Hosts(), names.HostPrefix(c), c.Replicas
		reads = append(reads, "clusterName", "shards", "replicas")
	}

	program, env := lib.Build(folder, given)
	for _, variable := range render.SecretVariables {
		env[variable] = "unused"
	}
	jobs := render.ServerJobs(c, marks)
	pod := jobs.Pod("preflight", program, env)
	configMap = render.MountScratchServer(&pod, &c.Home, files, fileInputs)
	render.MountLive(&pod, "live", names.LiveUsers(c))
	render.MountPasswords(&pod.Containers[0], c)
	render.MountCertificate(&pod, c)
	render.ImitatePod(&pod, c.Pod)
	return configMap, jobs.Job(pod, c.Timeout.Or(render.ShortWait), reads...)
}
