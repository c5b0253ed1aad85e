package stack

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

// Prepared returns the copy of an example that has its dependencies installed.
func Prepared(t *testing.T, language string) string {
	if os.Getenv("PREPARED") != language {
		t.Skipf("needs tests/languages/prepare.sh %s", language)
	}
	return filepath.Join(os.Getenv("LAB_CACHE"), "languages", language, "examples", language)
}

// InPython starts a stack of the Python example, with each pattern replaced by its new text. It returns a way to run pulumi there.
func InPython(t *testing.T, patternsAndTexts ...string) (run func(...string) string) {
	example, project := Prepared(t, "python"), t.TempDir()
	program, err := os.ReadFile(example + "/__main__.py")
	require.NoError(t, err)
	for i := 0; i < len(patternsAndTexts); i += 2 {
		require.Regexp(t, patternsAndTexts[i], string(program))
		program = regexp.MustCompile(patternsAndTexts[i]).ReplaceAll(program, []byte(patternsAndTexts[i+1]))
	}
	require.NoError(t, os.WriteFile(project+"/__main__.py", program, 0o644))
	settings, err := os.ReadFile(example + "/Pulumi.yaml")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(project+"/Pulumi.yaml", settings, 0o644))
	require.NoError(t, os.Symlink(example+"/venv", project+"/venv"))
	run = func(args ...string) string {
		output, err := exec.Command("pulumi", append([]string{"--non-interactive", "--cwd", project}, args...)...).CombinedOutput()
		require.NoError(t, err, string(output))
		return string(output)
	}
	run("stack", "init", "test")
	return run
}
