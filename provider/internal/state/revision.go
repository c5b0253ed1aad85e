package state

import (
	"context"
	"crypto/rand"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// revision holds the facts that data depends on, and refuses a harmful change to them.
// Each new digest of an installation gets a new taskID, which tells the operator's status for this change from a stale one.
var revision = guarded{storedValue{id: "revision", input: "digest", output: "taskID", generate: newTaskID}}

// newTaskID is random, because a digest would repeat when the inputs go from A to B and back to A.
// If B never completed, the operator would then see nothing to do, and report nothing.
func newTaskID(property.Map) property.Value {
	return property.New("pulumi-" + strings.ToLower(rand.Text()))
}

type guarded struct{ storedValue }

// Check runs at preview, and again with every value known.
//
// It answers a harmful change with the old inputs, so that the revision stays as it was. The component sees that and refuses the change itself,
// as a failure here would be shown under the name of this private resource.
func (guarded) Check(ctx context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	refusals, warnings := Review(req.State, req.Inputs)
	for _, warning := range warnings {
		p.GetLogger(ctx).Warning(warning.String())
	}
	if len(refusals) > 0 {
		return p.CheckResponse{Inputs: req.State}, nil
	}
	return p.CheckResponse{Inputs: req.Inputs.Delete(HarmlessInput)}, nil
}

// HarmlessInput lists the facts whose change a look at the cluster has found harmless. It holds for one update, so the stack does not keep it.
const HarmlessInput = "harmless"

// Review compares the inputs of two revisions. It skips unknown facts, and refuses nothing while allowChanges is unknown. The update checks again with all values known.
func Review(before, after property.Map) (refusals guard.Refusals, warnings rule.Problems) {
	allowChanges := after.Get("allowChanges")
	var tokens []string
	if allowChanges.IsArray() {
		for _, token := range allowChanges.AsArray().All {
			tokens = append(tokens, token.AsString())
		}
	}
	next := guard.Inputs{Facts: Facts(after.Get("facts"))}
	if harmless := after.Get(HarmlessInput); harmless.IsArray() {
		for _, key := range harmless.AsArray().All {
			next.Tell(map[string]guard.Finding{key.AsString(): {IsHarmless: true}})
		}
	}
	refusals, warnings = guard.Review(Facts(before.Get("facts")), next.Facts, tokens)
	if allowChanges.IsComputed() {
		return nil, warnings
	}
	return refusals, warnings
}

// FactInput is a fact as the stack keeps it.
func FactInput(fact guard.Fact) map[string]any {
	return map[string]any{"value": fact.Value, "path": string(fact.Path), "secret": fact.Secret}
}

// Facts reads the facts that the stack keeps. One that is unknown is left out.
func Facts(stored property.Value) guard.Facts {
	facts := guard.Facts{}
	if stored.IsMap() {
		for key, value := range stored.AsMap().All {
			if value.IsMap() {
				fact := value.AsMap()
				facts[key] = guard.Fact{
					Value: fact.Get("value").AsString(), Path: rule.Path(fact.Get("path").AsString()), Secret: fact.Get("secret").AsBool(),
				}
			}
		}
	}
	return facts
}
