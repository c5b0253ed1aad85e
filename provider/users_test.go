package provider_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const userPatch = "ClickHouseInstallationPatch analytics-user"

func (r *result) comesAfter(t *testing.T, later, earlier string) {
	require.Contains(t, r.children, later)
	kind, name, _ := strings.Cut(earlier, " ")
	assert.Contains(t, strings.Join(r.children[later].Request.GetDependencies(), " ")+" ", ":"+kind+"::"+name+" ")
}

func (r *result) secret(t *testing.T, key string) map[string]string {
	values := map[string]string{}
	for name, encoded := range r.at(t, key, "data").(tree) {
		value, err := base64.StdEncoding.DecodeString(encoded.(string))
		require.NoError(t, err)
		values[name] = string(value)
	}
	return values
}

// Before 4.29 the Kubernetes provider takes over an object that exists, so the lab cannot show the refusal itself.
func TestSomeoneElsesSecretIsMetBeforeAPasswordChanges(t *testing.T) {
	withUsers := built(t, cluster, `{users: [{name: app}]}`)
	for _, c := range []struct {
		r              *result
		secret, change string
	}{{withUsers, "user-admin", chi}, {withUsers, "user-app", chi}, {built(t, user, `{}`), "connection", userPatch}} {
		c.r.comesAfter(t, c.change, "Secret analytics-"+c.secret)
		c.r.comesAfter(t, "SecretPatch analytics-"+c.secret, c.change)
		created := c.r.children["Secret analytics-"+c.secret].Request
		assert.Equal(t, "4.32.0", created.GetVersion())
		assert.Equal(t, []string{"data"}, created.GetIgnoreChanges())
		assert.Empty(t, c.r.children["SecretPatch analytics-"+c.secret].Request.GetIgnoreChanges())
	}
}

func TestBothLayoutsOfTheConnectionSecret(t *testing.T) {
	const host, hash = "clickhouse-analytics.obs.svc.cluster.local", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	r := built(t, cluster, `{users: [
		{name: App_1, password: long enough, database: events},
		{name: old, password: long enough, connectionSecret: {layout: aiven}},
		{name: hashed, passwordSha256Hex: `+hash+`, connectionSecret: {layout: aiven, prefix: DB_, name: db, namespace: shop}}]}`)
	assert.Equal(t, map[string]string{
		"CLICKHOUSE_HOST": host, "CLICKHOUSE_PORT": "9000", "CLICKHOUSE_HTTP_PORT": "8123", "CLICKHOUSE_URL": "http://" + host + ":8123",
		"CLICKHOUSE_NATIVE_URL": "clickhouse://" + host + ":9000", "CLICKHOUSE_USER": "App_1", "CLICKHOUSE_PASSWORD": "long enough",
		"CLICKHOUSE_DB": "events", "CLICKHOUSE_CLUSTER": "cluster",
	}, r.secret(t, "Secret analytics-user-App_1"))
	assert.Equal(t, map[string]string{
		"HOST": host, "PORT": "9000", "USERNAME": "old", "PASSWORD": "long enough",
		"CLICKHOUSEUSER_HOST": host, "CLICKHOUSEUSER_PORT": "9000", "CLICKHOUSEUSER_USERNAME": "old", "CLICKHOUSEUSER_PASSWORD": "long enough",
	}, r.secret(t, "Secret analytics-user-old"))
	assert.Equal(t, map[string]string{
		"HOST": host, "PORT": "9000", "USERNAME": "hashed", "DB_HOST": host, "DB_PORT": "9000", "DB_USERNAME": "hashed",
	}, r.secret(t, "Secret analytics-user-hashed"))

	assert.Equal(t, tree{"App_1": "long enough", "old": "long enough", "admin": "password-of-analytics-user-admin"}, r.at(t, "outputs", "passwords"))
	assert.Equal(t, tree{"name": "analytics-user-app-1", "namespace": "obs"}, r.at(t, "outputs", "connectionSecrets.App_1"))
	assert.Equal(t, tree{"name": "db", "namespace": "shop"}, r.at(t, "outputs", "connectionSecrets.hashed"))
	assert.Equal(t, []any{"App_1", "events"}, []any{r.at(t, "outputs", "connection.user"), r.at(t, "outputs", "connection.database")})
}

