package contract_test

import (
	"encoding/base64"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func secretValues(t *testing.T, r *harness.Result, key string) map[string]string {
	values := map[string]string{}
	for name, encoded := range r.At(t, key, "data").(harness.Tree) {
		value, err := base64.StdEncoding.DecodeString(encoded.(string))
		require.NoError(t, err)
		values[name] = string(value)
	}
	return values
}

func TestBothLayoutsOfTheConnectionSecret(t *testing.T) {
	const host, hash = "clickhouse-analytics.obs.svc.cluster.local", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	r := harness.Built(t, harness.Cluster, `{users: [
		{name: App_1, password: long enough, database: events, grants: []},
		{name: old, password: long enough, connectionSecret: {layout: aiven}, grants: []},
		{name: hashed, passwordSha256Hex: `+hash+`, connectionSecret: {layout: aiven, prefix: DB_, name: db, namespace: shop}, grants: []}]}`)
	assert.Equal(t, map[string]string{
		"CLICKHOUSE_HOST": host, "CLICKHOUSE_PORT": "9000", "CLICKHOUSE_HTTP_PORT": "8123", "CLICKHOUSE_URL": "http://" + host + ":8123",
		"CLICKHOUSE_NATIVE_URL": "clickhouse://" + host + ":9000", "CLICKHOUSE_USER": "App_1", "CLICKHOUSE_PASSWORD": "long enough",
		"CLICKHOUSE_DB": "events", "CLICKHOUSE_CLUSTER": "cluster",
	}, secretValues(t, r, "Secret analytics-user-App_1"))
	assert.Equal(t, map[string]string{
		"HOST": host, "PORT": "9000", "USERNAME": "old", "PASSWORD": "long enough",
		"CLICKHOUSEUSER_HOST": host, "CLICKHOUSEUSER_PORT": "9000", "CLICKHOUSEUSER_USERNAME": "old", "CLICKHOUSEUSER_PASSWORD": "long enough",
	}, secretValues(t, r, "Secret analytics-user-old"))
	assert.Equal(t, map[string]string{
		"HOST": host, "PORT": "9000", "USERNAME": "hashed", "DB_HOST": host, "DB_PORT": "9000", "DB_USERNAME": "hashed",
	}, secretValues(t, r, "Secret analytics-user-hashed"))

	assert.Equal(t, harness.Tree{"App_1": "long enough", "old": "long enough", "admin": "password-of-analytics-user-admin"}, r.At(t, "outputs", "passwords"))
	assert.Equal(t, harness.Tree{"name": "analytics-user-app-1", "namespace": "obs"}, r.At(t, "outputs", "connectionSecrets.App_1"))
	assert.Equal(t, harness.Tree{"name": "db", "namespace": "shop"}, r.At(t, "outputs", "connectionSecrets.hashed"))
	assert.Equal(t, []any{"App_1", "events"}, []any{r.At(t, "outputs", "connection.user"), r.At(t, "outputs", "connection.database")})
}
