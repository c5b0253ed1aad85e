package state_test

import (
	"testing"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// history takes a private resource through values of one input, and returns an output after each.
func history(t *testing.T, token, input, output string, values ...property.Value) []property.Value {
	server := harness.Serve(t.Context(), t)
	inputs := func(value property.Value) property.Map { return property.Map{}.Set(input, value) }
	created, err := server.Create(p.CreateRequest{Urn: harness.URN(token), Properties: inputs(values[0])})
	require.NoError(t, err)
	state, outputs := created.Properties, []property.Value{created.Properties.Get(output)}
	for _, value := range values[1:] {
		updated, err := server.Update(p.UpdateRequest{Urn: harness.URN(token), State: state, Inputs: inputs(value)})
		require.NoError(t, err)
		state, outputs = updated.Properties, append(outputs, updated.Properties.Get(output))
	}
	return outputs
}

func TestPasswordChangesWithItsRevisionAlone(t *testing.T) {
	passwords := history(t, "state:Password", "revision", "value", property.New("1"), property.New("1").WithSecret(true), property.New("2"))
	assert.Equal(t, passwords[0], passwords[1])
	assert.NotEqual(t, passwords[1], passwords[2])
	for _, password := range passwords {
		assert.True(t, password.Secret())
		assert.Regexp(t, `^[A-Za-z0-9]{32}$`, password.AsString())
	}
}

func TestAPinFollowsItsValueOnlyWithItsKey(t *testing.T) {
	inputs := func(key, value string) property.Map {
		return property.Map{}.Set("key", property.New(key)).Set("value", property.New(value))
	}
	server, name := harness.Serve(t.Context(), t), harness.URN("state:Pin")
	created, err := server.Create(p.CreateRequest{Urn: name, Properties: inputs("k", "first"), DryRun: true})
	require.NoError(t, err)
	for key, want := range map[string]string{"k": "first", "other": "second"} {
		diff, err := server.Diff(p.DiffRequest{Urn: name, State: created.Properties, Inputs: inputs(key, "second")})
		require.NoError(t, err)
		assert.Equal(t, key != "k", diff.HasChanges)
		updated, err := server.Update(p.UpdateRequest{Urn: name, State: created.Properties, Inputs: inputs(key, "second")})
		require.NoError(t, err)
		assert.Equal(t, want, updated.Properties.Get("pinned").AsString())
	}
}

func TestTaskIDNeverRepeats(t *testing.T) {
	a, b := property.New("a"), property.New("b")
	ids := history(t, "state:Revision", "digest", "taskID", a, a, b, a)
	assert.Equal(t, ids[0], ids[1])
	assert.NotEqual(t, ids[1], ids[2])
	assert.NotContains(t, ids[:3], ids[3])
}
