// Package userverify is the Job that waits until every host has loaded a ClickHouseUser.
package userverify

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Name          string   `env:"NAME"`
	Namespace     string   `env:"NAMESPACE"`
	Secure        bool     `env:"SECURE"`
	Seconds       int      `env:"TIMEOUT"`
	OwnerProfile  string   `env:"OWNER_PROFILE"`
	TaskID        string   `env:"TASK_ID"`
	FilteredUsers []string `env:"FILTERED_USERS,optional"`
	Warnings      string   `env:"WARNINGS"`
	RerunOn       []string
}

// Job runs after each change to the user's file.
func Job(u *spec.AppUser) kube.Object {
	jobs := lib.ForRef(u.Cluster, false)
	t := jobs.Target
	pod := jobs.Pod("verify", lib.Build(folder, settings{
		Name: t.Name, Namespace: t.Namespace, Secure: t.RequiresTLS, Seconds: int(u.Wait().Seconds()),
		OwnerProfile: names.OwnerProfile(u.Name), TaskID: kube.TaskID, RerunOn: []string{kube.Applied},
		FilteredUsers: u.FilteredUsers(), Warnings: Warnings(u).Name.Value,
	}))
	jobs.LogInIfThere(&pod)
	jobs.AllowAPI(&pod)
	return jobs.Job(pod, u.Wait()+lib.Margin, "name", "rowFilters")
}

// Warnings is the ConfigMap that the Job writes its warnings to.
func Warnings(u *spec.AppUser) kube.Object { return ownObject(u, "v1", "ConfigMap") }

func ownObject(u *spec.AppUser, apiVersion, kind string) kube.Object {
	t := contract.TargetOfRef(u.Cluster)
	// Two users' names may differ only in what an object's name cannot hold.
	o := kube.OfTarget(t).Object(apiVersion, kind, t.Names().Warnings()+"-"+kube.Sum(u.Name)[:8])
	o.Name.Reads = append(o.Name.Reads, "name")
	return o
}

// Access lets the Job write to Warnings.
func Access(u *spec.AppUser) []kube.Object {
	t, name := contract.TargetOfRef(u.Cluster), Warnings(u).Name
	role, binding := ownObject(u, "rbac.authorization.k8s.io/v1", "Role"), ownObject(u, "rbac.authorization.k8s.io/v1", "RoleBinding")
	role.Content = rule.Derive(kube.Tree{"rules": kube.List{kube.Tree{
		"apiGroups": []string{""}, "resources": []string{"configmaps"}, "verbs": []string{"get", "update"}, "resourceNames": []string{name.Value},
	}}}, name.Reads...)
	binding.Content = rule.Derive(kube.Tree{
		"roleRef":  kube.Tree{"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": name.Value},
		"subjects": kube.List{kube.Tree{"kind": "ServiceAccount", "name": t.Names().Verifier(), "namespace": t.Namespace}},
	}, name.Reads...)
	return []kube.Object{Warnings(u), role, binding}
}
