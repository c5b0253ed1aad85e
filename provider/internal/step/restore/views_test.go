package restore_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestViewsWithParametersComeBack(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const databases = `{databases: [{name: plain}, {name: shared, engine: Replicated}]}`
		n.StartStore()
		n.Create(loopback.Store, hasKeeper, databases, backedUp)
		n.Query("CREATE TABLE default.rows ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(10)")
		for _, database := range []string{"plain", "shared"} {
			n.On(0, "CREATE VIEW "+database+".below AS SELECT n FROM default.rows WHERE n < {top:UInt64}",
				"CREATE VIEW "+database+".owned DEFINER = admin SQL SECURITY DEFINER AS SELECT n FROM default.rows WHERE n = {one:UInt64} COMMENT 'a (b)'",
				"CREATE VIEW "+database+".a_few AS SELECT n FROM "+database+".below(top = 4)",
				// A view outlives the table that it reads.
				"CREATE TABLE "+database+".gone (n UInt64) ENGINE = Null", "CREATE VIEW "+database+".stale AS SELECT n FROM "+database+".gone WHERE n = {one:UInt64}",
				"DROP TABLE "+database+".gone")
		}
		const views = "SELECT create_table_query FROM system.tables WHERE engine = 'View' AND database IN ('plain', 'shared') ORDER BY database, name"
		before := n.Query(views)
		n.BackUp()

		n.Wipe()
		n.Up(loopback.Store, hasKeeper, databases, restoring("latest"))
		n.Passes(job)
		assert.Equal(t, before, n.Query(views))
		for _, database := range []string{"plain", "shared"} {
			assert.Equal(t, "3", n.Query("SELECT sum(n) FROM "+database+".below(top = 3)"))
			assert.Equal(t, "6", n.Query("SELECT sum(n) FROM "+database+".a_few"))
		}
	})
}
