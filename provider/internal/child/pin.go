package child

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
)

// Pin returns value as it was when key last changed.
func (s *Set) Pin(role string, key, value pulumi.Input) pulumi.StringOutput {
	return s.pin(role, pulumi.Map{"key": key, "value": value})
}

// First returns value as it was in the first update that had this child.
func (s *Set) First(role string, value pulumi.Input, options ...pulumi.ResourceOption) pulumi.StringOutput {
	return s.pin(role, pulumi.Map{"key": pulumi.String("first"), "value": value}, options...)
}

// Latest returns a value that changes in each update in which something is due, and in no other.
func (s *Set) Latest(role string, isDue bool, options ...pulumi.ResourceOption) pulumi.StringOutput {
	now := pulumi.String("")
	if isDue {
		now = pulumi.String(time.Now().UTC().Format(time.RFC3339Nano))
	}
	return s.pin(role, pulumi.Map{"key": now, "value": now, "latches": pulumi.Bool(true)}, options...)
}

// Succeeding has a child take the place of one that stored stacks have. Pulumi would refuse to delete that one if the component is protected.
func (s *Set) Succeeding(role string) pulumi.ResourceOption {
	return pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(names.Child(s.name, role))}})
}

func (s *Set) pin(role string, inputs pulumi.Map, options ...pulumi.ResourceOption) pulumi.StringOutput {
	var pin struct {
		pulumi.CustomResourceState
		Pinned pulumi.StringOutput `pulumi:"pinned"`
	}
	s.register(state.PinToken, names.Child(s.name, role), inputs, &pin, options...)
	return pin.Pinned
}
