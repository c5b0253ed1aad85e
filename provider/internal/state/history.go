package state

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
)

// nextHistory returns what a cluster's revision remembers of the ones before it, as guard.History has it.
// A stored revision may have no history.
func nextHistory(state, inputs property.Map) property.Value {
	before, after := Facts(state.Get("facts")), Facts(inputs.Get("facts"))
	was := History(state.Get("history"))
	now := guard.History{MostReplicas: max(was.MostReplicas, before.Count("replicas"), after.Count("replicas")), StartsAll: was.StartsAll, IsFirst: was.IsFirst}
	if !revision.isUnchanged(state, inputs) {
		now.IsFirst = state.Len() == 0 && !isTrue(inputs.Get("adopts"))
		now.StartsAll = now.IsFirst || isTrue(state.Get("paused")) || isTrue(inputs.Get("startsAll"))
	}
	return property.New(map[string]property.Value{
		"mostReplicas": property.New(float64(now.MostReplicas)), "startsAll": property.New(now.StartsAll), "isFirst": property.New(now.IsFirst),
	})
}

func isTrue(value property.Value) bool { return value.IsBool() && value.AsBool() }

// History reads what withHistory has written.
func History(stored property.Value) guard.History {
	if !stored.IsMap() || stored.AsMap().Len() == 0 {
		return guard.History{}
	}
	fields := stored.AsMap()
	history := guard.History{StartsAll: isTrue(fields.Get("startsAll")), IsFirst: isTrue(fields.Get("isFirst"))}
	if most := fields.Get("mostReplicas"); most.IsNumber() {
		history.MostReplicas = int(most.AsNumber())
	}
	return history
}

// withHistory adds the output history to a cluster's revision. Only a cluster's revision has the input pod, which is how it is recognised.
func withHistory(outputs, state, inputs property.Map) property.Map {
	if _, isCluster := inputs.GetOk("pod"); isCluster {
		return outputs.Set("history", nextHistory(state, inputs))
	}
	return outputs
}

func (g guarded) Create(_ context.Context, req p.CreateRequest) (p.CreateResponse, error) {
	return p.CreateResponse{ID: g.id, Properties: withHistory(g.next(property.Map{}, req.Properties, req.DryRun), property.Map{}, req.Properties)}, nil
}

// Update runs at preview too. Unlike Check, it is given the old outputs, and so the history.
func (g guarded) Update(_ context.Context, req p.UpdateRequest) (p.UpdateResponse, error) {
	return p.UpdateResponse{Properties: withHistory(g.next(req.State, req.Inputs, req.DryRun), req.State, req.Inputs)}, nil
}
