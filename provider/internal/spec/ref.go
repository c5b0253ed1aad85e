package spec

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// A ref is its kind, a format version and base64 JSON. It holds no secret. A field can be added without a new version.
const (
	operatorRefPrefix = "operator.v1."
	clusterRefPrefix  = "cluster.v1."
)

type operatorRef struct {
	Name            string   `json:"name"`
	Namespace       string   `json:"namespace"`
	WatchNamespaces []string `json:"watchNamespaces,omitempty"`
}

type clusterRef struct {
	Name            string     `json:"name"`
	Namespace       string     `json:"namespace"`
	ClusterName     string     `json:"clusterName"`
	ClusterDomain   string     `json:"clusterDomain"`
	ID              string     `json:"id"`
	Image           string     `json:"image"`
	PullPolicy      PullPolicy `json:"pullPolicy"`
	PullSecrets     []string   `json:"pullSecrets,omitempty"`
	Databases       []string   `json:"databases,omitempty"`
	Tolerations     []Shape    `json:"tolerations,omitempty"`
	SecurityContext Shape      `json:"securityContext,omitempty"`
	Service         string     `json:"service,omitempty"`
	TLSSecret       string     `json:"tlsSecret,omitempty"`
	RequiresTLS     bool       `json:"requiresTls,omitempty"`
}

// RefInputs are those that a cluster's ref is made from.
var RefInputs = []rule.Path{"name", "namespace", "clusterName", "clusterDomain", "version", "image", "databases", "pod.tolerations", "pod.securityContext", "service.name", "tls"}

func (r *clusterRef) cluster() *Cluster {
	c := &Cluster{
		Home:        Home{Name: r.Name, Namespace: r.Namespace, ClusterDomain: r.ClusterDomain, isFromRef: true},
		ClusterName: r.ClusterName,
		Image:       &Image{PullPolicy: &r.PullPolicy, PullSecrets: r.PullSecrets},
		Pod:         &Pod{Tolerations: r.Tolerations, SecurityContext: r.SecurityContext},
		Service:     &Service{Name: r.Service},
	}
	if r.TLSSecret != "" {
		c.TLS = &Tls{SecretName: r.TLSSecret, Required: r.RequiresTLS}
	}
	for _, name := range r.Databases {
		c.Databases = append(c.Databases, Database{Name: name})
	}
	return c
}

// Ref identifies the operator to a cluster.
func (o *Operator) Ref() string {
	return encodeRef(operatorRefPrefix, operatorRef{o.Name, o.Namespace, o.WatchNamespaces})
}

// Ref identifies the cluster to resources in other stacks.
func (c *Cluster) Ref(id string) string {
	ref := clusterRef{
		Name: c.Name, Namespace: c.Namespace, ClusterName: c.ClusterName, ClusterDomain: c.ClusterDomain, ID: id,
		Image: c.Image.Reference(c.Version), PullPolicy: *c.Image.PullPolicy, PullSecrets: c.Image.PullSecrets,
		Tolerations: c.Pod.Tolerations, SecurityContext: c.Pod.SecurityContext,
	}
	if c.Service != nil {
		ref.Service = c.Service.Name
	}
	if c.TLS != nil {
		ref.TLSSecret, ref.RequiresTLS = c.TLS.SecretName, c.TLS.Required
	}
	for _, d := range c.Databases {
		ref.Databases = append(ref.Databases, d.Name)
	}
	return encodeRef(clusterRefPrefix, ref)
}

func encodeRef(prefix string, content any) string {
	data, _ := json.Marshal(content) // only plain data
	return prefix + base64.RawURLEncoding.EncodeToString(data)
}

func decodeRef(ref, prefix string, content any) bool {
	encoded, ok := strings.CutPrefix(ref, prefix)
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	return ok && err == nil && json.Unmarshal(data, content) == nil
}

// OperatorNamespace is empty if no operator is given.
func (h *Home) OperatorNamespace() string {
	var operator operatorRef
	decodeRef(h.Operator, operatorRefPrefix, &operator)
	return operator.Namespace
}

func checkOperatorRef(check *rule.Check, ref, namespace string) {
	var operator operatorRef
	switch {
	case !decodeRef(ref, operatorRefPrefix, &operator):
		check.On("operator").Refuse("%q is not an operator's ref. Pass the output ref of a ClickHouseOperator, "+
			"made by this release of the package or an earlier one.", ref)
	case len(operator.WatchNamespaces) > 0 && !slices.Contains(operator.WatchNamespaces, namespace):
		check.On("namespace", "operator").Refuse("the operator does not watch %q, only %s. Add it to the operator's watchNamespaces.",
			namespace, strings.Join(operator.WatchNamespaces, ", "))
	}
}
