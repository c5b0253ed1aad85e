package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	strictjson "sigs.k8s.io/json"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// A stand-in that takes any field. Strictness comes from the Go types.
const prometheusCRD = `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: %[2]ss.monitoring.coreos.com},
	spec: {group: monitoring.coreos.com, scope: Namespaced, names: {kind: %[1]s, plural: %[2]ss},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`

func strictly[T any](s site, kind, name string) (object T) {
	problems, err := strictjson.UnmarshalStrict([]byte(s.kubectl("get", kind, name, "-o", "json")), &object)
	require.NoError(s.t, err)
	require.Empty(s.t, problems)
	return object
}

// It is the only test that adds or removes the Prometheus CRDs.
func TestMonitoringComesLastAndItsAlertsFire(t *testing.T) {
	slow(t)
	const on = `serviceMonitor: {enabled: true, labels: {release: main}}, alerts: {enabled: true, labels: {release: main}}`
	s := newStored(t, `{replicas: 2, keeper: {replicas: 1}, allowUnreplicatedTables: true,
		backup: {schedule: "0 2 * * *", drill: {schedule: "0 6 * * *"}}, monitoring: {dashboard: {enabled: true}, `+on+`}}`)
	s.operator.Set(`{metrics: null, ` + on + `}`)
	s.cluster.Properties["monitoring"].(stack.Tree)["scrapeNamespace"] = s.namespace
	s.operator.Set(`{monitoring: {scrapeNamespace: ` + s.namespace + `}}`)
	dropCRDs := func() {
		s.kubectl("delete", "crd", "servicemonitors.monitoring.coreos.com", "prometheusrules.monitoring.coreos.com", "--ignore-not-found")
	}
	dropCRDs()
	output := s.Fail(stack.Up()...)
	assert.Regexp(t, `no matches for kind "(ServiceMonitor|PrometheusRule)" in version "monitoring.coreos.com/v1"`, output)
	assert.Contains(t, output, "serviceMonitor: is left out, as the CRD servicemonitors.monitoring.coreos.com is missing")
	assert.Equal(t, "1", s.query("SELECT 1"))
	s.kubectl("get", "cronjob", "analytics-backup")

	for _, kind := range []string{"ServiceMonitor", "PrometheusRule"} {
		s.apply(fmt.Sprintf(prometheusCRD, kind, strings.ToLower(kind)))
	}
	s.operator.Set(`{timeout: 11m}`)
	assert.NotContains(t, s.Up(), "is left out")

	const tables = "metrics-analytics-tables"
	var scraped []stack.Tree
	for name, services := range map[string][]string{
		"analytics-clickhouse": {"metrics-analytics", "metrics-analytics-keeper"}, s.namespace: {s.namespace + "-metrics"},
		tables: {tables},
	} {
		monitor := strictly[monitoringv1.ServiceMonitor](s.site, "servicemonitor", name)
		var selector []string
		for key, value := range monitor.Spec.Selector.MatchLabels {
			selector = append(selector, key+"="+value)
		}
		assert.Equal(t, services, s.list("services", "{.metadata.name}", "--selector", strings.Join(selector, ",")))
		for _, service := range services {
			scraped = append(scraped, s.scrapeConfigs(monitor, service)...)
		}
		assert.Equal(t, "main", monitor.Labels["release"])
	}
	var rules monitoringv1.PrometheusRuleSpec
	for _, name := range []string{"analytics-clickhouse", s.namespace} {
		rule := strictly[monitoringv1.PrometheusRule](s.site, "prometheusrule", name)
		assert.Equal(t, "main", rule.Labels["release"])
		rules.Groups = append(rules.Groups, rule.Spec.Groups...)
	}

	// With these tables, each metric has a series on whichever host answers.
	s.query("CREATE TABLE copied ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
	for _, host := range s.hosts() {
		s.query("CREATE TABLE plain ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n", "--host", host)
	}
	// No backup can hold the rows of a Set table, so this one is partial.
	s.query("CREATE TABLE members ON CLUSTER cluster (n Int) ENGINE = Set")
	for _, host := range s.hosts() {
		s.query("INSERT INTO members VALUES (1)", "--host", host)
	}
	succeeded, log := s.backUp()
	require.True(t, succeeded, log)
	params := url.Values(strictly[monitoringv1.ServiceMonitor](s.site, "servicemonitor", tables).Spec.Endpoints[0].Params)
	listed := s.kubectl("exec", s.clientWith(tables), "--", "sh", "-c", `wget -qO- "http://$username:$password@$0"`, tables+":8123/?"+params.Encode())
	assert.Contains(t, listed, `{database="default",shard="0",table="plain"} 1`)
	checkAlerts(t, rules, s.namespace, s.kubectl("exec", s.client(), "--", "wget", "-qO-", "metrics-analytics:9363/metrics")+"\n"+listed)

	hasData := s.startPrometheus(scraped)
	for _, query := range s.queriesOf(rules) {
		hasData(query)
	}
}

// exporters has, for each family of metrics that no server has, the source or the program that spells their names.
var exporters = map[string]string{
	`^(kube_\w+)$`:                "kube-state-metrics.txt",
	`^(clickhouse_operator_\w+)$`: "bin/clickhouse-operator",
}

func checkAlerts(t *testing.T, rules monitoringv1.PrometheusRuleSpec, namespace, scraped string) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	cases, runbooks, folder := strings.ReplaceAll(read("testdata/alerts.yaml"), "NS", namespace), read("../../docs/runbooks.md"), t.TempDir()
	for _, group := range rules.Groups {
		for _, rule := range group.Rules {
			assert.Contains(t, cases, `ALERTS{alertname="`+rule.Alert, "each alert has a case in which it fires")
			assert.Contains(t, runbooks, "\n## "+rule.Alert+"\n")
			assert.Contains(t, rule.Annotations["runbook"], "docs/runbooks.md#"+strings.ToLower(rule.Alert))
			// The lab's servers are older than 26.8, so they have the disk in the metric's name.
			expression := strings.ReplaceAll(rule.Expr.String(), `{disk="default",`, "_default{")
			for _, metric := range regexp.MustCompile(`(\w+)\{`).FindAllStringSubmatch(expression, -1) {
				isKnown := metric[1] == "up" || regexp.MustCompile(`\n`+metric[1]+`[ {]`).MatchString(scraped) // up is Prometheus' own
				for family, source := range exporters {
					if name := regexp.MustCompile(family).FindStringSubmatch(metric[1]); name != nil {
						isKnown = exec.Command("grep", "-qaF", name[1], filepath.Join(os.Getenv("LAB_CACHE"), source)).Run() == nil
					}
				}
				assert.True(t, isKnown, metric[1])
			}
		}
	}
	text, err := json.Marshal(rules)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(folder+"/rules.json", text, 0o644))
	require.NoError(t, os.WriteFile(folder+"/cases.yaml", []byte(cases), 0o644))
	for _, args := range [][]string{{"check", "rules", folder + "/rules.json"}, {"test", "rules", folder + "/cases.yaml"}} {
		output, err := exec.Command("promtool", args...).CombinedOutput()
		require.NoError(t, err, string(output))
	}
}
