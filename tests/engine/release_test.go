package engine

import (
	"encoding/json"
	"errors"
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

var record = flag.String("record", "", "keep the headline example as the fixture of this release")

// asReleased is the headline example under names that do not change from run to run.
func asReleased(t *testing.T, project string) program {
	p := program{Stack: stack.Named(t, project)}
	p.folder = p.Dir + "/rendered"
	p.Run("config", "set", "kubernetes:renderYamlToDirectory", "rendered")
	p.Resource = p.Add("analytics", clusterKind, `{}`)
	headline(t, p)
	return p
}

func recordRelease(t *testing.T, folder string) {
	p := asReleased(t, "recording")
	p.Up()
	require.NoError(t, os.RemoveAll(folder))
	require.NoError(t, os.CopyFS(folder+"/rendered", os.DirFS(p.folder+"/1-manifest")))
	var state stack.Tree
	require.NoError(t, json.Unmarshal([]byte(p.Run("stack", "export")), &state))
	for _, resource := range state["deployment"].(stack.Tree)["resources"].([]any) {
		// They say where the checkout was.
		delete(resource.(stack.Tree), "sourcePosition")
		delete(resource.(stack.Tree), "stackTrace")
	}
	text, err := json.MarshalIndent(state, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(folder+"/state.json", []byte(strings.ReplaceAll(string(text), "recording", filepath.Base(folder))), 0o644))
}

func TestAStackOfEachReleasePreviewsNoChange(t *testing.T) {
	t.Parallel()
	if *record != "" {
		recordRelease(t, "testdata/release-"+*record)
	}
	releases, err := filepath.Glob("testdata/release-*")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	now := newProgram(t)
	now.Resource = now.Add("analytics", clusterKind, `{}`)
	headline(t, now)
	now.Up()
	for _, release := range releases {
		state, err := filepath.Abs(release + "/state.json")
		require.NoError(t, err)
		p := asReleased(t, filepath.Base(release))
		p.Run("stack", "import", "--file", state)
		p.Run("preview", "--diff", "--expect-no-changes")
		assert.Equal(t, installation(t, release+"/rendered"), installation(t, now.folder+"/1-manifest"))
	}
}

// This YAML host takes only URNs as aliases, and the library beneath the plugin drops any other kind. So the program is in Go.
func TestRenamingWithAnAliasReplacesNothing(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	headline(t, p)
	p.Set(`{name: analytics}`)
	up := func(name string, option pulumi.ResourceOption, flags ...optup.Option) {
		s, err := auto.SelectStackInlineSource(t.Context(), "test", "unused", func(ctx *pulumi.Context) error {
			return ctx.RegisterRemoteComponentResource(p.Type, name, pulumi.ToMap(p.Properties), &pulumi.ResourceState{}, option)
		}, auto.WorkDir(p.Dir))
		require.NoError(t, err)
		_, err = s.Up(t.Context(), flags...)
		require.NoError(t, err)
	}
	formerly := func(name string) pulumi.ResourceOption {
		return pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(name)}})
	}
	up("analytics", pulumi.Composite())
	up("warehouse", formerly("analytics"), optup.ExpectNoChanges())
	// No Kubernetes object can have this name, so not every child's starts with it.
	up("Main Warehouse", formerly("warehouse"), optup.ExpectNoChanges())
}

// It is what pulumi package add generates an SDK from.
func TestThePluginServesTheCommittedSchema(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	plugin, err := filepath.Abs("../../bin/pulumi-resource-kubernetes-clickhouse")
	require.NoError(t, err)
	served, err := p.Command("package", "get-schema", plugin).Output()
	require.NoError(t, err)
	committed, err := os.ReadFile("../../schema/schema.json")
	require.NoError(t, err)
	var want, got struct{ Resources, Language stack.Tree }
	require.NoError(t, errors.Join(json.Unmarshal(committed, &want), json.Unmarshal(served, &got)))
	assert.Equal(t, want.Language, got.Language)
	assert.Equal(t, slices.Sorted(maps.Keys(want.Resources)), slices.Sorted(maps.Keys(got.Resources)))
}
