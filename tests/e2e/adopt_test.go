package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const handWritten = `
apiVersion: clickhouse-keeper.altinity.com/v1
kind: ClickHouseKeeperInstallation
metadata: {name: analytics}
spec:
  configuration: {clusters: [{name: raft, layout: {replicasCount: 1}}]}
  defaults: {templates: {podTemplate: pod, dataVolumeClaimTemplate: data}}
  templates:
    podTemplates: [{name: pod, spec: {containers: [{name: clickhouse-keeper, image: "clickhouse/clickhouse-keeper:` + version + `"}]}}]
    volumeClaimTemplates: [{name: data, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: clickhouse.altinity.com/v1
kind: ClickHouseInstallation
metadata: {name: analytics}
spec:
  configuration:
    zookeeper: {nodes: [{host: keeper-analytics}]}
    settings: {keep_alive_timeout: 77}
    users: {old/password: old password, old/networks/ip: "::/0"}
    clusters: [{name: main, layout: {shardsCount: 2}, templates: {podTemplate: pod}}]
  defaults: {templates: {dataVolumeClaimTemplate: store}}
  templates:
    podTemplates: [{name: pod, spec: {containers: [{name: clickhouse, image: "clickhouse/clickhouse-server:` + version + `",
      livenessProbe: {httpGet: {path: /ping, port: 8123}, failureThreshold: 30}, readinessProbe: {httpGet: {path: /ping, port: 8123}}}]}}]
    volumeClaimTemplates: [{name: store, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]`

// installByHand uses the Helm CLI and kubectl, as the program's owners did before they had it.
func (p *program) installByHand() {
	p.kubectl("label", "namespace", p.namespace, "pod-security.kubernetes.io/enforce-")
	chart := []string{os.Getenv("LAB_CHART")}
	if realImages {
		chart = []string{"altinity-clickhouse-operator", "--repo", "https://helm.altinity.com", "--version", "0.27.4"}
	}
	output, err := exec.Command("helm", append([]string{
		"install", p.namespace, "--namespace", p.namespace, "--wait", "--set", "metrics.enabled=false,crdHook.enabled=false",
	}, chart...)...).CombinedOutput()
	require.NoError(p.t, err, string(output))

	apply := p.command("apply", "--filename", "-")
	apply.Stdin = strings.NewReader(handWritten)
	require.NoError(p.t, apply.Run())
	p.kubectl("wait", "chi/analytics", "chk/analytics", "--for=jsonpath={.status.status}=Completed", "--timeout=8m")
}

func TestAHandWrittenInstallationAndItsOperatorAreTakenOver(t *testing.T) {
	slow(t)
	const matching = `{clusterName: main, shards: 2, storage: {size: 2Gi, claimName: store}, version: "` + version + `", timeout: 15m,
		keeper: {replicas: 1, clusterName: raft}}`
	p := newProgramWithOperator(t, matching)
	p.installByHand()
	hosts, volumes := p.hosts(), p.volumes()
	for _, host := range hosts {
		login{p.site, host + "-0", nil}.answers("", "CREATE TABLE default.kept ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(1000)")
	}
	installed := func() []string { return p.list("chi,chk", "{.metadata.uid} {.metadata.generation}") }
	before := installed()

	p.fails("cannot re-?use a name")
	p.operator.Set(`{adoptExisting: true}`)
	p.fails("name: a ClickHouseInstallation of this name exists.*adoptExisting")
	assert.Equal(t, []string{p.namespace}, p.list("deployments", "{.metadata.name}"))

	p.cluster.Set(`{adoptExisting: true, clusterName: null, shards: 1, storage: {size: 1Gi, storageClassName: fixed}, version: "25.3", zones: [` + zones[0] + `],
		keeper: {enabled: true}}`)
	refusal := p.Fail("preview")
	for _, token := range []string{
		"clusterName:main->cluster", "shards:2->1", "storage.claimName:store->data", "storage.size:2Gi->1Gi", "storage.storageClassName:none->fixed",
		"version:" + version + "->25.3", "zones:none->" + zones[0], "keeper.clusterName:raft->keeper", "keeper.replicas:1->3",
	} {
		assert.Equal(t, 1, strings.Count(refusal, fmt.Sprintf("[%q]", token)), "%s in %s", token, refusal)
	}
	p.cluster.Set(matching).Set(`{zones: null, keeper: {enabled: false}}`)
	p.fails(`keeper:keeper-analytics:2181->none`)
	assert.Equal(t, before, installed())

	p.cluster.Set(matching)
	p.Run("preview")
	p.ready()
	for _, host := range hosts {
		assert.Equal(t, "1000\t499500", p.query("SELECT count(), sum(number) FROM default.kept", "--host", host))
		assert.NotEqual(t, "77", p.setting("keep_alive_timeout", host))
	}
	p.as("old", "old password").isShutOut()
	assert.NotContains(t, p.Run("stack", "export"), "old password")
	assert.Equal(t, volumes, p.volumes())
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")

	p.operator.Set(`{adoptExisting: null}`)
	p.restarts(0, `{adoptExisting: null}`)
	assert.NotContains(t, p.Run("stack", "export"), "old password")
	p.Destroy()
	assert.Equal(t, volumes, p.volumes(), "they are retained, which by hand they were not")
}

func TestSomeoneElsesObjectsAreNotTakenOver(t *testing.T) {
	needsRealCluster(t, "Kubernetes provider of 4.29 or later")
	p := newProgram(t, `{}`)
	p.putSecret("analytics-user-admin", "someone else's")
	p.fails(`"analytics-user-admin" already exists`)
	assert.Empty(t, p.list("chi", "{.metadata.name}"))
}
