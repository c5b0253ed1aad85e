package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	chartName = "altinity-clickhouse-operator"
	// The images name their user, nobody, and runAsNonRoot needs its number.
	nobodyUID = 65534
)

// Release is the inputs of the operator's Helm release.
func Release(o *spec.Operator) map[string]From[any] {
	release := map[string]From[any]{
		"name":            from[any](o.Name, "name"),
		"namespace":       from[any](o.Namespace, "namespace"),
		"createNamespace": from[any](true),
		"version":         from[any](o.Version, "version"),
		"timeout":         from[any](int(o.Wait().Seconds()), "timeout"),
		"values": from[any](helmValues(o),
			"name", "watchNamespaces", "metrics", "crdHook", "resources", "customValues", "shared", "namespace", "serviceMonitor", "alerts"),
	}
	switch {
	case o.Chart.Path != "":
		release["chart"] = from[any](o.Chart.Path, "chart")
	case strings.HasPrefix(o.Chart.Repository, "oci://"):
		release["chart"] = from[any](strings.TrimSuffix(o.Chart.Repository, "/"+chartName)+"/"+chartName, "chart")
	default:
		release["chart"] = from[any](chartName, "chart")
		release["repositoryOpts"] = from[any](tree{"repo": o.Chart.Repository}, "chart")
	}
	return release
}

// ReleaseName names the release.
func ReleaseName(o *spec.Operator) Object {
	return Object{Name: from(o.Name, "name"), Namespace: from(o.Namespace, "namespace")}
}

func helmValues(o *spec.Operator) tree {
	pod, container := untyped(restrictedPod(nobodyUID)), untyped(restrictedContainer())
	meshLabels, meshAnnotations := outsideMesh()
	values := tree{
		// The chart would add 29 characters, and overrun the names of its own objects.
		"fullnameOverride":   o.Name,
		"watchNamespaces":    watchPatterns(o.WatchNamespaces),
		"secret":             tree{"password": OperatorPassword},
		"podSecurityContext": pod,
		"podLabels":          untyped(&meshLabels),
		// The operator reads its password only when it starts.
		"podAnnotations": merge(untyped(&meshAnnotations), tree{spec.LabelPrefix + "password-digest": OperatorHash}),
		"operator":       tree{"containerSecurityContext": container, "resources": untyped(new(resources(o.Resources)))},
		"metrics":        tree{"containerSecurityContext": container, "enabled": o.Metrics.Enabled},
		"crdHook": tree{
			"enabled": o.CRDHook.Enabled, "podSecurityContext": pod, "containerSecurityContext": container,
			"podAnnotations": merge(untyped(&meshAnnotations), untyped(&meshLabels)),
		},
		"configs": tree{"files": tree{"config.yaml": tree{
			"reconcile": tree{"statefulSet": tree{
				// By default a host that never starts is ignored, and the installation is reported as Completed.
				"create": tree{"onFailure": "abort"},
				// Each poll is one read of a pod, a StatefulSet or a system table. No wait counts polls, so none gets shorter.
				"update": tree{"timeout": spec.HostWaitSeconds, "pollInterval": 1},
			}},
			// The exporter makes a label of every annotation.
			"metrics": tree{"labels": tree{"exclude": append(slices.Sorted(maps.Keys(installationAnnotations)), waitForAnnotation)}},
		}}},
	}
	if o.Shared {
		// Helm leaves such objects in place when the release goes, and a new release of the same name takes them back.
		values["commonAnnotations"] = tree{"helm.sh/resource-policy": "keep"}
	}
	values = merge(values, o.CustomValues)
	if operator, ok := values["operator"].(tree); ok {
		values["operator"] = mergeByName(tree{"env": clientLimits()}, operator)
	}
	if ours := operatorMonitoring(o); ours != nil {
		theirs, _ := values["additionalResources"].(list)
		values["additionalResources"] = slices.Concat(theirs, ours)
	}
	return values
}

// clientLimits lifts the operator's own limit of 5 requests a second, under which it spends most of a reconcile waiting.
// The API server has its own protection, Priority and Fairness. Variables in customValues are added to these, and win.
func clientLimits() list {
	return list{
		tree{"name": "OPERATOR_K8S_CLIENT_QPS_LIMIT", "value": "100"},
		tree{"name": "OPERATOR_K8S_CLIENT_BURST_LIMIT", "value": "200"},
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

// OperatorRef is the operator's output of that name.
func OperatorRef(o *spec.Operator) From[string] {
	return from(o.Ref(), "name", "namespace", "watchNamespaces")
}

// OperatorIdentity is what tells one installed operator from another.
func OperatorIdentity(o *spec.Operator) From[string] {
	return from(Sum(o.Name, o.Namespace, o.Shared), "name", "namespace", "shared")
}

// OperatorStatus reads the status of a Helm release.
func OperatorStatus(reported map[string]any) spec.OperatorStatus {
	status := spec.OperatorStatus{Phase: spec.Installing}
	status.Version, _ = reported["version"].(string)
	switch reported["status"] {
	case "deployed":
		status.Ready, status.Phase = true, spec.Ready
	case "failed":
		status.Failed, status.Phase = true, spec.Failed
	}
	return status
}
