package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
)

// restrictNetwork registers and returns the NetworkPolicies. They must be in place before a pod starts, so that Jobs and peers are let in.
func restrictNetwork(c *spec.Cluster, children *child.Set, after pulumi.Resource) []pulumi.Resource {
	policies := []pulumi.Resource{children.Object("servers", network.ServerPolicy(c), child.After(after), unprotected)}
	if k := c.ManagedKeeper(); k != nil {
		policies = append(policies, restrictKeeper(k, c, children, after))
	}
	if external := c.ExternalKeeper(); external != nil {
		policies = append(policies, children.Step("join-keeper", rule.Derive[step.Task](step.JoinKeeper{
			Client: network.Client{Namespace: c.Namespace, Name: c.Name}, Nodes: external.Nodes,
			OperatorNamespace: contract.OperatorNamespace(&c.Installation), RerunOn: []string{kube.TaskID},
		}, "name", "namespace", "operator", "keeper.external.nodes"), child.After(after), gateLimit))
	}
	return policies
}

// restrictKeeper returns a Keeper's policy. c is nil for a Keeper on its own.
func restrictKeeper(k *spec.KeeperInstallation, c *spec.Cluster, children *child.Set, after pulumi.Resource) pulumi.Resource {
	task := step.AdmitClients{Layout: wantedMembers(k).Value.Layout, MembersPrefix: names.KeeperPrefix(k), IsShared: c == nil}
	admitted := children.Step("admit-clients", rule.Derive[step.Task](task, append(k.Reads("clusterName", "replicas"), "name")...), child.After(after), gateLimit)
	return children.Object("keeper", network.KeeperPolicy(k, c), child.After(admitted), unprotected)
}
