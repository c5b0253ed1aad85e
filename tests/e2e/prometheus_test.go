package e2e

import (
	"encoding/json"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// scrapeConfigs does the Prometheus operator's work for one Service that a monitor selects.
func (s site) scrapeConfigs(monitor monitoringv1.ServiceMonitor, service string) (configs []stack.Tree) {
	ofService := func(path string) []string {
		return strings.Fields(s.kubectl("get", "endpointslices", "--selector", "kubernetes.io/service-name="+service, "-o", "jsonpath={.items[*]"+path+"}"))
	}
	for _, endpoint := range monitor.Spec.Endpoints {
		port := ofService(`.ports[?(@.name=="` + endpoint.Port + `")].port`)
		require.NotEmpty(s.t, port, service)
		var targets []stack.Tree
		addresses := ofService(".endpoints[*].addresses[0]")
		for i, pod := range ofService(".endpoints[*].targetRef.name") {
			targets = append(targets, stack.Tree{
				"targets": []string{addresses[i] + ":" + port[0]}, "labels": stack.Tree{"namespace": s.namespace, "service": service, "pod": pod},
			})
		}
		config := stack.Tree{
			"job_name": service + "/" + endpoint.Port, "static_configs": targets,
			"metrics_path": endpoint.Path, "params": endpoint.Params, "honor_labels": endpoint.HonorLabels,
		}
		if endpoint.Path == "" {
			delete(config, "metrics_path")
		}
		if login := endpoint.BasicAuth; login != nil {
			value := func(secret, key string) string {
				return s.kubectl("get", "secret", secret, "-o", "go-template={{.data."+key+" | base64decode}}")
			}
			config["basic_auth"] = stack.Tree{"username": value(login.Username.Name, login.Username.Key), "password": value(login.Password.Name, login.Password.Key)}
		}
		configs = append(configs, config)
	}
	return configs
}

// startPrometheus returns a check that a query has a result.
func (s site) startPrometheus(configs []stack.Tree) func(query string) {
	folder := s.t.TempDir()
	text, err := json.Marshal(stack.Tree{"global": stack.Tree{"scrape_interval": "5s"}, "scrape_configs": configs})
	require.NoError(s.t, err)
	require.NoError(s.t, os.WriteFile(folder+"/prometheus.yml", text, 0o600))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	require.NoError(s.t, free.Close())
	server := exec.CommandContext(s.t.Context(), os.Getenv("LAB_CACHE")+"/debian/usr/bin/prometheus",
		"--config.file", folder+"/prometheus.yml", "--storage.tsdb.path", folder+"/data", "--web.listen-address", free.Addr().String())
	require.NoError(s.t, server.Start())
	s.t.Cleanup(func() { _ = server.Wait() }) // it was killed as the test ended

	return func(query string) {
		require.EventuallyWithT(s.t, func(t *assert.CollectT) {
			response, err := http.PostForm("http://"+free.Addr().String()+"/api/v1/query", url.Values{"query": {query}})
			require.NoError(t, err)
			defer func() { _ = response.Body.Close() }()
			var answer struct {
				Error string
				Data  struct{ Result []any }
			}
			require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
			assert.NotEmpty(t, answer.Data.Result, answer.Error)
		}, time.Minute, time.Second, query)
	}
}

// The lab has no kube-state-metrics and no server of 26.8, where the disk is a label, and its operator has aborted nothing.
var notInTheLab = regexp.MustCompile(`^kube_|\{disk=|reconciles_aborted`)

// queriesOf returns each query of the dashboard, and each series that an alert reads. An alert's whole condition has a result only while it fires.
func (s site) queriesOf(rules monitoringv1.PrometheusRuleSpec) (queries []string) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	text := s.kubectl("get", "configmaps", "--selector", "grafana_dashboard=1", "-o", "jsonpath={.items[0].data.*}")
	require.NoError(s.t, json.Unmarshal([]byte(text), &dashboard))
	require.NotEmpty(s.t, dashboard.Panels)
	for _, panel := range dashboard.Panels {
		queries = append(queries, strings.ReplaceAll(panel.Targets[0].Expr, "$__rate_interval", "1m"))
	}
	for _, group := range rules.Groups {
		for _, rule := range group.Rules {
			for _, series := range regexp.MustCompile(`\w+\{.*?\}`).FindAllString(rule.Expr.String(), -1) {
				if !notInTheLab.MatchString(series) {
					queries = append(queries, series)
				}
			}
		}
	}
	return queries
}
