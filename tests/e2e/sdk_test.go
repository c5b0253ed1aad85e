package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/auto/optup"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	clickhouse "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/sdk/go/kubernetesclickhouse"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func platform(namespace string) pulumi.RunFunc {
	return func(ctx *pulumi.Context) error {
		operatorArgs := &clickhouse.ClickHouseOperatorArgs{
			Name: pulumi.String(namespace), Namespace: pulumi.String(namespace),
			WatchNamespaces: pulumi.ToStringArray([]string{namespace}), Shared: pulumi.Bool(false),
		}
		if !realImages {
			operatorArgs.Chart = clickhouse.ChartArgs{Path: pulumi.String(os.Getenv("LAB_CHART"))}
		}
		operator, err := clickhouse.NewClickHouseOperator(ctx, "operator", operatorArgs)
		if err != nil {
			return err
		}
		analytics, err := clickhouse.NewClickHouseCluster(ctx, "analytics", &clickhouse.ClickHouseClusterArgs{
			Operator:  operator.Ref,
			Namespace: pulumi.String(namespace),
			Version:   pulumi.String(version),
			Storage:   clickhouse.StorageArgs{Size: pulumi.String("1Gi")},
			ServerSettings: pulumi.Map{
				"merge_tree/max_suspicious_broken_parts": pulumi.Int(7),
				"default_replica_name":                   pulumi.ToSecret("canary <&> ${x}"),
			},
			Files: pulumi.StringMap{"users.d/a.xml": pulumi.String(
				"\uFEFF<clickhouse>\r\n<profiles><default><max_threads>3</max_threads></default></profiles></clickhouse>\r\n")},
			SystemLogs: clickhouse.SystemLogsArgs{Tables: clickhouse.SystemLogTableMap{
				"query_log": clickhouse.SystemLogTableArgs{RetentionDays: pulumi.Int(90), Settings: pulumi.Map{"index_granularity": pulumi.Int(1024)}},
				"text_log":  clickhouse.SystemLogTableArgs{Enabled: pulumi.Bool(false)},
			}},
		})
		if err != nil {
			return err
		}
		ctx.Export("operator", operator.Status)
		ctx.Export("status", analytics.Status)
		ctx.Export("connection", analytics.Connection)
		ctx.Export("password", analytics.Passwords.MapIndex(pulumi.String("admin")))
		return nil
	}
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func TestAGoProgramRunsAServer(t *testing.T) {
	s := newSite(t)
	first, err := auto.NewStackInlineSource(t.Context(), "platform", s.namespace, platform(s.namespace))
	require.NoError(t, err)
	_, err = first.Preview(t.Context())
	require.NoError(t, err)
	up, err := first.Up(t.Context())
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(s.query("SELECT version()"), version+"."))

	host := "clickhouse-analytics." + s.namespace + ".svc.cluster.local"
	connection := fmt.Sprintf(`{"host": %[1]q, "port": 9000, "httpPort": 8123, "secure": false, "clusterName": "cluster", "database": "default",
		"nativeUrl": "clickhouse://%[1]s:9000", "httpUrl": "http://%[1]s:8123", "user": "admin"}`, host)

	t.Run("the outputs follow the contract", func(t *testing.T) {
		status := up.Outputs["status"].Value.(map[string]any)
		assert.Regexp(t, `^\[{"diskUsedPercent":\d+,"lagSeconds":0,"name":"chi-analytics-cluster-0-0","ready":true,"version":"`+version+`\.[\d.]+"}]$`, asJSON(t, status["hosts"]))
		delete(status, "hosts")
		assert.JSONEq(t, fmt.Sprintf(`{"ready": true, "phase": "Ready", "clickhouse": %s, "storage": {"mode": "pvc"}, "warnings": [],
			"installation": {"name": "analytics", "namespace": %q, "endpoint": %q, "hostsCount": 1, "hostsCompletedCount": 1}}`,
			connection, s.namespace, host), asJSON(t, status))
		assert.False(t, up.Outputs["status"].Secret)
		assert.JSONEq(t, `{"ready": true, "failed": false, "phase": "Ready", "version": "0.27.4"}`, asJSON(t, up.Outputs["operator"].Value))
		assert.Equal(t, host+" 9000 pvc",
			s.kubectl("get", "configmap", "analytics-clickhouse-contract", "-o", "jsonpath={.data.host} {.data.nativePort} {.data.storageMode}"))
	})

	t.Run("another stack reads the connection", func(t *testing.T) {
		second, err := auto.NewStackInlineSource(t.Context(), "application", s.namespace, func(ctx *pulumi.Context) error {
			reference, err := pulumi.NewStackReference(ctx, "organization/"+s.namespace+"/platform", nil)
			if err == nil {
				ctx.Export("connection", reference.GetOutput(pulumi.String("connection")))
			}
			return err
		})
		require.NoError(t, err)
		read, err := second.Up(t.Context())
		require.NoError(t, err)
		assert.JSONEq(t, connection, asJSON(t, read.Outputs["connection"].Value))
	})

	t.Run("a second update changes nothing", func(t *testing.T) {
		_, err := first.Up(t.Context(), optup.Refresh(), optup.ExpectNoChanges())
		require.NoError(t, err)
	})

	t.Run("one Kubernetes provider makes and reads every child", func(t *testing.T) {
		state, err := first.Export(t.Context())
		require.NoError(t, err)
		providers := regexp.MustCompile(`pulumi:providers:kubernetes::\w+`).FindAllString(string(state.Deployment), -1)
		assert.Equal(t, []string{"pulumi:providers:kubernetes::default_4_32_0"}, slices.Compact(providers))
	})

	t.Run("no secret is in plain state", func(t *testing.T) {
		state, err := os.ReadFile(os.Getenv("PULUMI_HOME") + "/state/.pulumi/stacks/" + s.namespace + "/platform.json")
		require.NoError(t, err)
		secrets := []string{"canary", up.Outputs["password"].Value.(string)}
		for secret, key := range map[string]string{"analytics-user-admin": "CLICKHOUSE_PASSWORD", "analytics-clickhouse-internal": "jobsPassword", s.namespace: "password"} {
			secrets = append(secrets, strings.Fields(s.kubectl("get", "secret", secret, "-o", fmt.Sprintf("go-template={{.data.%[1]s}} {{.data.%[1]s | base64decode}}", key)))...)
		}
		for i, secret := range secrets {
			assert.Zerof(t, strings.Count(string(state)+up.StdOut, secret), "secret %d", i)
		}
	})

	t.Run("the server has loaded the configuration", func(t *testing.T) {
		assert.Equal(t, "7", s.query("SELECT value FROM system.merge_tree_settings WHERE name = 'max_suspicious_broken_parts'"))
		assert.Equal(t, "canary <&> ${x}", s.query("SELECT value FROM system.server_settings WHERE name = 'default_replica_name'"))
		assert.Equal(t, "3", s.query("SELECT value FROM system.settings WHERE name = 'max_threads'"))
	})

	t.Run("system logs are local and trimmed", func(t *testing.T) {
		s.query("SYSTEM FLUSH LOGS")
		logs := stack.Parse(t, s.query(`SELECT mapFromArrays(groupArray(name), groupArray(engine_full)) AS logs
			FROM system.tables WHERE database = 'system' AND engine = 'MergeTree'`, "--format", "JSONEachRow"))["logs"].(stack.Tree)
		assert.Subset(t, slices.Collect(maps.Keys(logs)), strings.Fields("query_log trace_log part_log metric_log error_log crash_log blob_storage_log opentelemetry_span_log"))
		assert.NotContains(t, logs, "text_log")
		assert.NotContains(t, logs, "query_thread_log")
		assert.NotContains(t, logs, "session_log")
		for name, engine := range logs {
			assert.Contains(t, engine, "storage_policy = 'default'", name)
			if name != "query_log" {
				assert.Contains(t, engine, "_date + toIntervalDay(14)", name)
			}
		}
		assert.Regexp(t, `toIntervalDay\(90\).*index_granularity = 1024`, logs["query_log"])
		assert.Contains(t, logs["metric_log"], "min_bytes_for_wide_part = 1099511627776")
	})

	t.Run("the server parses the manual's SQL", func(t *testing.T) {
		pages, err := filepath.Glob("../../docs/*.md")
		require.NoError(t, err)
		statements := 0
		for _, page := range pages {
			text, err := os.ReadFile(page)
			require.NoError(t, err)
			for _, block := range regexp.MustCompile("(?s)```sql\n(.*?);\n```").FindAllStringSubmatch(string(text), -1) {
				for statement := range strings.SplitSeq(block[1], ";\n") {
					s.query("SELECT formatQuery($$" + statement + "$$)")
					statements++
				}
			}
		}
		assert.Greater(t, statements, 8)
	})

	t.Run("default cannot get in", func(*testing.T) {
		s.as("default", "").isShutOut()
		login{s, firstServer, nil}.isShutOut() // from the server's own pod
	})

	if realImages {
		_, err = first.Destroy(t.Context())
		require.NoError(t, err)
	}
}
