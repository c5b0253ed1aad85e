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
	a.Describe(&i.Name, "The name in Kubernetes. Volumes are found by it. Default: the resource's name.")
	a.Describe(&i.Namespace, "The Kubernetes namespace. Deleting a namespace deletes the volumes in it, retained ones too.")
	a.Describe(&i.CreateNamespace, "Creates the namespace if it is missing. It is never deleted.")
	a.SetDefault(&i.CreateNamespace, false)
	a.Describe(&i.Labels, "Labels for every object but the namespace. A change restarts the pods. A secret one is left off Secrets.")
	a.Describe(&i.Operator, "The `ref` of a `ClickHouseOperator`. It orders create and destroy, and refuses a namespace that the operator does not watch.")
	a.Describe(&i.ClusterDomain, "The DNS suffix of the Kubernetes cluster.")
	a.SetDefault(&i.ClusterDomain, DefaultClusterDomain)
	a.Describe(&i.OpenShift, openShiftDescription)
	a.SetDefault(&i.OpenShift, false)
	a.Describe(&i.DeletionPolicy, "What happens to the volumes when the resource is destroyed, or a host is removed.")
	a.SetDefault(&i.DeletionPolicy, Retain)
	a.Describe(&i.AllowChanges, allowChangesDescription)
}

const openShiftDescription = "Leaves the user, group and `fsGroup` of every pod to the platform, as OpenShift requires. A change restarts the pods."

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
