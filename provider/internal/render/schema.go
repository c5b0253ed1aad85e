package render

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// SchemaDigest changes when there may be something to run.
func SchemaDigest(s *spec.Schema) From[string] {
	return from(Sum(s.ClusterID(), s.Database, s.Statements), "cluster", "database", "statements")
}

// Schema returns the Job that runs the statements, and the Secret that it reads them from: DDL often holds a login.
func Schema(s *spec.Schema, marks *rule.Marks) (secret, run Object) {
	c, files := s.Target(), map[string]string{}
	for i, statement := range s.Statements {
		files[fmt.Sprintf("%06d", i)] = statement
	}
	secret = object(&c.Home, "v1", "Secret", "")
	secret.Name.Reads = nil
	secret.Content = from(secretData(files), "statements")

	jobs, digest := attachedJobs(&s.Attached, marks.Secret.Touches("statements", "database")), SchemaDigest(s)
	pod := attachedPod(&s.Attached, jobs, "schema", map[string]string{
		"HOST": names.HostPrefix(c) + "0-0", "CLUSTER": c.ClusterName, "DATABASE": s.Database, "RECORD": spec.SchemaDatabase, "DIGEST": digest.Value,
	}, "client", "schema")
	mount(&pod, "statements", "/statements", corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: MountedFiles}})
	return secret, jobs.Job(pod, s.Wait(), digest.Reads...)
}
