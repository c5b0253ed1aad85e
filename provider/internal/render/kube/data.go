package kube

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// KeysAnnotation is a digest of data's keys, for a Secret or ConfigMap that is patched in place. It changes whenever a key is added or removed.
func KeysAnnotation(data map[string]string, reads ...rule.Path) rule.Derived[map[string]string] {
	return rule.Derive(map[string]string{spec.LabelPrefix + "keys": Sum(slices.Sorted(maps.Keys(data)))}, reads...)
}

// SecretData is the content of a Secret. It uses data, because server-side apply cannot remove a key that was written as stringData.
func SecretData(values map[string]string) Tree {
	data := Tree{}
	for key, value := range values {
		if HasPlaceholder(value) {
			data[key] = Encoded(value)
		} else {
			data[key] = Base64(value)
		}
	}
	return Tree{"data": data}
}

// Base64 is text as a Secret holds it.
func Base64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
