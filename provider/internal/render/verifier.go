package render

import (
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// AsVerifier lets a pod read the Kubernetes API, with the rights of VerifyAccess.
func AsVerifier(pod *corev1.PodSpec, c *spec.Cluster) {
	pod.ServiceAccountName, pod.AutomountServiceAccountToken = names.Verifier(c), new(true)
}

// VerifyAccess lets the verify Job read what explains a failure, and change nothing.
func VerifyAccess(c *spec.Cluster) []Object {
	name := names.Verifier(c)
	var pods []string
	for _, host := range names.Hosts(c) {
		pods = append(pods, host+"-0")
	}
	role := object(&c.Home, "rbac.authorization.k8s.io/v1", "Role", name)
	role.Content = from(tree{"rules": untyped(&rbacv1.Role{Rules: []rbacv1.PolicyRule{
		{APIGroups: []string{"clickhouse.altinity.com"}, Resources: []string{"clickhouseinstallations"}, Verbs: []string{"get"}, ResourceNames: []string{c.Name}},
		{APIGroups: []string{""}, Resources: []string{"pods", "events", "persistentvolumeclaims"}, Verbs: []string{"list"}},
		{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}, ResourceNames: pods},
	}})["rules"]}, "name", "clusterName", "shards", "replicas")

	binding := object(&c.Home, "rbac.authorization.k8s.io/v1", "RoleBinding", name)
	binding.Content = from(tree{
		"roleRef":  tree{"apiGroup": rbacv1.GroupName, "kind": "Role", "name": name},
		"subjects": list{tree{"kind": "ServiceAccount", "name": name, "namespace": c.Namespace}},
	}, "name", "namespace")
	return []Object{object(&c.Home, "v1", "ServiceAccount", name), role, binding}
}
