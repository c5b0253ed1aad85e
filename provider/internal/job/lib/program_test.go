package lib_test

import (
	"os/exec"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
)

func TestAProgramGetsItsScriptsStatementsAndSettings(t *testing.T) {
	program := lib.Build(fstest.MapFS{
		"main.sh":       {Data: []byte(". ./say.sh\nsay \"$SQL_TWO_WORDS|$HOSTS|$NOTE\"\n")},
		"say.sh":        {Data: []byte(`say() { printf %s "$1"; }`)},
		"two-words.sql": {Data: []byte(`SELECT 'it''s', "$HOME"`)},
	}, struct {
		Hosts   []string `env:"HOSTS"`
		Note    string   `env:"NOTE,optional"`
		RerunOn []string
	}{Hosts: []string{"a", "b"}, RerunOn: []string{"digest"}})
	require.Equal(t, map[string]string{"HOSTS": "a b", "NOTE": "", "RERUN_ON_0": "digest"}, program.Env)

	run := func(env ...string) (string, error) {
		command := exec.Command("sh", "-c", program.Script)
		command.Env = env
		output, err := command.CombinedOutput()
		return string(output), err
	}
	output, err := run("HOSTS=a b", "NOTE=")
	require.NoError(t, err)
	assert.Equal(t, `/* two-words.sql */ SELECT 'it''s', "$HOME"|a b|`, output)
	for missing, env := range map[string][]string{"NOTE": {"HOSTS=a"}, "HOSTS": {"HOSTS=", "NOTE="}} {
		output, err = run(env...)
		require.Error(t, err)
		assert.Contains(t, output, missing+": is not set")
	}
}
