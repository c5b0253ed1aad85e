package provider_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type refusal struct {
	Kind, Path, Says string
	With             tree
}

func TestRefusedInputs(t *testing.T) {
	for _, c := range load[[]refusal](t, "refused.yaml") {
		t.Run(fmt.Sprint(c.With), func(t *testing.T) {
			kind := cmp.Or(c.Kind, cluster)
			r := construct(t, kind, with(t, kind, c.With))
			require.ErrorContains(t, r.err, c.Says)
			assert.Truef(t, strings.HasPrefix(r.err.Error(), c.Path), "want one problem, at %s: %v", c.Path, r.err)
			assert.Empty(t, r.children)
		})
	}
}

func TestRefusalsHideSecretValues(t *testing.T) {
	for _, c := range load[[]refusal](t, "refused.yaml") {
		kind := cmp.Or(c.Kind, cluster)
		inputs := with(t, kind, c.With)
		for key := range c.With {
			inputs[resource.PropertyKey(key)] = resource.MakeSecret(inputs[resource.PropertyKey(key)])
		}
		err := construct(t, kind, inputs).err
		require.Error(t, err, c.With)
		for _, path := range paths(resource.NewPropertyValue(c.With), nil) {
			if value, _ := path.Get(resource.NewPropertyValue(c.With)); value.IsString() && value.StringValue() != "" {
				assert.NotContains(t, err.Error(), fmt.Sprintf("%q", value.StringValue()))
			}
		}
	}
}

func TestEveryProblemComesInOneError(t *testing.T) {
	r := construct(t, cluster, with(t, cluster, parse(t, `{replica: 2, version: latest, storage: {size: 100GB}}`)))
	require.EqualError(t, r.err, `3 inputs need changing:
  replica: is not an input. Did you mean replicas?
  version: "latest" does not start with major.minor, so any restart could change the release. Use a tag such as "25.8.2".
  storage.size: "100GB" is not a Kubernetes quantity: write 100G or 100Gi.`)
}

func TestReservedSettings(t *testing.T) {
	for _, name := range strings.Fields(`path tmp_path user_files_path access_control_path user_directories/local_directory/path
		filesystem_caches_path storage_configuration/disks/x/path merge_tree/storage_policy merge_tree/disk database_disk/disk
		merge_tree/allow_remote_fs_zero_copy_replication zookeeper/node/host remote_servers/x/secret macros/shard interserver_http_host
		interserver_http_credentials/user tcp_port http_port openSSL/server/certificateFile prometheus/port
		query_log/ttl text_log/level session_log/table query_thread_log/table`) {
		file := "x"
		for tags := strings.Split(name, "/"); len(tags) > 0; tags = tags[:len(tags)-1] {
			file = fmt.Sprintf("<%[1]s>%[2]s</%[1]s>", tags[len(tags)-1], file)
		}
		for input, value := range map[string]tree{
			"serverSettings": {name: "x"},
			"files":          {"config.d/x.xml": "<clickhouse>" + file + "</clickhouse>"},
		} {
			assert.Regexp(t, "^"+input+".*(Remove it|Use systemLogs)", construct(t, cluster, with(t, cluster, tree{input: value})).err, name)
		}
	}
}

func TestInputsAtTheEdgeAreAccepted(t *testing.T) {
	for kind, cases := range map[string][]string{
		cluster: {
			`{name: analytics-production-eu-central-on}`, `{clusterName: fifteen-letter-}`, `{version: "24.3"}`, `{version: 26.7.3.19-alpine}`,
			`{shards: 500, replicas: 2}`, `{keeper: {enabled: false, replicas: 5}}`,
			`{serverSettings: {format_schema_path: /schemas, user_scripts_path: /scripts, merge_tree/max_suspicious_broken_parts: 5, __proto__: 1}}`,
			`{files: {config.d/notes.txt: "<", config.d/a_function.xml: <clickhouse><function/></clickhouse>}}`,
			`{files: {config.d/x.xml: "<?xml version='1.0' encoding='utf-8'?>\n<clickhouse/>\n<!-- end -->\n"}}`,
		},
		ddl:    {`{statements: ["SELECT 'a;b\\';c' /* ; d */ -- ; e", "SELECT 1; -- end", "INSERT INTO a FORMAT CSV x;y", "SELECT $$;a$$"]}`},
		keeper: {`{clusterName: 9keeper}`, `{clusterName: -keeper}`, `{clusterName: keeper-}`, `{clusterName: 2024}`, `{name: coordination-production-eu-central1}`},
	} {
		for _, keys := range cases {
			assert.NoError(t, construct(t, kind, with(t, kind, parse(t, keys))).err, keys)
		}
	}
}

