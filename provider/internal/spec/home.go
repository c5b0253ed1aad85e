package spec

import (
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// DefaultClusterDomain is the DNS suffix of most Kubernetes clusters.
const DefaultClusterDomain = "cluster.local"

// LabelPrefix starts the keys of this package's own labels and annotations.
const LabelPrefix = "kubernetes-clickhouse/"

// Home says where an installation lives in Kubernetes, which operator runs it, and what protects its data.
type Home struct {
	Name            string            `pulumi:"name,optional"`
	Namespace       string            `pulumi:"namespace"`
	CreateNamespace bool              `pulumi:"createNamespace,optional" input:"known"`
	Labels          map[string]string `pulumi:"labels,optional"`
	Operator        string            `pulumi:"operator,optional"`
	ClusterDomain   string            `pulumi:"clusterDomain,optional"`
	DeletionPolicy  *DeletionPolicy   `pulumi:"deletionPolicy,optional"`
	AllowChanges    []string          `pulumi:"allowChanges,optional"`

	isFromRef bool
}

// Via returns the inputs that some of an installation's own reach this resource by.
func (h *Home) Via(inputs ...rule.Path) []rule.Path {
	if h.isFromRef {
		return []rule.Path{"cluster"}
	}
	return inputs
}

// Annotate declares descriptions and defaults.
func (h *Home) Annotate(a infer.Annotator) {
	a.Describe(&h.Name, "The name in Kubernetes. Volumes are found by it. Default: the resource's name.")
	a.Describe(&h.Namespace, "The Kubernetes namespace. Deleting a namespace deletes the volumes in it, retained ones too.")
	a.Describe(&h.CreateNamespace, "Creates the namespace if it is missing. It is never deleted.")
	a.SetDefault(&h.CreateNamespace, false)
	a.Describe(&h.Labels, "Labels for every object but the namespace. A change restarts the pods. A secret one is left off Secrets.")
	a.Describe(&h.Operator, "The `ref` of a `ClickHouseOperator`. It orders create and destroy, and refuses a namespace that the operator does not watch.")
	a.Describe(&h.ClusterDomain, "The DNS suffix of the Kubernetes cluster.")
	a.SetDefault(&h.ClusterDomain, DefaultClusterDomain)
	a.Describe(&h.DeletionPolicy, "What happens to the volumes when the resource is destroyed, or a host is removed.")
	a.SetDefault(&h.DeletionPolicy, Retain)
	a.Describe(&h.AllowChanges, allowChangesDescription)
}

const allowChangesDescription = "Permits edits that are refused at preview. A refusal prints its token, such as `shards:3->2`, which permits that edit alone."

// DeletionPolicy says whether volumes outlive their hosts.
type DeletionPolicy string

// The deletion policies.
const (
	Retain DeletionPolicy = "Retain"
	Delete DeletionPolicy = "Delete"
)

// Values lists the enum for the schema.
func (DeletionPolicy) Values() []infer.EnumValue[DeletionPolicy] {
	return []infer.EnumValue[DeletionPolicy]{
		{Name: "Retain", Value: Retain, Description: "The volumes stay, and a resource of the same name takes them up again."},
		{Name: "Delete", Value: Delete, Description: "The volumes are deleted, and a cluster's tables dropped first."},
	}
}

func (h *Home) check(resourceName string, check *rule.Check) {
	if !check.Given.Has("name") {
		h.Name = resourceName
		if len(content.IsDNS1123Label(h.Name)) > 0 {
			check.On("name").Refuse("defaults to the resource's name, and %q cannot name a Kubernetes object. "+
				"Set name, using lower-case letters, digits and dashes.", h.Name)
		}
	}
	checkDNSLabel(check, "name", h.Name)
	checkDNSLabel(check, "namespace", h.Namespace)
	h.ClusterDomain = strings.ToLower(strings.Trim(h.ClusterDomain, "."))
	checkDNSName(check, "clusterDomain", h.ClusterDomain)
	checkLabels(check, "labels", h.Labels)
	checkAllowChanges(check, h.AllowChanges)
	if check.Given.Has("operator") {
		checkOperatorRef(check, h.Operator, h.Namespace)
	}
}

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

// warnOfSecretNames covers the one place where a secret cannot stay secret.
func warnOfSecretNames(check *rule.Check, paths ...rule.Path) {
	for _, path := range paths {
		if check.Given.Has(path) && check.Secret.Touches(path) {
			check.OnKey(path).Warn("is secret, but names an object, and Pulumi keeps the id of every object in plain text.")
		}
	}
}
