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
func (guarded) Check(ctx context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	response := p.CheckResponse{Inputs: req.Inputs}
	refusals, warnings := review(req.State, req.Inputs)
	for _, warning := range warnings {
		p.GetLogger(ctx).Warning(warning.String())
	}
	if len(refusals) > 0 {
		response.Failures = []p.CheckFailure{{Reason: refusals.Error()}}
	}
	return response, nil
}

// review compares the inputs of two revisions. What is unknown is left for later.
func review(before, after property.Map) (refusals guard.Refusals, warnings rule.Problems) {
	allowChanges := after.Get("allowChanges")
	var tokens []string
	if allowChanges.IsArray() {
		for _, token := range allowChanges.AsArray().All {
			tokens = append(tokens, token.AsString())
		}
	}
	refusals, warnings = guard.Review(Facts(before.Get("facts")), Facts(after.Get("facts")), tokens)
	if allowChanges.IsComputed() {
		return nil, warnings
	}
	return refusals, warnings
}

// FactInput is a fact as the stack keeps it.
func FactInput(fact guard.Fact) map[string]any {
	input := map[string]any{"value": fact.Value, "path": string(fact.Path), "secret": fact.Secret}
	if fact.IsLeftToJob {
		input["leftToJob"] = true
	}
	return input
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
					IsLeftToJob: isTrue(fact.Get("leftToJob")),
				}
			}
		}
	}
	return facts
}
