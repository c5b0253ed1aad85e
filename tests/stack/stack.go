// Package stack runs YAML programs on the real Pulumi engine.
package stack

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// Tree is parsed YAML or JSON.
type Tree = map[string]any

// Stack is a program and its one stack. Each command runs the program as it then stands.
type Stack struct {
	Resources map[string]*Resource
	Variables Tree
	Outputs   map[string]string
	Dir       string
	// Env is added to the environment of each command.
	Env []string

	t       testing.TB
	project string
}

// Resource is one resource of a program.
type Resource struct {
	Type       string `yaml:"type"`
	Properties Tree   `yaml:"properties,omitempty"`
	Options    Tree   `yaml:"options,omitempty"`

	t testing.TB
}

// RequireIsolation skips a test that would otherwise use the user's own Pulumi login and kubeconfig.
func RequireIsolation(t testing.TB) {
	if os.Getenv("LAB_ISOLATED") == "" {
		t.Skip("run this with make test")
	}
}

// New starts an empty program.
func New(t testing.TB) *Stack { return Named(t, "test-"+strings.ToLower(rand.Text()[:8])) }

// Named is New for a project of that name.
func Named(t testing.TB, project string) *Stack {
	RequireIsolation(t)
	s := &Stack{
		Resources: map[string]*Resource{}, Variables: Tree{}, Outputs: map[string]string{},
		t: t, Dir: t.TempDir(), project: project,
	}
	s.Run("stack", "init", "test")
	return s
}

// Parse reads YAML.
func Parse(t testing.TB, text string) Tree {
	t.Helper()
	var parsed Tree
	require.NoError(t, yaml.Unmarshal([]byte(text), &parsed), text)
	return parsed
}

// Add adds one of this package's resources.
func (s *Stack) Add(name, kind, properties string) *Resource {
	s.Resources[name] = &Resource{Type: "kubernetes-clickhouse:index:" + kind, Properties: Tree{}, t: s.t}
	return s.Resources[name].Set(properties)
}

// Refer adds a StackReference to another stack.
func (s *Stack) Refer(name string, other *Stack) {
	s.Resources[name] = &Resource{Type: "pulumi:pulumi:StackReference", Properties: Tree{"name": "organization/" + other.project + "/test"}, t: s.t}
}

// Set replaces top-level inputs. A null removes one.
func (r *Resource) Set(properties string) *Resource {
	for key, value := range Parse(r.t, properties) {
		if r.Properties[key] = value; value == nil {
			delete(r.Properties, key)
		}
	}
	return r
}

// Command saves the program, and returns a pulumi command for it.
func (s *Stack) Command(args ...string) *exec.Cmd {
	path, project := filepath.Join(s.Dir, "Pulumi.yaml"), Tree{}
	// What pulumi package add has written there stays.
	if saved, err := os.ReadFile(path); err == nil {
		project = Parse(s.t, string(saved))
	}
	maps.Copy(project, Tree{"name": s.project, "runtime": "yaml", "resources": s.Resources, "outputs": s.Outputs})
	if len(s.Variables) > 0 {
		project["variables"] = s.Variables
	}
	program, err := yaml.Marshal(project)
	require.NoError(s.t, err)
	require.NoError(s.t, os.WriteFile(path, program, 0o644))
	command := exec.Command("pulumi", append([]string{"--non-interactive", "--color", "never"}, args...)...)
	command.Dir, command.Env = s.Dir, append(os.Environ(), s.Env...)
	return command
}

// Run runs a command that must succeed, and returns what it printed.
func (s *Stack) Run(args ...string) string {
	s.t.Helper()
	output, err := s.Command(args...).CombinedOutput()
	require.NoErrorf(s.t, err, "pulumi %v\n%s", args, ending(output))
	return string(output)
}

// Fail runs a command that must fail, and returns its diagnostics.
func (s *Stack) Fail(args ...string) string {
	s.t.Helper()
	output, err := s.Command(args...).CombinedOutput()
	require.Errorf(s.t, err, "pulumi %v\n%s", args, ending(output))
	return ending(output)
}

// ending leaves out the progress lines.
func ending(output []byte) string {
	return string(output[max(0, strings.LastIndex(string(output), "\nDiagnostics:")):])
}

// Up returns the arguments of an update with no preview.
func Up(more ...string) []string { return append([]string{"up", "--yes", "--skip-preview"}, more...) }

// Up runs an update that must succeed.
func (s *Stack) Up(more ...string) string {
	s.t.Helper()
	return s.Run(Up(more...)...)
}

// Destroy deletes the stack's resources.
func (s *Stack) Destroy() {
	s.t.Helper()
	s.Run("destroy", "--yes", "--skip-preview")
}

// Output returns one of the stack's outputs, secret or not.
func (s *Stack) Output(name string) any {
	s.t.Helper()
	text, err := s.Command("stack", "output", "--json", "--show-secrets").Output()
	require.NoError(s.t, err)
	var outputs Tree
	require.NoError(s.t, json.Unmarshal(text, &outputs))
	require.Contains(s.t, outputs, name)
	return outputs[name]
}
