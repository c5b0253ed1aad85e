package engine

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// It is what pulumi package add generates an SDK from.
func TestThePluginServesTheCommittedSchema(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	plugin, err := filepath.Abs("../../bin/pulumi-resource-kubernetes-clickhouse")
	require.NoError(t, err)
	served, err := p.Command("package", "get-schema", plugin).Output()
	require.NoError(t, err)
	committed, err := os.ReadFile("../../schema/schema.json")
	require.NoError(t, err)
	var want, got struct{ Resources, Language stack.Tree }
	require.NoError(t, errors.Join(json.Unmarshal(committed, &want), json.Unmarshal(served, &got)))
	assert.Equal(t, want.Language, got.Language)
	assert.Equal(t, slices.Sorted(maps.Keys(want.Resources)), slices.Sorted(maps.Keys(got.Resources)))
}
