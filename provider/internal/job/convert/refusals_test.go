package convert_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestWhatWouldLoseRowsIsRefusedUntilItsRemedy(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n, two)
		refused := func(reason string) {
			t.Helper()
			n.Fails(preflight, "^replicateTables: "+reason)
			n.Fails(job, "^replicateTables: "+reason)
			assert.Equal(t, "0", n.Query("SELECT count() FROM system.tables WHERE"+users+"AND create_table_query LIKE '%pulumi%'"))
		}
		on(t, n, 0, events, totals, fill)
		on(t, n, 1, events, fill)
		refused(`default.events has separate rows on \S+0-0 and \S+0-1`)
		on(t, n, 0, "INSERT INTO events SELECT * FROM remote('chi-analytics-cluster-0-1', default.events, 'admin', 'password-of-analytics-user-admin')")
		on(t, n, 1, "TRUNCATE TABLE events")

		n.Query("ALTER TABLE events DETACH PARTITION ID 'all'")
		refused("default.events has detached parts")
		n.Query("ALTER TABLE events ATTACH PARTITION ID 'all'")

		n.Query("ALTER TABLE events DELETE WHERE throwIf(n = 5) SETTINGS mutations_sync = 0")
		n.AwaitAnswer("1", "SELECT count() FROM system.mutations WHERE latest_fail_reason != ''")
		refused("default.events has a mutation that keeps failing")
		n.Query("KILL MUTATION WHERE table = 'events'")

		n.Query("CREATE VIEW reader AS SELECT n FROM `" + n.Query("SELECT name FROM system.tables WHERE name LIKE '.inner%'") + "`")
		refused("default.reader names the inner table of default.totals")
		n.Query("DROP VIEW reader")

		on(t, n, 0, "SYSTEM STOP MERGES events", "ALTER TABLE events DELETE WHERE n < 50 SETTINGS mutations_sync = 0")
		n.Fails(job, "default.events has an unfinished mutation", loopback.With("TIMEOUT", "5"))

		n.Passes(preflight)
		n.Passes(job)
		assert.Equal(t, "100", synced(t, n, 1, "SELECT count() FROM events"))
	})
}

func TestRowsThatCannotBeReplicatedNeedTheToken(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n)
		on(t, n, 0, "CREATE TABLE a (n UInt8) ENGINE = Log", "CREATE TABLE b (n UInt8) ENGINE = Set", "CREATE TABLE c (n UInt8) ENGINE = Join(ANY, LEFT, n)",
			"CREATE TABLE d (n UInt8) ENGINE = TinyLog")
		render(n, two)
		n.Passes(preflight)
		on(t, n, 0, "INSERT INTO a VALUES (1)", "INSERT INTO b VALUES (1)", "INSERT INTO c VALUES (1)", "INSERT INTO d VALUES (1)")
		n.Fails(preflight, `default.a \(Log\), default.b \(Set\), default.c \(Join\), default.d \(TinyLog\), .*allowChanges: \["replicas:1->2"\]`)
		render(n, two, `{allowChanges: ["replicas:1->2"]}`)
		n.Passes(preflight)
	})
}

// meddling is a client that runs SQL once, before the first file of statements with that word.
func meddling(word, sql string) loopback.Option {
	return loopback.WithProgram("clickhouse-client", `case "$*" in *--queries-file*)
  if [ ! -f meddled ] && grep -q '`+word+`' statements.sql; then
    touch meddled && /usr/bin/clickhouse-client --host chi-analytics-cluster-0-0 --multiquery --query "`+sql+`" || exit
  fi ;;
esac
exec /usr/bin/clickhouse-client "$@"`)
}

func TestNoTableIsDroppedOrLeftClosedWithoutProof(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n)
		on(t, n, 0, events, fill)
		const slipIn = "ALTER TABLE events DROP CONSTRAINT pulumi_fence; INSERT INTO events VALUES (7); ALTER TABLE events ADD CONSTRAINT pulumi_fence CHECK 0"
		n.Fails(job, "could not copy the parts on .*, at default.events: .* take inserts again", meddling("REPLACE PARTITION", "ALTER TABLE events ADD COLUMN m UInt8"))
		on(t, n, 0, "ALTER TABLE events DROP COLUMN m", "INSERT INTO events VALUES (7)")

		t.Log("a row in a new part, which the copy was not planned with")
		on(t, n, 0, "CREATE TABLE empty AS events")
		n.Fails(job, "default.empty changed on .* take inserts again",
			meddling("REPLACE PARTITION", "ALTER TABLE empty ATTACH PARTITION ID 'all' FROM events"))
		assert.Equal(t, "0", n.Query("SELECT count() FROM system.tables WHERE"+users+"AND create_table_query LIKE '%pulumi%'"))

		t.Log("a row that comes after the proof")
		n.Fails(job, `default.events is converted, but .* the old table, default.pulumi_convert_\w+. Compare`, meddling("EXCHANGE", slipIn))
		old := n.Query("SELECT name FROM system.tables WHERE name = concat('pulumi_convert_', hex(sipHash128('events')))")
		assert.Equal(t, "102", n.Query("SELECT count() FROM "+old))
		on(t, n, 0, "INSERT INTO events VALUES (7)", "DROP TABLE "+old)
		n.Passes(job)
		assertConverted(t, n, 0)
		assert.Equal(t, "102", n.Query("SELECT count() FROM events"))
	})
}

func TestAJobThatIsEndedSaysHowToLiftTheFence(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		up(n)
		on(t, n, 0, events, fill)
		running := n.Start(job, meddling("REPLACE PARTITION", "SELECT sleepEachRow(1) FROM numbers(600) SETTINGS max_block_size = 1"))
		running.AwaitLog("copy the parts", 1)
		assert.Contains(t, running.Stop().Message, "DROP CONSTRAINT pulumi_fence")
		_, err := n.Ask(0, fill)
		require.ErrorContains(t, err, "pulumi_fence")

		on(t, n, 0, "ALTER TABLE events DROP CONSTRAINT pulumi_fence", "SYSTEM START MERGES", fill)
		n.Passes(job)
		assert.Equal(t, "200", n.Query("SELECT count() FROM events"))
	})
}
