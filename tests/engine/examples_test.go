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

var (
	configCommand = regexp.MustCompile(`(?m)^# +pulumi (config set .*)$`)
	// A Helm release cannot be rendered, so the operator is left out.
	operatorLines = regexp.MustCompile(`(?m)^  operator:\n.*\n|^ +operator: \$\{operator.ref\}\n`)
)

// configureAs runs the commands at the top of an example. It returns the example.
func configureAs(t *testing.T, name string, run func(...string) string) string {
	text, err := os.ReadFile("../../examples/" + name + "/Pulumi.yaml")
	require.NoError(t, err)
	for _, command := range configCommand.FindAllStringSubmatch(string(text), -1) {
		run(strings.Fields(command[1])...)
	}
	return string(text)
}

// upAsWritten brings a YAML example up in a stack of that name. It returns the folder that it is rendered to, and a way to run pulumi there.
func upAsWritten(t *testing.T, name, stackName string) (manifests string, run func(...string) string) {
	project, folder := t.TempDir(), t.TempDir()
	run = func(args ...string) string {
		command := exec.Command("pulumi", append([]string{"--non-interactive", "--cwd", project}, args...)...)
		output, err := command.CombinedOutput()
		require.NoError(t, err, string(output))
		return string(output)
	}
	text := configureAs(t, name, func(...string) string { return "" })
	require.NoError(t, os.WriteFile(project+"/Pulumi.yaml", []byte(operatorLines.ReplaceAllString(text, "")), 0o644))
	run("stack", "init", stackName)
	configureAs(t, name, run)
	run("config", "set", "kubernetes:renderYamlToDirectory", folder)
	run("up", "--yes")
	return folder + "/1-manifest", run
}

func TestEachExampleNeedsOnlyItsConfiguration(t *testing.T) {
	t.Parallel()
	upAsWritten(t, "platform", "production") // which the application refers to
	for name, mark := range map[string]string{
		"yaml": "storage: 10Gi", "application": "ON events.orders", "clickstack": "otelcollector", "langfuse": "langfuse",
		"eks":    "https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics/{shard}/{replica}/",
		"minio":  "http://minio.minio.svc.cluster.local:9000/analytics/clickhouse/observability/analytics/{shard}/{replica}/",
		"signoz": "https://acme-signoz.s3.us-east-2.amazonaws.com/",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			manifests, _ := upAsWritten(t, name, "example")
			paths, err := filepath.Glob(manifests + "/*")
			require.NoError(t, err)
			var all strings.Builder
			for _, path := range paths {
				text, err := os.ReadFile(path)
				require.NoError(t, err)
				all.Write(text)
			}
			assert.Contains(t, all.String(), mark)
			for _, namespace := range regexp.MustCompile(`(?m)^  namespace: (.*)`).FindAllStringSubmatch(all.String(), -1) {
				assert.Contains(t, []string{"default", "observability"}, namespace[1], "nothing makes that namespace")
			}
			if name != "application" {
				assert.Contains(t, all.String(), "\nkind: Namespace\n")
			}
		})
	}
}
