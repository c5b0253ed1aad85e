// Package keeper renders the ClickHouseKeeperInstallation.
package keeper

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Installation is the ClickHouseKeeperInstallation.
func Installation(k *spec.KeeperInstallation) kube.Object {
	members := altinity.Replicas{Template: spec.KeeperTemplate, Label: altinity.KeeperLabel, Count: k.Replicas, Zones: k.Zones, Given: k.Pod}
	pod := kube.Pod(corev1.Container{
		// If the container had any other name, the operator would add its own beside it.
		Name:      spec.KeeperContainer,
		Image:     k.Image.Reference(k.Version),
		Env:       []corev1.EnvVar{{Name: "CLICKHOUSE_DATA_DIR", Value: spec.KeeperDataFolder}},
		Resources: kube.Resources(k.PodResources),
	}, *k.Image.PullPolicy, k.Image.PullSecrets)
	kube.Customize(&pod, k.Pod)
	layout, podTemplates := members.Layout(&k.Installation, pod)

	configuration := kube.Tree{"clusters": kube.List{altinity.Cluster(k.ClusterName, layout)}}
	// The image's own limits are ten files of a gigabyte for each of two logs, on the node's disk.
	settings := map[string]string{"logger/size": "20M", "logger/count": "2"}
	maps.Copy(settings, k.Settings.Texts())
	if k.IsMonitored() {
		maps.Copy(settings, altinity.MetricsSettings())
	}
	configuration["settings"] = kube.Untyped(&settings)
	o := altinity.Installation(&k.Installation, altinity.KeeperAPIVersion, altinity.KeeperKind, k.IsPaused(), kube.Tree{
		"taskID":        kube.KeeperTaskID,
		"defaults":      members.Defaults(&k.Installation, spec.KeeperClaimName),
		"configuration": configuration,
		"templates": kube.Tree{
			"podTemplates":         podTemplates,
			"volumeClaimTemplates": kube.List{altinity.ClaimTemplate(spec.KeeperClaimName, k.Storage.Size, k.Storage.StorageClassName)},
		},
	}, append(k.Reads("version", "replicas", "clusterName", "image", "storage", "zones", "settings", "podResources", "pod"), spec.MonitoringInputs...))
	return altinity.Override(o, k.Overrides(), "overrides.keeper", spec.KeeperTemplate)
}

// AddressInputs decide the members' names.
func AddressInputs(k *spec.KeeperInstallation) []rule.Path {
	return append(k.Reads("replicas", "clusterName"), "name", "namespace", "clusterDomain")
}

// Connection is the Keeper as a cluster's keeper.external takes it, and as a ClickHouseInstallation does.
func Connection(k *spec.KeeperInstallation) rule.Derived[map[string]any] {
	return rule.Derive(kube.Tree{"nodes": NodeList(names.KeeperNodes(k))}, AddressInputs(k)...)
}

// NodeList is the members of any Keeper, as a ClickHouseInstallation lists them.
func NodeList(nodes []spec.KeeperNode) kube.List {
	var entries kube.List
	for _, node := range nodes {
		entries = append(entries, kube.Tree{"host": node.Host, "port": node.Port})
	}
	return entries
}
