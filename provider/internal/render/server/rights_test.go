package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const twoShards = `{shards: 2, replicas: 2, keeper: {replicas: 1, version: "25.8.2"}}`

// as returns a user's answer, or its error.
func as(n *loopback.Network, user string, host int, sql string) string {
	answer, err := n.AskAs(user, "password-of-analytics-user-"+user, host, sql)
	if err != nil {
		return err.Error()
	}
	return answer
}

func TestAUserHasWhatItsRolesAndGrantsGiveAndNoMore(t *testing.T) {
	const roles = `{roles: {select: {grants: [GRANT SELECT ON shop.*]}, writer: {grants: [GRANT INSERT ON shop.orders]}, idle: {}}}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		rights := func(user string) string {
			return n.Query(fmt.Sprintf(`SELECT arrayStringConcat(arraySort(groupArray(concat(toString(access_type), ' ', ifNull(database, '*'), '.', ifNull(table, '*')))), ', ')
				FROM system.grants WHERE user_name = '%[1]s' OR role_name IN (SELECT granted_role_name FROM system.role_grants WHERE user_name = '%[1]s')`, user))
		}
		n.Up(roles, `{users: [{name: both, roles: [select, writer, idle]}, {name: mixed, roles: [select], grants: [GRANT SHOW USERS ON *.*]}, {name: none, roles: []}]}`)
		n.Query("CREATE DATABASE shop")
		n.Query("CREATE TABLE shop.orders (n Int) ENGINE = Log")
		assert.Equal(t, "INSERT shop.orders, SELECT shop.*", rights("both"))
		assert.Equal(t, "SELECT shop.*, SHOW USERS *.*", rights("mixed"))
		assert.Empty(t, rights("none"))
		assert.Empty(t, as(n, "both", 0, "INSERT INTO shop.orders VALUES (1)"))
		assert.Equal(t, "1", as(n, "mixed", 0, "SELECT n FROM shop.orders"))
		assert.Contains(t, as(n, "mixed", 0, "INSERT INTO shop.orders VALUES (1)"), "ACCESS_DENIED")
		assert.Contains(t, as(n, "none", 0, "SELECT n FROM shop.orders"), "ACCESS_DENIED")

		t.Log("roles are taken away on the running server, by the time that verify passes")
		n.Cluster(roles, `{users: [{name: both, roles: [writer]}, {name: mixed, roles: []}]}`)
		n.Deliver()
		n.Passes("analytics-verify")
		assert.Equal(t, "INSERT shop.orders", rights("both"))
		for _, user := range []string{"both", "mixed"} {
			assert.Contains(t, as(n, user, 0, "SELECT n FROM shop.orders"), "ACCESS_DENIED")
		}
	})
}

func TestAFilterHoldsOnEachReplicaAndThroughADistributedTable(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(twoShards, `{roles: {reader: {grants: [GRANT SELECT ON default.*]}},
			users: [{name: north, roles: [reader], rowFilters: {default.sales: "region = 'north'"}}, {name: all, roles: [reader]}]}`)
		n.Query("CREATE TABLE sales ON CLUSTER cluster (region String) ENGINE = ReplicatedMergeTree ORDER BY region")
		n.Query("CREATE TABLE all_sales ON CLUSTER cluster AS sales ENGINE = Distributed(cluster, default, sales)")
		for _, host := range []int{0, 2} {
			_, err := n.Ask(host, "INSERT INTO sales VALUES ('north'), ('south'), ('east')")
			require.NoError(t, err)
		}
		n.AwaitReplicas()
		for host := range 4 {
			assert.Equal(t, "north", as(n, "north", host, "SELECT region FROM sales"))
			assert.Equal(t, "north\nnorth", as(n, "north", host, "SELECT region FROM all_sales"))
			assert.Equal(t, "2", as(n, "north", host, "SELECT count() FROM all_sales SETTINGS prefer_localhost_replica = 0"))
			assert.Equal(t, "6", as(n, "all", host, "SELECT count() FROM all_sales"))
		}
	})
}

func TestAFiltersTextAndItsTablesNameStayText(t *testing.T) {
	const table, value = "`a.b <&\"'>`", `</filter>]]>&amp; ${users} ü`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		filter := fmt.Sprintf(`{%q: %q, default.plain: "0"}`, "default."+table, "n < 2 AND text = '"+value+"' -- why\r\n")
		n.Cluster(`{users: [{name: own, rowFilters: ` + filter + `, grants: [GRANT ALL ON *.*]}]}`)
		n.Attached("ClickHouseUser", "app", `{password: password-of-analytics-user-app, grants: [GRANT ALL ON *.*], rowFilters: `+filter+`}`)
		n.Restart()
		n.Query("CREATE TABLE plain ENGINE = Log AS SELECT 1")
		n.Query("CREATE TABLE " + table + " (n Int, text String) ENGINE = MergeTree ORDER BY n")
		n.Query("INSERT INTO " + table + strings.ReplaceAll(" VALUES (0, 'other'), (1, '?'), (2, '?')", "?", value))
		for _, user := range []string{"own", "app"} {
			assert.Equal(t, "1", as(n, user, 0, "SELECT n FROM "+table))
			assert.Empty(t, as(n, user, 0, "SELECT * FROM plain"))
		}
	})
}
