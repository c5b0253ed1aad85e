package contract

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A ref is its kind, a format version and base64 JSON. It holds no secret. A field can be added without a new version.
const (
	operatorRefPrefix = "operator.v1."
	clusterRefPrefix  = "cluster.v1."
)

func encodeRef(prefix string, content any) string {
	data, _ := json.Marshal(content) // only plain data
	return prefix + base64.RawURLEncoding.EncodeToString(data)
}

func decodeRef(ref, prefix string, content any) bool {
	encoded, ok := strings.CutPrefix(ref, prefix)
	data, err := base64.RawURLEncoding.DecodeString(encoded)
	return ok && err == nil && json.Unmarshal(data, content) == nil
}

type operatorRef struct {
	Name            string   `json:"name"`
	Namespace       string   `json:"namespace"`
	WatchNamespaces []string `json:"watchNamespaces,omitempty"`
}

// OperatorRef identifies the operator to a cluster.
func OperatorRef(o *spec.Operator) rule.Derived[string] {
	return rule.Derive(encodeRef(operatorRefPrefix, operatorRef{o.Name, o.Namespace, o.WatchNamespaces}), "name", "namespace", "watchNamespaces")
}

// OperatorNamespace is where an installation's operator runs. It is empty if no operator is given.
func OperatorNamespace(i *spec.Installation) string {
	var operator operatorRef
	decodeRef(i.Operator, operatorRefPrefix, &operator)
	return operator.Namespace
}

// CheckOperatorRef refuses an operator that would never see the installation.
func CheckOperatorRef(check *rule.Check, i *spec.Installation) {
	var operator operatorRef
	switch {
	case !check.Given.Has("operator"):
	case !decodeRef(i.Operator, operatorRefPrefix, &operator):
		check.On("operator").Refuse("%q is not an operator's ref. Pass the output ref of a ClickHouseOperator, "+
			"made by this release of the package or an earlier one.", i.Operator)
	case len(operator.WatchNamespaces) > 0 && !slices.Contains(operator.WatchNamespaces, i.Namespace):
		check.On("namespace", "operator").Refuse("the operator does not watch %q, only %s. Add it to the operator's watchNamespaces.",
			i.Namespace, strings.Join(operator.WatchNamespaces, ", "))
	}
}

// ClusterRef identifies the cluster to resources in other stacks.
func ClusterRef(c *spec.Cluster, id string) rule.Derived[string] {
	target := TargetOf(c)
	target.ID = id
	return rule.Derive(encodeRef(clusterRefPrefix, target),
		"name", "namespace", "clusterName", "clusterDomain", "version", "image", "databases",
		"pod.tolerations", "pod.securityContext", "openShift", "jobs", "service.name", "tls")
}

// CheckClusterRef refuses text that ClusterRef has not made.
func CheckClusterRef(check *rule.Check, ref string) {
	if !decodeRef(ref, clusterRefPrefix, new(Target)) {
		check.On("cluster").Refuse("%q is not a cluster's ref. Pass the output ref of a ClickHouseCluster, "+
			"made by this release of the package or an earlier one.", ref)
	}
}
