package server

import (
	_ "embed"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const startScript = spec.ConfigFolder + "pulumi-start.sh"

var (
	// PasswordsScript defines hash_passwords, which the preflight runs too.
	//go:embed passwords.sh
	PasswordsScript string
	// CollectionsScript defines escape_collections, which the preflight runs too.
	//go:embed collections.sh
	CollectionsScript string
	//go:embed start.sh
	startProgram string
	//go:embed follow.sh
	followProgram string
)

// startFiles are read by the server's own command, because a restart in place runs no init container.
// ClickHouse ignores them, and a change to them restarts nothing.
func startFiles(c *spec.Cluster) map[string]string {
	record, allowed := guard.VolumeRecord(c)
	files := map[string]string{
		startScript: PasswordsScript + CollectionsScript + followProgram + startProgram, spec.StorageRecordFile: record,
		// Each folder is a ConfigMap of its own, which kubelet delivers in its own time.
		spec.ConfigFolder + "pulumi-task.txt": kube.TaskID, spec.UsersFolder + "pulumi-task.txt": kube.TaskID,
		spec.ConfigFolder + "pulumi-pod.txt": PodDigest(c), spec.UsersFolder + "pulumi-pod.txt": PodDigest(c),
	}
	if allowed != "" {
		files[spec.ConfigFolder+"pulumi-allowed.txt"] = allowed
	}
	return files
}
