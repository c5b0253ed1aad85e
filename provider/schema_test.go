package provider_test

import (
	"encoding/json"
	"strings"
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func packageSpec(t *testing.T) schema.PackageSpec {
	response, err := harness.Serve(t.Context(), t).GetSchema(p.GetSchemaRequest{})
	require.NoError(t, err)
	var described schema.PackageSpec
	require.NoError(t, json.Unmarshal([]byte(response.Schema), &described))
	return described
}

func TestSchemaDescribesEverythingAndTakesOutputsEverywhere(t *testing.T) {
	described := packageSpec(t)
	check := func(token string, properties map[string]schema.PropertySpec) {
		for name, property := range properties {
			assert.NotEmpty(t, property.Description, "%s.%s", token, name)
			assert.False(t, property.Plain, "%s.%s", token, name)
			assert.Nil(t, property.Default, "%s.%s", token, name)
			assert.Empty(t, property.OneOf, "%s.%s", token, name)
		}
	}
	assert.Len(t, described.Resources, 6)
	for token, resource := range described.Resources {
		assert.True(t, resource.IsComponent, token)
		assert.Regexp(t, "(?s)## Example Usage.*type: "+token+"\n", resource.Description)
		check(token, resource.InputProperties)
		check(token, resource.Properties)
	}
	for token, typ := range described.Types {
		check(token, typ.Properties)
	}
}

// A new input must be added to internal/testing/harness/full.yaml, which brings it under the tests of unknowns, secrets and golden files.
func TestFullInputsCoverTheSchema(t *testing.T) {
	described := packageSpec(t)
	declared, given := map[string]bool{}, map[string]bool{}
	var visit func(typ schema.TypeSpec, value any)
	block := func(token string, properties map[string]schema.PropertySpec, values harness.Tree) {
		for name, property := range properties {
			declared[token+"."+name] = true
			if value, ok := values[name]; ok {
				given[token+"."+name] = true
				visit(property.TypeSpec, value)
			}
		}
	}
	visit = func(typ schema.TypeSpec, value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				visit(*typ.Items, element)
			}
		case harness.Tree:
			token := strings.TrimPrefix(typ.Ref, "#/types/")
			block(token, described.Types[token].Properties, value)
			for _, entry := range value {
				if typ.AdditionalProperties != nil {
					visit(*typ.AdditionalProperties, entry)
				}
			}
		}
	}
	for _, f := range harness.FullInputs(t) {
		block(f.Kind, described.Resources["kubernetes-clickhouse:index:"+f.Kind].InputProperties, f.A)
	}
	assert.Equal(t, declared, given)
}
