// Package schema is the Job of a ClickHouseSchema, which runs each of its statements once.
package schema

import (
	"cmp"
	"embed"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

//go:embed *.sh *.sql
var folder embed.FS

type settings struct {
	Name      string `env:"NAME"`
	Namespace string `env:"NAMESPACE"`
	Host      string `env:"HOST"`
	Secure    bool   `env:"SECURE"`
	Cluster   string `env:"CLUSTER"`
	Database  string `env:"DATABASE"`
	Seconds   int    `env:"TIMEOUT"`
	RerunOn   []string
}

// Digest changes when there may be something to run.
func Digest(s *spec.Schema) rule.Derived[string] {
	return rule.Derive(kube.Sum(contract.TargetOfRef(s.Cluster).ID, s.Database, s.Statements), "cluster", "database", "statements")
}

// Job returns the Job, and the Secret that it reads the statements from. That is a Secret because DDL often holds a login.
func Job(s *spec.Schema, marks *rule.Marks) (secret, job kube.Object) {
	jobs, digest := lib.ForRef(s.Cluster, marks.Secret.Touches("statements", "database")), Digest(s)
	files := map[string]string{}
	for i, statement := range s.Statements {
		files[fmt.Sprintf("%06d", i)] = statement
	}
	secret = jobs.Owner().AutoNamed("v1", "Secret")
	secret.Content = rule.Derive(kube.SecretData(files), "statements")

	t := jobs.Target
	pod := jobs.Pod("schema", lib.Build(folder, settings{
		Name: t.Name, Namespace: t.Namespace, Host: t.Names().HostPrefix() + "0-0", Secure: t.RequiresTLS, Cluster: t.ClusterName,
		Database: s.Database, Seconds: int(s.Wait().Seconds()), RerunOn: []string{digest.Value},
	}))
	jobs.LogInIfThere(&pod, cmp.Or(t.SchemaUser, spec.JobsUser))
	kube.Mount(&pod, "statements", "/statements", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: kube.MountedFiles}})
	return secret, jobs.Job(pod, s.Wait(), digest.Reads...)
}
