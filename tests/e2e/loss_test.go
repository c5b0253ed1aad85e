package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnUpdateWithNoEditMendsEachLoss(t *testing.T) {
	slow(t)
	needsLab(t)
	t.Parallel()
	for name, lose := range map[string]func(*program){
		"a volume": func(p *program) { p.loseVolume(host(0)) },
		"Keeper":   func(p *program) { p.loseKeeper() },
		"both": func(p *program) {
			p.loseKeeper()
			p.loseVolume(host(0))
		},
		"a volume while the peer is long down": func(p *program) {
			p.stop(host(1))
			p.query(strings.Repeat("INSERT INTO kept VALUES (1000 + rand());", 20), "--host", host(0), "--multiquery")
			p.awaitAnswer("1", "SELECT max(value) FROM system.zookeeper WHERE name = 'is_lost' AND path IN "+
				"(SELECT concat(zookeeper_path, '/replicas/"+host(1)+"') FROM system.replicas WHERE table = 'kept')", "--host", host(0))
			p.query("OPTIMIZE TABLE kept FINAL SETTINGS alter_sync = 1", "--host", host(0))
			p.loseVolume(host(0))
			p.kubectl("scale", "statefulset", host(1), "--replicas", "1")
			p.awaitAnswer("clone", "SELECT any(reason) FROM system.detached_parts", "--host", host(1))
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, databases: [{name: events, engine: Replicated}]}`)
			p.cluster.Set(quickProbes)
			p.ready()
			// With these settings Keeper gives up on a replica after a few inserts, and not after a thousand.
			p.query("CREATE TABLE kept ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n SETTINGS max_replicated_logs_to_keep = 8, " +
				"min_replicated_logs_to_keep = 4, cleanup_delay_period = 1, max_cleanup_delay_period = 2, cleanup_delay_period_random_add = 0")
			p.query("CREATE TABLE events.clicks (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
			p.query("CREATE USER limited IDENTIFIED BY 'limited'; GRANT SELECT ON default.kept TO limited; CREATE ROW POLICY few ON kept USING n < 10 TO limited", "--multiquery")
			for _, table := range []string{"kept", "events.clicks", "kept", "events.clicks"} {
				p.query("INSERT INTO " + table + " SETTINGS insert_quorum = 2, insert_deduplicate = 0 SELECT * FROM numbers(500)")
			}
			for replica := range 2 {
				p.kubectl("exec", host(replica)+"-0", "--", "sh", "-c", "until grep -qs few /var/lib/clickhouse/pulumi-sql-users.txt; do sleep 1; done")
			}

			lose(p)
			p.ready()
			assert.Equal(t, []string{host(0), host(1)}, p.serving())
			p.query("CREATE TABLE later ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n", "--distributed_ddl_task_timeout", "30")
			p.query("ALTER TABLE events.clicks ADD COLUMN added UInt8", "--distributed_ddl_task_timeout", "30")
			for replica := range 2 {
				p.query(fmt.Sprintf("INSERT INTO later SETTINGS insert_quorum = 2 VALUES (%d)", replica), "--host", host(replica))
				assert.Equal(t, "1000\t1000", p.query("SELECT (SELECT countIf(n < 500) FROM kept), (SELECT count(added) FROM events.clicks)", "--host", host(replica)))
				assert.Equal(t, "20", p.query("SELECT count() FROM kept", "--host", host(replica), "--user", "limited", "--password", "limited"))
			}
			p.Run("up", "--yes", "--expect-no-changes")
		})
	}
}
