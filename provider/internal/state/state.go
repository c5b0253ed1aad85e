// Package state holds the private custom resources in which components keep values between updates. They are not in the public schema.
package state

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/middleware"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
)

// The tokens are part of URNs in users' stacks.
const (
	PasswordToken = "kubernetes-clickhouse:state:Password"
	PinToken      = "kubernetes-clickhouse:state:Pin"
	RevisionToken = "kubernetes-clickhouse:state:Revision"
)

// Resources returns the private resources by type token.
func Resources() map[tokens.Type]middleware.CustomResource {
	return map[tokens.Type]middleware.CustomResource{PasswordToken: password, PinToken: pinned, RevisionToken: revision}
}

// storedValue is a resource that exists in the stack alone. It holds its inputs and one generated output,
// which stays the same until the input named by the field input changes. It is never replaced, because Pulumi's protect option would forbid that.
type storedValue struct {
	id       string
	input    string
	output   string
	generate func(inputs property.Map) property.Value
	// isKnownAtPreview is set if the output follows from the inputs, so that a preview can show it.
	isKnownAtPreview bool
}

func (storedValue) Check(_ context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	return p.CheckResponse{Inputs: req.Inputs}, nil
}

func (storedValue) Diff(_ context.Context, req p.DiffRequest) (p.DiffResponse, error) {
	return p.DiffResponse{HasChanges: !property.New(req.OldInputs).Equals(property.New(req.Inputs))}, nil
}

func (m storedValue) Create(_ context.Context, req p.CreateRequest) (p.CreateResponse, error) {
	return p.CreateResponse{ID: m.id, Properties: m.next(property.Map{}, req.Properties, req.DryRun)}, nil
}

func (m storedValue) Update(_ context.Context, req p.UpdateRequest) (p.UpdateResponse, error) {
	return p.UpdateResponse{Properties: m.next(req.State, req.Inputs, req.DryRun)}, nil
}

func (storedValue) Read(_ context.Context, req p.ReadRequest) (p.ReadResponse, error) {
	return p.ReadResponse{ID: req.ID, Properties: req.Properties, Inputs: req.Inputs}, nil
}

func (storedValue) Delete(context.Context, p.DeleteRequest) error { return nil }

func (m storedValue) next(state, inputs property.Map, preview bool) property.Map {
	switch {
	case m.isUnchanged(state, inputs):
		return inputs.Set(m.output, state.Get(m.output))
	case preview && (!m.isKnownAtPreview || inputs.Get(m.input).IsComputed()):
		return inputs.Set(m.output, property.New(property.Computed))
	}
	return inputs.Set(m.output, m.generate(inputs))
}

// isUnchanged reports whether the output stays as it is.
func (m storedValue) isUnchanged(state, inputs property.Map) bool {
	before, after := state.Get(m.input), inputs.Get(m.input)
	return before.IsString() && after.IsString() && before.AsString() == after.AsString()
}
