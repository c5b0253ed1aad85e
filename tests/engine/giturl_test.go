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
	const named = "git.invalid_acme_clickhouse.git"
	home, version := t.TempDir(), stack.Version(t)
	install := func(name, as, version string) {
		folder := filepath.Join(home, "plugins", "resource-"+as+"-v"+version)
		require.NoError(t, os.MkdirAll(folder, 0o755))
		require.NoError(t, os.Symlink(filepath.Join(os.Getenv("PULUMI_HOME"), "plugins", "resource-"+name+"-v"+version, "pulumi-resource-"+name),
			filepath.Join(folder, "pulumi-resource-"+as)))
	}
	install("kubernetes", "kubernetes", "4.32.0")
	install("kubernetes-clickhouse", named, version)
	s, err := auto.SelectStackInlineSource(t.Context(), "test", "unused", func(ctx *pulumi.Context) error {
		return ctx.RegisterRemoteComponentResource(p.Type, "analytics", pulumi.ToMap(p.Properties), &pulumi.ResourceState{},
			pulumi.Version(version), pulumi.PluginDownloadURL("git://git.invalid/acme/clickhouse"))
	}, auto.WorkDir(p.Dir), auto.PulumiHome(home))
	require.NoError(t, err)
	result, err := s.Up(t.Context())
	require.NoError(t, err)
	assert.Contains(t, result.StdOut, "Revision")
}
