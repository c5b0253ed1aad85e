package restore_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestWhatSQLMadeBesideTablesIsRestored(t *testing.T) {
	const (
		declared = `{users: [{name: declared, grants: ["GRANT SELECT ON shop.*"]}]}`
		inKeeper = `{replicateSqlUsers: true}`
	)
	for name, c := range map[string]struct {
		source, target, onCluster, only string
		hosts                           int
	}{
		"one host":                  {`{}`, `{}`, "", "", 1},
		"from one host to two":      {`{}`, loopback.TwoReplicas, "", ", databases: [shop]", 2},
		"two hosts, kept by Keeper": {loopback.TwoReplicas, loopback.TwoReplicas, " ON CLUSTER cluster", "", 2},
	} {
		t.Run(name, func(t *testing.T) {
			if c.hosts > 1 {
				loopback.Slow(t)
			}
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				storage := map[bool]string{true: inKeeper, false: `{}`}[c.onCluster != ""]
				n.StartStore()
				n.Up(loopback.Store, c.source, loopback.PlainTables, storage, declared, weekly)
				for _, statement := range []string{
					"CREATE DATABASE shop" + c.onCluster,
					"CREATE FUNCTION twice" + c.onCluster + " AS x -> 2 * x",
					"CREATE TABLE shop.orders" + c.onCluster + " ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(100)",
					"CREATE ROLE readers", "GRANT SELECT ON shop.* TO readers",
					"CREATE USER made IDENTIFIED BY 'its password' DEFAULT ROLE readers",
					"CREATE SETTINGS PROFILE modest SETTINGS max_threads = 3 TO made",
					"CREATE QUOTA hourly FOR INTERVAL 1 hour MAX queries = 99 TO made",
					"CREATE ROW POLICY few ON shop.orders USING number < 10 TO declared, readers",
				} {
					n.Query(statement)
				}
				n.BackUp()
				n.BackUp()

				restore := `{restore: {url: "` + loopback.BucketURL + `/shards=9/obs/analytics"` + c.only + `}}`
				n.Wipe()
				n.Up(loopback.Store, c.target, storage, restore)
				n.Fails(job, "refers to the user declared, which this cluster lacks")
				n.Up(loopback.Store, c.target, storage, restore, declared)
				n.Passes(job)
				if c.hosts == 1 {
					t.Log("the user moves from users to a ClickHouseUser, so it is absent for a while")
					for count, users := range []string{`{}`, declared} {
						n.Cluster(loopback.Store, restore, users)
						n.Deliver()
						n.AwaitAnswer(strconv.Itoa(count), "SELECT count() FROM system.users WHERE name = 'declared'")
					}
				}
				for host := range c.hosts {
					for user, password := range map[string]string{"made": "its password", "declared": "password-of-analytics-user-declared"} {
						answer, err := n.AskAs(user, password, host, "SELECT twice(count()) FROM shop.orders")
						require.NoError(t, err)
						assert.Equal(t, "20", answer, user)
					}
					answer, err := n.AskAs("made", "its password", host, "SELECT getSetting('max_threads')")
					require.NoError(t, err)
					assert.Equal(t, "3", answer)
					assert.Equal(t, "['made']", ask(t, n, host, "SELECT apply_to_list FROM system.quotas WHERE name = 'hourly'"))
				}
			})
		})
	}
}
