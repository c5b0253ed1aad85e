package child

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Read reads o once the child after exists, and fails if o is missing. It reads nothing in a preview that would create after.
// Nor does it read if after is rendered to a file: after then has no uid, and there may be no Kubernetes cluster.
func (s *Set) Read(role string, o kube.Object, after *Object) *Object {
	return s.ReadOnceKnown(role, o, pulumi.All(after.Metadata, after.ID()).ApplyT(func(values []any) pulumi.StringOutput {
		if values[0].(map[string]any)["uid"] == nil {
			return s.UnknownText()
		}
		return s.Text("")
	}))
}

// RequireInUpdate is Read for an object that must exist before the next child is registered.
// A preview does not read the object, because the same program may create it again during the update.
func (s *Set) RequireInUpdate(role string, o kube.Object, after *Object) {
	if s.Preview() {
		s.ReadOnceKnown(role, o, s.UnknownText())
		return
	}
	s.Await(s.Read(role, o, after).Metadata)
}

// ReadOnceKnown reads an object unless gate is unknown, and fails if there is none.
func (s *Set) ReadOnceKnown(role string, o kube.Object, gate pulumi.Output) *Object {
	// The provider cannot know which parts of an object that it only reads were secret.
	secrets := []string{"__inputs", "metadata", "spec", "data"}
	if s.Marks.Secret.Touches(o.Reads()...) {
		secrets = append(secrets, "status")
	}
	kubernetes, err := kubernetesPackage(s.ctx)
	var object Object
	s.err = errors.Join(s.err, err, s.ctx.ReadPackageResource(token(o), names.Child(s.name, role), s.id(o, gate), nil, &object, kubernetes,
		pulumi.Parent(s.parent), pulumi.AdditionalSecretOutputs(secrets)))
	return &object
}

// kubernetesPackage names the provider for a read. The SDK drops pulumi.Version from one, which would start a second default provider, of any version.
func kubernetesPackage(ctx *pulumi.Context) (string, error) {
	return ctx.GetOrRegisterPackageRef("kubernetes", func() (*pulumirpc.RegisterPackageRequest, error) {
		return &pulumirpc.RegisterPackageRequest{Name: "kubernetes", Version: KubernetesVersion}, nil
	})
}

// RequireEngine fails on a Pulumi CLI that is too old to take a read. The update would otherwise stop halfway, at the first one.
func RequireEngine(ctx *pulumi.Context) error {
	if _, err := kubernetesPackage(ctx); err != nil {
		return fmt.Errorf("this package needs Pulumi 3.133.0 or later: %w", err)
	}
	return nil
}

func (s *Set) id(o kube.Object, gate pulumi.Output) pulumi.IDOutput {
	location := rule.Derived[string]{Value: path.Join(o.Namespace.Value, o.Name.Value), Reads: slices.Concat(o.Namespace.Reads, o.Name.Reads)}
	return pulumi.All(Input(s, location), gate).ApplyT(func(values []any) pulumi.ID { return pulumi.ID(values[0].(string)) }).(pulumi.IDOutput)
}
