package lib_test

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// programs returns each different program that a Job of the full inputs has.
func programs(t *testing.T) map[string]string {
	names := map[string]string{}
	eachJob(t, func(name string, job batchv1.JobSpec) { names[job.Template.Spec.Containers[0].Command[2]] = name })
	return names
}

func settingsOf(program string) []string {
	return harness.Matches(`(?m)^: "\$\{(\w+):?\?is not set`, program)
}

func TestAJobStopsAtAMissingSetting(t *testing.T) {
	for program, name := range programs(t) {
		require.Greater(t, len(settingsOf(program)), 1, name)
		for _, missing := range settingsOf(program) {
			command := exec.Command("sh", "-c", program)
			command.Dir, command.Env = t.TempDir(), []string{"PATH=/nowhere"}
			for _, setting := range settingsOf(program) {
				if setting != missing {
					command.Env = append(command.Env, setting+"=1")
				}
			}
			output, err := command.CombinedOutput()
			require.Error(t, err, "%s without %s", name, missing)
			assert.Contains(t, string(output), missing+": is not set", name)
		}
	}
}

func TestAJobReadsEachOfItsSettingsAndNoOthers(t *testing.T) {
	for program, name := range programs(t) {
		code := regexp.MustCompile(`(?m)^(\s*#|: ").*`).ReplaceAllString(program, "")
		for _, setting := range settingsOf(program) {
			assert.Regexp(t, `(\$\{?|\$\(\(.*\b)`+setting+`\b`, code, "%s does not read %s", name, setting)
		}
		// A variable that may be missing is read with a default, as in ${REMEDY:-}.
		for _, variable := range harness.Matches(`\$\{?([A-Z][A-Z_]+)(?:[^:$\w]|:[^-]|\z)`, code) {
			isSet := slices.Contains(settingsOf(program), variable) || strings.Contains(code, variable+"=") || variable == "PWD" || variable == "HOSTNAME"
			assert.True(t, isSet, "%s reads %s, which is not one of its settings", name, variable)
		}
	}
}
