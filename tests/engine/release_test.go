package engine

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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

func TestRenamingWithAnAliasReplacesNothing(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	headline(t, p)
	p.Set(`{name: analytics}`)
	p.Outputs = nil
	p.Up()
	// The second is no name for a Kubernetes object, so not every child's name starts with it.
	for _, names := range [][2]string{{"analytics", "warehouse"}, {"warehouse", "Main Warehouse"}} {
		delete(p.Resources, names[0])
		p.Resources[names[1]], p.Options = p.Resource, stack.Tree{"aliases": []any{stack.Tree{"name": names[0]}}}
		p.Run("up", "--yes", "--diff", "--expect-no-changes")
	}
}

func TestPackageAddTakesThePlugin(t *testing.T) {
	p := rendered(t, clusterKind, `{}`)
	plugin, err := filepath.Abs("../../bin/pulumi-resource-kubernetes-clickhouse")
	require.NoError(t, err)
	p.Run("package", "add", plugin)
	up := exec.Command("pulumi", stack.Up("--non-interactive")...) // on the program as that has left it
	up.Dir = p.Dir
	output, err := up.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.DirExists(t, p.Dir+"/sdks/kubernetes-clickhouse")
	assert.Len(t, p.installations(t), 1)
}
