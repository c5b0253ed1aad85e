package component_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestEveryProblemComesInOneError(t *testing.T) {
	r := harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Parse(t, `{replica: 2, version: latest, storage: {size: 100GB}}`)))
	require.EqualError(t, r.Err, `3 inputs need changing:
  replica: is not an input. Did you mean replicas?
  version: "latest" does not start with major.minor, so any restart could change the release. Use a tag such as "25.8.2".
  storage.size: "100GB" is not a Kubernetes quantity: write 100G or 100Gi.`)
}

func TestOtherSpellingsRenderTheSame(t *testing.T) {
	for _, c := range []struct{ kind, clean, typed string }{
		{harness.Cluster, `{}`, `{version: "\uFEFF26.7.3\r\n", namespace: " obs\n"}`},
		{harness.Cluster, `{}`, `{storage: {size: 10240Mi, mode: pvc, claimName: data}, clusterDomain: Cluster.Local., labels: {}, zones: [], keeper: null}`},
		{harness.Cluster, `{}`, `{image: {repository: clickhouse/clickhouse-server/}, serverSettings: {mark_cache_size: null}}`},
		{harness.Cluster, `{timeout: 20m}`, `{timeout: 1200s}`},
		{harness.Cluster, `{replicas: 2, createNamespace: true}`, `{replicas: "2", createNamespace: "True"}`},
		{harness.Cluster, `{namespace: "2024", labels: {year: "2024"}}`, `{namespace: 2024, labels: {year: 2024}}`},
		{harness.Cluster, `{podResources: {requests: {cpu: 500m}}}`, `{podResources: {requests: {cpu: 0.5}}}`},
		{harness.Cluster, `{serverSettings: {a: "1", b: "0.0001", c: "10000000000"}}`, `{serverSettings: {a: true, b: 1e-4, c: 1e10}}`},
		{harness.Cluster, `{files: {config.d/a.xml: "<clickhouse>\n</clickhouse>\n"}}`, `{files: {config.d/a.xml: "\uFEFF<clickhouse>\r\n</clickhouse>"}}`},
		{
			harness.Cluster, `{keeper: {external: {nodes: [{host: a}, {host: "[::1]"}]}}}`,
			`{keeper: {external: {nodes: [{host: "::1"}, {host: A, port: "2181"}], root: /obs/analytics/}}}`,
		},
		{
			harness.Cluster, `{objectStore: {bucket: "2024", endpoint: "http://minio", auth: {secretRef: {name: k}}},
				backup: {schedule: 0 2 * * *, databases: [a, b]}, restore: {url: "s3://2024/old"}}`,
			`{objectStore: {bucket: 2024, endpoint: "HTTP://Minio/", auth: {secretRef: {name: k}}},
				backup: {schedule: "0  2\t* * *\n", prefix: /backups/, bucket: "s3://2024/", databases: [b, a]}, restore: {url: "http://minio/2024/old/"}}`,
		},
		{harness.Cluster, `{users: [{name: a, password: " long enough ", grants: []}]}`, `{users: [{name: "a\n", password: "\uFEFF long enough \r\n", networksIp: ["::/0"], grants: []}]}`},
		{harness.Cluster, `{quotas: {q: {duration: 60}}}`, `{quotas: {q: {interval/duration: "60", keyed: false}}}`},
		{harness.User, `{passwordSha256Hex: ` + strings.Repeat("a", 64) + `}`, `{passwordSha256Hex: "` + strings.Repeat("A", 64) + `  -\n"}`},
		{harness.User, `{grants: [GRANT SHOW ON *.*]}`, `{grants: ["GRANT SHOW ON *.*;\r\n"]}`},
		{harness.Schema, `{statements: ["SELECT\n1"]}`, `{statements: ["\uFEFFSELECT\r\n1;\r\n"]}`},
		{harness.Operator, `{}`, `{version: v0.27.4, chart: {repository: "https://helm.altinity.com/"}, timeout: 600s}`},
		{harness.Operator, `{watchNamespaces: [a, b]}`, `{watchNamespaces: [b, a, b]}`},
	} {
		assert.Equal(t, harness.Built(t, c.kind, c.clean).View(harness.Revealed), harness.Built(t, c.kind, c.typed).View(harness.Revealed), c.typed)
	}
}
