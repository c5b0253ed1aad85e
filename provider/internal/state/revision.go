package state

import (
	"context"
	"crypto/rand"
	"strings"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// revision holds the facts that data depends on, and refuses a harmful change to them.
// It gives each digest of an installation a taskID, by which the operator's status is told from a stale one.
var revision = guard{memory{id: "revision", input: "digest", output: "taskID", generate: newTaskID}}

// A digest would repeat in A, B, A. If B never completed, the operator would then see nothing to do, and report nothing.
func newTaskID(property.Map) property.Value {
	return property.New("pulumi-" + strings.ToLower(rand.Text()))
}

type guard struct{ memory }

// Check runs at preview, and again with every value known.
func (guard) Check(ctx context.Context, req p.CheckRequest) (p.CheckResponse, error) {
	response := p.CheckResponse{Inputs: req.Inputs}
	refusals, warnings := Review(req.State, req.Inputs)
	for _, warning := range warnings {
		p.GetLogger(ctx).Warning(warning.String())
	}
	if len(refusals) > 0 {
		response.Failures = []p.CheckFailure{{Reason: refusals.Error()}}
	}
	return response, nil
}

// Review compares the inputs of two revisions. What is unknown is left for later.
func Review(before, after property.Map) (refusals, warnings rule.Problems) {
	allowChanges := after.Get("allowChanges")
	var tokens []string
	if allowChanges.IsArray() {
		for _, token := range allowChanges.AsArray().All {
			tokens = append(tokens, token.AsString())
		}
	}
	refusals, warnings = spec.Guard(facts(before), facts(after), tokens)
	if allowChanges.IsComputed() {
		return nil, warnings
	}
	return refusals, warnings
}

// FactInput is a fact as the stack keeps it.
func FactInput(fact spec.Fact) map[string]any {
	return map[string]any{"value": fact.Value, "path": string(fact.Path), "secret": fact.Secret}
}

func facts(inputs property.Map) spec.Facts {
	facts := spec.Facts{}
	if stored := inputs.Get("facts"); stored.IsMap() {
		for key, value := range stored.AsMap().All {
			if value.IsMap() {
				fact := value.AsMap()
				facts[key] = spec.Fact{
					Value: fact.Get("value").AsString(), Path: rule.Path(fact.Get("path").AsString()), Secret: fact.Get("secret").AsBool(),
				}
			}
		}
	}
	return facts
}
