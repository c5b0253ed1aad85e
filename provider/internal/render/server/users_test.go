package server_test

import (
	"strings"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

const irsa = `objectStore: {bucket: acme, region: us-east-2, auth: {irsa: {oidcProviderArn: "arn:aws:iam::123456789012:oidc-provider/a"}}}`

func TestTheRoleIsLentToStatementsOnlyWhereTheServerKnowsHow(t *testing.T) {
	const setting = `spec.configuration.profiles["pulumi_jobs/s3_allow_server_credentials_in_user_queries"]`
	for keys, want := range map[string]any{
		`{backup: {runId: a}, ` + irsa + `}`:                                 "1",
		`{restore: {url: "s3://acme/a"}, ` + irsa + `}`:                      "1",
		`{backup: {runId: a}, version: "26.5.3", ` + irsa + `}`:              nil,
		`{storage: {mode: s3, size: 9Gi, cache: {size: 1Gi}}, ` + irsa + `}`: nil,
	} {
		assert.Equal(t, want, harness.Built(t, harness.Cluster, keys).At(t, harness.CHI, setting), keys)
	}
}

func TestAUsersTextStaysTextAndItsSettingsFollowItsProfile(t *testing.T) {
	const grant = "GRANT SELECT ON `a</query><query>&`.*"
	r := harness.Construct(t, harness.User, harness.With(t, harness.User, harness.Tree{"grants": []any{grant}, "profile": "readonly", "settings": harness.Tree{"log_comment": "<&>"}}))
	require.NoError(t, r.Err)
	document := etree.NewDocument()
	require.NoError(t, document.ReadFromString(r.At(t, harness.UserPatch, `spec.configuration.files["users.d/pulumi-user-analytics.xml"]`).(string)))
	assert.Equal(t, grant, document.FindElement("//users/analytics/grants/query").Text())
	var profile []string
	for _, setting := range document.FindElement("//profiles/pulumi_user_analytics").ChildElements() {
		profile = append(profile, setting.Tag+"="+setting.Text())
	}
	assert.Equal(t, []string{"profile=readonly", "log_comment=<&>"}, profile)
	assert.Equal(t, harness.Tree{"name": "alpha", "namespace": "north"}, r.At(t, harness.UserPatch, "metadata"), "anything more would reach the pods")
}

func TestOnlyAMountedPasswordChangesThePods(t *testing.T) {
	pods := func(keys string) any {
		return harness.Built(t, harness.Cluster, keys).At(t, harness.CHI, "spec.templates")
	}
	assert.Equal(t, pods(`{replicas: 2}`), pods(`{replicas: 2, databases: [{name: a, engine: Replicated}], profiles: {p: {readonly: 1}},
		users: [{name: a, profile: p, settings: {max_threads: 1}, grants: []}, {name: b, password: long enough, grants: []}]}`))

	const a, b = `{name: a, grants: [], passwordSecretRef: {name: s, key: a}`, `{name: b, grants: [], passwordSecretRef: {name: s, key: b}`
	both := pods(`{users: [` + a + `}, ` + b + `}]}`)
	assert.Equal(t, both, pods(`{users: [`+b+`}, `+a+`}]}`))
	assert.NotEqual(t, both, pods(`{users: [`+a+`, passwordRevision: "2"}, `+b+`}]}`))
}

func TestBackupsAreKeptToSomeUsersOnlyWhereThatWorks(t *testing.T) {
	const keys = `objectStore: {bucket: acme, region: us-east-2, auth: {secretRef: {name: k}}}`
	for inputs, isKept := range map[string]bool{`version: "24.8", ` + keys: true, `version: "24.3", ` + keys: false, irsa: false} {
		file := harness.Built(t, harness.Cluster, `{backup: {runId: a}, `+inputs+`}`).At(t, harness.CHI, `spec.configuration.files["config.d/pulumi-storage.xml"]`)
		assert.Equal(t, isKept, strings.Contains(file.(string), "<user>pulumi_jobs</user>"), inputs)
	}
}
