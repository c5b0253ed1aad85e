// Package userverify is the Job that waits until every host has loaded a ClickHouseUser.
package userverify

import (
	"embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Name         string `env:"NAME"`
	Namespace    string `env:"NAMESPACE"`
	Secure       bool   `env:"SECURE"`
	Seconds      int    `env:"TIMEOUT"`
	OwnerProfile string `env:"OWNER_PROFILE"`
	TaskID       string `env:"TASK_ID"`
	RerunOn      []string
}

// Job runs after each change to the user's file.
func Job(u *spec.AppUser) kube.Object {
	jobs := lib.ForRef(u.Cluster, false)
	t := jobs.Target
	pod := jobs.Pod("verify", lib.Build(folder, settings{
		Name: t.Name, Namespace: t.Namespace, Secure: t.RequiresTLS, Seconds: int(u.Wait().Seconds()),
		OwnerProfile: names.OwnerProfile(u.Name), TaskID: kube.TaskID, RerunOn: []string{kube.Applied},
	}))
	jobs.LogInIfThere(&pod)
	jobs.AllowAPI(&pod)
	return jobs.Job(pod, u.Wait()+lib.Margin, "name")
}
