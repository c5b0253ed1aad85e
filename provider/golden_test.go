package provider_test

import (
	"bytes"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

var update = flag.Bool("update", false, "rewrite the golden files")

// A change to a child's name, or to an installation, replaces or restarts something that users run.
func TestChildrenStayAsReleased(t *testing.T) {
	all := append(load[[]full](t, "full.yaml"), full{Name: "least-cluster", Kind: cluster}, full{Name: "least-operator", Kind: operator})
	for _, f := range all {
		t.Run(f.Name, func(t *testing.T) {
			r := f.construct(t, f.A, unmarked)
			require.NoError(t, r.err)
			view := r.view(revealed)
			for key := range view {
				// Jobs and what they read may differ between releases: that restarts nothing.
				if strings.Contains(key, "Job ") || strings.HasSuffix(key, "-preflight") {
					view[key] = "disposable"
				}
			}
			var text bytes.Buffer
			encoder := yaml.NewEncoder(&text)
			encoder.SetIndent(2)
			require.NoError(t, encoder.Encode(view))

			path := "testdata/golden/" + f.Name + ".yaml"
			if *update {
				require.NoError(t, os.WriteFile(path, text.Bytes(), 0o644))
			}
			golden, err := os.ReadFile(path)
			require.NoError(t, err)
			assert.Equal(t, string(golden), text.String())
		})
	}
}

func TestOtherSpellingsRenderTheSame(t *testing.T) {
	for _, c := range []struct{ kind, clean, typed string }{
		{cluster, `{}`, `{version: "\uFEFF26.7.3\r\n", namespace: " obs\n"}`},
		{cluster, `{}`, `{storage: {size: 10240Mi, mode: pvc, claimName: data}, clusterDomain: Cluster.Local., labels: {}, zones: [], keeper: null}`},
		{cluster, `{}`, `{image: {repository: clickhouse/clickhouse-server/}, serverSettings: {mark_cache_size: null}}`},
		{cluster, `{timeout: 20m}`, `{timeout: 1200s}`},
		{cluster, `{replicas: 2, createNamespace: true}`, `{replicas: "2", createNamespace: "True"}`},
		{cluster, `{namespace: "2024", labels: {year: "2024"}}`, `{namespace: 2024, labels: {year: 2024}}`},
		{cluster, `{podResources: {requests: {cpu: 500m}}}`, `{podResources: {requests: {cpu: 0.5}}}`},
		{cluster, `{serverSettings: {a: "1", b: "0.0001", c: "10000000000"}}`, `{serverSettings: {a: true, b: 1e-4, c: 1e10}}`},
		{cluster, `{files: {config.d/a.xml: "<clickhouse>\n</clickhouse>\n"}}`, `{files: {config.d/a.xml: "\uFEFF<clickhouse>\r\n</clickhouse>"}}`},
		{
			cluster, `{keeper: {external: {nodes: [{host: a}, {host: "[::1]"}]}}}`,
			`{keeper: {external: {nodes: [{host: "::1"}, {host: A, port: "2181"}], root: /obs/analytics/}}}`,
		},
		{
			cluster, `{objectStore: {bucket: "2024", endpoint: "http://minio", auth: {secretRef: {name: k}}},
				backup: {schedule: 0 2 * * *, databases: [a, b]}, restore: {url: "s3://2024/old"}}`,
			`{objectStore: {bucket: 2024, endpoint: "HTTP://Minio/", auth: {secretRef: {name: k}}},
				backup: {schedule: "0  2\t* * *\n", prefix: /backups/, bucket: "s3://2024/", databases: [b, a]}, restore: {url: "http://minio/2024/old/"}}`,
		},
		{cluster, `{users: [{name: a, password: " long enough "}]}`, `{users: [{name: "a\n", password: "\uFEFF long enough \r\n", networksIp: ["::/0"]}]}`},
		{cluster, `{quotas: {q: {duration: 60}}}`, `{quotas: {q: {interval/duration: "60", keyed: false}}}`},
		{user, `{passwordSha256Hex: ` + strings.Repeat("a", 64) + `}`, `{passwordSha256Hex: "` + strings.Repeat("A", 64) + `  -\n"}`},
		{user, `{grants: [GRANT SHOW ON *.*]}`, `{grants: ["GRANT SHOW ON *.*;\r\n"]}`},
		{ddl, `{statements: ["SELECT\n1"]}`, `{statements: ["\uFEFFSELECT\r\n1;\r\n"]}`},
		{operator, `{}`, `{version: v0.27.4, chart: {repository: "https://helm.altinity.com/"}, timeout: 600s}`},
		{operator, `{watchNamespaces: [a, b]}`, `{watchNamespaces: [b, a, b]}`},
	} {
		assert.Equal(t, built(t, c.kind, c.clean).view(revealed), built(t, c.kind, c.typed).view(revealed), c.typed)
	}
}
