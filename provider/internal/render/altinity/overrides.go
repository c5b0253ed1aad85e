package altinity

import (
	"maps"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Override merges the user's overrides into an installation. An override of the base pod template also applies to each zone's template.
func Override(o kube.Object, given kube.Tree, input rule.Path, template string) kube.Object {
	own := spec.As[struct {
		Metadata struct{ Annotations map[string]*string }
		Spec     kube.Tree
	}](given)
	content := o.Content.Value["spec"].(kube.Tree)
	if templates, ok := own.Spec["templates"].(kube.Tree); ok {
		entries, _ := templates["podTemplates"].(kube.List)
		var expanded kube.List
		for _, entry := range entries {
			for _, target := range content["templates"].(kube.Tree)["podTemplates"].(kube.List) {
				if name := kube.NameOf(target); kube.NameOf(entry) == name || kube.NameOf(entry) == template && strings.HasPrefix(name, template) {
					expanded = append(expanded, kube.Merge(entry.(kube.Tree), kube.Tree{"name": name}))
				}
			}
		}
		templates["podTemplates"] = append(kube.List{}, expanded...)
	}
	o.Content = rule.Derive(kube.Tree{"spec": kube.MergeByName(content, own.Spec)}, append(o.Content.Reads, input.Key("spec"))...)
	o.Annotations = rule.Derive(maps.Clone(o.Annotations.Value), input.Key("metadata"))
	for key, value := range own.Metadata.Annotations {
		if delete(o.Annotations.Value, key); value != nil {
			o.Annotations.Value[key] = *value
		}
	}
	return o
}
