// Package component turns a plain input struct and a build function into a Pulumi component.
//
// infer writes the schema. Its Construct is replaced, because it validates nothing, refuses Outputs
// in plain fields and drops secrets in nested values.
package component

import (
	"cmp"
	"context"
	"errors"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/infer"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Definition is a public resource with inputs I.
type Definition[I any] struct {
	// Check applies the rules to the inputs and brings them into canonical form.
	Check func(inputs *I, resourceName string, check *rule.Check)
	// Build registers the children and returns the outputs. It runs only if there was no problem.
	Build func(inputs *I, children *child.Set) (pulumi.Map, error)
}

// New returns the component whose token, description and outputs are those of O.
func New[O pulumi.ComponentResource, I any](definition Definition[I]) infer.InferredComponent {
	describe := func(*pulumi.Context, string, I, ...pulumi.ResourceOption) (none O, _ error) {
		return none, errors.ErrUnsupported
	}
	return component[I]{InferredComponent: infer.ComponentF(describe), definition: definition}
}

type component[I any] struct {
	infer.InferredComponent
	definition Definition[I]
}

func (c component[I]) Construct(ctx context.Context, req p.ConstructRequest) (p.ConstructResponse, error) {
	var check rule.Check
	if checkSizes(req.Inputs, &check); check.Err() != nil {
		return p.ConstructResponse{}, check.Err()
	}
	inputs, dependencies := Decode[I](req.Inputs, &check)
	c.definition.Check(inputs, req.Urn.Name(), &check)
	if err := check.Err(); err != nil {
		return p.ConstructResponse{}, err
	}

	// Children wait for their parent, so the component carries the dependencies of all its inputs.
	req.Dependencies = append(req.Dependencies, dependencies...)
	req.Inputs = property.Map{}
	return p.ProgramConstruct(ctx, req, func(
		ctx *pulumi.Context, token, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		// RegisterComponentResourceV2 would write the inputs to the state, secret or not.
		var parent struct{ pulumi.ResourceState }
		if err := ctx.RegisterComponentResource(token, name, &parent, options); err != nil {
			return nil, err
		}
		children := child.NewSet(ctx, &parent, name, &check.Marks)
		if err := children.RequireEngine(); err != nil {
			return nil, err
		}
		for _, warning := range check.Warnings {
			children.Warn(warning.String())
		}
		for _, alias := range req.Aliases {
			children.FormerNames = append(children.FormerNames, alias.Name())
		}
		outputs, err := c.definition.Build(inputs, children)
		if err = cmp.Or(err, children.Err()); err != nil {
			return nil, err
		}
		if err := ctx.RegisterResourceOutputs(&parent, outputs); err != nil {
			return nil, err
		}
		return &provider.ConstructResult{URN: parent.URN(), State: outputs}, nil
	})
}
