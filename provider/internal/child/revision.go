package child

import (
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
)

// Revision is the current change of an installation.
type Revision struct {
	pulumi.CustomResourceState
	TaskID pulumi.StringOutput `pulumi:"taskID"`
	Digest pulumi.StringOutput `pulumi:"digest"`
	Facts  pulumi.MapOutput    `pulumi:"facts"`
}

var errNotTargeted = errors.New("has an edit pending, and this update skips the child that checks edits for data loss. " +
	"Run it without --target, or add this resource as a target together with --target-dependents")

// Revision registers the revision that digest stands for, and returns once the guard has passed it.
func (s *Set) Revision(role string, digest pulumi.StringOutput, guarded spec.Guarded, options ...pulumi.ResourceOption) (*Revision, error) {
	if s.err != nil {
		return nil, s.err
	}
	facts, knownFacts := pulumi.Map{}, map[string]any{}
	for key, fact := range guarded.Facts {
		reads := guarded.Reads[key]
		fact.Secret = s.Marks.Secret.Touches(reads...)
		facts[key] = Marked(s, render.From[any]{Value: state.FactInput(fact), Reads: reads})
		if !s.Marks.Unknown.Touches(reads...) {
			knownFacts[key] = state.FactInput(fact)
		}
	}
	inputs := pulumi.Map{"digest": digest, "facts": facts}
	if len(facts) > 0 && s.Marks.Given.Has("allowChanges") {
		inputs["allowChanges"] = Marked(s, render.From[[]string]{Value: guarded.AllowChanges, Reads: []rule.Path{"allowChanges"}})
	}
	var revision Revision
	s.register(state.RevisionToken, names.Child(s.name, role), inputs, &revision, options...)

	// Pulumi does not check a resource that --target leaves out, and hands back its old state, if it has one.
	result, isKnown := s.Require(pulumi.All(revision.Digest, revision.Facts))
	if !isKnown || result.([]any)[0] == "" {
		return &revision, s.err
	}
	storedDigest, storedFacts := result.([]any)[0], result.([]any)[1]
	if refusals, _ := state.Review(
		properties(map[string]any{"facts": storedFacts}),
		properties(map[string]any{"facts": knownFacts, "allowChanges": guarded.AllowChanges}),
	); len(refusals) > 0 {
		return nil, refusals
	}
	if wanted, isKnown := s.Require(digest); isKnown && wanted != storedDigest {
		return nil, errNotTargeted
	}
	return &revision, s.err
}

// GuardAgainst refuses inputs that would be a harmful change to something that the stack has no record of.
func (s *Set) GuardAgainst(found []map[string]string, guarded spec.Guarded) error {
	if s.err != nil || s.Marks.Unknown.Touches("allowChanges") {
		return s.err
	}
	var all rule.Problems
	for _, values := range found {
		before, after := spec.Facts{}, spec.Facts{}
		for key, fact := range guarded.Facts {
			if value, isFound := values[key]; isFound && !s.Marks.Unknown.Touches(guarded.Reads[key]...) {
				fact.Secret = s.Marks.Secret.Touches(guarded.Reads[key]...)
				before[key], after[key] = spec.Fact{Value: value, Path: fact.Path, Secret: fact.Secret}, fact
			}
		}
		refusals, _ := spec.Guard(before, after, guarded.AllowChanges)
		for _, refusal := range refusals {
			// It ends in its token, which covers every host.
			token := refusal.Reason[strings.LastIndex(refusal.Reason, " "):]
			if !slices.ContainsFunc(all, func(p rule.Problem) bool { return strings.HasSuffix(p.Reason, token) }) {
				all = append(all, refusal)
			}
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

func properties(values map[string]any) property.Map {
	return resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(values))
}

// Sum is a digest of values that may still be Outputs.
func Sum(values ...any) pulumi.StringOutput {
	return pulumi.All(values...).ApplyT(func(values []any) string { return render.Sum(values...) }).(pulumi.StringOutput)
}
