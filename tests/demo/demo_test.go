// Package demo runs make demo as a new user would.
package demo

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func demo(t *testing.T, env ...string) string {
	command := exec.Command("make", "-C", "../..", "demo")
	command.Env = append(os.Environ(), append(env, "KEEP=")...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
	assert.Contains(t, string(output), `"host": "clickhouse-analytics.observability.svc.cluster.local"`)
	assert.Contains(t, string(output), `allowChanges: ["clusterName:cluster->main"]`)
	assert.NotRegexp(t, "warning.*plugin", string(output))
	return string(output)
}

func TestDemoAnswersAQueryAndLeavesNothingRunning(t *testing.T) {
	// A lab of its own, in case another is running.
	run := filepath.Join(t.TempDir(), "lab")
	output := demo(t, "LAB_RUN="+run)
	assert.NotRegexp(t, `warning\b`, output)
	assert.Contains(t, output, `"phase": "Ready"`)
	assert.Len(t, regexp.MustCompile(`batch/v1:Job \S+ created`).FindAllString(output, -1), 1)
	assert.NotRegexp(t, `:Role(Binding)? `, output)
	assert.Regexp(t, `connection Secret\n25\.8\.2\.`, output)

	environments, err := filepath.Glob("/proc/[0-9]*/environ")
	require.NoError(t, err)
	for _, path := range environments {
		environment, _ := os.ReadFile(path) // it may have ended since
		assert.Falsef(t, bytes.Contains(environment, []byte(run)), "%s is still running", filepath.Dir(path))
	}
}

func TestDemoRendersFilesWhereTheLabCannotRun(t *testing.T) {
	// As in a container that may not create namespaces.
	tools := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(tools, "unshare"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
	output := demo(t, "PATH="+tools+":"+os.Getenv("PATH"))
	assert.Contains(t, output, "The lab cannot run here: it needs the right to create namespaces.")
	assert.Contains(t, output, "clickhouseinstallation-observability-analytics.yaml")
}