func TestAPasswordGivenAsPlainTextIsKeptAsASecret(t *testing.T) {
	// The SHA-256 of the canary.
	const canary, hash = "canary-password", "f761d6830e37d76f64d090ea1ebf0288a7efba777605e3b9b140ea0569daaab0"
	for _, r := range []*result{built(t, cluster, `{users: [{name: app, password: `+canary+`}]}`), built(t, user, `{password: `+canary+`}`)} {
		assert.Contains(t, fmt.Sprint(r.view(revealed)), hash)
		assert.NotRegexp(t, canary+"|"+hash+"|"+base64.StdEncoding.EncodeToString([]byte(canary)), fmt.Sprint(r.view(redacted)))
	}
}

func TestAPasswordHasEightTo256Characters(t *testing.T) {
	for length, isAccepted := range map[int]bool{7: false, 8: true, 256: true, 257: false} {
		err := construct(t, user, with(t, user, tree{"password": strings.Repeat("ü", length)})).err
		assert.Equal(t, isAccepted, err == nil, length)
	}
}

func TestAPasswordSourceIsCheckedBeforeAnythingChanges(t *testing.T) {
	assert.Equal(t, "password-of-source", built(t, user, `{passwordSource: {name: s, key: one}}`).at(t, "outputs", "password"))
	for key, want := range map[string]string{
		"three": `passwordSource: Secret north/s has no key "three"`,
		"short": "passwordSource: the password in Secret north/s is too short",
	} {
		r := construct(t, user, with(t, user, tree{"passwordSource": tree{"name": "s", "key": key}}))
		require.ErrorContains(t, r.err, want)
		assert.NotContains(t, r.children, userPatch)
	}
}

func TestAUsersTextStaysTextAndItsSettingsFollowItsProfile(t *testing.T) {
	const grant = "GRANT SELECT ON `a</query><query>&`.*"
	r := construct(t, user, with(t, user, tree{"grants": []any{grant}, "profile": "readonly", "settings": tree{"log_comment": "<&>"}}))
	require.NoError(t, r.err)
	document := etree.NewDocument()
	require.NoError(t, document.ReadFromString(r.at(t, userPatch, `spec.configuration.files["users.d/pulumi-user-analytics.xml"]`).(string)))
	assert.Equal(t, grant, document.FindElement("//users/analytics/grants/query").Text())
	var profile []string
	for _, setting := range document.FindElement("//profiles/pulumi_user_analytics").ChildElements() {
		profile = append(profile, setting.Tag+"="+setting.Text())
	}
	assert.Equal(t, []string{"profile=readonly", "log_comment=<&>"}, profile)
	assert.Equal(t, tree{"name": "alpha", "namespace": "north"}, r.at(t, userPatch, "metadata"), "anything more would reach the pods")
}

func TestOnlyAMountedPasswordChangesThePods(t *testing.T) {
	pods := func(keys string) any { return built(t, cluster, keys).at(t, chi, "spec.templates") }
	assert.Equal(t, pods(`{replicas: 2}`), pods(`{replicas: 2, databases: [{name: a, engine: Replicated}], profiles: {p: {readonly: 1}},
		users: [{name: a, profile: p, settings: {max_threads: 1}}, {name: b, password: long enough}]}`))

	const a, b = `{name: a, passwordSecretRef: {name: s, key: a}`, `{name: b, passwordSecretRef: {name: s, key: b}`
	both := pods(`{users: [` + a + `}, ` + b + `}]}`)
	assert.Equal(t, both, pods(`{users: [`+b+`, grants: []}, `+a+`}]}`))
	assert.NotEqual(t, both, pods(`{users: [`+a+`, passwordRevision: "2"}, `+b+`}]}`))
}
