package render

import (
	"fmt"
	"maps"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Keeper's image cannot read the Kubernetes API, so Pulumi does the waiting. The status is stale until it has this taskID.
const (
	waitForAnnotation = "pulumi.com/waitFor"
	untilReconciled   = "jsonpath={$[?(@.taskID==$.spec.taskID && (@.status=='Completed' || @.status=='Aborted'))].status}"
)

const chkVersion, chkKind = "clickhouse-keeper.altinity.com/v1", "ClickHouseKeeperInstallation"

// KeeperInstallation is the ClickHouseKeeperInstallation.
func KeeperInstallation(k *spec.KeeperInstallation) Object {
	members := replicaSet{template: spec.KeeperTemplate, labelPrefix: "clickhouse-keeper.altinity.com/", kind: "chk", count: k.Replicas, zones: k.Zones, given: k.Pod}
	pod := podOf(corev1.Container{
		// Beside a container of any other name, the operator adds its own.
		Name:      spec.KeeperContainer,
		Env:       []corev1.EnvVar{{Name: "CLICKHOUSE_DATA_DIR", Value: spec.KeeperDataFolder}},
		Resources: resources(k.PodResources),
	}, k.Image, k.Version)
	customize(&pod, k.Pod)
	layout, podTemplates := members.place(&k.Home, pod)

	configuration := tree{"clusters": list{cluster(k.ClusterName, layout)}}
	settings := settingTexts(k.Settings)
	if k.IsMonitored() {
		maps.Copy(settings, metricsSettings())
	}
	if len(settings) > 0 {
		configuration["settings"] = untyped(&settings)
	}
	o := installation(&k.Home, chkVersion, chkKind, k.IsPaused(), tree{
		"taskID":        KeeperTaskID,
		"defaults":      members.defaults(&k.Home, spec.KeeperClaimName),
		"configuration": configuration,
		"templates": tree{
			"podTemplates":         podTemplates,
			"volumeClaimTemplates": list{claimTemplate(spec.KeeperClaimName, k.Storage.Size, k.Storage.StorageClassName)},
		},
	}, append(k.Reads("version", "replicas", "clusterName", "image", "storage", "zones", "settings", "podResources", "pod"), MonitoringChoice...))
	o = override(o, k.Overrides(), "overrides.keeper", spec.KeeperTemplate)
	o.Annotations.Value[waitForAnnotation] = untilReconciled
	return o
}

func keeperAddressInputs(k *spec.KeeperInstallation) []rule.Path {
	return append(k.Reads("replicas", "clusterName"), "name", "namespace", "clusterDomain")
}

// KeeperConnection is the Keeper as a cluster's keeper.external takes it, and as a ClickHouseInstallation does.
func KeeperConnection(k *spec.KeeperInstallation) From[map[string]any] {
	return from(tree{"nodes": nodeList(names.KeeperNodes(k))}, keeperAddressInputs(k)...)
}

func nodeList(nodes []spec.KeeperNode) list {
	var entries list
	for _, node := range nodes {
		entries = append(entries, tree{"host": node.Host, "port": node.Port})
	}
	return entries
}

func keeperJobs(k *spec.KeeperInstallation) Jobs {
	return Jobs{home: &k.Home, image: k.Image, version: k.Version, given: k.Pod, reads: k.Reads("version", "image", "pod.tolerations", "pod.securityContext")}
}

// KeeperPreflight is the Job that runs Keeper's target image.
func KeeperPreflight(k *spec.KeeperInstallation) Object {
	jobs := keeperJobs(k)
	pod := jobs.pod("preflight", map[string]string{"INPUT": string(k.Source("version"))}, "keeper-preflight")
	ImitatePod(&pod, k.Pod)
	return jobs.Job(pod, k.Timeout.Or(ShortWait), k.Reads("pod")...)
}

// KeeperVerify is the Job that waits until every member serves. The operator waits only until each has started.
func KeeperVerify(k *spec.KeeperInstallation) Object {
	var hosts []string
	for _, node := range names.KeeperNodes(k) {
		hosts = append(hosts, node.Host)
	}
	jobs, timeout := keeperJobs(k), k.Timeout.Or(ShortWait)
	pod := jobs.pod("verify", map[string]string{
		"MEMBERS": strings.Join(hosts, " "),
		"TIMEOUT": strconv.Itoa(int(timeout.Seconds())),
		"TASK_ID": KeeperTaskID,
		"APPLIED": KeeperApplied,
		"FAILURE": KeeperFailure,
	}, "keeper-verify")
	return jobs.Job(pod, timeout+JobMargin, keeperAddressInputs(k)...)
}

// KeeperClaim is the last member's volume, which the operator comes to last. It is only read.
func KeeperClaim(k *spec.KeeperInstallation) Object {
	o := object(&k.Home, "v1", "PersistentVolumeClaim", names.KeeperClaim(k, k.Replicas-1))
	o.Name.Reads = keeperAddressInputs(k)
	o.Content.Reads = k.Reads("storage")
	return o
}

// CheckKeeperClaim fails if Kubernetes has turned down a larger size, which the operator only logs.
func CheckKeeperClaim(k *spec.KeeperInstallation, marks *rule.Marks, claim map[string]any) error {
	text := func(fields ...string) string {
		value, _, _ := unstructured.NestedString(claim, fields...)
		return value
	}
	granted, wanted := spec.Quantity(text("spec", "resources", "requests", "storage")), k.Storage.Size.Parsed()
	if granted == "" || wanted.Cmp(granted.Parsed()) <= 0 || wanted.Cmp(spec.Quantity(text("status", "capacity", "storage")).Parsed()) <= 0 {
		return nil
	}
	path, check := k.Source("storage.size"), rule.Check{Marks: *marks}
	check.On(path, k.Reads("storage")...).Refuse("storage class %q did not grow Keeper's volumes from %s to %s. "+
		"Go back with allowChanges: [%q], and set allowVolumeExpansion on the class before you try again.",
		text("spec", "storageClassName"), granted, k.Storage.Size, fmt.Sprintf("%s:%s->%s", path, k.Storage.Size, granted))
	return check.Err()
}

// AbortReason is why the operator has given up on the revision taskID, or empty if it has not.
func AbortReason(reported map[string]any, taskID string) string {
	if phaseOf(reported, taskID) != spec.Failed {
		return ""
	}
	if errors, _ := reported["errors"].([]any); len(errors) > 0 {
		return fmt.Sprint(errors[0])
	}
	return "it gives no reason"
}

// KeeperStatus reads what the operator reports about the revision taskID.
func KeeperStatus(reported map[string]any, taskID string) spec.KeeperStatus {
	phase := phaseOf(reported, taskID)
	return spec.KeeperStatus{Ready: phase == spec.Ready, Phase: phase}
}
