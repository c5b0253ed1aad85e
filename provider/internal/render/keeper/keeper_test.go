package keeper_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestKeeperFollowsTheServerUnlessSet(t *testing.T) {
	const server = `replicas: 2, storage: {size: 1Ti, storageClassName: gp3}, zones: [a],
		image: {repository: registry.example.com/mirror/clickhouse-server, pullSecrets: [login],
			digest: "sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}`
	following := harness.Built(t, harness.Cluster, `{`+server+`}`)
	own := harness.Built(t, harness.Cluster, `{`+server+`, keeper: {version: "26.5", zones: [], storage: {storageClassName: io2}, image: {repository: k, pullSecrets: []}}}`)
	for path, want := range map[string][2]any{
		harness.PodSpec + ".containers[0].image":                                 {"registry.example.com/mirror/clickhouse-keeper:26.7.3", "k:26.5"},
		harness.PodSpec + ".imagePullSecrets[0].name":                            {"login", nil},
		"spec.templates.podTemplates[0].name":                                    {"keeper-a", "keeper"},
		"spec.templates.volumeClaimTemplates[0].spec.storageClassName":           {"gp3", "io2"},
		"spec.templates.volumeClaimTemplates[0].spec.resources.requests.storage": {"10Gi", "10Gi"},
	} {
		assert.Equal(t, want, [2]any{following.At(t, harness.CHK, path), own.At(t, harness.CHK, path)}, path)
	}
}

func TestWhichClustersGetAKeeper(t *testing.T) {
	for keys, want := range map[string]any{
		`{}`:                                    nil,
		`{shards: 2}`:                           "keeper-analytics.obs.svc.cluster.local",
		`{keeper: {enabled: true}}`:             "keeper-analytics.obs.svc.cluster.local",
		`{shards: 2, keeper: {enabled: false}}`: nil,
		`{replicas: 2, keeper: {external: {nodes: [{host: zk}]}}}`: "zk",
	} {
		r := harness.Built(t, harness.Cluster, keys)
		assert.Equal(t, want, r.At(t, "outputs", "status.keeper.host"), keys)
		assert.Equal(t, want != nil, r.At(t, harness.CHI, "spec.configuration.zookeeper") != nil, keys)
		_, hasOwn := r.Children[harness.CHK]
		assert.Equal(t, want != nil && want != "zk", hasOwn, keys)
	}
}
