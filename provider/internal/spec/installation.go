package spec

import (
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// DefaultClusterDomain is the DNS suffix of most Kubernetes clusters.
const DefaultClusterDomain = "cluster.local"

// LabelPrefix starts the keys of this package's own labels and annotations.
const LabelPrefix = "kubernetes-clickhouse/"

// Installation is the inputs that a cluster and a Keeper share: where it is in Kubernetes, which operator runs it, and what protects its data.
type Installation struct {
	Name            string            `pulumi:"name,optional"`
	Namespace       string            `pulumi:"namespace"`
	CreateNamespace bool              `pulumi:"createNamespace,optional" input:"known"`
	Labels          map[string]string `pulumi:"labels,optional"`
	Operator        string            `pulumi:"operator,optional"`
	ClusterDomain   string            `pulumi:"clusterDomain,optional"`
	OpenShift       bool              `pulumi:"openShift,optional"`
	DeletionPolicy  *DeletionPolicy   `pulumi:"deletionPolicy,optional"`
	AllowChanges    []string          `pulumi:"allowChanges,optional"`
}

// Annotate declares descriptions and defaults.
func (i *Installation) Annotate(a infer.Annotator) {
	a.Describe(&i.Name, "The name of the installation in Kubernetes. It is part of each PVC's name, so a new name would start on empty volumes. "+
		"Default: the Pulumi resource's name.")
	a.Describe(&i.Namespace, "The Kubernetes namespace. Deleting a namespace deletes its PVCs, even with `deletionPolicy: Retain`.")
	a.Describe(&i.CreateNamespace, "Creates the namespace if it is missing. A destroy never deletes it.")
	a.SetDefault(&i.CreateNamespace, false)
	a.Describe(&i.Labels, "Labels for every object except the namespace. A change restarts the pods. "+
		"A label whose value is a Pulumi secret is not put on Secrets, where it would be stored in plain text.")
	a.Describe(&i.Operator, "The `ref` output of a `ClickHouseOperator`. Pulumi then creates this resource after the operator and deletes it first. "+
		"A namespace that the operator does not watch is refused.")
	a.Describe(&i.ClusterDomain, "The DNS suffix of the Kubernetes cluster.")
	a.SetDefault(&i.ClusterDomain, DefaultClusterDomain)
	a.Describe(&i.OpenShift, openShiftDescription)
	a.SetDefault(&i.OpenShift, false)
	a.Describe(&i.DeletionPolicy, "What happens to the PVCs when the resource is destroyed, or a host is removed.")
	a.SetDefault(&i.DeletionPolicy, Retain)
	a.Describe(&i.AllowChanges, allowChangesDescription)
}

const openShiftDescription = "Omits `runAsUser`, `runAsGroup` and `fsGroup` from every pod, so that OpenShift can assign them. A change restarts the pods."

const allowChangesDescription = "Tokens that permit edits which are otherwise refused, because they could lose data or cause downtime. " +
	"The error prints the token to add, such as `shards:3->2`. A token permits only that edit. Remove it after the update."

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
		{Name: "Retain", Value: Retain, Description: "The PVCs are kept, and a resource of the same name uses them again."},
		{Name: "Delete", Value: Delete, Description: "The PVCs are deleted. A cluster's tables are dropped first."},
	}
}

func (i *Installation) check(resourceName string, check *rule.Check) {
	if !check.Given.Has("name") {
		i.Name = resourceName
		if len(content.IsDNS1123Label(i.Name)) > 0 {
			check.On("name").Refuse("defaults to the resource's name, and %q cannot name a Kubernetes object. "+
				"Set name, using lower-case letters, digits and dashes.", i.Name)
		}
	}
	checkDNSLabel(check, "name", i.Name)
	checkDNSLabel(check, "namespace", i.Namespace)
	i.ClusterDomain = strings.ToLower(strings.Trim(i.ClusterDomain, "."))
	checkDNSName(check, "clusterDomain", i.ClusterDomain)
	checkLabels(check, "labels", i.Labels)
}
