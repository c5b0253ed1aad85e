package engine

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestTheStorageExamplesRender(t *testing.T) {
	t.Parallel()
	for name, endpoint := range map[string]string{
		"eks":   "https://acme-analytics.s3.us-east-2.amazonaws.com",
		"minio": "http://minio.minio.svc.cluster.local:9000/analytics",
	} {
		t.Run(name, func(t *testing.T) {
			example := stack.Example(t, name, "${oidcProviderArn}", oidcProvider)

			// A Helm release cannot be rendered, so the operator is left out.
			p := rendered(t, clusterKind, `{}`)
			p.Properties, p.Outputs = example.Resources["analytics"].Properties, example.Outputs
			p.Set(`{operator: null}`)
			p.Run("up", "--yes")
			assert.Contains(t, strings.Join(p.installations(t), ""), endpoint+"/clickhouse/observability/analytics/{shard}/{replica}/")
		})
	}
}
