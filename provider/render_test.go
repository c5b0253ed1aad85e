package provider_test

import (
	"fmt"
	"testing"

	"github.com/beevik/etree"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const pod = "spec.templates.podTemplates[0].spec"

func TestUsersTextStaysText(t *testing.T) {
	r := built(t, cluster, `{
		serverSettings: {display_name: "</display_name><path>&amp; ${x}"},
		systemLogs: {tables: {query_log: {settings: {a: "it's \\ </engine>"}}, text_log: {settings: {a: "x', disk = 'y"}}}}}`)
	assert.Equal(t, "</display_name><path>&amp; ${x}", r.at(t, chi, "spec.configuration.settings.display_name"), "the operator escapes it")
	assert.Equal(t, `a = 'x\', disk = \'y'`, r.at(t, chi, `spec.configuration.settings["text_log/settings"]`))

	text := func(child, file, element string) string {
		document := etree.NewDocument()
		require.NoError(t, document.ReadFromString(r.at(t, child, file).(string)))
		return document.FindElement(element).Text()
	}
	assert.Contains(t, text(chi, `spec.configuration.files["config.d/system-logs.xml"]`, "//query_log/engine"), `a = 'it\'s \\ </engine>'`)
	assert.Equal(t, "</display_name><path>&amp; ${x}",
		text("ConfigMap analytics-preflight", `data["config.d_chop-generated-settings.xml"]`, "//display_name"))
}

func TestOnlyLogsOfThatVersionAreConfigured(t *testing.T) {
	const ttl = `spec.configuration.settings["%s/ttl"]`
	old, recent := built(t, cluster, `{version: "25.3"}`), built(t, cluster, `{}`)
	assert.NotNil(t, old.at(t, chi, fmt.Sprintf(ttl, "latency_log")))
	assert.Nil(t, recent.at(t, chi, fmt.Sprintf(ttl, "latency_log")))
	assert.Nil(t, old.at(t, chi, fmt.Sprintf(ttl, "background_schedule_pool_log")))
	assert.NotNil(t, recent.at(t, chi, fmt.Sprintf(ttl, "background_schedule_pool_log")))
}

func TestTheStockClusterIsLeftAloneOnceClickHouseIsMended(t *testing.T) {
	for version, want := range map[string]bool{"25.3": true, "25.8.3.66": true, "25.8.4": false, "25.8": false, "26.1.1": false} {
		file := built(t, cluster, `{replicas: 2, version: "`+version+`"}`).at(t, chi, `spec.configuration.files["config.d/02-pulumi-ddl-hosts_no_restart.xml"]`)
		assert.Equal(t, want, file != nil, version)
	}
}

func TestPodDigestMovesWithWhatNeedsARestart(t *testing.T) {
	digest := func(keys string) any { return built(t, cluster, keys).at(t, chi, pod+".containers[0].env[2].value") }
	plain := digest(`{}`)
	require.NotNil(t, plain)
	for _, keys := range []string{
		`{probes: {startup: {failureThreshold: 180}}}`, `{podResources: {limits: {memory: 4Gi}}}`, `{labels: {a: b}}`,
		`{serverSettings: {mark_cache_size: 1}}`, `{files: {config.d/a.xml: <clickhouse/>}}`, `{systemLogs: {retentionDays: 1}}`,
		// The operator would restart nothing for these, though a server reads them only when it starts.
		`{files: {config.d/dictionary-tuning.xml: <clickhouse><max_connections>9</max_connections></clickhouse>}}`,
		`{files: {config.d/a_no_restart.xml: <clickhouse><logger><log>/a</log></logger></clickhouse>}}`, `{serverSettings: {logger/formatting/type: json}}`,
	} {
		assert.NotEqual(t, plain, digest(keys), keys)
	}
	for _, keys := range []string{
		`{serverSettings: {max_concurrent_queries: 1, logger/level: trace, logger/console: true}}`, `{files: {users.d/a.xml: <clickhouse/>, config.d/a_dictionary.xml: <clickhouse/>}}`,
		`{files: {config.d/dict.xml: <clickhouse><dictionary/><logger><level>trace</level></logger></clickhouse>}}`,
		`{shards: 2, replicas: 3}`, `{storage: {size: 1Ti}}`, `{deletionPolicy: Delete}`, `{admin: {enabled: false}}`,
	} {
		assert.Equal(t, plain, digest(keys), keys)
	}
}

func TestReplicasTakeTheirZonesInTurn(t *testing.T) {
	r := built(t, cluster, `{shards: 2, replicas: 3, zones: [a, b]}`)
	for object, prefix := range map[string]string{chi: "server-", chk: "keeper-"} {
		for replica, zone := range []string{"a", "b", "a"} {
			assert.Equal(t, prefix+zone, r.at(t, object, fmt.Sprintf("spec.configuration.clusters[0].layout.replicas[%d].templates.podTemplate", replica)))
		}
		assert.Len(t, r.at(t, object, "spec.templates.podTemplates"), 2)
	}
}

func TestKeeperFollowsTheServerUnlessSet(t *testing.T) {
	const server = `replicas: 2, storage: {size: 1Ti, storageClassName: gp3}, zones: [a],
		image: {repository: registry.example.com/mirror/clickhouse-server, pullSecrets: [login],
			digest: "sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}`
	following := built(t, cluster, `{`+server+`}`)
	own := built(t, cluster, `{`+server+`, keeper: {version: "26.5", zones: [], storage: {storageClassName: io2}, image: {repository: k, pullSecrets: []}}}`)
	for path, want := range map[string][2]any{
		pod + ".containers[0].image":                                             {"registry.example.com/mirror/clickhouse-keeper:26.7.3", "k:26.5"},
		pod + ".imagePullSecrets[0].name":                                        {"login", nil},
		"spec.templates.podTemplates[0].name":                                    {"keeper-a", "keeper"},
		"spec.templates.volumeClaimTemplates[0].spec.storageClassName":           {"gp3", "io2"},
		"spec.templates.volumeClaimTemplates[0].spec.resources.requests.storage": {"10Gi", "10Gi"},
	} {
		assert.Equal(t, want, [2]any{following.at(t, chk, path), own.at(t, chk, path)}, path)
	}
}

func TestWhichClustersGetAKeeper(t *testing.T) {
	for keys, want := range map[string]any{
		`{}`:                                    nil,
		`{shards: 2}`:                           "keeper-analytics.obs.svc.cluster.local",
		`{keeper: {enabled: true}}`:             "keeper-analytics.obs.svc.cluster.local",
		`{shards: 2, keeper: {enabled: false}}`: nil,
		`{replicas: 2, keeper: {external: {nodes: [{host: zk}]}}}`: "zk",
	} {
		r := built(t, cluster, keys)
		assert.Equal(t, want, r.at(t, "outputs", "status.keeper.host"), keys)
		assert.Equal(t, want != nil, r.at(t, chi, "spec.configuration.zookeeper") != nil, keys)
		_, hasOwn := r.children[chk]
		assert.Equal(t, want != nil && want != "zk", hasOwn, keys)
	}
}

func TestAnEditOfTheServersLeavesKeeperAlone(t *testing.T) {
	digest := func(keys string) any {
		return built(t, cluster, keys).at(t, "Revision analytics-keeper-revision", "digest")
	}
	assert.Equal(t, digest(`{replicas: 2}`), digest(`{replicas: 3, serverSettings: {mark_cache_size: 1}}`))
	assert.NotEqual(t, digest(`{replicas: 2}`), digest(`{replicas: 2, reconcileId: again}`))
}

func TestOperatorWatchesExactNames(t *testing.T) {
	for keys, want := range map[string][]any{
		`{}`:                            {".*"},
		`{watchNamespaces: [prod]}`:     {"prod"},
		`{watchNamespaces: [prod, qa]}`: {"^prod$", "^qa$"},
	} {
		assert.Equal(t, want, built(t, operator, keys).at(t, "Release analytics-release", "values.watchNamespaces"))
	}
}

func TestTheOperatorsVariablesAreMergedByName(t *testing.T) {
	r := built(t, operator, `{customValues: {operator: {env: [{name: OPERATOR_K8S_CLIENT_QPS_LIMIT, value: "7"}, {name: MINE, value: a}]}}}`)
	assert.Equal(t, parse(t, `env: [{name: OPERATOR_K8S_CLIENT_QPS_LIMIT, value: "7"}, {name: OPERATOR_K8S_CLIENT_BURST_LIMIT, value: "200"},
		{name: MINE, value: a}]`)["env"], r.at(t, "Release analytics-release", "values.operator.env"))
}
