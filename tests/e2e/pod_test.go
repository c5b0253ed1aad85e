package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestPodServiceAndOverridesReachKubernetesAndAPauseKeepsEveryRow(t *testing.T) {
	slow(t)
	const pod = `{labels: {tier: data}, env: [{name: SEATS, value: 5}], tolerations: [{key: dedicated, operator: Exists}],
		containerSecurityContext: {readOnlyRootFilesystem: true}, volumes: [{name: shared, emptyDir: {}}, {name: tmp, emptyDir: {}}],
		volumeMounts: [{name: shared, mountPath: /shared}, {name: tmp, mountPath: /tmp}],
		initContainers: [{name: greet, image: "clickhouse/clickhouse-server:` + version + `", command: [sh, -c, "echo hello >/shared/word"],
			volumeMounts: [{name: shared, mountPath: /shared}, {name: data, mountPath: /data}]}]}`
	s := newProgram(t, `{keeper: {enabled: true, replicas: 1}, backup: {schedule: "0 2 1 1 *"}, pod: `+pod+`,
		service: {name: warehouse, type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.0/8], annotations: {example.com/scheme: internal}},
		overrides: {installation: {spec: {templates: {podTemplates: [{name: server, spec: {terminationGracePeriodSeconds: 77}}]}}}}}`).withBucket()
	s.ready()
	assert.Equal(t, "hello 5", s.kubectl("exec", firstServer, "--", "sh", "-c", "echo $(cat /shared/word) $SEATS"))
	assert.Equal(t, "data 77", s.kubectl("get", "pod", firstServer, "-o", "jsonpath={.metadata.labels.tier} {.spec.terminationGracePeriodSeconds}"))
	assert.Equal(t, `LoadBalancer ["10.0.0.0/8"] internal`,
		s.kubectl("get", "service", "warehouse", "-o", `jsonpath={.spec.type} {.spec.loadBalancerSourceRanges} {.metadata.annotations.example\.com/scheme}`))
	assert.Equal(t, "1", s.query("SELECT 1"))
	rowsAreKept, volumes, starts := s.writeRows(), s.volumes(), s.starts()

	s.cluster.Set(`{pod: {volumeMounts: [{name: missing, mountPath: /a}]}}`)
	s.fails(`volumeMounts\[\d\].name: Not found: "missing"`)
	assert.Equal(t, starts, s.starts())

	suspended := func() string {
		return s.kubectl("get", "cronjob", "analytics-backup", "-o", "jsonpath={.spec.suspend}")
	}
	s.cluster.Set(`{pod: ` + pod + `, paused: true}`)
	s.Up()
	require.Subset(t, s.Output("status"), stack.Tree{"phase": "Paused", "ready": false})
	assert.Empty(t, s.list("pods", "{.metadata.name}", "--selector", servers))
	s.kubectl("wait", "pod", "chk-analytics-keeper-0-0-0", "--for=delete", "--timeout=1m")
	assert.Equal(t, "true", suspended())

	s.cluster.Set(`{paused: false}`)
	s.ready()
	assert.Equal(t, "false", suspended())
	assert.Equal(t, volumes, s.volumes())
	rowsAreKept()
}
