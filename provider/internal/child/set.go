// Package child registers rendered objects as the children of a component.
package child

import (
	"errors"
	"path"
	"reflect"
	"regexp"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Set is the children of one component.
type Set struct {
	// Marks says which of the component's inputs are unknown or secret.
	Marks *rule.Marks
	// FormerNames are those of the component's aliases.
	FormerNames []string

	ctx          *pulumi.Context
	parent       pulumi.Resource
	name         string
	placeholders map[string]pulumi.Output
	err          error
}

// NewSet starts the children of parent, whose name in Pulumi is name.
func NewSet(ctx *pulumi.Context, parent pulumi.Resource, name string, marks *rule.Marks) *Set {
	return &Set{Marks: marks, ctx: ctx, parent: parent, name: name, placeholders: map[string]pulumi.Output{}}
}

// Err returns what went wrong in registering, so that a component reads as a list of steps.
func (s *Set) Err() error { return s.err }

// Address tells this component from those of other stacks. It holds nothing that XML or a shell would act on.
func (s *Set) Address() string {
	return unsafeInAddress.ReplaceAllString(path.Join(s.ctx.Project(), s.ctx.Stack(), s.name), "_")
}

var unsafeInAddress = regexp.MustCompile(`[^\w./-]`)

// Warn shows a warning on the component.
func (s *Set) Warn(message string) error {
	return s.ctx.Log.Warn(message, &pulumi.LogArgs{Resource: s.parent})
}

// Preview reports whether nothing is being changed.
func (s *Set) Preview() bool { return s.ctx.DryRun() }

// Require waits for output, and returns its value if it is known. Its error becomes that of the set.
// A component that stops there registers no more children, whichever of them the update targets.
func (s *Set) Require(output pulumi.Output) (value any, isKnown bool) {
	if s.err != nil {
		return nil, false
	}
	var result internals.UnsafeAwaitOutputResult
	result, s.err = internals.UnsafeAwaitOutput(s.ctx.Context(), output)
	return result.Value, result.Known && s.err == nil
}

// Provide fills a placeholder in every child that is registered from now on.
func (s *Set) Provide(placeholder string, value pulumi.Output) {
	s.placeholders[placeholder] = value
	if text, ok := value.(pulumi.StringOutput); ok {
		s.placeholders[render.Encoded(placeholder)] = text.ApplyT(render.Base64)
	}
}

// autoNamed returns the name of a child that Pulumi names its object after. It need not start with the component's, so it has aliases of its own.
func (s *Set) autoNamed(role string) (string, pulumi.ResourceOption) {
	var aliases []pulumi.Alias
	for _, former := range s.FormerNames {
		aliases = append(aliases, pulumi.Alias{Name: pulumi.String(names.AutoNamedChild(former, role))})
	}
	return names.AutoNamedChild(s.name, role), pulumi.Aliases(aliases)
}

func (s *Set) register(token, name string, inputs pulumi.Map, resource pulumi.Resource, options ...pulumi.ResourceOption) {
	s.err = errors.Join(s.err, s.ctx.RegisterResource(token, name, inputs, resource, append(options, pulumi.Parent(s.parent))...))
}

// Marked returns a rendered value, unknown or secret if one of its inputs is, with its placeholders filled.
func Marked[T any](s *Set, rendered render.From[T]) pulumi.Input {
	value := s.filled(rendered.Value)
	if s.Marks.Unknown.Touches(rendered.Reads...) {
		value = pulumi.UnsafeUnknownOutput(nil)
	}
	return s.SecretIf(value, rendered.Reads...)
}

// SecretIf makes a value secret if one of the inputs is.
func (s *Set) SecretIf(value pulumi.Input, reads ...rule.Path) pulumi.Input {
	if s.Marks.Secret.Touches(reads...) {
		return pulumi.ToSecret(value)
	}
	return value
}

// Text is Marked for an input that is text.
func (s *Set) Text(value string, reads ...rule.Path) pulumi.StringOutput {
	marked := Marked(s, render.From[string]{Value: value, Reads: reads})
	return pulumi.All(marked).ApplyT(func([]any) string { return value }).(pulumi.StringOutput)
}

// UnknownText stands for what only an update can tell.
func (*Set) UnknownText() pulumi.StringOutput {
	return pulumi.UnsafeUnknownOutput(nil).ApplyT(func(any) string { return "" }).(pulumi.StringOutput)
}

// filled keeps each Output at its leaf, so that a preview shows everything around it.
func (s *Set) filled(value any) pulumi.Input {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Map:
		entries := pulumi.Map{}
		for key, entry := range v.Seq2() {
			entries[key.String()] = s.filled(entry.Interface())
		}
		return entries
	case reflect.Slice:
		elements := pulumi.Array{}
		for _, element := range v.Seq2() {
			elements = append(elements, s.filled(element.Interface()))
		}
		return elements
	case reflect.String:
		if output, ok := s.placeholders[v.String()]; ok {
			return output.(pulumi.Input)
		}
		return pulumi.String(v.String())
	case reflect.Bool:
		return pulumi.Bool(v.Bool())
	case reflect.Int, reflect.Int64:
		return pulumi.Int(v.Int())
	case reflect.Float64:
		return pulumi.Float64(v.Float())
	case reflect.Invalid:
		return nil
	default:
		return pulumi.ToOutput(value)
	}
}

// After orders a child behind others. A nil one is a child that this component does not have.
func After(resources ...pulumi.Resource) pulumi.ResourceOption {
	var present []pulumi.Resource
	for _, resource := range resources {
		if resource != nil {
			present = append(present, resource)
		}
	}
	return pulumi.DependsOn(present)
}
