package component

import (
	"fmt"
	"reflect"

	middleware "github.com/pulumi/pulumi-go-provider/middleware/schema"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
)

func (c component[I]) GetSchema(register middleware.RegisterDerivativeType) (schema.ResourceSpec, error) {
	resource, err := c.InferredComponent.GetSchema(func(token tokens.Type, typ schema.ComplexTypeSpec) bool {
		acceptOutputs(typ.Properties)
		return register(token, typ)
	})
	acceptOutputs(resource.InputProperties)
	acceptOutputs(resource.Properties)
	return resource, err
}

// acceptOutputs lets every property take an Output, and moves its default into its description.
// An SDK that applies a default itself wraps the enclosing block in one Output, so that one
// unknown or secret field would spread to the whole block.
func acceptOutputs(properties map[string]schema.PropertySpec) {
	for name, property := range properties {
		for typ := &property.TypeSpec; typ != nil; typ = element(typ) {
			typ.Plain = false
		}
		if property.Default != nil && reflect.TypeOf(property.Default).Kind() != reflect.Struct {
			property.Description += fmt.Sprintf(" Default: `%v`.", property.Default)
		}
		property.Default = nil
		properties[name] = property
	}
}

func element(typ *schema.TypeSpec) *schema.TypeSpec {
	if typ.Items != nil {
		return typ.Items
	}
	return typ.AdditionalProperties
}
