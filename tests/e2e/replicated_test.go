package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// zonesOf returns the zone that each server and Keeper runs in.
func (s site) zonesOf() map[string]string {
	placed := map[string]string{}
	for _, line := range s.list("pods", "{.metadata.name} {.spec.nodeName}", "--selector", "statefulset.kubernetes.io/pod-name") {
		pod, node, _ := strings.Cut(line, " ")
		placed[pod] = s.kubectl("get", "node", node, "-o", `jsonpath={.metadata.labels.topology\.kubernetes\.io/zone}`)
	}
	return placed
}

func TestTwoShardsOfTwoReplicasOverThreeZones(t *testing.T) {
	slow(t)
	p := newProgram(t, fmt.Sprintf(`{shards: 2, replicas: 2, zones: [%s, %s, %s], allowUnreplicatedTables: true, timeout: 15m}`, zones[2], zones[0], zones[1]))
	p.ready()
	assert.Equal(t, map[string]string{
		"chi-analytics-cluster-0-0-0": zones[2], "chi-analytics-cluster-0-1-0": zones[0],
		"chi-analytics-cluster-1-0-0": zones[2], "chi-analytics-cluster-1-1-0": zones[0],
		"chk-analytics-keeper-0-0-0": zones[2], "chk-analytics-keeper-0-1-0": zones[0], "chk-analytics-keeper-0-2-0": zones[1],
	}, p.zonesOf())
	assert.Equal(t, []string{"chi-analytics-cluster 1", "chk-analytics-keeper 1"}, p.list("pdb", "{.metadata.name} {.spec.maxUnavailable}"))

	hosts := p.hosts()
	require.Len(t, hosts, 4)
	for _, host := range hosts {
		assert.Equal(t, "4\t['admin']", p.query("SELECT uniqExact(host), groupUniqArray(login) FROM "+
			"(SELECT hostName() AS host, currentUser() AS login FROM clusterAllReplicas(cluster, system.one))", "--host", host))
	}
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")

	rowsAreKept, starts, volumes := p.writeRows(), p.starts(), p.volumes()
	installations := func() []string { return p.list("chi,chk", "{.metadata.uid} {.metadata.generation}") }
	before, wasAnswered := installations(), p.keepQuerying()
	for _, mistake := range []struct{ edit, undo, reason string }{
		{`{version: "25.8.999", timeout: 30s}`, `{version: "` + version + `", timeout: 15m}`, `(?i)pull.*:25\.8\.999`},
		{`{serverSettings: {logger/level: warn}}`, `{serverSettings: null}`, "refuses serverSettings or files: .*log level"},
		{
			`{files: {users.d/a.xml: "<clickhouse><profiles><default><max_thread>1</max_thread></default></profiles></clickhouse>"}}`,
			`{files: null}`, "refuses users, .* or the files in users.d: .*max_thread",
		},
		{`{keeper: {version: "25.8.999"}, timeout: 30s}`, `{keeper: null, timeout: 15m}`, `(?i)pull.*clickhouse-keeper:25\.8\.999`},
		{`{shards: 1}`, `{shards: 2}`, `rows on shard 1 .*allowChanges: \["shards:2->1"\]`},
	} {
		p.cluster.Set(mistake.edit)
		p.fails(mistake.reason)
		p.cluster.Set(mistake.undo)
	}
	p.cluster.Set(`{clusterName: main}`)
	p.fails(`allowChanges: \["clusterName:cluster->main"\]`, "--target", "**::analytics-installation")
	p.cluster.Set(`{clusterName: null}`)
	p.ready()
	wasAnswered()
	assert.Equal(t, before, installations())
	assert.Equal(t, starts, p.starts())
	rowsAreKept()

	p.Destroy()
	assert.Len(t, volumes, 7)
	assert.Equal(t, volumes, p.volumes())
	assert.Empty(t, p.list("chi,chk,statefulsets", "{.metadata.name}"))
}

func TestReplicationAndOnCluster(t *testing.T) {
	slow(t)
	p := newProgram(t, `{shards: 2, replicas: 2, keeper: {replicas: 1}, timeout: 20m}`)
	p.ready()
	p.query(replicatedTable)
	p.query("CREATE TABLE default.everywhere ON CLUSTER cluster AS default.events ENGINE = Distributed(cluster, default, events, n)")
	p.query("INSERT INTO default.everywhere SELECT number FROM numbers(1000) SETTINGS distributed_foreground_insert = 1")
	everyHostHasItsHalf := func() {
		for _, host := range p.hosts() {
			p.query("SYSTEM SYNC REPLICA default.events", "--host", host)
			assert.Equal(t, "500", p.query("SELECT count() FROM default.events", "--host", host), host)
		}
	}
	everyHostHasItsHalf()

	t.Log("a third replica is filled")
	p.cluster.Set(`{replicas: 3}`)
	p.ready()
	require.Len(t, p.hosts(), 6)
	everyHostHasItsHalf()

	t.Log("an update with no edit refills a replica that has lost its volume")
	p.kubectl("delete", "statefulset", "chi-analytics-cluster-0-1", "--cascade=foreground")
	p.kubectl("delete", "pvc", "data-chi-analytics-cluster-0-1-0")
	p.ready()
	everyHostHasItsHalf()

	t.Log("Keeper's volumes keep the tables writable across a destroy")
	p.Destroy()
	p.ready()
	everyHostHasItsHalf()
	p.query("INSERT INTO default.events VALUES (1000)")
}

func TestKeeperServesWithOneMemberDown(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, timeout: 20m}`)
	p.ready()
	p.query(replicatedTable)
	// Without its StatefulSet, the member stays away.
	p.kubectl("delete", "statefulset", "chk-analytics-keeper-0-0", "--cascade=foreground")
	p.query("INSERT INTO default.events VALUES (1)")
	for _, host := range p.hosts() {
		p.query("SYSTEM SYNC REPLICA default.events", "--host", host)
		assert.Equal(t, "1", p.query("SELECT count() FROM default.events", "--host", host))
	}
}
