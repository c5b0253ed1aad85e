package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestPublicInstallationsCanBeSaidWithFewOverrides(t *testing.T) {
	installations, plain := harness.Load[[]struct {
		After string
		With  harness.Tree
	}](t, "public.yaml"), 0
	for _, i := range installations {
		require.NoError(t, harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, i.With)).Err, i.After)
		if i.With["overrides"] == nil {
			plain++
		}
	}
	assert.Len(t, installations, 10)
	assert.GreaterOrEqual(t, plain, 8)
}

func TestAFieldCanBeRemovedWithoutANull(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{service: {name: a}, pod: {securityContext: {fsGroup: _remove_}, containerSecurityContext: {capabilities: _remove_}},
		overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {enableServiceLinks: _remove_}}]}}}}}`)
	assert.NotContains(t, r.At(t, harness.CHI, harness.PodSpec), "enableServiceLinks")
	assert.NotContains(t, r.At(t, harness.CHI, harness.PodSpec+".containers[0].securityContext"), "capabilities")
	assert.NotContains(t, r.At(t, harness.CHI, harness.PodSpec+".securityContext"), "fsGroup")
	assert.NotContains(t, r.At(t, "Job analytics-preflight", "spec.template.spec.securityContext"), "fsGroup")
}
