package state

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// pin stores its input value, and keeps returning that until its input key changes. It then stores the value of that moment.
type pin struct{ storedValue }

var pinned = pin{storedValue{
	id: "pin", input: "key", output: "pinned", isKnownAtPreview: true,
	generate: func(inputs property.Map) property.Value { return inputs.Get("value") },
}}

// Diff reports a change only if the key has changed. With the input latches, an empty key counts as no change, so the pin keeps its last key and value.
func (m pin) Diff(_ context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	isLatched := isTrue(req.Inputs.Get("latches")) && req.Inputs.Get("key").Equals(property.New(""))
	return p.DiffResponse{HasChanges: !isLatched && !m.isUnchanged(req.State, req.Inputs)}, nil
}
