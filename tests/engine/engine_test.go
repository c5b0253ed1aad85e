// Package engine tests the plugin on the real Pulumi engine, with a Kubernetes provider that renders to files.
package engine

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

const clusterKind = "ClickHouseCluster"

var least = map[string]string{
	clusterKind:        `{namespace: obs, version: "26.7.3", storage: {size: 10Gi}}`,
	"ClickHouseKeeper": `{namespace: obs, version: "26.7.3"}`,
}

// program has one resource, named analytics.
type program struct {
	*stack.Stack
	*stack.Resource
	folder string
}

func newProgram(t *testing.T) program {
	p := program{Stack: stack.New(t), folder: t.TempDir()}
	p.Run("config", "set", "kubernetes:renderYamlToDirectory", p.folder)
	return p
}

func rendered(t *testing.T, kind, inputs string) program {
	t.Parallel()
	p := newProgram(t)
	p.Resource = p.Add("analytics", kind, least[kind]).Set(inputs)
	return p
}

// installations returns the text of the rendered CHI and CHK.
func (p program) installations(t *testing.T) []string {
	paths, err := filepath.Glob(p.folder + "/1-manifest/*altinity*")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	return texts
}

func TestBadInputFailsThePreviewWithItsPath(t *testing.T) {
	p := rendered(t, clusterKind, `{
		version: 25.10, shards: 1.5, clusterName: Prod, storage: {size: 100GB}, keeper: {replicas: 2},
		serverSettings: {path: /tmp/ch}, files: {config.d/x.xml: "<clickhouse><logger></clickhouse>"},
		systemLogs: {tables: {session_log: {retentionDays: -1}}}}`)
	output := p.Fail("preview")
	for _, path := range []string{
		"version", "shards", "clusterName", "storage.size", "keeper.replicas", "serverSettings.path", `files["config.d/x.xml"]`, "systemLogs.tables.session_log.retentionDays",
	} {
		assert.Contains(t, output, " "+path+": ")
	}
}

func TestConnectionIsKnownAtTheFirstPreview(t *testing.T) {
	p := rendered(t, clusterKind, `{storage: {size: 10Gi, storageClassName: gp3}}`)
	p.Outputs = map[string]string{"host": "${analytics.connection.host}", "phase": "${analytics.status.phase}"}
	output := p.Run("preview")
	assert.Regexp(t, `host\s*: "clickhouse-analytics.obs.svc.cluster.local"`, output)
	assert.Regexp(t, `phase\s*: (\[unknown\]|output<string>)`, output)
}

func TestASharedKeeperIsKnownAtTheFirstPreview(t *testing.T) {
	p := rendered(t, clusterKind, `{replicas: 2, keeper: {external: "${shared.connection}"}}`)
	p.Add("shared", "ClickHouseKeeper", least["ClickHouseKeeper"])
	p.Run("preview")
	p.Up()
	all := p.installations(t)
	require.Len(t, all, 2)
	assert.Contains(t, all[0]+all[1], "host: chk-shared-keeper-0-2-client.obs.svc.cluster.local")
	assert.Contains(t, all[0]+all[1], "root: /obs/analytics")
}

func TestSecretsStayOutOfStateAndOutput(t *testing.T) {
	p := rendered(t, clusterKind, `{
		labels: {team: {"fn::secret": canary-label}},
		serverSettings: {display_name: {"fn::secret": canary-setting}},
		files: {"fn::secret": {config.d/canary-name.xml: <clickhouse><canary/></clickhouse>}}}`)
	p.Outputs = map[string]string{"password": `${analytics.passwords["admin"]}`, "connection": "${analytics.connection}"}
	output := p.Run("up", "--yes", "--diff")
	require.Contains(t, p.installations(t)[0], "canary-setting")

	password := p.Output("password").(string)
	require.Len(t, password, 32)
	for _, text := range []string{output, p.Run("stack", "export")} {
		assert.Empty(t, regexp.MustCompile(".*(canary|"+password+").*").FindAllString(text, -1))
	}
	assert.Contains(t, p.Run("stack", "output"), "clickhouse-analytics.obs", "connection is not secret")
}

func TestRotationPreviewsNoReplacementOfTheInstallation(t *testing.T) {
	p := rendered(t, clusterKind, `{replicas: 2}`)
	p.Up()
	p.Run("preview", "--expect-no-changes")
	p.Set(`{admin: {passwordRevision: "2"}}`)
	output := p.Run("preview")
	assert.Regexp(t, `ClickHouseInstallation analytics-installation update`, output)
	assert.NotRegexp(t, `(Installation|Secret) \S+ (replace|delete)|KeeperInstallation \S+ update`, output)
}
