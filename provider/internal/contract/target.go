package contract

import (
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Target is what a client or a Job needs to know of a cluster. As JSON, it is the content of the cluster's ref.
type Target struct {
	Name          string `json:"name"`
	Namespace     string `json:"namespace"`
	ClusterName   string `json:"clusterName"`
	ClusterDomain string `json:"clusterDomain"`
	// ID changes when the cluster is destroyed and made again. Only a ref has it.
	ID              string          `json:"id"`
	Image           string          `json:"image"`
	PullPolicy      spec.PullPolicy `json:"pullPolicy"`
	PullSecrets     []string        `json:"pullSecrets,omitempty"`
	Databases       []string        `json:"databases,omitempty"`
	Tolerations     []spec.Shape    `json:"tolerations,omitempty"`
	SecurityContext spec.Shape      `json:"securityContext,omitempty"`
	Jobs            *spec.Jobs      `json:"jobs,omitempty"`
	Service         string          `json:"service,omitempty"`
	TLSSecret       string          `json:"tlsSecret,omitempty"`
	RequiresTLS     bool            `json:"requiresTls,omitempty"`
	// SchemaUser is whom a ClickHouseSchema logs in as. A stored ref may have none, and then it is the Jobs' user.
	SchemaUser string `json:"schemaUser,omitempty"`

	// Labels are not in the ref, so the objects of other stacks do not get them.
	Labels    map[string]string `json:"-"`
	isFromRef bool
}

// TargetOf describes a cluster from its own inputs.
func TargetOf(c *spec.Cluster) Target {
	t := Target{
		Name: c.Name, Namespace: c.Namespace, ClusterName: c.ClusterName, ClusterDomain: c.ClusterDomain, Labels: c.Labels,
		Image: c.Image.Reference(c.Version), PullPolicy: *c.Image.PullPolicy, PullSecrets: c.Image.PullSecrets,
		Tolerations: c.Pod.Tolerations, SecurityContext: c.Pod.SecurityContext, Jobs: c.Jobs, Service: names.Of(c).ServiceName,
		SchemaUser: spec.SchemaUser,
	}
	if c.TLS != nil {
		t.TLSSecret, t.RequiresTLS = c.TLS.SecretName, c.TLS.Required
	}
	for _, d := range c.Databases {
		t.Databases = append(t.Databases, d.Name)
	}
	return t
}

// TargetOfRef describes a cluster from its ref. While the ref is unknown, every field is empty.
func TargetOfRef(ref string) Target {
	t := Target{isFromRef: true}
	decodeRef(ref, clusterRefPrefix, &t)
	return t
}

// Reads maps inputs of the cluster to inputs of the resource being built.
// A cluster reads them directly, and any other resource reads its input cluster, the ref.
func (t Target) Reads(inputs ...rule.Path) []rule.Path {
	if t.isFromRef {
		return []rule.Path{"cluster"}
	}
	return inputs
}

// Version is the tag of the servers' image.
func (t Target) Version() spec.Version {
	name, _, _ := strings.Cut(t.Image, "@")
	return spec.Version(name[strings.LastIndex(name, ":")+1:])
}

// Names derives the names of the cluster's objects.
func (t Target) Names() names.Cluster {
	return names.Cluster{Name: t.Name, Namespace: t.Namespace, ClusterName: t.ClusterName, ClusterDomain: t.ClusterDomain, ServiceName: t.Service}
}
