package monitoring

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// OperatorTemplates returns the operator's ServiceMonitor and PrometheusRule as Helm templates, which check for their CRD.
// As Pulumi children, a missing CRD would fail the operator, and so every cluster.
func OperatorTemplates(o *spec.Operator) kube.List {
	var templates kube.List
	add := func(kind string, given *spec.PrometheusKind, content kube.Tree) {
		if !given.Enabled {
			return
		}
		manifest := func(object kube.Tree) string {
			text, _ := json.Marshal(object)
			return strconv.Quote(string(text))
		}
		metadata := kube.Tree{"name": o.Name, "namespace": o.Namespace, "labels": kube.Untyped(&given.Labels)}
		// The chart takes no empty template, so without the CRD it renders an empty ConfigMap, which MissingCRDs looks for.
		note := kube.Tree{"name": o.Name + missingSuffix + strings.ToLower(kind), "namespace": o.Namespace}
		templates = append(templates, fmt.Sprintf(`{{ ternary %s %s (.Capabilities.APIVersions.Has "%s/%s") }}`,
			manifest(kube.Tree{"apiVersion": prometheusVersion, "kind": kind, "metadata": metadata, "spec": content}),
			manifest(kube.Tree{"apiVersion": "v1", "kind": "ConfigMap", "metadata": note}), prometheusVersion, kind))
	}
	// The exporter labels each series with the namespace of its cluster.
	endpoints := kube.List{kube.Tree{"port": "op-metrics", "honorLabels": true}}
	if o.Metrics.Enabled {
		endpoints = append(endpoints, kube.Tree{"port": "ch-metrics", "honorLabels": true})
	}
	add("ServiceMonitor", o.ServiceMonitor, kube.Tree{
		"selector":  kube.Tree{"matchLabels": kube.Tree{"app.kubernetes.io/name": altinity.ChartName, "app.kubernetes.io/instance": o.Name}},
		"endpoints": endpoints,
	})
	add("PrometheusRule", o.Alerts, ruleGroup(o.Namespace, o.Name, operatorAlerts(o)))
	return templates
}

const missingSuffix = "-lacks-crd-"

// MissingCRDs returns a warning for each object that the release left out for lack of a CRD. It goes by the names of the release's objects.
func MissingCRDs(resourceNames map[string]any) []string {
	var warnings []string
	for _, kind := range [][2]string{{"serviceMonitor", "servicemonitor"}, {"alerts", "prometheusrule"}} {
		if strings.Contains(fmt.Sprint(resourceNames), missingSuffix+kind[1]) {
			warnings = append(warnings, fmt.Sprintf("%s: is left out, as the CRD %ss.monitoring.coreos.com is missing. "+
				"Install the Prometheus operator, then change timeout, which has Helm look again.", kind[0], kind[1]))
		}
	}
	return warnings
}
