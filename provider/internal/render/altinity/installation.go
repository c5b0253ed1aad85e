// Package altinity has what the operator's two resources, ClickHouseInstallation and ClickHouseKeeperInstallation, have in common.
package altinity

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The operator's resources.
const (
	ServerAPIVersion = "clickhouse.altinity.com/v1"
	ServerKind       = "ClickHouseInstallation"
	KeeperAPIVersion = "clickhouse-keeper.altinity.com/v1"
	KeeperKind       = "ClickHouseKeeperInstallation"
)

// The labels that the operator gives an installation's pods, and its own pod.
const (
	ServerLabel   = "clickhouse.altinity.com/chi"
	KeeperLabel   = "clickhouse-keeper.altinity.com/chk"
	OperatorLabel = "clickhouse.altinity.com/chop"
)

// ChartName is the operator's Helm chart.
const ChartName = "altinity-clickhouse-operator"

// WaitForAnnotation has Pulumi wait for a field of an installation's status.
const WaitForAnnotation = "pulumi.com/waitFor"

// Annotations are on every installation. The operator copies an installation's annotations to its pods, so a change to these restarts them.
var Annotations = map[string]string{
	// After kubectl edit, the next up takes its fields back.
	"pulumi.com/patchForce": "true",
	// With foreground deletion, StatefulSets would go before the operator has dealt with their volumes.
	"pulumi.com/deletionPropagationPolicy": "background",
}

// Installation makes an object of content, and adds the fields that both kinds have.
func Installation(owner *spec.Installation, apiVersion, kind string, isPaused bool, content kube.Tree, reads []rule.Path) kube.Object {
	// Set stop and suspend even to their defaults, so that a refresh sees a hand edit of them as drift.
	content["stop"], content["suspend"] = "no", "no"
	if isPaused {
		content["stop"] = "yes"
	}
	if owner.ClusterDomain != spec.DefaultClusterDomain {
		content["namespaceDomainPattern"] = "%s.svc." + owner.ClusterDomain
	}
	o := kube.Of(owner).Object(apiVersion, kind, owner.Name)
	o.Annotations = rule.Derive(Annotations)
	o.Content = rule.Derive(kube.Tree{"spec": content}, append(reads, "name", "labels", "clusterDomain", "openShift", "deletionPolicy", "paused")...)
	return o
}

// Cluster is an installation's one cluster. Its disruption budget lets a drain take one pod at a time.
func Cluster(name string, layout kube.Tree) kube.Tree {
	return kube.Tree{"name": name, "layout": layout, "pdbManaged": "yes", "pdbMaxUnavailable": 1}
}

// ClaimTemplate is the data volume of each pod.
func ClaimTemplate(name string, size spec.Quantity, class *string) kube.Tree {
	return kube.Tree{"name": name, "spec": kube.Untyped(&corev1.PersistentVolumeClaimSpec{
		AccessModes:      []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:        corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: size.Parsed()}},
		StorageClassName: class,
	})}
}

// MetricsSettings open the metrics port, in a server and in Keeper.
func MetricsSettings() map[string]string {
	return map[string]string{
		"prometheus/endpoint": "/metrics", "prometheus/port": strconv.Itoa(names.MetricsPort),
		"prometheus/metrics": "true", "prometheus/events": "true", "prometheus/asynchronous_metrics": "true",
	}
}
