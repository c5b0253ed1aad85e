package server

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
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

// startFiles returns the start script and the files that it reads. The script is the server container's own command, because a restart in
// place runs no init container. A change to these files restarts nothing.
func startFiles(c *spec.Cluster) map[string]string {
	record, allowed := guard.VolumeRecord(c)
	files := map[string]string{
		startScript: PasswordsScript + CollectionsScript + followProgram + startProgram, spec.StorageRecordFile: record,
		// Each folder is a separate ConfigMap, and kubelet may deliver one before the other. So each records
		// the revision that it belongs to.
		spec.ConfigFolder + "pulumi-task.txt": kube.TaskID, spec.UsersFolder + "pulumi-task.txt": kube.TaskID,
		spec.ConfigFolder + "pulumi-pod.txt": PodDigest(c), spec.UsersFolder + "pulumi-pod.txt": PodDigest(c),
		spec.ConfigFolder + "pulumi-started-with" + noRestartSuffix: startedWithFile(),
	}
	if c.ReplicateSQLUsers {
		files[spec.ConfigFolder+"pulumi-keeper-nodes.txt"] = keeperAddresses(c)
	}
	if allowed != "" {
		files[spec.ConfigFolder+"pulumi-allowed.txt"] = allowed
	}
	return files
}

// keeperAddresses has a line for each member, as bash spells an address under /dev/tcp.
func keeperAddresses(c *spec.Cluster) string {
	var nodes []spec.KeeperNode
	if managed := c.ManagedKeeper(); managed != nil {
		nodes = names.KeeperNodes(managed)
	} else if external := c.ExternalKeeper(); external != nil {
		nodes = external.Nodes
	}
	var lines strings.Builder
	for _, node := range nodes {
		fmt.Fprintf(&lines, "%s/%d\n", strings.Trim(node.Host, "[]"), node.Port)
	}
	return lines.String()
}

// startedWithFile takes the macro from a variable that start.sh exports. A process keeps its environment, so every reload finds the same value.
func startedWithFile() string {
	return XMLFile(func(root *etree.Element) {
		macro := ElementAt(root, "macros/"+spec.StartedWithMacro)
		macro.CreateAttr("from_env", "PULUMI_STARTED_WITH")
		// A running server that was started by another script has no such variable. With optional, it then has no such
		// macro, and its reload does not fail.
		macro.CreateAttr("optional", "true")
	})
}
