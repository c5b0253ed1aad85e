package child

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
)

// Pin returns value as it was when key last changed.
func (s *Set) Pin(role string, key, value pulumi.Input) pulumi.StringOutput {
	var pin struct {
		pulumi.CustomResourceState
		Pinned pulumi.StringOutput `pulumi:"pinned"`
	}
	s.register(state.PinToken, names.Child(s.name, role), pulumi.Map{"key": key, "value": value}, &pin)
	return pin.Pinned
}
