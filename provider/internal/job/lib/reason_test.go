package lib_test

import (
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/lib"
)

func TestTheReasonIsTheLastError(t *testing.T) {
	program := lib.Build(fstest.MapFS{"main.sh": {Data: []byte(". ../lib/job.sh\nreason\n")}}, struct{}{})
	for log, want := range map[string]string{
		"Couldn't create necessary directory: /logs\n":                                "Couldn't create necessary directory: /logs",
		"mkdir: cannot create directory '/a': Read-only file system\n":                "mkdir: cannot create directory '/a': Read-only file system",
		"2026.01.01 [ 1 ] {} <Error> Application: std::exception: no space\nbye\n":    "Application: std::exception: no space",
		"<Error> Application: Code: 36. DB::Exception: Bad disk. (BAD_ARGUMENTS)\n":   "Code: 36. Bad disk. (BAD_ARGUMENTS)",
		"Poco::Exception. Code: 1000, e.code() = 0, Not found: my.key (version 25)\n": "Poco::Exception. Code: 1000, e.code() = 0, Not found: my.key",
		"": "It printed no error.",
	} {
		command := exec.Command("sh", "-c", program.Script)
		command.Env, command.Stdin = append(command.Environ(), "HIDE_DETAILS=false"), strings.NewReader(log)
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
		assert.Equal(t, want, strings.TrimSpace(string(output)))
	}
}
