package convert_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestEachShardKeepsItsOwnRows(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n, two, shared, `{shards: 2}`)
		inShared := strings.NewReplacer("events", "shared.events", "totals", "shared.totals").Replace
		for host := range 4 {
			on(t, n, host, replicated, events, totals)
		}
		on(t, n, 0, inShared(events), inShared(totals), fill, inShared(fill), "CREATE TABLE alone ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		on(t, n, 3, fill, fill, inShared(fill), inShared(fill))
		n.Passes(preflight)
		n.Passes(job)
		for host, want := range []string{"100\t100", "100\t100", "200\t200", "200\t200"} {
			assertConverted(t, n, host)
			assert.Equal(t, want, synced(t, n, host, counts))
			assert.Equal(t, want, on(t, n, host, inShared(counts)))
		}
		assert.Equal(t, "1", n.Query("SELECT count() FROM alone"))
	})
}

func TestItWaitsForEachHostThatMayHoldRows(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n, two, loopback.PlainTables)
		on(t, n, 0, events)
		on(t, n, 1, events, fill)
		n.Kill("chi-analytics-cluster-0-1")
		n.Fails(preflight, "0-1 does not answer, and may hold the only rows")
		n.Fails(job, "0-1 does not answer, and may hold the only rows.*Bring it back", loopback.AtOnce)
		assert.Equal(t, "MergeTree", n.Query("SELECT engine FROM system.tables WHERE name = 'events' AND database = 'default'"))

		t.Log("nothing is due")
		for _, name := range []string{preflight, job} {
			n.Passes(name, loopback.With("CONVERTED_FOR", "2"))
		}

		t.Log("the remedy, while the operator waits for a third replica and has not begun the fourth")
		up(n, `{replicas: 3}`, loopback.PlainTables)
		on(t, n, 2, events, "INSERT INTO FUNCTION file('.pulumi/state.txt', 'RawBLOB', 'state String') SELECT 'new'")
		render(n, `{replicas: 4}`)
		n.API.Answer("analytics", func(*http.Request) any { return n.API.Installation("InProgress") })
		n.Passes(job)
		for host := range 2 {
			assertConverted(t, n, host)
			assert.Equal(t, "100", synced(t, n, host, "SELECT count() FROM events"))
		}
		assert.Equal(t, "MergeTree", on(t, n, 2, "SELECT engine FROM system.tables WHERE name = 'events' AND database = 'default'"))

		t.Log("a silent host that the others list is waited for, unless it has no claim")
		n.Deliver()
		n.AwaitAnswer("4", "SELECT count() FROM system.clusters WHERE cluster = 'cluster'")
		n.Fails(job, "0-3 does not answer", loopback.AtOnce)
		n.API.Answer("persistentvolumeclaims", func(*http.Request) any { return `{"items": []}` })
		n.Passes(job)
	})
}

func TestANewClusterPassesThePreflight(t *testing.T) {
	loopback.On(t, func(_ *testing.T, n *loopback.Network) {
		render(n, two)
		n.Passes(preflight)
	}, loopback.Default)
}

func TestNoAcknowledgedInsertIsLost(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n, shared)
		const view = "CREATE MATERIALIZED VIEW %s ENGINE = MergeTree ORDER BY n AS SELECT n FROM %s"
		on(t, n, 0, replicated, events, strings.Replace(events, "events", "shared.events", 1), "CREATE TABLE slow AS events",
			"CREATE TABLE nothing (n UInt64) ENGINE = Null", "CREATE TABLE ready (n UInt64) ENGINE = ReplicatedMergeTree('/ready', 'r') ORDER BY n",
			fmt.Sprintf(view, "of_events", "events"), fmt.Sprintf(view, "shared.of_events", "shared.events"),
			fmt.Sprintf(view, "of_nothing", "nothing"), fmt.Sprintf(view, "of_ready", "ready"))
		stop := write(n, "events", "shared.events", "nothing", "ready")

		t.Log("an insert that began before the fence")
		slow := make(chan error)
		go func() {
			_, err := n.Ask(0, "INSERT INTO slow SELECT sleepEachRow(1) FROM numbers(15) SETTINGS max_block_size = 1")
			slow <- err
		}()
		n.AwaitAnswer("1", "SELECT count() FROM system.processes WHERE startsWith(query, 'INSERT INTO slow')")
		n.Passes(job)
		require.NoError(t, <-slow)
		assert.Equal(t, "15", n.Query("SELECT count() FROM slow"))

		acknowledged := stop()
		for table, source := range map[string]string{
			"events": "events", "of_events": "events", "shared.events": "shared.events", "shared.of_events": "shared.events",
			"of_nothing": "nothing", "ready": "ready", "of_ready": "ready",
		} {
			assert.Equal(t, acknowledged[source], n.Query(written(table)), table)
		}
		assertConverted(t, n, 0)
	})
}
