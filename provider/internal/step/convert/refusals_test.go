package convert_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestWhatWouldLoseRowsIsRefusedUntilItsRemedy(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n, two)
		n.On(0, events, totals, fill)
		n.On(1, events, fill)
		refuses(t, n, `default.events has separate rows on \S+0-0 and \S+0-1`)
		n.On(0, "INSERT INTO events SELECT * FROM remote('chi-analytics-cluster-0-1', default.events, 'admin', 'password-of-analytics-user-admin')")
		n.On(1, "TRUNCATE TABLE events")

		n.Query("ALTER TABLE events DETACH PARTITION ID 'all'")
		refuses(t, n, "default.events has detached parts")
		n.Query("ALTER TABLE events ATTACH PARTITION ID 'all'")

		n.Query("ALTER TABLE events DELETE WHERE throwIf(n = 5) SETTINGS mutations_sync = 0")
		n.AwaitAnswer("1", "SELECT count() FROM system.mutations WHERE latest_fail_reason != ''")
		refuses(t, n, "default.events has a mutation that keeps failing")
		n.Query("KILL MUTATION WHERE table = 'events'")

		n.Query("CREATE VIEW reader AS SELECT n FROM " + n.Tables(0, "name LIKE '.inner%'")[0])
		refuses(t, n, "default.reader names the inner table of default.totals")
		n.Query("DROP VIEW reader")

		n.On(0, "SYSTEM STOP MERGES events", "ALTER TABLE events DELETE WHERE n < 50 SETTINGS mutations_sync = 0")
		n.Fails(mend, "default.events has an unfinished mutation", loopback.Within(5))
		n.Query("SYSTEM START MERGES events")

		n.Passes(mend)
		n.OnEach("100", "SELECT count() FROM events")
	})
}

func TestATableThatWouldBeBrokenByItsConversionIsRefusedUntilItsRemedy(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n)
		replace := func(table, definition string) {
			n.On(0, "CREATE TABLE next "+definition, "INSERT INTO next SELECT * FROM "+table, "EXCHANGE TABLES next AND "+table, "DROP TABLE next SYNC")
		}
		n.On(0, "CREATE TABLE ancient (d Date, n UInt64) ENGINE = MergeTree(d, n, 8192) COMMENT 'old' SETTINGS allow_deprecated_syntax_for_merge_tree = 1", "INSERT INTO ancient VALUES (1, 1)")
		refuses(t, n, "default.ancient has the syntax from before 2018")
		replace("ancient", "(d Date, n UInt64) ENGINE = MergeTree ORDER BY n")
		n.Passes(mend)
		assert.Equal(t, "1", n.Query("SELECT count() FROM ancient"))
		// The older version has no lightweight UPDATE, and takes the settings all the same.
		const numbered = "(n UInt64, mark UInt8) ENGINE = MergeTree ORDER BY n SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1"
		n.On(0, "CREATE TABLE numbered "+numbered, "INSERT INTO numbered VALUES (1, 0)", "INSERT INTO numbered VALUES (2, 0)", "OPTIMIZE TABLE numbered FINAL")
		refuses(t, n, "default.numbered has enable_block_offset_column")
		replace("numbered", strings.Replace(numbered, "MergeTree", "ReplicatedMergeTree('/numbered', '{replica}')", 1))
		n.Passes(mend)
		if n.Version != loopback.Older {
			assert.Equal(t, "[3]", n.On(0, "INSERT INTO numbered VALUES (3, 0)", "ALTER TABLE numbered MODIFY SETTING apply_patches_on_merge = 0",
				"UPDATE numbered SET mark = 1 WHERE n = 3 SETTINGS allow_experimental_lightweight_update = 1", "OPTIMIZE TABLE numbered FINAL", "SELECT groupArray(n) FROM numbered WHERE mark"))
		}
	})
}

func TestAWriterThatWouldNotHearOfARefusalStopsTheConversion(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n)
		n.On(0, events, "INSERT INTO events SETTINGS async_insert = 1, wait_for_async_insert = 1 VALUES (1)")
		n.Passes(mend)

		n.On(0, "CREATE TABLE hasty (n UInt64) ENGINE = MergeTree ORDER BY n", "INSERT INTO hasty SETTINGS async_insert = 1, wait_for_async_insert = 0 VALUES (1)")
		refuses(t, n, "within the last minute, the user admin has inserted on .* with wait_for_async_insert = 0")
		n.AwaitAnswer("0", "SELECT count() FROM system.query_log WHERE event_time > now() - 61 AND startsWith(query, 'INSERT INTO hasty')")
		n.Passes(mend)
		assertConverted(t, n, 0)
		assert.Equal(t, "1", n.Query("SELECT count() FROM hasty"))
	})
}

func TestRowsThatCannotBeReplicatedNeedTheToken(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n)
		n.On(0, "CREATE TABLE a (n UInt8) ENGINE = Log", "CREATE TABLE b (n UInt8) ENGINE = Set", "CREATE TABLE c (n UInt8) ENGINE = Join(ANY, LEFT, n)",
			"CREATE TABLE d (n UInt8) ENGINE = TinyLog")
		assert.NotContains(t, n.Preview(hasKeeper, converts, two), "cannot replicate")
		n.On(0, "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)", "INSERT INTO c VALUES (1)", "INSERT INTO d VALUES (1)")
		assert.Regexp(t, `default.a \(Log\), default.b \(Set\), default.c \(Join\) and default.d \(TinyLog\), .*allowChanges: \["replicas:1->2"\]`, n.Preview(hasKeeper, converts, two))
		assert.NotRegexp(t, "error|cannot replicate", n.Preview(hasKeeper, converts, two, `{allowChanges: ["replicas:1->2"]}`))
	})
}

func TestNoTableIsDroppedOrLeftClosedWithoutProof(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		create(n)
		n.On(0, events, fill)
		n.Fails(mend, "Could not copy the parts of default.events on .* take inserts again", meddle(t, n, "REPLACE PARTITION", "ALTER TABLE events ADD COLUMN m UInt8"))
		assert.Equal(t, "0", n.On(0, "ALTER TABLE events DROP COLUMN m", "INSERT INTO events VALUES (7)", ours))

		t.Log("a row that comes after the proof")
		n.Fails(mend, `default.events is converted, but .* the old table, default.pulumi_convert_\w+. Compare`,
			meddle(t, n, "EXCHANGE", "ALTER TABLE events DROP CONSTRAINT pulumi_fence", "INSERT INTO events VALUES (8)"))
		old := n.Tables(0, "name LIKE 'pulumi%'")[0]
		assert.Equal(t, "102", n.Query("SELECT count() FROM "+old))
		n.On(0, "INSERT INTO events SELECT * FROM "+old+" WHERE n = 8 LIMIT 1", "DROP TABLE "+old)
		n.Passes(mend)
		assert.Equal(t, "102\t0", n.Query("SELECT count(), ("+ours+") FROM events"))

		t.Log("a part that passes the fence")
		n.Query("CREATE TABLE empty (n UInt64) ENGINE = MergeTree ORDER BY n")
		n.Query("CREATE TABLE giver ENGINE = MergeTree ORDER BY n AS SELECT toUInt64(1) AS n")
		n.Passes(mend, meddle(t, n, "ADD CONSTRAINT", "ALTER TABLE empty ATTACH PARTITION ID 'all' FROM giver"))
		assert.Equal(t, "1", n.Query("SELECT count() FROM empty"))
	})
}