func TestConfigurationPastTheLimitIsRefused(t *testing.T) {
	file := func(kib int) resource.PropertyMap {
		return with(t, cluster, tree{"files": tree{"config.d/data.csv": strings.Repeat("x", kib<<10)}})
	}
	require.NoError(t, construct(t, cluster, file(890)).err)
	require.ErrorContains(t, construct(t, cluster, file(900)).err, "files: brings the rendered configuration to")
}

func TestResourceNameThatKubernetesCannotTake(t *testing.T) {
	require.ErrorContains(t, constructNamed(t, cluster, "My_Cluster", with(t, cluster, nil)).err, "name: defaults to the resource's name")

	r := constructNamed(t, cluster, "My_Cluster "+strings.Repeat("x", 60), with(t, cluster, tree{"name": "mine", "replicas": 2}))
	require.NoError(t, r.err)
	jobs := 0
	for key := range r.children {
		if name, isJob := strings.CutPrefix(key, "Job "); isJob {
			jobs++
			assert.Regexp(t, `^[a-z0-9][a-z0-9-]{0,62}$`, name+"-0123abcd")
		}
	}
	assert.Equal(t, 4, jobs)
}

func TestNamespaceThatTheOperatorDoesNotWatch(t *testing.T) {
	ref := built(t, operator, `{watchNamespaces: [shop, obs-2]}`).at(t, "outputs", "ref")
	for _, kind := range []string{cluster, keeper} {
		require.ErrorContains(t, construct(t, kind, with(t, kind, tree{"operator": ref})).err, `namespace: the operator does not watch "obs"`)
		require.NoError(t, construct(t, kind, with(t, kind, tree{"operator": ref, "namespace": "shop"})).err)
	}
}

func TestWarnings(t *testing.T) {
	for keys, want := range map[string]string{
		`{replicas: 2, version: "25.8.16.34"}`:                                           "version: on 25.8.16.34, ON CLUSTER",
		`{shards: 2, version: "25.10"}`:                                                  "version: on 25.10, ON CLUSTER",
		`{probes: {startup: {failureThreshold: 180}}}`:                                   "probes.startup: allows more than the 18 minutes",
		`{service: {type: LoadBalancer}}`:                                                "service.loadBalancerSourceRanges: the load balancer lets in every address",
		`{service: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1, "::/0"]}}`:  "lets in every address",
		`{networkPolicy: {allowFrom: [{namespace: a}]}}`:                                 "networkPolicy.allowFrom: has no effect",
		`{networkPolicy: {enabled: true}, admin: {connectionSecret: {namespace: shop}}}`: "shuts out the pods of shop",
		`{monitoring: {alerts: {enabled: true}}}`:                                        "Enable serviceMonitor too",
		`{keeper: {replicas: 1}}`:                                                        "keeper.replicas: has no effect, as one host gets no Keeper",
		`{replicas: 2, keeper: {enabled: false}}`:                                        "keeper.enabled: without a Keeper nothing is replicated",
		`{systemLogs: {tables: {latency_log: {enabled: false}}}}`:                        "ClickHouse 26.7 does not write this log",
	} {
		assert.Contains(t, built(t, cluster, keys).warnings, want)
	}
	assert.Empty(t, built(t, cluster, `{replicas: 2, keeper: {replicas: 1}, service: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]}}`).warnings)
	for _, version := range []string{"25.8.9", "25.8.17-alpine", "25.8", "25.11.10", "25.12-alpine", "26.1.1"} {
		assert.Empty(t, built(t, cluster, `{replicas: 2, version: "`+version+`"}`).warnings, version)
	}
}
