package convert_test

import (
	_ "embed"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	events = "CREATE TABLE events (n UInt64) ENGINE = MergeTree ORDER BY n"
	totals = "CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY n AS SELECT n, count() AS c FROM events GROUP BY n"
	fill   = "INSERT INTO events SELECT * FROM numbers(100)"
	counts = "SELECT count(), (SELECT sum(c) FROM totals) FROM events"
)

//go:embed testdata/definitions.sql
var definitions string

func TestJob_ATableAndItsViewKeepTheirRows(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n)
		on(t, n, 0, events, totals, "SYSTEM STOP MERGES", fill, fill)
		n.BreakEachCheck(preflight, nil)
		n.BreakEachCheck(job, nil)
		assertConverted(t, n, 0)
		assert.Equal(t, "201\t201", on(t, n, 0, "INSERT INTO events VALUES (7)", counts))
	})
}

func TestAHostThatStartedWithoutKeeperIsRestartedAndConverted(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		on(t, n, 0, events, totals, fill)
		render(n)
		assert.NotContains(t, n.Fails(job, "0-0 cannot reach Keeper", loopback.With("TIMEOUT", "5")), "restart", "it would come back as it was")

		n.StartKeeper()
		n.Deliver()
		running := n.Start(job)
		running.AwaitLog("0-0: restart", 1)
		require.Eventually(t, func() bool { return strings.Contains(n.ServerLog(), "shutting down") }, patience, poll)
		n.Restart()
		result := running.Wait()
		require.True(t, result.Passed, result.Log)
		assertConverted(t, n, 0)
		assert.Equal(t, "101\t101", on(t, n, 0, "INSERT INTO events VALUES (7)", counts))
	})
}

func TestEveryDefinitionSurvivesAndCanBeCopiedToANewReplica(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		up(n, two, loopback.Store, `{storage: {mode: tiered, size: 1Gi, cache: {size: 100Mi}}, serverSettings: {max_table_size_to_drop: 1, max_partition_size_to_drop: 1, rollup/default/function: max}}`,
			`{admin: {settings: {allow_suspicious_low_cardinality_types: 1}}}`)
		for statement := range strings.SplitSeq(strings.TrimSpace(definitions), ";\n") {
			on(t, n, 0, statement)
		}
		policy, disk, _ := strings.Cut(n.Query("SELECT policy_name, disks[1] FROM system.storage_policies WHERE volume_priority = 2"), "\t")
		on(t, n, 0, "CREATE TABLE cold (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS storage_policy = '"+policy+"'", "INSERT INTO cold VALUES (5)",
			"ALTER TABLE cold MOVE PARTITION ID 'all' TO DISK '"+disk+"'")
		n.Query("ALTER TABLE `.inner_id." + n.Query("SELECT uuid FROM system.tables WHERE name = 'altered'") + "` ADD INDEX by_n n TYPE minmax GRANULARITY 1")
		const shown = "SELECT create_table_query FROM system.tables WHERE" + users + "AND name != 'altered' ORDER BY 1 FORMAT TSVRaw"
		content := contentQuery(t, n)
		before, rows := n.Query(shown), n.Query(content)

		n.Passes(preflight)
		n.Passes(job)
		assertConverted(t, n, 0)
		assert.ElementsMatch(t, asPlain(before), asPlain(n.Query(shown)))
		assert.Contains(t, n.Query("SHOW CREATE altered"), "INDEX by_n", "the view's definition follows its inner table's")
		assert.Equal(t, rows, n.Query(content))
		assert.Equal(t, disk, n.Query("SELECT disk_name FROM system.parts WHERE table = 'cold' AND active"))

		t.Log("a new replica is made from SHOW CREATE")
		on(t, n, 1, "CREATE DATABASE `it's a \\`db\\``")
		for statement := range strings.SplitSeq(n.Query("SELECT create_table_query FROM system.tables WHERE"+users+"AND name NOT LIKE '.inner%' "+
			"ORDER BY engine LIKE '%View', engine = 'Dictionary' SETTINGS show_table_uuid_in_table_create_query_if_not_nil = 1 FORMAT TSVRaw"), "\n") {
			on(t, n, 1, statement)
		}
		assert.Equal(t, rows, synced(t, n, 1, content))

		const fed = "SELECT (SELECT count() FROM totals WHERE n >= 500), (SELECT count() FROM second WHERE n >= 500)"
		assert.Equal(t, "1\t1", on(t, n, 0, "INSERT INTO events VALUES (500)", fed))
		n.Restart()
		n.AwaitAnswer("0", "SELECT sum(is_readonly) FROM system.replicas")
		assert.Equal(t, "2\t2", on(t, n, 0, "INSERT INTO events VALUES (501)", fed))
		assert.Equal(t, "1", n.Query("SELECT dictHas('lookup', 501)"))
	})
}

// contentQuery returns a query for a digest of each table's rows.
func contentQuery(t *testing.T, n *loopback.Network) string {
	return on(t, n, 0, `SELECT concat('SELECT * FROM (', arrayStringConcat(groupArray(
		format('SELECT {}, count(), sum(cityHash64(toString(tuple(*)))) FROM {}', toString(cityHash64(name)), `+title+`)),
		' UNION ALL '), ') ORDER BY 1') FROM system.tables WHERE`+users+`AND name NOT LIKE '.inner%' AND engine != 'Dictionary' FORMAT TSVRaw`)
}

// asPlain takes out of definitions what a conversion may change.
func asPlain(definitions string) []string {
	return strings.Split(regexp.MustCompile(`Replicated|'/clickhouse/tables/[^']*', '\{replica\}'(, )?|[()]|inner_id\.[0-9a-f-]+`).ReplaceAllString(definitions, ""), "\n")
}
