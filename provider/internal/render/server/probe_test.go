package server_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestOnlyAnOverrideOfWhatTheServersProbeOrHookDoesTakesItsPlace(t *testing.T) {
	type kept struct{ probe, hook, preflightCheck bool }
	for container, want := range map[string]kept{
		`{name: clickhouse, readinessProbe: {periodSeconds: 7}}`:                                       {true, true, true},
		`{name: sidecar, image: a, readinessProbe: {tcpSocket: {port: 1}}}`:                            {true, true, true},
		`{name: sidecar, image: a, lifecycle: {preStop: {sleep: {seconds: 1}}}}`:                       {true, true, true},
		`{name: sidecar, image: a, args: ["readinessProbe:map[exec:", "preStop:"]}`:                    {true, true, true},
		`{name: clickhouse, lifecycle: {preStop: {sleep: {seconds: 1}}}}`:                              {true, false, true},
		`{name: clickhouse, livenessProbe: {httpGet: {path: /other}}}`:                                 {true, true, false},
		`{name: clickhouse, readinessProbe: {httpGet: _remove_, tcpSocket: {port: 9000}}}`:             {false, true, false},
		`{name: clickhouse, readinessProbe: _remove_, lifecycle: {postStart: {exec: {command: [a]}}}}`: {false, true, false},
	} {
		r := harness.Built(t, harness.Cluster, `{replicas: 2, replicateSqlUsers: false, overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: [`+container+`]}}]}}}}}`)
		server := spec.As[corev1.PodSpec](r.At(t, harness.CHI, harness.PodSpec)).Containers[0]
		got := kept{probe: server.ReadinessProbe != nil && server.ReadinessProbe.Exec != nil, hook: server.Lifecycle.PreStop.Exec != nil}
		for _, variable := range spec.As[batchv1.JobSpec](r.At(t, "Job analytics-preflight", "spec")).Template.Spec.Containers[0].Env {
			got.preflightCheck = got.preflightCheck || variable.Name == "PROBE_URL" && variable.Value != ""
		}
		assert.Equal(t, want, got, container)
	}
}

func TestAStartedServerIsNoticedAtOnceAndASlowOneKeepsItsTime(t *testing.T) {
	const overridden = `{overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {containers: [{name: clickhouse, startupProbe: {failureThreshold: 30}}]}}]}}}}}`
	for inputs, want := range map[string][2]int32{
		`{}`: {1, 900}, `{probes: {startup: {failureThreshold: 30}}}`: {10, 30}, `{probes: {startup: {periodSeconds: 5}}}`: {5, 90}, overridden: {10, 30},
	} {
		probe := spec.As[corev1.PodSpec](harness.Built(t, harness.Cluster, inputs).At(t, harness.CHI, harness.PodSpec)).Containers[0].StartupProbe
		assert.Equal(t, want, [2]int32{probe.PeriodSeconds, probe.FailureThreshold}, inputs)
	}
}
