package convert_test

import (
	_ "embed"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

//go:embed testdata/definitions.sql
var definitions string

func TestATableAndItsViewKeepTheirRowsAndALaterTableNeedsNoEdit(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n)
		n.On(0, events, totals, "SYSTEM STOP MERGES", fill, fill)
		assert.Contains(t, n.Preview(), "for a moment for each of default.events and default.totals")
		n.Passes(mend)
		assertConverted(t, n, 0)
		assert.Equal(t, "201\t201", n.On(0, "INSERT INTO events VALUES (7)", counts))

		n.Query("CREATE TABLE later ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		assert.Contains(t, n.Preview(), "for each of default.later, while it is converted")
		assert.Empty(t, n.Update())
		assertConverted(t, n, 0)
		assert.Equal(t, "1", n.Query("SELECT count() FROM later"))
	})
}

func TestAHostThatStartedWithoutKeeperIsRestartedAndConverted(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Create()
		n.On(0, events, totals, fill)
		// The operator starts the new replica first, and would restart the old one only once that is ready.
		n.Cluster(hasKeeper, converts, two)
		n.StartKeeper()
		n.Deliver()
		n.StartHosts(1)
		n.Passes(mend)
		assertConverted(t, n, 0)
		n.Query("INSERT INTO events VALUES (7)")
		n.OnEach("101\t101", counts)
		assert.NotContains(t, n.Passes("analytics-close-keeper"), "another cluster shares it", "the old server has made a queue of its own")
	})
}

func TestEveryDefinitionSurvivesAndReachesANewReplica(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		inputs := []string{hasKeeper, converts, loopback.Store, `{admin: {settings: {allow_suspicious_low_cardinality_types: 1}}}`,
			`{storage: {mode: tiered, size: 1Gi, cache: {size: 100Mi}}, serverSettings: {max_table_size_to_drop: 1, max_partition_size_to_drop: 1, rollup/default/function: max}}`}
		n.Create(inputs...)
		n.On(0, strings.Split(strings.TrimSpace(definitions), ";\n")...)
		policy, disk, _ := strings.Cut(n.Query("SELECT policy_name, disks[1] FROM system.storage_policies WHERE volume_priority = 2"), "\t")
		n.On(0, "CREATE TABLE cold (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS storage_policy = '"+policy+"'", "INSERT INTO cold VALUES (5)",
			"ALTER TABLE cold MOVE PARTITION ID 'all' TO DISK '"+disk+"'")
		n.Query("ALTER TABLE `.inner_id." + n.Query("SELECT uuid FROM system.tables WHERE name = 'altered'") + "` ADD INDEX by_n n TYPE minmax GRANULARITY 1")
		const shown = "SELECT create_table_query FROM system.tables WHERE" + loopback.UsersOwn + "AND name != 'altered' ORDER BY 1 FORMAT TSVRaw"
		before, rows := n.Query(shown), n.Contents(0)

		n.Update(append(inputs, `{replicas: 2}`)...)
		for host := range 2 {
			assertConverted(t, n, host)
			assert.ElementsMatch(t, asPlain(before), asPlain(n.On(host, shown)))
			assert.Contains(t, n.On(host, "SHOW CREATE altered"), "INDEX by_n", "the view's definition follows its inner table's")
			assert.Equal(t, rows, n.Contents(host))
		}
		assert.Equal(t, disk, n.Query("SELECT disk_name FROM system.parts WHERE table = 'cold' AND active"))
		assert.Equal(t, "a secret", n.On(1, "INSERT INTO sealed (n, clear) VALUES (2, 'a secret')", "SELECT DISTINCT decrypt('aes-128-ofb', hidden, 'sixteen letters!') FROM sealed"))

		const fed = "SELECT (SELECT count() FROM totals WHERE n >= 500), (SELECT count() FROM second WHERE n >= 500)"
		assert.Equal(t, "1\t1", n.On(0, "INSERT INTO events VALUES (500)", fed))
		n.Restart()
		n.AwaitAnswer("0", "SELECT sum(is_readonly) FROM system.replicas")
		assert.Equal(t, "2\t2", n.On(0, "INSERT INTO events VALUES (501)", fed))
		assert.Equal(t, "1", n.Query("SELECT dictHas('lookup', 501)"))
	})
}

