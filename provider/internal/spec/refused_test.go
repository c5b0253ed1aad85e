package spec_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

type refusal struct {
	Kind, Path, Says string
	With             harness.Tree
}

func TestRefusedInputs(t *testing.T) {
	for _, c := range harness.Load[[]refusal](t, "refused.yaml") {
		t.Run(fmt.Sprint(c.With), func(t *testing.T) {
			kind := cmp.Or(c.Kind, harness.Cluster)
			r := harness.Construct(t, kind, harness.With(t, kind, c.With))
			require.ErrorContains(t, r.Err, c.Says)
			assert.Truef(t, strings.HasPrefix(r.Err.Error(), c.Path), "want one problem, at %s: %v", c.Path, r.Err)
			assert.Empty(t, r.Children)
		})
	}
}

func TestRefusalsHideSecretValues(t *testing.T) {
	for _, c := range harness.Load[[]refusal](t, "refused.yaml") {
		kind := cmp.Or(c.Kind, harness.Cluster)
		inputs := harness.With(t, kind, c.With)
		for key := range c.With {
			inputs[resource.PropertyKey(key)] = resource.MakeSecret(inputs[resource.PropertyKey(key)])
		}
		err := harness.Construct(t, kind, inputs).Err
		require.Error(t, err, c.With)
		for _, path := range harness.Paths(resource.NewPropertyValue(c.With), nil) {
			if value, _ := path.Get(resource.NewPropertyValue(c.With)); value.IsString() && value.StringValue() != "" {
				assert.NotContains(t, err.Error(), fmt.Sprintf("%q", value.StringValue()))
			}
		}
	}
}

func TestReservedSettings(t *testing.T) {
	for _, name := range strings.Fields(`path user_files_path access_control_path user_directories/local_directory/path user_directories/replicated/zookeeper_path
		storage_configuration/disks/default/type storage_configuration/policies/default/move_factor merge_tree/storage_policy merge_tree/disk database_disk/disk
		merge_tree/allow_remote_fs_zero_copy_replication zookeeper/node/host remote_servers/cluster/secret macros/shard interserver_http_host
		interserver_http_credentials/user tcp_port http_port query_log/ttl text_log/engine`) {
		file := "x"
		for tags := strings.Split(name, "/"); len(tags) > 0; tags = tags[:len(tags)-1] {
			file = fmt.Sprintf("<%[1]s>%[2]s</%[1]s>", tags[len(tags)-1], file)
		}
		for input, value := range map[string]harness.Tree{
			"serverSettings": {name: "x"},
			"files":          {"config.d/x.xml": "<clickhouse>" + file + "</clickhouse>"},
		} {
			assert.Regexp(t, "^"+input+".*(Remove it|Use systemLogs)", harness.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{input: value})).Err, name)
		}
	}
}

func TestInputsAtTheEdgeAreAccepted(t *testing.T) {
	for kind, cases := range map[string][]string{
		harness.Cluster: {
			`{name: analytics-production-eu-central-on}`, `{clusterName: fifteen-letter-}`, `{version: "24.3"}`, `{version: 26.7.3.19-alpine}`,
			`{shards: 500, replicas: 2}`, `{keeper: {enabled: false, replicas: 5}}`,
			`{serverSettings: {format_schema_path: /schemas, user_scripts_path: /scripts, merge_tree/max_suspicious_broken_parts: 5, __proto__: 1}}`,
			`{serverSettings: {macros/region: eu, filesystem_caches_path: /a, session_log/table: a, openSSL/server/certificateFile: /a, postgresql_port: 5432}}`,
			`{serverSettings: {storage_configuration/disks/a/path: /mnt/a/}, pod: {volumes: [{name: a, hostPath: {path: /a}}], volumeMounts: [{name: a, mountPath: /mnt}]}}`,
			`{pod: {containerSecurityContext: {readOnlyRootFilesystem: true}, volumes: [{name: a, emptyDir: {}}], volumeMounts: [{name: a, mountPath: /tmp/}]}}`,
			`{keeper: {enabled: true, pod: {containerSecurityContext: {readOnlyRootFilesystem: true}, volumes: [{name: a, emptyDir: {}}],
				volumeMounts: [{name: a, mountPath: /tmp, subPath: a}, {name: a, mountPath: /var/log, subPath: b}]}}}`,
			`{overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: [{name: a, image: a, securityContext: {readOnlyRootFilesystem: true}}]}}]}}}}}`,
			`{admin: {enabled: false}, files: {users.d/a.xml: <clickhouse><users><admin/></users></clickhouse>}}`,
			`{serverSettings: {user_defined_executable_functions_config: "config.d/*_function.xml"}, files: {config.d/notes.txt: "<", config.d/a_function.xml: <clickhouse><function/></clickhouse>}}`,
			`{files: {config.d/x.xml: "<?xml version='1.0' encoding='utf-8'?>\n<clickhouse/>\n<!-- end -->\n"}}`,
		},
		harness.Schema: {`{statements: ["SELECT 'a;b\\';c' /* ; d */ -- ; e", "SELECT 1; -- end", "INSERT INTO a FORMAT CSV x;y", "SELECT $$;a$$"]}`},
		harness.Keeper: {`{clusterName: 9keeper}`, `{clusterName: -keeper}`, `{clusterName: keeper-}`, `{clusterName: 2024}`, `{name: coordination-production-eu-central1}`},
	} {
		for _, keys := range cases {
			assert.NoError(t, harness.Construct(t, kind, harness.With(t, kind, harness.Parse(t, keys))).Err, keys)
		}
	}
}

