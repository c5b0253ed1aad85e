package lib

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Access lets the Jobs that change tables follow the operator, take turns, see which hosts have a volume, and leave their warnings.
func Access(c *spec.Cluster) []kube.Object {
	name := names.Of(c).JobsAccount()
	role, binding := kube.Of(&c.Installation).Grant(name, rule.Derive([]rbacv1.PolicyRule{
		{APIGroups: []string{"clickhouse.altinity.com"}, Resources: []string{"clickhouseinstallations"}, Verbs: []string{"get"}, ResourceNames: []string{c.Name}},
		{APIGroups: []string{""}, Resources: []string{"pods", "persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "update"}, ResourceNames: []string{names.Of(c).Warnings()}},
	}, "name"))
	return []kube.Object{kube.Of(&c.Installation).Object("v1", "ServiceAccount", name), role, binding}
}

// Warnings is the ConfigMap that those Jobs write their warnings to.
func Warnings(c *spec.Cluster) kube.Object {
	return kube.Of(&c.Installation).Object("v1", "ConfigMap", names.Of(c).Warnings())
}
