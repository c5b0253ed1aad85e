package state_test

import (
	"strconv"
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/guard"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/state"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

type revision struct {
	digest, pod      string
	replicas         int
	isPaused, adopts bool
}

func (r revision) inputs() property.Map {
	fact := func(value string) property.Value {
		return property.New(map[string]property.Value{"value": property.New(value), "path": property.New("a"), "secret": property.New(false)})
	}
	facts := map[string]property.Value{"replicas": fact(strconv.Itoa(r.replicas)), "version": fact("25.8")}
	inputs := property.NewMap(map[string]property.Value{"digest": property.New(r.digest), "facts": property.New(facts)})
	if r.pod == "" {
		return inputs // a stored revision may lack the rest
	}
	return inputs.Set("pod", property.New(r.pod)).Set("paused", property.New(r.isPaused)).Set("adopts", property.New(r.adopts))
}

func historyAfter(t *testing.T, revisions ...revision) guard.History {
	server, name := harness.Serve(t.Context(), t), harness.URN("state:Revision")
	created, err := server.Create(p.CreateRequest{Urn: name, Properties: revisions[0].inputs()})
	require.NoError(t, err)
	stored := created.Properties
	if revisions[0].pod == "" {
		stored = stored.Delete("history")
	}
	for _, r := range revisions[1:] {
		updated, err := server.Update(p.UpdateRequest{Urn: name, State: stored, Inputs: r.inputs()})
		require.NoError(t, err)
		stored = updated.Properties
	}
	return state.History(stored.Get("history"))
}

func TestAllHostsStartAtOnceOnlyIfNoneIsRunning(t *testing.T) {
	running, paused := revision{digest: "a", pod: "p"}, revision{digest: "b", pod: "p", isPaused: true}
	assert.True(t, historyAfter(t, running).StartsAll)
	assert.True(t, historyAfter(t, running, running).StartsAll, "the same revision renders the same")
	assert.False(t, historyAfter(t, running, paused).StartsAll)
	assert.True(t, historyAfter(t, running, paused, running).StartsAll)
	assert.False(t, historyAfter(t, revision{digest: "a", pod: "p", adopts: true}, running).StartsAll)
	assert.False(t, historyAfter(t, revision{digest: "z"}, running).StartsAll)
}

func TestTheMostReplicasAreRemembered(t *testing.T) {
	assert.Equal(t, 3, historyAfter(t, revision{replicas: 3}, revision{pod: "p", replicas: 2}, revision{pod: "p", replicas: 1}).MostReplicas)
}
