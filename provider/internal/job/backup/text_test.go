package backup_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// statements runs the CronJob's backup script against a client that records what it is asked.
func statements(t require.TestingT, r *harness.Result, folder string) []string {
	const client = `#!/bin/sh
while [ "$1" != --query ]; do shift; done
query=$2
printf '%s\0' "$query" >>asked
case $query in *count-rows.sql*) echo 5 ;; *scope.sql*) echo ALL ;; *transfer-status.sql*) echo BACKUP_CREATED ;; *running-backups.sql*) echo 0 ;; *) echo end ;; esac`
	require.NoError(t, os.WriteFile(filepath.Join(folder, "clickhouse-client"), []byte(client), 0o755))
	require.NoError(t, os.RemoveAll(filepath.Join(folder, "asked")))
	container := r.At(t, "CronJob analytics-backup", "spec.jobTemplate.spec.template.spec.initContainers[0]").(harness.Tree)
	script := exec.Command("sh", "-c", strings.ReplaceAll(container["command"].([]any)[2].(string), "/dev/termination-log", "/dev/null"))
	script.Dir, script.Env = folder, []string{"PATH=" + folder + ":" + os.Getenv("PATH")}
	for _, variable := range container["env"].([]any) {
		value, _ := variable.(harness.Tree)["value"].(string)
		script.Env = append(script.Env, fmt.Sprint(variable.(harness.Tree)["name"], "=", value))
	}
	output, err := script.CombinedOutput()
	require.NoError(t, err, string(output))
	asked, err := os.ReadFile(filepath.Join(folder, "asked"))
	require.NoError(t, err)
	return strings.Split(string(asked), "\x00")
}

func TestAcceptedTextKeepsItsMeaningWhereverItLands(t *testing.T) {
	t.Parallel()
	folder, accepted := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		// Mostly harmless text, with one character of any kind in one of the four.
		texts := map[string]string{}
		inputs := []string{"bucket", "prefix", "endpoint", "database"}
		for _, input := range inputs {
			texts[input] = rapid.StringMatching(`[a-z][a-z0-9-]{1,4}[a-z]`).Draw(t, input)
		}
		odd := rapid.SampledFrom(inputs).Draw(t, "odd input")
		texts[odd] += rapid.OneOf(rapid.StringMatching(`[ -~\n]`), rapid.StringMatching(`[./=_:A-Z-]`), rapid.StringN(1, 1, -1)).Draw(t, "odd character") + "9"

		r := harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{
			"storage":     harness.Tree{"mode": "s3", "size": "9Gi", "cache": harness.Tree{"size": "1Gi"}, "prefix": "data" + texts["prefix"]},
			"objectStore": harness.Tree{"bucket": texts["bucket"], "endpoint": "http://" + texts["endpoint"], "auth": harness.Tree{"secretRef": harness.Tree{"name": "k"}}},
			"backup":      harness.Tree{"schedule": "@daily", "prefix": "b" + texts["prefix"], "databases": []any{texts["database"]}},
		}))
		if r.Err != nil {
			require.ErrorContains(t, r.Err, odd)
			return
		}
		accepted++

		document := etree.NewDocument()
		require.NoError(t, document.ReadFromString(r.At(t, harness.CHI, `spec.configuration.files["config.d/pulumi-storage.xml"]`).(string)))
		endpoint := document.FindElement("//pulumi_backup/endpoint").Text()
		address, err := url.Parse(endpoint)
		require.NoError(t, err)
		key := "b" + texts["prefix"] + "/obs/analytics/"
		require.Equal(t, &url.URL{Scheme: "http", Host: strings.ToLower(texts["endpoint"]), Path: "/" + texts["bucket"] + "/" + key}, address)
		require.NotRegexp(t, `['\\*?{}]|::`, endpoint, "a quote or escape in SQL, or a glob, macro or archive to ClickHouse")

		asked := statements(t, r, folder)
		backup := asked[slices.IndexFunc(asked, func(statement string) bool { return strings.HasPrefix(statement, "BACKUP") })]
		require.Contains(t, backup, "BACKUP ALL TO S3('"+endpoint)
		require.Equal(t, 4, strings.Count(backup, "'"))

		var policy struct{ Statement []struct{ Resource string } }
		require.NoError(t, json.Unmarshal([]byte(r.At(t, "outputs", "status.storage.policyJson").(string)), &policy))
		require.Equal(t, "arn:aws:s3:::"+texts["bucket"]+"/"+key+"*", policy.Statement[0].Resource)
		require.NotRegexp(t, `[*?$]`, texts["bucket"]+key, "a wildcard or variable in IAM")
	})
	assert.Greater(t, accepted, 4)
}

func TestEachSpellingOfAWeekIsTheSame(t *testing.T) {
	for _, week := range []string{"168h", "168H", " 168 h\r\n", "10080m", "7d", "7 days", "1w", "1 Week"} {
		r := harness.Built(t, harness.Cluster, fmt.Sprintf(`{backup: {runId: a, fullEvery: %q}, objectStore: {bucket: acme, region: us-east-2, auth: {secretRef: {name: k}}}}`, week))
		assert.Contains(t, r.At(t, "CronJob analytics-backup", "spec.jobTemplate.spec.template.spec.initContainers[0].env"), harness.Tree{"name": "FULL_EVERY", "value": "604800"}, week)
	}
}
