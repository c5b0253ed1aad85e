package altinity_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestReplicasTakeTheirZonesInTurn(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{shards: 2, replicas: 3, zones: [a, b]}`)
	for object, prefix := range map[string]string{harness.CHI: "server-", harness.CHK: "keeper-"} {
		for replica, zone := range []string{"a", "b", "a"} {
			assert.Equal(t, prefix+zone, r.At(t, object, fmt.Sprintf("spec.configuration.clusters[0].layout.replicas[%d].templates.podTemplate", replica)))
		}
		assert.Len(t, r.At(t, object, "spec.templates.podTemplates"), 2)
	}
}

func TestAUsersAffinityNeverWeakensAZonePin(t *testing.T) {
	const affinity = `{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
		{matchExpressions: [{key: disk, operator: Exists}]}, {matchFields: [{key: metadata.name, operator: In, values: [n]}]}]}}}}`
	r := harness.Built(t, harness.Cluster, `{replicas: 2, zones: [a, b], pod: `+affinity+`, keeper: {pod: `+affinity+`}}`)
	for _, object := range []string{harness.CHI, harness.CHK} {
		for i, zone := range []string{"a", "b"} {
			pin := `{key: topology.kubernetes.io/zone, operator: In, values: [` + zone + `]}`
			assert.Equal(t, harness.Parse(t, `{nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: Exists}, `+pin+`]},
				{matchFields: [{key: metadata.name, operator: In, values: [n]}], matchExpressions: [`+pin+`]}]}`),
				r.At(t, object, fmt.Sprintf("spec.templates.podTemplates[%d].spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution", i)))
		}
	}
}

func TestAPodCanOptBackInToAMesh(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{pod: {annotations: {sidecar.istio.io/inject: "true", linkerd.io/inject: enabled}}}`)
	assert.Equal(t, harness.Tree{"labels": harness.Tree{}, "annotations": harness.Tree{"sidecar.istio.io/inject": "true", "linkerd.io/inject": "enabled"}},
		r.At(t, harness.CHI, "spec.templates.podTemplates[0].metadata"))
}
