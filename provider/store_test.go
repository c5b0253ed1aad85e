package provider_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const (
	irsa      = `objectStore: {bucket: acme, region: us-east-2, auth: {irsa: {oidcProviderArn: "arn:aws:iam::123456789012:oidc-provider/a"}}}`
	backupPod = "spec.jobTemplate.spec.template.spec"
)

func TestTheRoleIsLentToStatementsOnlyWhereTheServerKnowsHow(t *testing.T) {
	const setting = `spec.configuration.profiles["pulumi_jobs/s3_allow_server_credentials_in_user_queries"]`
	for keys, want := range map[string]any{
		`{backup: {runId: a}, ` + irsa + `}`:                                 "1",
		`{restore: {url: "s3://acme/a"}, ` + irsa + `}`:                      "1",
		`{backup: {runId: a}, version: "26.5.3", ` + irsa + `}`:              nil,
		`{storage: {mode: s3, size: 9Gi, cache: {size: 1Gi}}, ` + irsa + `}`: nil,
	} {
		assert.Equal(t, want, built(t, cluster, keys).at(t, chi, setting), keys)
	}
}

func TestAddressesFollowTheRegion(t *testing.T) {
	for store, want := range map[string][2]string{
		"bucket: acme, region: cn-north-1":    {"https://acme.s3.cn-north-1.amazonaws.com.cn/", `"arn:aws-cn:s3:::acme"`},
		"bucket: acme, region: us-gov-west-1": {"https://acme.s3.us-gov-west-1.amazonaws.com/", `"arn:aws-us-gov:s3:::acme"`},
		"bucket: a.b, region: eu-central-1":   {"https://s3.eu-central-1.amazonaws.com/a.b/", `"arn:aws:s3:::a.b"`},
	} {
		store = `objectStore: {` + store + `, auth: {secretRef: {name: k}}}`
		r := built(t, cluster, `{backup: {runId: a}, `+store+`}`)
		assert.Equal(t, want[0]+"backups/obs/analytics", r.at(t, "outputs", "status.storage.backupUrl"))
		assert.Contains(t, r.at(t, "outputs", "status.storage.policyJson"), want[1])

		policy := built(t, cluster, `{restore: {url: "`+want[0]+`backups/obs/analytics"}, `+store+`}`).at(t, "outputs", "status.storage.policyJson")
		assert.Contains(t, policy, want[1])
		assert.NotRegexp(t, "Put|Delete", policy, "a restore only reads")
	}
}

func TestAnotherLoginRestartsTheServersAfterThePreflight(t *testing.T) {
	const role = `roleArn: "arn:aws:iam::123456789012:role/a"`
	for before, after := range map[string]string{
		`secretRef: {name: k, revision: 1}`: `secretRef: {name: k, revision: 2}`,
		`irsa: {` + role + `}`:              `podIdentity: {clusterName: a, ` + role + `}`,
	} {
		const keys = `{backup: {runId: a}, objectStore: {bucket: acme, region: us-east-2, auth: {%s}}}`
		a, b := built(t, cluster, fmt.Sprintf(keys, before)), built(t, cluster, fmt.Sprintf(keys, after))
		assert.NotEqual(t, a.at(t, chi, pod), b.at(t, chi, pod))
		assert.NotEqual(t, a.at(t, "Job analytics-bucket-preflight", "spec"), b.at(t, "Job analytics-bucket-preflight", "spec"))
	}
}

// statements runs the CronJob's backup script against a client that records what it is asked.
func statements(t require.TestingT, r *result, folder string) []string {
	const client = `#!/bin/sh
while [ "$1" != --query ]; do shift; done
query=$2
printf '%s\0' "$query" >>asked
case $query in *total_rows*) echo 5 ;; *'WHERE id'*) echo BACKUP_CREATED ;; *) echo 0 ;; esac`
	require.NoError(t, os.WriteFile(filepath.Join(folder, "clickhouse-client"), []byte(client), 0o755))
	require.NoError(t, os.RemoveAll(filepath.Join(folder, "asked")))
	container := r.at(t, "CronJob analytics-backup", backupPod+".initContainers[0]").(tree)
	script := exec.Command("sh", "-c", container["command"].([]any)[2].(string))
	script.Dir, script.Env = folder, []string{"PATH=" + folder + ":" + os.Getenv("PATH")}
	for _, variable := range container["env"].([]any) {
		value, _ := variable.(tree)["value"].(string)
		script.Env = append(script.Env, fmt.Sprint(variable.(tree)["name"], "=", value))
	}
	output, err := script.CombinedOutput()
	require.NoError(t, err, string(output))
	asked, err := os.ReadFile(filepath.Join(folder, "asked"))
	require.NoError(t, err)
	return strings.Split(string(asked), "\x00")
}

func TestEveryShardIsBackedUp(t *testing.T) {
	asked := statements(t, built(t, cluster, `{shards: 2, backup: {schedule: "@daily"}, `+irsa+`}`), t.TempDir())
	assert.Contains(t, asked[1], "clusterAllReplicas('cluster', system.tables)")
	assert.Regexp(t, `\.shards.* SELECT 2$`, asked[2])
	assert.Regexp(t, "^BACKUP ALL EXCEPT DATABASES `system`, .* ON CLUSTER 'cluster' TO S3", asked[3])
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

		r := construct(t, cluster, with(t, cluster, tree{
			"storage":     tree{"mode": "s3", "size": "9Gi", "cache": tree{"size": "1Gi"}, "prefix": "data" + texts["prefix"]},
			"objectStore": tree{"bucket": texts["bucket"], "endpoint": "http://" + texts["endpoint"], "auth": tree{"secretRef": tree{"name": "k"}}},
			"backup":      tree{"schedule": "@daily", "prefix": "b" + texts["prefix"], "databases": []any{texts["database"]}},
		}))
		if r.err != nil {
			require.ErrorContains(t, r.err, odd)
			return
		}
		accepted++

		document := etree.NewDocument()
		require.NoError(t, document.ReadFromString(r.at(t, chi, `spec.configuration.files["config.d/pulumi-storage.xml"]`).(string)))
		endpoint := document.FindElement("//pulumi_backup/endpoint").Text()
		address, err := url.Parse(endpoint)
		require.NoError(t, err)
		key := "b" + texts["prefix"] + "/obs/analytics/"
		require.Equal(t, &url.URL{Scheme: "http", Host: strings.ToLower(texts["endpoint"]), Path: "/" + texts["bucket"] + "/" + key}, address)
		require.NotRegexp(t, `['\\*?{}]|::`, endpoint, "a quote or escape in SQL, or a glob, macro or archive to ClickHouse")

		backup := statements(t, r, folder)[3]
		require.True(t, strings.HasPrefix(backup, "BACKUP DATABASE `"+texts["database"]+"` TO S3('"+endpoint), backup)
		require.Equal(t, 2, strings.Count(backup, "`"))
		require.Equal(t, 4, strings.Count(backup, "'"))

		var policy struct{ Statement []struct{ Resource string } }
		require.NoError(t, json.Unmarshal([]byte(r.at(t, "outputs", "status.storage.policyJson").(string)), &policy))
		require.Equal(t, "arn:aws:s3:::"+texts["bucket"]+"/"+key+"*", policy.Statement[0].Resource)
		require.NotRegexp(t, `[*?$]`, texts["bucket"]+key, "a wildcard or variable in IAM")
	})
	assert.Greater(t, accepted, 10)
}
