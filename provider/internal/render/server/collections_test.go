package server_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const collections = `{users: [{name: app, grants: ["GRANT SOURCES, CREATE TEMPORARY TABLE, dictGet, SELECT ON *.*", "GRANT NAMED COLLECTION ON *"]},
		{name: dictionaries, grants: [GRANT SELECT ON default.*], passwordSecretRef: {name: login, key: password}, passwordRevision: "%[1]d"}],
	namedCollections: {
		local: {values: {host: localhost, user: dictionaries}, secretRefs: {password: {name: login, key: as-saved}}, revision: "%[1]d"},
		archive: {values: {url: "` + loopback.BucketURL + `/", access_key_id: ` + loopback.KeyID + `},
			secretRefs: {secret_access_key: {name: login, key: as-saved}}, revision: "%[1]d"}}}`

func TestADictionaryAndAnS3QueryLogInWithAPasswordThatStaysHidden(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.PutObject("rows.csv", "7\n")
		setPassword := func(password string) {
			n.RotateKeys(password)
			n.Secret("login", map[string]string{"password": password, "as-saved": "\uFEFF" + password + "\r\n"})
		}
		works := func() {
			n.Query("SYSTEM RELOAD DICTIONARY names")
			assert.Equal(t, "one", as(n, "app", 0, "SELECT dictGet(names, 'name', 1)"))
			assert.Equal(t, "7", as(n, "app", 0, "SELECT * FROM s3(archive, filename = 'rows.csv')"))
		}
		setPassword(`Hidden&<1>]]>'"\$x ${path}`)
		n.Up(fmt.Sprintf(collections, 1))
		log := n.Passes("analytics-preflight")
		n.Query("CREATE TABLE source ENGINE = Log AS SELECT 1::UInt64 AS id, 'one' AS name")
		n.Query("CREATE DICTIONARY names (id UInt64, name String) PRIMARY KEY id SOURCE(CLICKHOUSE(NAME local DB default TABLE source)) LAYOUT(FLAT()) LIFETIME(0)")
		n.Query("CREATE TABLE rows (n Int) ENGINE = S3(archive, filename = 'rows.csv')")
		works()
		require.NoError(t, n.FlushLogs())
		for _, text := range []string{
			log, n.ServerLog(), n.MergedConfiguration(), fmt.Sprint(n.Object(harness.CHI)), n.Query("SHOW CREATE DICTIONARY names"), n.Query("SHOW CREATE TABLE rows"),
			n.Query("SELECT query, exception FROM system.query_log"), as(n, "app", 0, "SELECT * FROM system.named_collections SETTINGS format_display_secrets_in_show_and_select = 1"),
		} {
			assert.NotContains(t, text, "Hidden")
		}

		t.Log("no query can name another address")
		for _, source := range []string{
			"s3(archive, url = 'http://10.0.0.1:443/b/c')", "remote(local, host = '10.0.0.1', table = 'a')", "remote(local, hostname = '10.0.0.1', table = 'a')",
			"remote(local, addresses_expr = '10.0.0.1:443', table = 'a')", "postgresql(local, addresses_expr = '10.0.0.1:443', database = 'a', table = 'a')",
			"mysql(local, addresses_expr = '10.0.0.1:443', database = 'a', table = 'a')",
		} {
			assert.Contains(t, as(n, "app", 0, "SELECT * FROM "+source), "BAD_ARGUMENTS", source)
		}
		for _, function := range []string{"postgresql", "mysql"} {
			assert.Regexp(t, "(`|@)localhost:1", as(n, "app", 0, "SELECT * FROM "+function+"(local, hostname = '10.0.0.1', port = 1, database = 'a', table = 'a')"))
		}
		n.Query("CREATE DICTIONARY elsewhere (id UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(NAME local HOST '10.0.0.1' TABLE a)) LAYOUT(FLAT()) LIFETIME(0)")
		assert.Contains(t, as(n, "app", 0, "SELECT * FROM elsewhere"), "Override not allowed")

		t.Log("a new revision replaces the pod, which reads the Secret again")
		pod := n.ServerPod()
		setPassword("Hidden&<2")
		n.Cluster(fmt.Sprintf(collections, 2))
		assert.NotEqual(t, pod, n.ServerPod())
		n.Restart()
		works()
	})
}

func TestAKafkaTableCannotNameAnotherBroker(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Secret("login", map[string]string{"password": "Hidden"})
		n.Up(`{namedCollections: {clicks: {secretRefs: {kafka/sasl_password: {name: login, key: password}},
			values: {kafka_broker_list: "10.0.0.1:1001", kafka_topic_list: a, kafka_group_name: a, kafka_format: CSV}}}}`)
		n.Query("CREATE TABLE queue (n Int) ENGINE = Kafka(clicks) SETTINGS kafka_broker_list = '10.0.0.1:2002'")
		assert.Eventually(t, func() bool {
			_, _ = n.Ask(0, "SELECT * FROM queue SETTINGS stream_like_engine_allow_direct_select = 1, max_execution_time = 2") // no broker answers
			return strings.Contains(n.ServerLog(), "/bootstrap")
		}, time.Minute, 100*time.Millisecond)
		assert.Contains(t, n.ServerLog(), ":1001/bootstrap")
		assert.NotRegexp(t, ":2002/bootstrap|Hidden", n.ServerLog())
	})
}

func TestAMissingValueStopsThePreflightAndNoServer(t *testing.T) {
	loopback.Slow(t)
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{namedCollections: {events: {values: {kafka_broker_list: "${path}"}, secretRefs: {kafka.sasl_password: {name: login, key: word}}}}}`)
		assert.Contains(t, n.ServerLog(), "namedCollections.events.secretRefs.kafka/sasl_password: the value is missing")
		n.Fails("analytics-preflight", "sasl_password: the value is missing or empty. Create the Secret")
		n.Secret("login", map[string]string{"word": "a\x01b"})
		n.Fails("analytics-preflight", "holds a control character")
		n.Secret("login", map[string]string{"word": "line one\nline two\n"})
		n.Passes("analytics-preflight")
		n.Restart()
		assert.Equal(t, `line one\nline two${path}`, n.Query("SELECT collection['kafka.sasl_password'] || collection['kafka_broker_list'] FROM system.named_collections WHERE name = 'events'"))
	}, loopback.Default)
}

func TestOnlyACollectionsSecretsChangeThePods(t *testing.T) {
	pods := func(keys string) any {
		return harness.Built(t, harness.Cluster, keys).At(t, harness.CHI, "spec.templates")
	}
	assert.Equal(t, pods(`{}`), pods(`{namedCollections: {a: {values: {url: b}}}, roles: {r: {}}, serverSettings: {macros/region: eu},
		users: [{name: a, roles: [r], rowFilters: {a.b: c}}]}`))
	const secret = `values: {url: b}, secretRefs: {password: {name: s, key: k}}`
	assert.NotEqual(t, pods(`{namedCollections: {a: {`+secret+`}}}`), pods(`{namedCollections: {a: {`+secret+`, revision: "2"}}}`))
}
