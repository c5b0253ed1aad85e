package state

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// pin keeps a value as it was when a key last changed.
type pin struct{ storedValue }

var pinned = pin{storedValue{
	id: "pin", input: "key", output: "pinned", isKnownAtPreview: true,
	generate: func(inputs property.Map) property.Value { return inputs.Get("value") },
}}

// Diff takes an empty key of a pin that latches for the one that it has.
func (m pin) Diff(_ context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	isLatched := isTrue(req.Inputs.Get("latches")) && req.Inputs.Get("key").Equals(property.New(""))
	return p.DiffResponse{HasChanges: !isLatched && !m.isUnchanged(req.State, req.Inputs)}, nil
}
