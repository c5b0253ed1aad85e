package child

import (
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
)

// Pin returns value as it was in the update in which key last changed. Use it to hold a value steady, so that its changes alone do
// not update what depends on it.
func (s *Set) Pin(role string, key, value pulumi.Input) pulumi.StringOutput {
	return s.pin(role, pulumi.Map{"key": key, "value": value})
}

// First returns value as it was in the first update that had this child.
func (s *Set) First(role string, value pulumi.Input, options ...pulumi.ResourceOption) pulumi.StringOutput {
	return s.pin(role, pulumi.Map{"key": pulumi.String("first"), "value": value}, options...)
}

// Latest returns a value that changes in each update in which isDue is set, and otherwise stays as it was. Use it to make
// something run again on demand.
func (s *Set) Latest(role string, isDue bool, options ...pulumi.ResourceOption) pulumi.StringOutput {
	now := pulumi.String("")
	if isDue {
		now = pulumi.String(time.Now().UTC().Format(time.RFC3339Nano))
	}
	return s.pin(role, pulumi.Map{"key": now, "value": now, "latches": pulumi.Bool(true)}, options...)
}

// Succeeding returns an alias, so that a child replaces the child of another role that stored stacks have. Without it Pulumi would delete
// that child, which it refuses to do if the component is protected.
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
