package restore_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// In these tests the source and the new cluster share a Keeper. The source is the third host of the network, which
// the new cluster's two do not know of: see leaveSource.
const threeHosts = `{replicas: 3, keeper: {replicas: 1, version: "25.8.2"}}`

// odd is the name of a database, as SQL has it.
const odd = "`it's a \\`b\\`/{c} $(d)`"

func ask(t *testing.T, n *loopback.Network, host int, sql string) string {
	t.Helper()
	answer, err := n.Ask(host, sql)
	require.NoError(t, err, sql)
	return answer
}

// backUpSource runs statements on the source, and backs it up as the Job of a cluster with one host does.
func backUpSource(t *testing.T, n *loopback.Network, statements ...string) {
	n.StartStore()
	// The source's tables are on one host, which is no majority.
	n.Up(loopback.Store, threeHosts, backedUp, `{profiles: {default: {allow_experimental_database_replicated: 1, insert_quorum: 0}}}`)
	for _, statement := range statements {
		ask(t, n, 2, statement)
	}
	// The second builds on the first, which then holds every definition.
	for range 2 {
		n.BackUp(loopback.With("HOST", "chi-analytics-cluster-0-2"), loopback.With("CLUSTER", ""))
	}
}

// leaveSource makes the first two hosts a cluster of their own. The source keeps running.
func leaveSource(n *loopback.Network, restore string) {
	n.Cluster(loopback.Store, loopback.TwoReplicas, restore)
	n.Deliver()
	n.StartHosts(0, 1)
}

// askSource asks the host that is no longer in the cluster.
func askSource(n *loopback.Network, sql string) string {
	return n.Query("SELECT * FROM url('http://10.0.0.12:8123/?user=admin&password=password-of-analytics-user-admin&query=" +
		url.QueryEscape(sql) + "', LineAsString) FORMAT TSVRaw")
}

func TestReplicatedDataGetsPathsOfItsOwn(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		backUpSource(t, n,
			"CREATE DATABASE events ENGINE = Replicated('/clickhouse/source/databases/events', '{shard}', '{replica}') "+
				"SETTINGS collection_name = 'pulumi_cluster', max_broken_tables_ratio = 0.25 COMMENT 'it\\'s ours'",
			"CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree ORDER BY n",
			"CREATE MATERIALIZED VIEW events.copies ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT n FROM events.clicks",
			"INSERT INTO events.clicks VALUES (1), (2)",
			"CREATE DATABASE "+odd+" ENGINE = Replicated('/odd', '{shard}', '{replica}')",
			"CREATE TABLE "+odd+"."+odd+" (n Int) ENGINE = ReplicatedMergeTree ORDER BY n",
			"INSERT INTO "+odd+"."+odd+" VALUES (1), (2)",
			"CREATE TABLE by_uuid UUID '11111111-1111-4111-8111-111111111111' (n Int) "+
				"ENGINE = ReplicatedMergeTree('/tables/11111111-1111-4111-8111-111111111111', '{replica}') ORDER BY n",
			"INSERT INTO by_uuid VALUES (1), (2)")
		// An empty table is the one that RESTORE would write into.
		ask(t, n, 2, "TRUNCATE TABLE events.clicks")
		ask(t, n, 2, "TRUNCATE TABLE by_uuid")
		leaveSource(n, restoring("latest"))

		n.Passes(job)
		for host := range 2 {
			for _, table := range []string{"events.clicks", "events.copies", odd + "." + odd, "by_uuid"} {
				assert.Equal(t, "3", ask(t, n, host, "SELECT sum(n) FROM "+table), table)
			}
			assert.Regexp(t, `^Replicated\('/clickhouse/analytics/databases/events', '{shard}', '{replica}'\) SETTINGS .* 0.25, .*'pulumi_cluster' it's ours`,
				ask(t, n, host, "SELECT concat(engine_full, ' ', comment) FROM system.databases WHERE name = 'events' FORMAT TSVRaw"))
		}
		assert.Equal(t, "0\t0", askSource(n, "SELECT (SELECT count() FROM events.clicks) AS a, (SELECT count() FROM default.by_uuid) AS b"))
		assert.Equal(t, "1", askSource(n, "SELECT max(total_replicas) FROM system.replicas"))
		assert.Equal(t, "2", n.Query("SELECT count() FROM system.zookeeper WHERE path IN ('/clickhouse/source/databases/events/replicas', '/odd/replicas')"))
		assert.Equal(t, "2", n.Query("SELECT count() FROM clusterAllReplicas(events, system.one)"))
		assert.NotContains(t, n.Passes(job), "is restored")
	})
}

func TestATableThatWouldJoinItsSourceIsRefused(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		explicitly := map[string]string{loopback.Default: " SETTINGS database_replicated_allow_replicated_engine_arguments = 1"}[n.Version]
		backUpSource(t, n,
			"CREATE DATABASE shop",
			"CREATE TABLE shop.orders (n Int) ENGINE = ReplicatedMergeTree('/it\\'s/{shard}/{database}/{table}/', '{replica}') ORDER BY n",
			"INSERT INTO shop.orders VALUES (1), (2)",
			"CREATE DATABASE events ENGINE = Replicated('/source/events', '{shard}', '{replica}')",
			"CREATE TABLE events.clicks (n Int) ENGINE = ReplicatedMergeTree('/clicks/{shard}', '{replica}') ORDER BY n"+explicitly,
			"INSERT INTO events.clicks VALUES (1), (2)",
			"CREATE DATABASE twin ENGINE = Replicated('/clickhouse/analytics/databases/twin', '{shard}', '{replica}')")
		ask(t, n, 2, "TRUNCATE TABLE shop.orders")
		only := func(database string) string {
			return fmt.Sprintf(`{restore: {url: %q, databases: [%s]}}`, loopback.BucketURL+"/shards=9/obs/analytics", database)
		}
		leaveSource(n, only("shop"))
		n.Fails(job, `restore: shop.orders would join .* /it's/0/shop/orders/replicas/chi-analytics-cluster-0-2.*keeper.external.root`)
		n.Cluster(loopback.Store, loopback.TwoReplicas, only("events"))
		n.Fails(job, `restore: events.clicks would join`)
		n.Cluster(loopback.Store, loopback.TwoReplicas, only("twin"))
		n.Fails(job, `restore: twin would join`)
		assert.Equal(t, "0", n.Query("SELECT count() FROM system.databases WHERE name IN ('shop', 'events', 'twin')"))
		assert.Equal(t, "0", askSource(n, "SELECT count() FROM shop.orders"))

		// With no Keeper there is nothing to restore them into.
		n.Wipe()
		n.Up(loopback.Store, restoring("latest"))
		n.Fails(job, "Set keeper.enabled: true")

		// A Keeper of its own is the remedy.
		n.Wipe()
		n.Up(loopback.Store, loopback.TwoReplicas, restoring("latest"))
		n.Query("CREATE DATABASE events")
		n.Fails(job, "restore: on chi-analytics-cluster-0-0 the database events .* DROP DATABASE")
		n.Query("DROP DATABASE events SYNC")
		n.Passes(job)
		for host := range 2 {
			assert.Equal(t, "3\t3", ask(t, n, host, "SELECT (SELECT sum(n) FROM shop.orders), (SELECT sum(n) FROM events.clicks)"))
		}
	})
}
