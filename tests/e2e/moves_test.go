package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// volumesOfServers has the class, the size and the zone of each server's volume.
func (s site) volumesOfServers() (found []string) {
	for _, volume := range s.list("pvc", "{.spec.volumeName}", "--selector", "clickhouse.altinity.com/chi") {
		found = append(found, s.kubectl("get", "pv", volume, "-o", "jsonpath={.spec.storageClassName} {.spec.capacity.storage} {..matchExpressions[0].values[0]} {.spec.persistentVolumeReclaimPolicy}"))
	}
	return found
}

func TestTwoReplicasChangeClassSizeAndZoneUnderAWriter(t *testing.T) {
	slow(t)
	needsLab(t) // for its classes and zones
	p := newProgram(t, `{replicas: 2, zones: [zone1, zone2], keeper: {replicas: 1, zones: [zone1], storage: {storageClassName: standard}}, tls: {secretName: certificate},
		storage: {size: 2Gi, storageClassName: standard}, deletionPolicy: Delete, allowUnreplicatedTables: true}`)
	p.putCertificate("certificate", host(0), host(1))
	p.cluster.Set(quickProbes)
	p.ready()
	p.query(replicatedTable)
	p.query("CREATE TABLE plain ENGINE = MergeTree ORDER BY n AS SELECT 7 AS n", "--host", host(1))
	old := p.list("pvc", "{.spec.volumeName}", "--selector", "clickhouse.altinity.com/chi")
	w := p.startWriter("0.5")

	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: fixed}}`)
	assert.Contains(t, p.Run("preview"), "in turn, and copies the data to a new volume")
	p.killDuring("The Job that copies the volume")
	p.ready()
	assert.Equal(t, []string{"fixed 1Gi zone1 Delete", "fixed 1Gi zone2 Delete"}, p.volumesOfServers())
	assert.Equal(t, "7", p.query("SELECT n FROM plain", "--host", host(1)))
	p.kubectl(append([]string{"wait", "pv", "--for=delete", "--timeout=1m"}, old...)...)

	p.cluster.Set(`{zones: [zone1, zone3]}`)
	assert.Contains(t, p.Fail("preview"), "only it has the rows of default.plain")
	p.query("DROP TABLE plain SYNC", "--host", host(1))
	p.killDuring(host(1) + " is stopping, to move its data")
	p.ready()
	assert.Equal(t, []string{"fixed 1Gi zone1 Delete", "fixed 1Gi zone3 Delete"}, p.volumesOfServers())
	w.everyHostHasItsRows(2)
	assert.Empty(t, w.failures())
	p.Run("up", "--yes", "--expect-no-changes")
}

func TestOneHostMovesToAFasterDiskWithItsPlainTables(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{storage: {size: 1Gi, storageClassName: standard}}`)
	p.ready()
	rowsAreKept, claims := p.writeRows(), p.claims()
	p.query("CREATE TABLE lines ENGINE = Log AS SELECT randomString(1000) AS text FROM numbers(30000)")

	p.cluster.Set(`{storage: {size: 20Mi, storageClassName: standard}, allowChanges: ["storage.size:1Gi->20Mi"]}`)
	assert.Contains(t, p.Fail("preview"), "which would not fit in 20Mi")
	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: fixed}}`)
	assert.Regexp(t, `A shard with one replica answers nothing meanwhile.*"storage.storageClassName:standard->fixed"`, p.Fail("preview"))

	t.Log("the edit is undone halfway")
	p.cluster.Set(`{allowChanges: ["storage.storageClassName:standard->fixed", "storage.storageClassName:fixed->standard"]}`)
	p.killDuring("is stopping, to move its data|The Job that copies the volume")
	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: standard}}`)
	p.ready()
	assert.Equal(t, claims, p.claims())

	p.cluster.Set(p.fromManual("changing", "Move to a faster disk", "50Gi", "1Gi", "io2", "fixed"))
	p.ready()
	rowsAreKept()
	assert.Equal(t, "30000", p.query("SELECT count() FROM lines WHERE length(text) = 1000"))
	assert.Contains(t, p.volumesOfServers()[0], "fixed 1Gi")

	t.Log("the old volume is kept, and the warning's command deletes it")
	old := claims[0][strings.LastIndex(claims[0], " ")+1:]
	assert.Equal(t, "Released", p.kubectl("get", "pv", old, "-o", "jsonpath={.status.phase}"))
	warnings := p.Output("status").(stack.Tree)["warnings"].([]any)
	require.Len(t, warnings, 1)
	_, patch, _ := strings.Cut(warnings[0].(string), "kubectl patch pv "+old+" --patch ")
	p.kubectl("patch", "pv", old, "--patch", strings.Trim(patch, "'"))
	p.kubectl("wait", "pv", old, "--for=delete", "--timeout=1m")
}

func TestAClusterMovesToThreeKeeperMembersAndThenToAnExternalKeeper(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{replicas: 2, replicateTables: true, keeper: {replicas: 1}, databases: [{name: events, engine: Replicated}]}`)
	p.cluster.Set(quickProbes)
	p.ready()
	p.query(`CREATE TABLE clicks ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n;
		CREATE TABLE events.visits (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n; CREATE MATERIALIZED VIEW events.feed TO events.visits AS SELECT n FROM default.clicks;
		CREATE USER limited IDENTIFIED BY 'limited'; GRANT SELECT ON default.clicks TO limited; CREATE ROW POLICY few ON clicks USING n < 10 TO limited`, "--multiquery")
	batches := 0
	isWhole := func(members int) {
		t.Helper()
		for replica := range 2 {
			p.query("INSERT INTO clicks SETTINGS insert_deduplicate = 0 SELECT * FROM numbers(500)", "--host", host(replica))
			batches++
		}
		for replica := range 2 {
			p.awaitAnswer("1\t1\t1", fmt.Sprintf("SELECT (SELECT count() FROM clicks) = %d, (SELECT count() FROM events.visits) = %[1]d, "+
				"(SELECT count() FROM system.databases WHERE name = 'pulumi_aside') = 0", 500*batches), "--host", host(replica))
			assert.Equal(t, fmt.Sprint(10*batches), p.query("SELECT count() FROM clicks", "--host", host(replica), "--user", "limited", "--password", "limited"))
		}
		assert.Len(t, p.list("pods", "{.metadata.name}", "--selector", "clickhouse-keeper.altinity.com/chk=analytics"), members)
	}
	isWhole(1)

	p.cluster.Set(`{keeper: {replicas: 3}}`)
	assert.Regexp(t, `inserts pause.*"keeper.replicas:1->3"`, p.Fail("preview"))
	p.cluster.Set(p.fromManual("changing", "Move to another Keeper"))
	p.ready()
	isWhole(3)

	t.Log("one move is killed and goes on, and another is killed and undone")
	p.add("shared", "ClickHouseKeeper", `{replicas: 1, storage: {size: 1Gi}}`)
	p.ready()
	node := "chk-shared-keeper-0-0-client." + p.namespace + ".svc.cluster.local:2181"
	const external = `{keeper: {external: "${shared.connection}"}}`
	p.cluster.Set(external).Set(`{allowChanges: ["keeper:managed->` + node + `", "keeper:` + node + `->managed"]}`)
	p.killDuring("The next step is to|is leaving the Service, to make its tables again")
	p.ready()
	isWhole(0)
	p.cluster.Set(`{keeper: {replicas: 1}}`)
	p.killDuring("The servers are stopping")
	p.cluster.Set(external)
	p.ready()
	isWhole(0)
	p.Run("up", "--yes", "--expect-no-changes")
}
