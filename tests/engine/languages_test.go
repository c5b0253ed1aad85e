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

func prepared(t *testing.T, language string) string {
	if os.Getenv("PREPARED") != language {
		t.Skipf("needs tests/languages/prepare.sh %s", language)
	}
	return filepath.Join(os.Getenv("LAB_CACHE"), "languages", language, "examples", language)
}

func TestTheGoExample(t *testing.T) {
	rendersAsYAMLDoes(t, exec.Command("go", "-C", "../../examples/go", "test", "-count=1", "."))
}

func TestTheTypeScriptExample(t *testing.T) {
	rendersAsYAMLDoes(t, exec.Command("node", prepared(t, "typescript")+"/bin/up.js"))
}

func TestThePythonExample(t *testing.T) {
	folder := prepared(t, "python")
	rendersAsYAMLDoes(t, exec.Command(folder+"/venv/bin/python", folder+"/up.py"))
}