// asPlain takes out of definitions what a conversion may change.
func asPlain(definitions string) []string {
	return strings.Split(regexp.MustCompile(`Replicated|'/clickhouse/tables/[^']*', '\{replica\}'(, )?| defaultValueOfTypeName\('String'\)|[()]|inner_id\.[0-9a-f-]+`).ReplaceAllString(definitions, ""), "\n")
}

func TestANewReplicaHasEveryViewAndRunsNoScheduleTwice(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const refreshes = `{admin: {settings: {allow_experimental_refreshable_materialized_view: 1}}}`
		create(n, refreshes)
		n.On(0, events, "CREATE TABLE tally (c UInt64, top UInt64) ENGINE = MergeTree ORDER BY c",
			"CREATE MATERIALIZED VIEW to_tally TO tally AS SELECT count() AS c, max(n) AS top FROM events", "ALTER TABLE tally DROP COLUMN top", fill,
			"CREATE TABLE slow ENGINE = MergeTree ORDER BY n SETTINGS max_replicated_fetches_network_bandwidth = 200000 AS SELECT rand64() AS n FROM numbers(100000)",
			"CREATE MATERIALIZED VIEW size REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY c AS SELECT count() AS c FROM slow",
			"CREATE DATABASE pulumi_audit", "CREATE TABLE pulumi_audit.entries ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.AwaitAnswer("100000", "SELECT c FROM size")
		// The older version cannot append.
		appends := n.Version != loopback.Older
		if appends {
			n.On(0, "CREATE TABLE history (c UInt64) ENGINE = MergeTree ORDER BY c",
				"CREATE MATERIALIZED VIEW to_history REFRESH EVERY 1 YEAR APPEND TO history AS SELECT count() AS c FROM events")
			n.AwaitAnswer("100", "SELECT c FROM history")
		}

		if appends {
			// Each refresh makes a plain table, which this version checks its definer's rights for.
			n.Cluster(hasKeeper, converts, refreshes, `{replicas: 2}`)
			assert.Regexp(t, `0-1 cannot refresh default.size \(Code: 497\).* set allowUnreplicatedTables: true`, n.TryUpdate().Message)

			t.Log("the files with that remedy arrive only after the next refresh has failed too")
			n.Cluster(hasKeeper, converts, refreshes, two)
			var kubelet sync.WaitGroup
			defer kubelet.Wait()
			n.Passes(mend, loopback.Before("SYSTEM REFRESH VIEW", func() {
				kubelet.Go(func() {
					time.Sleep(2 * time.Second)
					n.Deliver()
				})
			}))
			kubelet.Wait()
		}
		warnings := strings.Join(n.Update(hasKeeper, converts, refreshes, two), "\n")
		assert.Equal(t, appends, strings.Contains(warnings, "default.to_history adds rows on a schedule, and runs on chi-analytics-cluster-0-0 alone"), warnings)
		n.On(1, "INSERT INTO events SELECT number + 100 FROM numbers(50)")
		n.OnEach("150\t150\t100000\t1", "SELECT (SELECT count() FROM events), (SELECT sum(c) FROM tally), (SELECT c FROM size), (SELECT count() FROM pulumi_audit.entries)")
		if appends {
			n.OnEach("100", "SELECT DISTINCT c FROM history")
			assert.Equal(t, "1", n.Query("SELECT count() FROM clusterAllReplicas(cluster, system.view_refreshes) WHERE view = 'to_history'"))
		}
	})
}

