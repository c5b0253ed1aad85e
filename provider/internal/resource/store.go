package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// prepareStore registers what a pod needs to reach the bucket. It returns those children, and the role's ARN if there is a role.
func prepareStore(c *spec.Cluster, children *child.Set, after pulumi.Resource) (ready []pulumi.Resource, roleARN pulumi.StringOutput) {
	store := c.ObjectStore
	if store != nil && store.CreateBucket {
		ready = children.Bucket(store)
	}
	if !c.UsesRole() {
		return ready, children.Text("")
	}
	roleARN = children.Text(store.Auth.Role().RoleARN, "objectStore.auth.irsa.roleArn", "objectStore.auth.podIdentity.roleArn")
	if store.Auth.CreatesRole() {
		var policy pulumi.Resource
		roleARN, policy = children.Role(store, aws.TrustPolicy(c), aws.Policy(c))
		ready = append(ready, policy)
	}
	children.Provide(kube.RoleARN, roleARN)
	account := aws.ServiceAccount(c)
	if identity := store.Auth.PodIdentity; identity != nil {
		ready = append(ready, children.PodIdentity(identity, account, roleARN))
	}
	return append(ready, children.Object("store", account, child.After(after))), roleARN
}
