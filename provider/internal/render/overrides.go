package render

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// override merges the user's fields into an installation. What they say of the plain pod template holds for every pinned one.
func override(o Object, given tree, input rule.Path, template string) Object {
	own := spec.As[struct {
		Metadata struct{ Annotations map[string]string }
		Spec     tree
	}](given)
	content := o.Content.Value["spec"].(tree)
	if templates, ok := own.Spec["templates"].(tree); ok {
		entries, _ := templates["podTemplates"].(list)
		var expanded list
		for _, entry := range entries {
			for _, target := range content["templates"].(tree)["podTemplates"].(list) {
				if name := nameOf(target); nameOf(entry) == name || nameOf(entry) == template && strings.HasPrefix(name, template) {
					expanded = append(expanded, merge(entry.(tree), tree{"name": name}))
				}
			}
		}
		templates["podTemplates"] = append(list{}, expanded...)
	}
	o.Content = from(tree{"spec": mergeByName(content, own.Spec)}, append(o.Content.Reads, input.Key("spec"))...)
	o.Annotations = from(maps.Clone(o.Annotations.Value), input.Key("metadata"))
	maps.Copy(o.Annotations.Value, own.Metadata.Annotations)
	return o
}

func nameOf(entry any) string {
	block, _ := entry.(tree)
	name, _ := block["name"].(string)
	return name
}

// mergeByName is merge, except that a list of named entries is merged entry by entry.
func mergeByName(base, over tree) tree {
	return mergeWith(base, over, func(base, over list) list {
		if slices.ContainsFunc(slices.Concat(base, over), func(entry any) bool { return nameOf(entry) == "" }) {
			return over
		}
		merged := slices.Clone(base)
		for _, entry := range over {
			if i := slices.IndexFunc(merged, func(other any) bool { return nameOf(other) == nameOf(entry) }); i >= 0 {
				merged[i] = mergeByName(merged[i].(tree), entry.(tree))
			} else {
				merged = append(merged, entry)
			}
		}
		return merged
	})
}

// merge lays over on top of base, map by map. A null removes a key.
func merge(base, over tree) tree {
	return mergeWith(base, over, func(_, over list) list { return over })
}

func mergeWith(base, over tree, lists func(base, over list) list) tree {
	merged := maps.Clone(base)
	for key, value := range over {
		baseMap, isBaseMap := merged[key].(tree)
		overMap, isOverMap := value.(tree)
		baseList, isBaseList := merged[key].(list)
		overList, isOverList := value.(list)
		switch {
		case value == nil:
			delete(merged, key)
		case isBaseMap && isOverMap:
			merged[key] = mergeWith(baseMap, overMap, lists)
		case isBaseList && isOverList:
			merged[key] = lists(baseList, overList)
		default:
			merged[key] = value
		}
	}
	return merged
}
