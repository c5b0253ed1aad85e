package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// restrictNetwork registers and returns the NetworkPolicies. They must be in place before a pod starts, so that Jobs and peers are let in.
func restrictNetwork(c *spec.Cluster, children *child.Set, after pulumi.Resource) (policies []pulumi.Resource) {
	if !c.NetworkPolicy.Enabled {
		return nil
	}
	if c.ManagedKeeper() != nil {
		policies = append(policies, children.Object("keeper", network.KeeperPolicy(c), child.After(after), unprotected))
	}
	return append(policies, children.Object("servers", network.ServerPolicy(c), child.After(after), unprotected))
}
