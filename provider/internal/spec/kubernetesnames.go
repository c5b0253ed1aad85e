package spec

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

func checkDNSLabel(check *rule.Check, path rule.Path, name string) {
	if len(content.IsDNS1123Label(name)) > 0 {
		check.On(path).Refuse("%q is not a Kubernetes name. Use up to 63 lower-case letters, digits and dashes, "+
			"with no dash at either end.", name)
	}
}

func checkDNSName(check *rule.Check, path rule.Path, name string) {
	if len(content.IsDNS1123Subdomain(name)) > 0 {
		check.On(path).Refuse("%q is not a Kubernetes name. Use up to 253 lower-case letters, digits, dashes and dots, "+
			"with a letter or digit at each end.", name)
	}
}

var reservedLabelPrefixes = []string{"clickhouse.altinity.com/", "clickhouse-keeper.altinity.com/", LabelPrefix}

func checkLabels(check *rule.Check, path rule.Path, labels map[string]string) {
	checkLabelsOfOthers(check, path, labels)
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if slices.ContainsFunc(reservedLabelPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			check.OnKey(path.Key(key)).Refuse("pods are selected by labels with this prefix. Use another key.")
		}
	}
}

func checkLabelsOfOthers(check *rule.Check, path rule.Path, labels map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		at := path.Key(key)
		switch {
		case len(content.IsLabelKey(key)) > 0:
			check.OnKey(at).Refuse("is not a label key. Use up to 63 letters, digits, dashes, dots and underscores, " +
				"after an optional prefix such as example.com/.")
		case len(content.IsLabelValue(labels[key])) > 0:
			check.On(at).Refuse("%q is not a label value. Use up to 63 letters, digits, dashes, dots and underscores, "+
				"with a letter or digit at each end.", labels[key])
		}
	}
}

// warnOfSecretNames warns of a secret input that names an object. Pulumi keeps ids in plain text, so that input cannot stay secret.
func warnOfSecretNames(check *rule.Check, paths ...rule.Path) {
	for _, path := range paths {
		if check.Given.Has(path) && check.Secret.Touches(path) {
			check.OnKey(path).Warn("is secret, but names an object, and Pulumi keeps the id of every object in plain text.")
		}
	}
}
