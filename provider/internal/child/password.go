package child

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
)

// Password generates a password, and another whenever revision changes.
func (s *Set) Password(role string, revision rule.Derived[string], options ...pulumi.ResourceOption) pulumi.StringOutput {
	var password struct {
		pulumi.CustomResourceState
		Value pulumi.StringOutput `pulumi:"value"`
	}
	s.register(state.PasswordToken, names.Child(s.name, role), pulumi.Map{"revision": Input(s, revision)}, &password, options...)
	return pulumi.ToSecret(password.Value).(pulumi.StringOutput)
}

// Hash returns a password's SHA-256 in hex, which is the form that ClickHouse stores.
func Hash(password pulumi.StringOutput) pulumi.StringOutput {
	return password.ApplyT(kube.Hash).(pulumi.StringOutput)
}
