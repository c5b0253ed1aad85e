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

// The official image's entrypoint prints this before a healthy server starts too.
const entrypointNoise = `Poco::Exception. Code: 1000, e.code() = 0, Not found: logger.log (version 25.8.2.29 (official build))
Poco::Exception. Code: 1000, e.code() = 0, Not found: logger.errorlog (version 25.8.2.29 (official build))
Poco::Exception. Code: 1000, e.code() = 0, Not found: format_schema_path (version 25.8.2.29 (official build))
/entrypoint.sh: explicitly skip changing user 'default'
ClickHouse Database directory appears to contain a database; Skipping initialization
`

func TestTheEntrypointsNoiseIsNeverTheReason(t *testing.T) {
	program := lib.Build(fstest.MapFS{"main.sh": {Data: []byte(". ../lib/job.sh\nreason\n")}}, struct{}{})
	for log, want := range map[string]string{
		entrypointNoise + "Couldn't create necessary directory: /logs\n":                                "Couldn't create necessary directory: /logs",
		"mkdir: cannot create directory '/a': Read-only file system\n" + entrypointNoise:                "mkdir: cannot create directory '/a': Read-only file system",
		entrypointNoise + "2026.01.01 [ 1 ] {} <Error> Application: std::exception: no space\nbye\n":    "Application: std::exception: no space",
		entrypointNoise + "<Error> Application: Code: 36. DB::Exception: Bad disk. (BAD_ARGUMENTS)\n":   "Code: 36. Bad disk. (BAD_ARGUMENTS)",
		entrypointNoise + "Poco::Exception. Code: 1000, e.code() = 0, Not found: my.key (version 25)\n": "Poco::Exception. Code: 1000, e.code() = 0, Not found: my.key",
		entrypointNoise: "It printed no error.",
	} {
		command := exec.Command("sh", "-c", program.Script)
		command.Env, command.Stdin = append(command.Environ(), "HIDE_DETAILS=false"), strings.NewReader(log)
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
		assert.Equal(t, want, strings.TrimSpace(string(output)))
	}
}
