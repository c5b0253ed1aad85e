package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

var generated = regexp.MustCompile(`pulumi-[a-z2-7]{26}|[0-9a-f]{64}|(log_comment: |role/analytics-role-)\S+`)

// installation returns the rendered CHI of analytics, without what differs from stack to stack.
func installation(t *testing.T, folder string) string {
	paths, err := filepath.Glob(folder + "/*clickhouseinstallation-observability-analytics.yaml")
	require.NoError(t, err)
	require.Len(t, paths, 1)
	text, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	return generated.ReplaceAllString(string(text), "generated")
}

func rendersAsYAMLDoes(t *testing.T, up *exec.Cmd) {
	t.Parallel()
	manifests, inYAML := upAsWritten(t, "eks", t.Name())

	p := newProgram(t)
	configureAs(t, "eks", p.Run)
	up.Env = append(os.Environ(), "STACK_DIR="+p.Dir)
	output, err := up.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Equal(t, installation(t, manifests), installation(t, p.folder+"/1-manifest"))
	assert.JSONEq(t, inYAML("stack", "output", "clickhouse"), p.Run("stack", "output", "clickhouse"))

	all, state := p.installations(t), p.Run("stack", "export")
	assert.Regexp(t, `pulumi_user_app/format_csv_null_representation: canary\s+pulumi_user_app/log_comment: chk-first-keeper-0-0-client.nested`, strings.Join(all, ""))
	assert.NotContains(t, state, "canary")
	assert.Contains(t, state, "operator-release")
}

func TestTheGoExample(t *testing.T) {
	rendersAsYAMLDoes(t, exec.Command("go", "-C", "../../examples/go", "test", "-count=1", "."))
}

func TestTheTypeScriptExample(t *testing.T) {
	rendersAsYAMLDoes(t, exec.Command("node", stack.Prepared(t, "typescript")+"/bin/up.js"))
}

func TestThePythonExample(t *testing.T) {
	folder := stack.Prepared(t, "python")
	rendersAsYAMLDoes(t, exec.Command(folder+"/venv/bin/python", folder+"/up.py"))
}

func TestThePythonExampleUnderPlainUp(t *testing.T) {
	// A Helm release cannot be rendered, so the operator is left out.
	run := stack.InPython(t, `(?m)^operator = .*\n|^ +operator=.*\n`, "")
	t.Parallel()
	manifests, inYAML := upAsWritten(t, "eks", t.Name())
	folder := t.TempDir()
	configureAs(t, "eks", run)
	run("config", "set", "kubernetes:renderYamlToDirectory", folder)
	run("up", "--yes")
	assert.Equal(t, installation(t, manifests), installation(t, folder+"/1-manifest"))
	assert.JSONEq(t, inYAML("stack", "output", "clickhouse"), run("stack", "output", "clickhouse"))
}
