package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// restrictNetwork returns the policies, which must let Jobs and peers in before a pod starts.
func restrictNetwork(c *spec.Cluster, children *child.Set, after pulumi.Resource) (policies []pulumi.Resource) {
	if !c.NetworkPolicy.Enabled {
		return nil
	}
	if c.ManagedKeeper() != nil {
		policies = append(policies, children.Object("keeper", network.KeeperPolicy(c), child.After(after), unprotected))
	}
	return append(policies, children.Object("servers", network.ServerPolicy(c), child.After(after), unprotected))
}
