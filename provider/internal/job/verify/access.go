package verify

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Access lets Jobs read what explains a failure, report their progress and warnings, annotate the servers' pods and give a claim its class.
// Kubernetes lets nobody grant what they lack, so it stays within the role admin.
func Access(c *spec.Cluster) []kube.Object {
	name := names.Of(c).Verifier()
	var pods []string
	for _, host := range names.Hosts(c) {
		pods = append(pods, host+"-0")
	}
	role, binding := kube.Of(&c.Installation).Grant(name, rule.Derive([]rbacv1.PolicyRule{
		{APIGroups: []string{"clickhouse.altinity.com"}, Resources: []string{"clickhouseinstallations"}, Verbs: []string{"get"}, ResourceNames: []string{c.Name}},
		{APIGroups: []string{""}, Resources: []string{"pods", "events", "persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"events"}, Verbs: []string{"create", "update"}},
		{APIGroups: []string{""}, Resources: []string{"pods"}, Verbs: []string{"get", "update"}, ResourceNames: pods},
		{APIGroups: []string{""}, Resources: []string{"persistentvolumeclaims"}, Verbs: []string{"get", "update"}, ResourceNames: names.Claims(c)},
		{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}, ResourceNames: pods},
		{APIGroups: []string{"apps"}, Resources: []string{"statefulsets"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"configmaps"}, Verbs: []string{"get", "update"}, ResourceNames: []string{names.Of(c).Warnings()}},
	}, "name", "clusterName", "shards", "replicas", "storage.claimName"))
	return []kube.Object{kube.Of(&c.Installation).Object("v1", "ServiceAccount", name), role, binding}
}
