package names

import (
	"fmt"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// KeeperPrefix starts the name of a member's StatefulSet, which ends in its number.
func KeeperPrefix(k *spec.KeeperInstallation) string {
	return fmt.Sprintf("chk-%s-%s-0-", k.Name, strings.Trim(k.ClusterName, "-"))
}

func keeperMember(k *spec.KeeperInstallation, member int) string {
	return fmt.Sprint(KeeperPrefix(k), member)
}

// KeeperNodes lists each member's client Service, whose name resolves only while that member is ready.
func KeeperNodes(k *spec.KeeperInstallation) []spec.KeeperNode {
	var nodes []spec.KeeperNode
	for member := range k.Replicas {
		nodes = append(nodes, spec.KeeperNode{Host: serviceHost(keeperMember(k, member)+"-client", k.Namespace, k.ClusterDomain), Port: spec.KeeperPort})
	}
	return nodes
}

// KeeperHost is the DNS name of the Service in front of all members.
func KeeperHost(k *spec.KeeperInstallation) string {
	return serviceHost("keeper-"+k.Name, k.Namespace, k.ClusterDomain)
}
