package engine

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// Adding from a git URL leaves the plugin in a folder that is named after the URL, and an SDK that asks for that URL. Nothing is fetched here.
func TestAPluginThatIsNamedAfterItsURLServesThePrivateResources(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	home, version := t.TempDir(), stack.Version(t)
	for from, to := range map[string]string{
		"resource-kubernetes-v4.32.0":                "resource-kubernetes-v4.32.0",
		"resource-kubernetes-clickhouse-v" + version: "resource-git.invalid_acme_clickhouse-v" + version,
	} {
		require.NoError(t, os.CopyFS(filepath.Join(home, "plugins", to), os.DirFS(filepath.Join(os.Getenv("PULUMI_HOME"), "plugins", from))))
	}
	s, err := auto.SelectStackInlineSource(t.Context(), "test", "unused", func(ctx *pulumi.Context) error {
		return ctx.RegisterRemoteComponentResource(p.Type, "analytics", pulumi.ToMap(p.Properties), &pulumi.ResourceState{},
			pulumi.Version(version), pulumi.PluginDownloadURL("git://git.invalid/acme/clickhouse"))
	}, auto.WorkDir(p.Dir), auto.PulumiHome(home))
	require.NoError(t, err)
	result, err := s.Up(t.Context())
	require.NoError(t, err)
	assert.Contains(t, result.StdOut, "Revision")
}
