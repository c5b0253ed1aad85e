package resource

import (
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/keeper"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// serversLayout returns the layout of a cluster's servers. It reads only layoutInputs.
func serversLayout(c *spec.Cluster) catalog.Layout {
	return catalog.Layout{Name: c.Name, Prefix: names.Of(c).HostPrefix(), ClaimName: c.Storage.ClaimName, Shards: c.Shards, Replicas: c.Replicas}
}

var layoutInputs = []rule.Path{"name", "clusterName", "storage.claimName", "shards", "replicas"}

// wantedServers is the current revision of a cluster's servers.
func wantedServers(c *spec.Cluster) rule.Derived[plan.Wanted] {
	return rule.Derive(plan.Wanted{
		Layout: serversLayout(c), Namespace: c.Namespace, TaskID: kube.TaskID, IsPaused: c.Paused, PodDigest: server.PodDigest(c),
		Size: string(c.Storage.Size), Class: c.Storage.StorageClassName, SizeInput: "storage.size", ClassInput: "storage.storageClassName",
	}, slices.Concat(layoutInputs, server.InstallationInputs(c))...)
}

// wantedMembers is the current revision of a Keeper.
func wantedMembers(k *spec.KeeperInstallation) rule.Derived[plan.Wanted] {
	return rule.Derive(plan.Wanted{
		Layout: catalog.Layout{
			Name: k.Name, IsKeeper: true, Prefix: strings.TrimSuffix(names.KeeperPrefix(k), "0-"), ClaimName: spec.KeeperClaimName, Shards: 1, Replicas: k.Replicas,
		},
		Namespace: k.Namespace, TaskID: kube.KeeperTaskID, IsPaused: k.IsPaused(), Size: string(k.Storage.Size), Class: k.Storage.StorageClassName,
		SizeInput: string(k.Source("storage.size")), ClassInput: string(k.Source("storage.storageClassName")),
	}, keeper.Installation(k).Reads()...)
}
