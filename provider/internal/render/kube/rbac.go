package kube

import (
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Grant returns the Role and the RoleBinding that give rules to a ServiceAccount. Both have its name.
func (o Owner) Grant(account string, rules rule.Derived[[]rbacv1.PolicyRule]) (role, binding Object) {
	role = o.Object("rbac.authorization.k8s.io/v1", "Role", account)
	role.Content = rule.Derive(Tree{"rules": Untyped(&rbacv1.Role{Rules: rules.Value})["rules"]}, rules.Reads...)
	binding = o.Object("rbac.authorization.k8s.io/v1", "RoleBinding", account)
	binding.Content = rule.Derive(Tree{
		"roleRef":  Tree{"apiGroup": rbacv1.GroupName, "kind": "Role", "name": account},
		"subjects": List{Tree{"kind": "ServiceAccount", "name": account, "namespace": o.Namespace}},
	}, o.Reads("name", "namespace")...)
	return role, binding
}
