// Package child registers rendered objects as the children of a component.
package child

import (
	"errors"
	"path"
	"reflect"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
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
	placeholders map[string]pulumi.StringOutput
	link         link
	all          []pulumi.Resource
	err          error
}

// NewSet starts the children of parent, whose name in Pulumi is name.
func NewSet(ctx *pulumi.Context, parent pulumi.Resource, name string, marks *rule.Marks) *Set {
	return &Set{Marks: marks, ctx: ctx, parent: parent, name: name, placeholders: map[string]pulumi.StringOutput{}}
}

// Err returns the errors from registering children. The set collects them, so that a component need not check after each step.
func (s *Set) Err() error { return s.err }

// Address identifies the component as project/stack/name. Characters that XML or a shell would act on are replaced.
func (s *Set) Address() string {
	return unsafeInAddress.ReplaceAllString(path.Join(s.ctx.Project(), s.ctx.Stack(), s.name), "_")
}

// StackAddress is how the Address of every component of this stack starts.
func (s *Set) StackAddress() string {
	return unsafeInAddress.ReplaceAllString(path.Join(s.ctx.Project(), s.ctx.Stack()), "_") + "/"
}

var unsafeInAddress = regexp.MustCompile(`[^\w./-]`)

// Warn shows something on the component that the user should act on.
func (s *Set) Warn(message string) {
	s.err = errors.Join(s.err, s.ctx.Log.Warn(message, &pulumi.LogArgs{Resource: s.parent}))
}

// Inform shows something on the component that needs no action.
func (s *Set) Inform(message string) {
	s.err = errors.Join(s.err, s.ctx.Log.Info(message, &pulumi.LogArgs{Resource: s.parent}))
}

// Status shows one line beside the component, until the next.
func (s *Set) Status(line string) {
	s.err = errors.Join(s.err, s.ctx.Log.Info(line, &pulumi.LogArgs{Resource: s.parent, Ephemeral: true}))
}

// All returns every child so far.
func (s *Set) All() []pulumi.Resource { return slices.Clone(s.all) }

// Preview reports whether nothing is being changed.
func (s *Set) Preview() bool { return s.ctx.DryRun() }

// Await waits for output, and returns its value if it is known. If the output has failed, its error becomes the set's error. A component
// that stops on that error registers no more children, even if the update targets them.
func (s *Set) Await(output pulumi.Output) (value any, isKnown bool) {
	if s.err != nil {
		return nil, false
	}
	var result internals.UnsafeAwaitOutputResult
	result, s.err = internals.UnsafeAwaitOutput(s.ctx.Context(), output)
	return result.Value, result.Known && s.err == nil
}

// autoNamed returns the Pulumi name of an auto-named child, and its aliases. The name may not start with the component's, so aliases are not inherited.
func (s *Set) autoNamed(role string) (string, pulumi.ResourceOption) {
	var aliases []pulumi.Alias
	for _, former := range s.FormerNames {
		aliases = append(aliases, pulumi.Alias{Name: pulumi.String(names.AutoNamedChild(former, role))})
	}
	return names.AutoNamedChild(s.name, role), pulumi.Aliases(aliases)
}

func (s *Set) register(token, name string, inputs pulumi.Map, resource pulumi.Resource, options ...pulumi.ResourceOption) {
	s.all = append(s.all, resource)
	s.err = errors.Join(s.err, s.ctx.RegisterResource(token, name, inputs, resource, append(options, pulumi.Parent(s.parent))...))
}

// After makes a child depend on others. It skips a nil resource, which stands for a child that this component does not have.
func After(resources ...pulumi.Resource) pulumi.ResourceOption {
	return pulumi.DependsOn(present(resources))
}

// AwaitAll waits until Pulumi is done with some children. A nil one is left out.
func (s *Set) AwaitAll(resources ...pulumi.Resource) {
	for _, resource := range present(resources) {
		s.Await(resource.URN())
	}
}

func present(resources []pulumi.Resource) []pulumi.Resource {
	return slices.DeleteFunc(slices.Clone(resources), func(r pulumi.Resource) bool { return r == nil || reflect.ValueOf(r).IsNil() })
}
