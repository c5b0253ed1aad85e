// Package operator renders the Helm release of the Altinity operator.
package operator

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/monitoring"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/network"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The images name their user, nobody, and runAsNonRoot needs its number.
const nobodyUID = 65534

// keeperWorkers is how many Keepers the operator works on at once, as many as clusters. With the chart's 1, a Pending member would hold up every other Keeper.
const keeperWorkers = 10

// Release is the inputs of the operator's Helm release.
func Release(o *spec.Operator) map[string]rule.Derived[any] {
	release := map[string]rule.Derived[any]{
		"name":            rule.Derive[any](o.Name, "name"),
		"namespace":       rule.Derive[any](o.Namespace, "namespace"),
		"createNamespace": rule.Derive[any](true),
		"version":         rule.Derive[any](o.Version, "version"),
		"timeout":         rule.Derive[any](int(o.Wait().Seconds()), "timeout"),
		"values": rule.Derive[any](helmValues(o),
			"name", "watchNamespaces", "metrics", "crdHook", "resources", "openShift", "customValues", "shared", "namespace", "monitoring", "serviceMonitor", "alerts"),
	}
	if _, removed := splitRemovals(o.CustomValues); len(removed) > 0 {
		// Helm removes a chart's value for a null. Pulumi would drop one in values, so the nulls go in a file,
		// from which its Kubernetes provider passes them on since 4.30 (pulumi-kubernetes#4293).
		text, _ := json.Marshal(removed) // only plain data
		release["valueYamlFiles"] = rule.Derive[any](kube.List{kube.File(text)}, "customValues")
	}
	switch {
	case o.Chart.Path != "":
		release["chart"] = rule.Derive[any](o.Chart.Path, "chart")
	case strings.HasPrefix(o.Chart.Repository, "oci://"):
		release["chart"] = rule.Derive[any](strings.TrimSuffix(o.Chart.Repository, "/"+altinity.ChartName)+"/"+altinity.ChartName, "chart")
	default:
		release["chart"] = rule.Derive[any](altinity.ChartName, "chart")
		release["repositoryOpts"] = rule.Derive[any](kube.Tree{"repo": o.Chart.Repository}, "chart")
	}
	return release
}

// splitRemovals returns values with a null in the place of each spec.Removal, and those nulls alone.
func splitRemovals(values kube.Tree) (all, removed kube.Tree) {
	all, removed = maps.Clone(values), kube.Tree{}
	for key, value := range values {
		if block, isBlock := value.(kube.Tree); isBlock {
			var inside kube.Tree
			if all[key], inside = splitRemovals(block); len(inside) > 0 {
				removed[key] = inside
			}
		} else if value == spec.Removal {
			all[key], removed[key] = nil, nil
		}
	}
	return all, removed
}

// ReleaseName names the release.
func ReleaseName(o *spec.Operator) kube.Object {
	return kube.Object{Name: rule.Derive(o.Name, "name"), Namespace: rule.Derive(o.Namespace, "namespace")}
}

func helmValues(o *spec.Operator) kube.Tree {
	pod, container := kube.Untyped(kube.RestrictedPod(nobodyUID)), kube.Untyped(kube.RestrictedContainer())
	if o.OpenShift {
		pod = kube.Merge(pod, kube.Tree{"runAsUser": nil, "runAsGroup": nil})
	}
	meshLabels, meshAnnotations := kube.OutsideMesh()
	values := kube.Tree{
		// Without this, the chart would add 29 characters to the name, and make the names of its own objects too long.
		"fullnameOverride":   o.Name,
		"watchNamespaces":    watchPatterns(o.WatchNamespaces),
		"secret":             kube.Tree{"password": kube.OperatorPassword},
		"podSecurityContext": pod,
		"podLabels":          kube.Untyped(&meshLabels),
		// The operator reads its password only when it starts.
		"podAnnotations": kube.Merge(kube.Untyped(&meshAnnotations), kube.Tree{spec.LabelPrefix + "password-digest": kube.OperatorHash}),
		"operator":       kube.Tree{"containerSecurityContext": container, "resources": kube.Untyped(new(kube.Resources(o.Resources)))},
		"metrics":        kube.Tree{"containerSecurityContext": container, "enabled": o.Metrics.Enabled},
		"crdHook": kube.Tree{
			"enabled": o.CRDHook.Enabled, "podSecurityContext": pod, "containerSecurityContext": container,
			"podAnnotations": kube.Merge(kube.Untyped(&meshAnnotations), kube.Untyped(&meshLabels)),
		},
		"configs": kube.Tree{"files": kube.Tree{"config.yaml": kube.Tree{
			"reconcile": kube.Tree{"runtime": kube.Tree{"reconcileCHKsThreadsNumber": keeperWorkers}, "statefulSet": kube.Tree{
				// By default a host that never starts is ignored, and the installation is reported as Completed.
				"create": kube.Tree{"onFailure": "abort"},
				// Polling every second is cheap: one read of a pod, a StatefulSet or a system table. No wait counts polls, so no timeout gets shorter.
				"update": kube.Tree{"timeout": spec.HostWaitSeconds, "pollInterval": 1},
			}},
			// The exporter makes a label of every annotation.
			"metrics": kube.Tree{"labels": kube.Tree{"exclude": append(slices.Sorted(maps.Keys(altinity.Annotations)), altinity.WaitForAnnotation)}},
		}}},
	}
	if o.Shared {
		// Helm leaves such objects in place when the release goes, and a new release of the same name takes them back.
		values["commonAnnotations"] = kube.Tree{"helm.sh/resource-policy": "keep"}
	}
	custom, _ := splitRemovals(o.CustomValues)
	values = kube.Merge(values, custom)
	if operator, ok := values["operator"].(kube.Tree); ok {
		values["operator"] = kube.MergeByName(kube.Tree{"env": clientLimits()}, operator)
	}
	theirs, _ := values["additionalResources"].(kube.List)
	policy, _ := json.Marshal(network.OperatorPolicy(o)) // only plain data
	values["additionalResources"] = slices.Concat(theirs, monitoring.OperatorTemplates(o), kube.List{string(policy)})
	return values
}

// clientLimits lifts the operator's own limit of 5 requests a second, under which it spends most of a reconcile waiting.
// The API server has its own protection, Priority and Fairness. Variables in customValues are added to these, and win.
func clientLimits() kube.List {
	return kube.List{
		kube.Tree{"name": "OPERATOR_K8S_CLIENT_QPS_LIMIT", "value": "100"},
		kube.Tree{"name": "OPERATOR_K8S_CLIENT_BURST_LIMIT", "value": "200"},
	}
}

// watchPatterns spells exact names for the operator, which reads unanchored patterns.
// One plain name is exact already, and lets it watch that namespace alone.
func watchPatterns(namespaces []string) []string {
	switch len(namespaces) {
	case 0:
		return []string{".*"}
	case 1:
		return namespaces
	}
	var patterns []string
	for _, name := range namespaces {
		patterns = append(patterns, "^"+name+"$")
	}
	return patterns
}

// Identity is what tells one installed operator from another.
func Identity(o *spec.Operator) rule.Derived[string] {
	return rule.Derive(kube.Sum(o.Name, o.Namespace, o.Shared), "name", "namespace", "shared")
}
