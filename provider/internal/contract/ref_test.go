package contract_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestNamespaceThatTheOperatorDoesNotWatch(t *testing.T) {
	ref := harness.Built(t, harness.Operator, `{watchNamespaces: [shop, obs-2]}`).At(t, "outputs", "ref")
	for _, kind := range []string{harness.Cluster, harness.Keeper} {
		require.ErrorContains(t, harness.Construct(t, kind, harness.With(t, kind, harness.Tree{"operator": ref})).Err, `namespace: the operator does not watch "obs"`)
		require.NoError(t, harness.Construct(t, kind, harness.With(t, kind, harness.Tree{"operator": ref, "namespace": "shop"})).Err)
	}
}

func TestConnectionIsKnownWhileOtherInputsAreNot(t *testing.T) {
	inputs := harness.With(t, harness.Cluster, nil)
	inputs["version"], inputs["operator"] = harness.AsUnknown(inputs["version"]), harness.AsUnknown(inputs["version"])
	r := harness.Construct(t, harness.Cluster, inputs)
	require.NoError(t, r.Err)
	assert.Equal(t, "clickhouse-analytics.obs.svc.cluster.local", r.At(t, "outputs", "connection.host"))
}
