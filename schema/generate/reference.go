package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider"
)

const referenceHead = `# Reference

<!-- Generated from the schema by make generate. -->

The column "Can change" says which edits you can make to an existing resource. Other edits are refused. For most of those, the error prints a *token*, which you can add to ` + "`allowChanges`" + ` to make the edit anyway.
[Changing a cluster](changing.md) explains each refusal, and says [which edits restart pods](changing.md#what-restarts).
`

// row is a property at any depth.
type row struct {
	path, kind, meaning, fallback string
}

func reference(spec *schema.PackageSpec) []byte {
	page := bytes.NewBufferString(referenceHead)
	for _, token := range slices.Sorted(maps.Keys(spec.Resources)) {
		resource, name := spec.Resources[token], token[strings.LastIndex(token, ":")+1:]
		fmt.Fprintf(page, "\n## %s\n\n%s\n\n| Input | Type | Meaning | Default | Can change |\n|---|---|---|---|---|\n", name,
			strings.Replace(resource.Description, "## Example Usage\n\n", "", 1))
		limits := provider.Limits()[name]
		for _, r := range rows(spec, "", resource.InputProperties, resource.RequiredInputs) {
			limit := "Yes"
			for input := range limits {
				if strings.HasPrefix(input, r.path+".") || strings.HasPrefix(input, r.path+"[]") {
					limit = "By field"
				} else if strings.HasPrefix(r.path, input+"[]") {
					limit = limits[input]
				}
			}
			fmt.Fprintf(page, "| `%s` | %s | %s | %s | %s |\n", r.path, r.kind, r.meaning, r.fallback, cmp.Or(limits[r.path], limit))
		}
		if len(resource.Properties) > 0 {
			page.WriteString("\n| Output | Type | Meaning |\n|---|---|---|\n")
		}
		for _, r := range rows(spec, "", resource.Properties, nil) {
			fmt.Fprintf(page, "| `%s` | %s | %s |\n", r.path, r.kind, r.meaning)
		}
	}
	return page.Bytes()
}

func rows(spec *schema.PackageSpec, prefix string, properties map[string]schema.PropertySpec, required []string) (all []row) {
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		property := properties[name]
		meaning, fallback, _ := strings.Cut(strings.ReplaceAll(property.Description, "|", `\|`), " Default: ")
		if slices.Contains(required, name) {
			fallback = "**required**"
		}
		kind, inside, typ := describe(spec, property.TypeSpec)
		for _, choice := range typ.Enum {
			meaning += fmt.Sprintf("<br>`%v`: %s", choice.Value, choice.Description)
		}
		all = append(all, row{prefix + name, kind, meaning, cmp.Or(strings.TrimSuffix(fallback, "."), "none")})
		all = append(all, rows(spec, prefix+name+inside+".", typ.Properties, typ.Required)...)
	}
	return all
}

// describe returns a type in words, the path to what it holds, and that if it is a block or an enum.
func describe(spec *schema.PackageSpec, typ schema.TypeSpec) (kind, inside string, held schema.ComplexTypeSpec) {
	switch held, isOurs := spec.Types[strings.TrimPrefix(typ.Ref, "#/types/")]; {
	case typ.Items != nil:
		kind, inside, held = describe(spec, *typ.Items)
		return "list of " + kind, "[]" + inside, held
	case typ.AdditionalProperties != nil:
		kind, inside, held = describe(spec, *typ.AdditionalProperties)
		return "map of " + kind, ".<name>" + inside, held
	case isOurs:
		return held.Type, "", held
	default:
		return cmp.Or(typ.Type, "any"), "", held
	}
}
