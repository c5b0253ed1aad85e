package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestTheManualsCommandsMendACreateThatWasCutOff(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	p.ready()
	rowsAreKept, volumes := p.writeRows(), p.volumes()
	export := func() stack.Tree {
		var state stack.Tree
		text, err := p.Command("stack", "export").Output()
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, &state))
		return state["deployment"].(stack.Tree)
	}
	isInstallation := func(resource any) bool {
		return strings.HasSuffix(resource.(stack.Tree)["type"].(string), ":ClickHouseInstallation")
	}

	// This is what a kill leaves: the object exists, its create is pending, and nothing later has been made.
	deployment := export()
	resources := deployment["resources"].([]any)
	at := slices.IndexFunc(resources, isInstallation)
	cutOff := resources[at].(stack.Tree)
	delete(cutOff, "id")
	delete(cutOff, "outputs")
	deployment["resources"], deployment["pending_operations"] = resources[:at], []any{stack.Tree{"type": "creating", "resource": cutOff}}
	// pulumi stack import would drop the pending operation, so this goes straight into the backend's file.
	project := strings.Split(cutOff["urn"].(string), "::")[1]
	file := strings.TrimPrefix(os.Getenv("PULUMI_BACKEND_URL"), "file://") + "/.pulumi/stacks/" + project + "/test.json"
	stored, err := os.ReadFile(file)
	require.NoError(t, err)
	var checkpoint stack.Tree
	require.NoError(t, json.Unmarshal(stored, &checkpoint))
	checkpoint["checkpoint"].(stack.Tree)["latest"] = deployment
	text, err := json.Marshal(checkpoint)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, text, 0o644))
	deployment = export()
	require.Len(t, deployment["pending_operations"], 1)

	manual, err := os.ReadFile("../../docs/troubleshooting.md")
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)## An object \"already exists\" after a killed update\n.*?```sh\n(.*?)```").FindSubmatch(manual)
	require.NotNil(t, block)
	commands := exec.Command("sh", "-ec", string(block[1]))
	commands.Dir = p.Dir
	output, err := commands.CombinedOutput()
	require.NoError(t, err, string(output))

	deployment = export()
	assert.Empty(t, deployment["pending_operations"])
	assert.True(t, slices.ContainsFunc(deployment["resources"].([]any), isInstallation))
	p.Run("preview", "--expect-no-changes")
	assert.Equal(t, volumes, p.volumes())
	rowsAreKept()
}
