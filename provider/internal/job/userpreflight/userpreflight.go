// Package userpreflight is the Job that tries a ClickHouseUser on a scratch server, before the cluster gets it.
package userpreflight

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Name          string   `env:"NAME"`
	User          string   `env:"USER_NAME"`
	Profile       string   `env:"PROFILE,optional"`
	Quota         string   `env:"QUOTA,optional"`
	Roles         []string `env:"ROLES,optional"`
	FilteredUsers []string `env:"FILTERED_USERS,optional"`
	RerunOn       []string
}

// Job returns the Job, and the ConfigMap that it reads the user from.
func Job(u *spec.AppUser, marks *rule.Marks) (configMap, job kube.Object) {
	jobs, files := lib.ForRef(u.Cluster, marks.Secret.Touches(server.AccountInputs(u.Account())...)), lib.ScratchServerFiles()
	files["draft.xml"] = server.UserDraft(u).Value
	t := jobs.Target
	pod := jobs.Pod("preflight", lib.Build(folder, settings{
		Name: t.Name, User: u.Name, Profile: u.Profile, Quota: u.Quota, Roles: u.NamedRoles(), FilteredUsers: u.FilteredUsers(),
		// A provider with enableConfigMapMutable keeps the ConfigMap's name when its files change.
		RerunOn: []string{t.ID, kube.Sum(files)},
	}))
	lib.MountLive(&pod, "live", t.Names().LiveUsers())
	lib.MountLive(&pod, "live-config", t.Names().LiveConfig())
	configMap = lib.MountScratchServer(&pod, jobs.Owner(), files, server.UserInputs(u))
	return configMap, jobs.Job(pod, min(u.Wait(), lib.ShortWait), server.UserInputs(u)...)
}
