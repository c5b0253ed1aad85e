package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// keepCounting asks for a count through the Service, until the returned check is called. A host that lacks rows would answer with
// fewer, or with an error. One that takes no connection, as it has just been stopped, does not count.
func (s site) keepCounting(table, want string) func() {
	pod := s.client()
	var output strings.Builder
	loop := s.command("exec", pod, "--", "sh", "-c", `until rm /tmp/enough 2>/dev/null; do
		for address in $(`+addresses+`); do
			`+post+` --quiet --timeout 5 --post-data "SELECT count() FROM $0" "http://$address:8123/"
		done; sleep 1; done`, table, s.namespace)
	loop.Stdout = &output
	require.NoError(s.t, loop.Start())
	return func() {
		s.t.Helper()
		s.kubectl("exec", pod, "--", "touch", "/tmp/enough")
		require.NoError(s.t, loop.Wait())
		require.Contains(s.t, output.String(), want+"\n")
		assert.Empty(s.t, strings.ReplaceAll(output.String(), want+"\n", ""))
	}
}

const quickProbes = `{probes: {readiness: {periodSeconds: 3}, startup: {periodSeconds: 3}}}`

func TestOneHostGrowsShrinksAndLosesAVolume(t *testing.T) {
	slow(t)
	p := newProgram(t, `{timeout: 15m}`)
	p.ready()
	p.from("analytics-user-admin").runs(`
		CREATE TABLE kept (n UInt64, small LowCardinality(UInt8)) ENGINE = MergeTree ORDER BY n SETTINGS allow_suspicious_low_cardinality_types = 1
		CREATE MATERIALIZED VIEW sums ENGINE = SummingMergeTree ORDER BY odd AS SELECT n % 2 AS odd, sum(n) AS total FROM kept GROUP BY odd
		INSERT INTO kept SELECT number, 1 FROM numbers(500)
		INSERT INTO kept SELECT number, 1 FROM numbers(500)`)
	isWhole := func(hosts int) {
		t.Helper()
		serving := p.serving()
		require.Len(t, serving, hosts)
		for _, host := range serving {
			assert.Equal(t, "1000\t249500\t100", p.query("SELECT count(), (SELECT sum(total) FROM sums), (SELECT count() FROM events.clicks) FROM kept", "--host", host), host)
		}
		// The server fails a statement that some host has not run by then.
		p.query("CREATE OR REPLACE VIEW events.latest AS SELECT 1", "--distributed_ddl_task_timeout", "2", "--distributed_ddl_output_mode", "throw")
	}
	neverLacked := p.keepCounting("kept", "1000")

	p.cluster.Set(`{replicas: 2, keeper: {replicas: 1}, replicateTables: true, databases: [{name: events, engine: Replicated}]}`)
	p.ready()
	p.query("CREATE TABLE events.clicks (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
	p.query("INSERT INTO events.clicks SETTINGS insert_quorum = 2 SELECT number FROM numbers(100)")
	isWhole(2)

	p.restarts(0, `{replicas: 3}`)
	isWhole(3)
	p.query("CREATE TABLE gone ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
	p.query("INSERT INTO gone SETTINGS insert_quorum = 3 VALUES (1)")

	p.restarts(0, `{replicas: 2, allowChanges: ["replicas:3->2"]}`)
	isWhole(2)
	p.query("DROP TABLE gone ON CLUSTER cluster SYNC")

	p.cluster.Set(`{replicas: 3, allowChanges: null}`)
	assert.Contains(t, p.Up(), host(2)+" has set rows aside")
	assert.Len(t, p.Output("status").(stack.Tree)["warnings"], 1)
	isWhole(3)
	assert.Equal(t, "0", p.query("EXISTS gone", "--host", host(2)))
	p.query("DROP DATABASE pulumi_aside SYNC", "--host", host(2))

	p.loseVolume(host(0))
	p.ready()
	isWhole(3)
	assert.Empty(t, p.Output("status").(stack.Tree)["warnings"])
	neverLacked()
}

func TestAHostThatIsNotWholeStaysOutOfTheService(t *testing.T) {
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, databases: [{name: events, engine: Replicated}], allowUnreplicatedTables: true}`)
	p.cluster.Set(quickProbes)
	p.ready()
	p.query("CREATE TABLE events.clicks (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
	p.query("INSERT INTO events.clicks SETTINGS insert_quorum = 2 SELECT number FROM numbers(100)")
	p.query("CREATE TABLE events.plain (n UInt64) ENGINE = MergeTree ORDER BY n")
	p.query("CREATE TABLE copied ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
	p.treeIsClosed(firstMember, "")
	neverLacked := p.keepCounting("events.clicks", "100")

	t.Log("a disk is emptied under its claim, with no update running")
	p.emptyVolume(host(1))
	p.awaitAnswer("1", "SELECT 1", "--host", host(1))
	require.Eventually(t, func() bool {
		return strings.Contains(p.kubectl("get", "events", "--field-selector", "involvedObject.name="+host(1)+"-0,involvedObject.uid="+
			p.kubectl("get", "pod", host(1)+"-0", "-o", "jsonpath={.metadata.uid}")), "volume is new")
	}, time.Minute, time.Second)
	assert.Equal(t, []string{host(0)}, p.serving())
	assert.Regexp(t, `This update fills \S+-0-1 with the tables`, p.Run("preview"))
	assert.Regexp(t, `warning: The table events.plain is a plain MergeTree.*replicateTables: true`, p.Up())
	assert.Len(t, p.Output("status").(stack.Tree)["warnings"], 1)
	assert.Equal(t, []string{host(0), host(1)}, p.serving())
	assert.Equal(t, "100", p.query("SELECT count() FROM events.clicks", "--host", host(1)))
	neverLacked()
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")
	if testing.Short() {
		return
	}

	t.Log("a StatefulSet is scaled down by hand")
	p.stop(host(1))
	p.fails(`has been scaled to 0`, "--refresh")
	p.mend()
	assert.Len(t, p.serving(), 2)

	t.Log("the first host loses its volume while the cluster is paused")
	p.cluster.Set(`{paused: true}`)
	p.Up()
	p.loseVolume(host(0))
	neverLacked = p.keepCounting("events.clicks", "100")
	p.cluster.Set(`{paused: null}`)
	p.ready()
	assert.Equal(t, "100", p.query("SELECT count() FROM events.clicks", "--host", host(0)))
	neverLacked()
}

func TestNoRestartFailsAnInsert(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, tls: {secretName: certificate}, databases: [{name: events, engine: Replicated}], timeout: 15m}`)
	p.putCertificate("certificate", host(0), host(1))
	p.cluster.Set(quickProbes)
	p.ready()
	p.query(replicatedTable)
	w := p.startWriter("0.5")
	for _, edit := range []string{
		// The operator takes a host out of the Service for a new setting, and not for a new pod alone.
		`{podResources: {requests: {cpu: 11m}}}`,
		`{pod: {env: [{name: KEEP_ALIVE, value: "11"}]}, files: {config.d/tuning.xml: '<clickhouse><keep_alive_timeout from_env="KEEP_ALIVE"/></clickhouse>'}}`,
		`{tls: {secretName: certificate, required: true}}`,
	} {
		p.restarts(1, edit)
		assert.Empty(t, w.failures(), edit)
		w.everyHostHasItsRows(2)
	}
	w.on(host(0)).answers("2", "CREATE VIEW events.v AS SELECT 1 SETTINGS distributed_ddl_output_mode = 'none'; "+
		"SELECT count() FROM clusterAllReplicas(events, system.tables) WHERE database = 'events'")
}