func TestConfigurationPastTheLimitIsRefused(t *testing.T) {
	file := func(kib int) resource.PropertyMap {
		return harness.With(t, harness.Cluster, harness.Tree{"files": harness.Tree{"config.d/data.csv": strings.Repeat("x", kib<<10)}})
	}
	require.NoError(t, harness.Construct(t, harness.Cluster, file(890)).Err)
	require.ErrorContains(t, harness.Construct(t, harness.Cluster, file(900)).Err, "files: brings the rendered configuration to")

	long, deep := strings.Repeat("a", 40<<10), strings.Repeat("a/", 20<<10)+"a"
	for _, name := range []string{long, deep} {
		for _, keys := range []string{
			`{serverSettings: %s}`, `{profiles: {a: %s}}`, `{admin: {settings: %s}}`, `{keeper: {enabled: true, settings: %s}}`, `{namedCollections: {a: {values: %s}}}`,
			`{overrides: {installation: {spec: {configuration: {settings: %s}}}}}`,
		} {
			inputs := harness.With(t, harness.Cluster, harness.Parse(t, fmt.Sprintf(keys, "{? "+name+" : 1}")))
			assert.Regexp(t, "the limit is|not a key", harness.Construct(t, harness.Cluster, inputs).Err, keys)
		}
	}
	for kind, keys := range map[string]string{
		harness.Cluster: `{pod: {annotations: {a: %s}}}`, harness.Keeper: `{settings: {a: %s}}`, harness.Operator: `{customValues: {a: %s}}`, harness.User: `{rowFilters: {a.b: %s}}`,
	} {
		inputs := harness.With(t, kind, harness.Parse(t, fmt.Sprintf(keys, strings.Repeat("x", 5<<20))))
		assert.ErrorContains(t, harness.Construct(t, kind, inputs).Err, "the limit is 900 KiB", kind)
	}
}

func TestWarnings(t *testing.T) {
	for keys, want := range map[string]string{
		`{replicas: 2, version: "25.8.16.34"}`:                                           "version: on 25.8.16.34, ON CLUSTER",
		`{shards: 2, version: "25.10"}`:                                                  "version: on 25.10, ON CLUSTER",
		`{probes: {startup: {failureThreshold: 180}}}`:                                   "probes.startup: allows more than the 18 minutes",
		`{service: {type: LoadBalancer}}`:                                                "service.loadBalancerSourceRanges: the load balancer lets in every address",
		`{service: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1, "::/0"]}}`:  "lets in every address",
		`{networkPolicy: {enabled: true}, admin: {connectionSecret: {namespace: shop}}}`: "shuts out the pods of shop",
		`{namedCollections: {a: {secretRefs: {password: {name: a, key: b}}}}}`:           "has no address",
		`{namedCollections: {a: {values: {host: a, password: b}}}}`:                      "name that in secretRefs",
		`{monitoring: {alerts: {enabled: true}}}`:                                        "Enable serviceMonitor too",
	} {
		assert.Contains(t, harness.Built(t, harness.Cluster, keys).Warnings, want)
	}
	assert.Empty(t, harness.Built(t, harness.Cluster, `{replicas: 2, keeper: {replicas: 1}, service: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8]}}`).Warnings)
	for _, version := range []string{"25.8.9", "25.8.17-alpine", "25.8", "25.11.10", "25.12-alpine", "26.1.1"} {
		assert.Empty(t, harness.Built(t, harness.Cluster, `{replicas: 2, version: "`+version+`"}`).Warnings, version)
	}
}

func TestAPasswordHasEightTo256Characters(t *testing.T) {
	for length, isAccepted := range map[int]bool{7: false, 8: true, 256: true, 257: false} {
		err := harness.Construct(t, harness.User, harness.With(t, harness.User, harness.Tree{"password": strings.Repeat("ü", length)})).Err
		assert.Equal(t, isAccepted, err == nil, length)
	}
}
