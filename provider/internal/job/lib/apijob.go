package lib

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// APIJob is a Job with a ServiceAccount of its own. Pulumi names the account, and the role and its binding take that name.
// So they can be made before the guard has passed a new name for the cluster.
type APIJob struct {
	Account, Role, Binding, Job kube.Object
}

// APIJob runs a pod once, and lets it do in Kubernetes what rules say.
func (b Builder) APIJob(pod corev1.PodSpec, deadline time.Duration, rules rule.Derived[[]rbacv1.PolicyRule], reads ...rule.Path) APIJob {
	owner := b.Owner()
	useAccount(&pod, kube.JobAccount)
	role, binding := owner.Grant(kube.JobAccount, rules)
	return APIJob{owner.AutoNamed("v1", "ServiceAccount"), role, binding, b.Job(pod, deadline, reads...)}
}
