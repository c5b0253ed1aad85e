// Package outputs renders the objects that publish a cluster's contract inside Kubernetes.
package outputs

import (
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// PlannedStatus is the part of the status that the inputs decide, with a placeholder for the role.
func PlannedStatus(c *spec.Cluster) rule.Derived[contract.ClusterStatus] {
	var policy string
	if len(c.Places()) > 0 {
		policy = aws.Policy(c).Value
	}
	return contract.PlannedStatus(c, policy, kube.RoleARN)
}

// ConfigMap holds PlannedStatus, for readers outside Pulumi.
func ConfigMap(c *spec.Cluster) kube.Object {
	status := PlannedStatus(c)
	data := contract.ConfigMapData(status.Value)
	o := kube.Of(&c.Installation).Object("v1", "ConfigMap", names.Of(c).Contract())
	o.Annotations = kube.KeysAnnotation(data, "admin.enabled", "keeper.enabled", "storage.mode")
	o.Content = rule.Derive(kube.Tree{"data": data}, status.Reads...)
	return o
}

// ConnectionSecret holds a user's login.
func ConnectionSecret(t contract.Target, a *spec.Account) kube.Object {
	path, connection, location := a.Path.Key("connectionSecret"), t.ConnectionAs(a), t.SecretOf(a)
	data := contract.SecretValues(connection.Value, a, kube.PasswordOf(a))
	o := kube.OfTarget(t).Object("v1", "Secret", location.Name)
	o.Name.Reads = slices.Concat(o.Name.Reads, a.Reads(), []rule.Path{path.Key("name")})
	o.Namespace = rule.Derive(location.Namespace, append(o.Namespace.Reads, path.Key("namespace"))...)
	o.Annotations = kube.KeysAnnotation(data, path.Key("prefix"), path.Key("layout"))
	o.Content = rule.Derive(kube.SecretData(data), slices.Concat(connection.Reads, o.Annotations.Reads)...)
	return o
}