func TestAFullVolumeLosesNoRowAndKeepsANewReplicaOut(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(hasKeeper, converts, `{replicas: 2}`)
		n.LimitVolume(0, "64m")
		create(n)
		n.On(0, "CREATE TABLE events (n UInt64) ENGINE = MergeTree PARTITION BY n % 4 ORDER BY n", fill)
		for _, moment := range []string{"REPLACE PARTITION", "EXCHANGE"} {
			var free func()
			// A rename may need no space.
			if result := n.Run(mend, loopback.Within(15), loopback.Before(moment, func() { free = n.FillVolume(0) })); !result.Passed {
				assert.Contains(t, result.Message, "Its volume is full")
			}
			assert.Equal(t, "100", n.Query("SELECT count() FROM events"))
			if free != nil {
				free()
			}
		}
		n.Passes(mend)
		assertConverted(t, n, 0)
		n.Query("INSERT INTO events SELECT rand64() FROM numbers(400000)")

		n.Cluster(hasKeeper, converts, `{replicas: 2}`)
		n.LimitVolume(1, "64m")
		n.Operate()
		free := n.FillVolume(1)
		n.Fails(mend, "Its volume is full", loopback.Within(10))
		assert.False(t, n.Probe(1).Passed)
		free()
		n.Update()
		n.OnEach("400100", "SELECT count() FROM events")

		t.Log("a replica with a full volume is removed, or the update says why not")
		free = n.FillVolume(1)
		n.Cluster(hasKeeper)
		if result := n.Run(loopback.Retire, loopback.Within(30)); !result.Passed {
			assert.Contains(t, result.Message, "Its volume is full")
		}
		free()
		n.Update()
		n.OnEach("400100", "SELECT count() FROM events")
	})
}

func TestNoAcknowledgedInsertIsLostAndALongOneHoldsUpNoOtherTable(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, shared)
		view := func(name, source string) string {
			return "CREATE MATERIALIZED VIEW " + name + " ENGINE = MergeTree ORDER BY n AS SELECT n FROM " + source
		}
		n.On(0, events, inShared(events), "CREATE TABLE held AS events",
			"CREATE TABLE nothing (n UInt64) ENGINE = Null", "CREATE TABLE ready (n UInt64) ENGINE = ReplicatedMergeTree('/ready', 'r') ORDER BY n",
			view("of_events", "events"), view("shared.of_events", "shared.events"), view("of_nothing", "nothing"), view("of_ready", "ready"))
		stop := n.Write(20*time.Millisecond, "events", "shared.events", "nothing", "ready")

		long := make(chan error, 1)
		go func() {
			_, err := n.Ask(0, "INSERT INTO held SELECT sleepEachRow(1) FROM numbers(20) SETTINGS max_block_size = 1")
			long <- err
		}()
		const isRunning = "SELECT count() FROM system.processes WHERE startsWith(query, 'INSERT INTO held')"
		n.AwaitAnswer("1", isRunning)
		ended := make(chan loopback.Result, 1)
		go func() { ended <- n.Run(mend) }()
		n.AwaitAnswer("['ReplicatedMergeTree']", "SELECT groupArray(engine) FROM system.tables WHERE database = 'default' AND name = 'events' AND create_table_query NOT LIKE '%pulumi_fence%'")
		assert.Equal(t, "1", n.On(0, "INSERT INTO events VALUES (7)", isRunning), "one table is done while the other is waited for")
		result := <-ended
		require.True(t, result.Passed, result.Log)
		require.NoError(t, <-long)
		assert.Equal(t, "20", n.Query("SELECT count() FROM held"))

		written := stop()
		for table, source := range map[string]string{
			"events": "events", "of_events": "events", "shared.events": "shared.events", "shared.of_events": "shared.events",
			"of_nothing": "nothing", "ready": "ready", "of_ready": "ready",
		} {
			assert.Equal(t, written[source].Acknowledged, n.Query(loopback.WrittenTo(table)), table)
		}
		assertConverted(t, n, 0)
	})
}
