package child

import (
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
)

// Revision is the current change of an installation.
type Revision struct {
	pulumi.CustomResourceState
	TaskID pulumi.StringOutput `pulumi:"taskID"`
	Digest pulumi.StringOutput `pulumi:"digest"`
	Facts  pulumi.MapOutput    `pulumi:"facts"`
	Past   pulumi.MapOutput    `pulumi:"history"`
}

// History returns what a revision remembers of earlier updates. In a preview where that is unknown, it returns the
// history of a cluster with no past.
func (s *Set) History(r *Revision) guard.History {
	stored, _ := s.Await(r.Past)
	return state.History(resource.FromResourcePropertyValue(resource.NewPropertyValue(stored)))
}

var errNotTargeted = errors.New("has changed, but --target leaves out the check for data loss. " +
	"Run the update without --target, or target this resource, with --target-dependents")

// Revision registers the revision that digest stands for, and returns once the guard has passed it.
func (s *Set) Revision(role string, digest pulumi.StringOutput, guarded guard.Inputs, options ...pulumi.ResourceOption) (*Revision, error) {
	if s.err != nil {
		return nil, s.err
	}
	facts, harmless := pulumi.Map{}, []string{}
	for key, fact := range guarded.Facts {
		if fact.Finding.IsHarmless {
			harmless = append(harmless, key)
		}
		reads := guarded.Reads[key]
		fact.Secret = s.Marks.Secret.Touches(reads...)
		facts[key] = Input(s, rule.Derive(state.FactInput(fact), reads...))
	}
	inputs := pulumi.Map{"digest": digest, "facts": s.SecretIf(facts, guarded.KeyReads...)}
	if len(harmless) > 0 {
		inputs[state.HarmlessInput] = pulumi.ToStringArray(slices.Sorted(slices.Values(harmless)))
	}
	if len(facts) > 0 && s.Marks.Given.Has("allowChanges") {
		inputs["allowChanges"] = Input(s, rule.Derived[[]string]{Value: guarded.AllowChanges, Reads: []rule.Path{"allowChanges"}})
	}
	if guarded.Pod.Value != "" {
		inputs["pod"], inputs["paused"] = Input(s, guarded.Pod), Input(s, rule.Derive(guarded.IsPaused, "paused"))
		inputs["adopts"] = Input(s, rule.Derive(guarded.Adopts, "adoptExisting"))
	}
	if guarded.StartsAll {
		inputs["startsAll"] = pulumi.Bool(true)
	}
	var revision Revision
	s.register(state.RevisionToken, names.Child(s.name, role), inputs, &revision, options...)

	// A revision that the guard has refused keeps its old state. So does one that --target leaves out, which Pulumi does not check at all.
	// The stored state is compared with the inputs here to detect both.
	result, isKnown := s.Await(pulumi.All(revision.Digest, revision.Facts))
	if !isKnown || result.([]any)[0] == "" {
		return &revision, s.err
	}
	storedDigest, storedFacts := result.([]any)[0], result.([]any)[1]
	before := state.Facts(resource.FromResourcePropertyValue(resource.NewPropertyValue(storedFacts)))
	if refusals, _ := guard.Review(before, guarded.Known(s.Marks), guarded.AllowChanges); len(refusals) > 0 {
		return nil, refusals
	}
	if wanted, isKnown := s.Await(digest); isKnown && wanted != storedDigest {
		return nil, errNotTargeted
	}
	return &revision, s.err
}

// Sum is a digest of values that may still be Outputs.
func Sum(values ...any) pulumi.StringOutput {
	return pulumi.All(values...).ApplyT(func(values []any) string { return kube.Sum(values...) }).(pulumi.StringOutput)
}
