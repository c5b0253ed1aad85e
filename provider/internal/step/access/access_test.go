// Package access_test has the Step access move the users of real servers to Keeper.
package access_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	step       = loopback.Access
	replicated = `{replicateSqlUsers: true}`
	apart      = `{replicateSqlUsers: false}`
	// With these, SHOW prints password hashes.
	showsHashes = `{serverSettings: {display_secrets_in_show_and_select: 1}, profiles: {default: {format_display_secrets_in_show_and_select: 1}}}`
	hash        = "5e884898da28047151d0e56f8dc6292773603d0d6aabbdd62a11ef721d1542d8"
	identified  = " IDENTIFIED WITH sha256_hash BY '" + hash + "'"
	// odd is a name, as SQL has it.
	odd = "`it's \\`a\\` $(b), \\\\ TO c`"
)

// on runs statements on some hosts, so each gives what it makes another id.
func on(t *testing.T, n *loopback.Network, hosts []int, statements ...string) {
	t.Helper()
	for _, host := range hosts {
		for _, statement := range statements {
			_, err := n.Ask(host, statement)
			require.NoError(t, err, statement)
		}
	}
}

var first, second, both = []int{0}, []int{1}, []int{0, 1}

func upWithRows(t *testing.T, n *loopback.Network) {
	n.Up(loopback.TwoReplicas, loopback.PlainTables, showsHashes, apart)
	on(t, n, both, "CREATE TABLE t ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(100)")
}

// rowsOf is how many rows a user sees on a host, or why it sees none.
func rowsOf(n *loopback.Network, host int, user string) string {
	answer, err := n.Ask(0, fmt.Sprintf("SELECT uniqExact(n) FROM url('http://10.0.0.%d:8123/?query=SELECT+n+FROM+default.t', TSV, 'n UInt64', "+
		"headers('X-ClickHouse-User' = '%s', 'X-ClickHouse-Key' = 'password')) SETTINGS http_max_tries = 1", 10+host, user))
	if err != nil {
		return err.Error()
	}
	return answer
}

func assertAllInKeeper(t *testing.T, n *loopback.Network) {
	t.Helper()
	const show = "SHOW ACCESS SETTINGS format_display_secrets_in_show_and_select = 0"
	other, err := n.Ask(1, show)
	require.NoError(t, err)
	assert.Equal(t, n.Query(show), other)
	assert.NotContains(t, other, "pulumi_moving")
	for _, table := range strings.Fields("users roles row_policies quotas settings_profiles") {
		assert.Equal(t, "0", n.Query("SELECT count() FROM clusterAllReplicas(cluster, system."+table+") WHERE storage = 'local_directory'"), table)
	}
}

func TestWhatSQLMadeMovesToKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const oneHost = `{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`
		n.Up(oneHost, apart)
		n.Query("CREATE ROW POLICY few ON default.t USING 0 TO ALL")
		n.Up(oneHost, replicated)
		n.Passes(step)
		assert.Equal(t, "few\treplicated", n.Query("SELECT short_name, storage FROM system.row_policies"))
	})
}

func TestAlikeCopiesBecomeOneAndKeepTheirReferences(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		upWithRows(t, n)
		on(t, n, both,
			"CREATE SETTINGS PROFILE small SETTINGS max_threads = 3",
			"CREATE ROLE "+odd, "GRANT SELECT ON default.* TO "+odd,
			"CREATE USER ann"+identified+" DEFAULT ROLE "+odd+" SETTINGS PROFILE small",
			"CREATE VIEW anns DEFINER = ann SQL SECURITY DEFINER AS SELECT n FROM t")
		on(t, n, second,
			"CREATE ROW POLICY "+odd+" ON default.t USING n IN (SELECT arrayJoin(range(10))) TO ann",
			"CREATE QUOTA hourly FOR INTERVAL 1 hour MAX queries = 1000 TO "+odd,
			"CREATE USER bob"+identified+" DEFAULT ROLE "+odd+" SETTINGS PROFILE small GRANTEES ann")
		on(t, n, first, "CREATE USER cy"+identified, "GRANT SELECT ON default.t TO cy", "CREATE ROW POLICY few ON default.t USING n < 5 TO cy")
		n.Up(loopback.TwoReplicas, showsHashes, replicated)
		// This one is in Keeper from the start, and refers to the second host's ann.
		on(t, n, second, "CREATE ROW POLICY even ON default.* USING n % 2 = 0 AS RESTRICTIVE TO ann")
		require.Equal(t, "100", rowsOf(n, 0, "ann"))
		require.Contains(t, strings.ToLower(n.Query("SHOW CREATE USER ann")), hash)
		const definitions = "SHOW CREATE USER ann, bob FORMAT TSVRaw"
		before, err := n.Ask(1, definitions)
		require.NoError(t, err)

		assert.NotContains(t, strings.ToLower(n.Passes(step)), hash)
		assertAllInKeeper(t, n)
		assert.Equal(t, before, n.Query(definitions))
		assert.Contains(t, n.Query("SHOW CREATE QUOTA hourly FORMAT TSVRaw"), " TO "+odd)
		for _, host := range both {
			assert.Equal(t, []string{"5", "100", "5"}, []string{rowsOf(n, host, "ann"), rowsOf(n, host, "bob"), rowsOf(n, host, "cy")})
		}
		n.Passes(step)

		require.NoError(t, n.FlushLogs())
		assert.Equal(t, "0", n.Query("SELECT count() FROM system.query_log WHERE user = 'pulumi_jobs' AND (positionCaseInsensitive(query, '"+hash+"') OR query LIKE '%IDENTIFIED%')"))
	})
}

func TestAKilledMoveShowsNoMoreRowsAndGoesOn(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		upWithRows(t, n)
		on(t, n, both,
			"CREATE ROLE reader", "GRANT SELECT ON default.t TO reader", "CREATE USER ann"+identified+" DEFAULT ROLE reader",
			"CREATE ROW POLICY others ON default.t USING 1 TO ALL EXCEPT ann")
		on(t, n, first, "CREATE ROW POLICY few ON default.t USING n < 10 TO ann")
		on(t, n, second, "CREATE ROW POLICY few ON default.t USING n < 10 TO ann",
			"CREATE USER bob"+identified+" DEFAULT ROLE reader", "CREATE ROW POLICY half ON default.t USING n < 50 AS RESTRICTIVE TO bob")
		n.Up(loopback.TwoReplicas, replicated)

		// Each try is killed before the first statement that no earlier one has come to.
		steps, seen := 0, map[string]bool{}
		killAtNew := loopback.KillIf(func(statement string) bool {
			isNew := !seen[statement]
			seen[statement] = true
			return isNew
		})
		for result := (loopback.Result{}); !result.Passed; steps++ {
			require.Less(t, steps, 60, "the Step does not get on: %s", result.Log)
			result = n.Run(step, killAtNew)
			require.True(t, result.Passed || strings.HasPrefix(result.Message, loopback.Killed), result.Log)
			for _, host := range both {
				assert.Regexp(t, `^10$|is closed while`, rowsOf(n, host, "ann"), result.Message)
				assert.NotEqual(t, "100", rowsOf(n, host, "bob"), result.Message)
			}
		}
		assert.Greater(t, steps, 12)
		assertAllInKeeper(t, n)
		for _, host := range both {
			assert.Equal(t, []string{"10", "50"}, []string{rowsOf(n, host, "ann"), rowsOf(n, host, "bob")})
		}
	})
}

func TestAConflictIsNamedBeforeAnythingMoves(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		upWithRows(t, n)
		on(t, n, both, "CREATE USER ann"+identified, "CREATE ROLE reader", "CREATE ROLE twice", "CREATE USER twice")
		on(t, n, first, "CREATE USER app", "CREATE ROW POLICY low ON default.t USING n < 10 TO ann")
		on(t, n, second, "GRANT SELECT ON *.* TO ann", "CREATE ROW POLICY high ON default.t USING n > 90 TO reader", "CREATE USER bob DEFAULT ROLE reader")
		n.Up(loopback.TwoReplicas, showsHashes, replicated, `{users: [{name: app, grants: [GRANT ALL ON *.*]}]}`)

		refused := func(reason string, hosts []int, remedy ...string) {
			t.Helper()
			assert.NotContains(t, strings.ToLower(n.Fails(step, "^replicateSqlUsers: "+reason)), hash)
			assert.Equal(t, "0", n.Query("SELECT count() FROM system.row_policies WHERE storage = 'replicated'"))
			on(t, n, hosts, remedy...)
		}
		refused("USER `app` is declared", first, "DROP USER `app` FROM local_directory")
		refused("`twice` is both a user and a role", both, "ALTER ROLE twice RENAME TO once")
		refused("USER `ann` is not the same on .*0-0 and .*0-1", first, "GRANT SELECT ON *.* TO ann")
		refused("no host has both ROW POLICY `high` ON .* and `low`", first, "DROP ROW POLICY low ON default.t")
		refused("USER `bob` has the copy of ROLE `reader` on .*0-1", second, "DROP USER `bob`")
		n.Passes(step)
		assertAllInKeeper(t, n)

		// Keeper's copy hides one on a disk, and is compared with it all the same.
		n.Up(loopback.TwoReplicas, apart)
		on(t, n, second, "CREATE ROLE reader", "GRANT INSERT ON *.* TO reader")
		n.Up(loopback.TwoReplicas, replicated)
		n.Fails(step, "ROLE `reader` is not the same on Keeper and .*0-1")
		on(t, n, second, "DROP ROLE `reader` FROM local_directory")
		n.Passes(step)
	})
}

func TestOddNamesAndPartialGrantsSurviveTheMoveAndALostVolume(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const analyst, team, table = "j\u00f6rg.d'arc+bi", "`Sales, North`", "`per tenant`"
		n.Create(loopback.TwoReplicas, apart)
		n.On(0, "CREATE TABLE "+table+" ON CLUSTER cluster (n UInt64, `of whom` String) ENGINE = ReplicatedMergeTree ORDER BY n",
			"INSERT INTO "+table+" SELECT number, toString(number % 4) FROM numbers(100)")
		on(t, n, both, "CREATE USER `"+analyst+"` IDENTIFIED BY 'password' SETTINGS max_threads = 1 MAX 2", "CREATE ROLE "+team,
			"GRANT SELECT(n, `of whom`) ON default."+table+" TO "+team, "GRANT "+team+" TO `"+analyst+"`",
			"CREATE ROW POLICY `not TO ALL` ON "+table+" USING `of whom` IN ('3', ' TO y') TO "+team, "CREATE QUOTA `by day` FOR INTERVAL 1 DAY MAX queries = 999 TO "+team,
			"CREATE USER `night-load` IDENTIFIED BY 'password' VALID UNTIL '2100-01-01'", "GRANT SELECT ON *.* TO `night-load`", "REVOKE SELECT ON default."+table+" FROM `night-load`",
			"CREATE VIEW theirs DEFINER = `"+analyst+"` SQL SECURITY DEFINER AS SELECT count() FROM "+table)
		check := func() {
			t.Helper()
			assert.Empty(t, n.Update())
			n.OnEach("25", "SELECT * FROM theirs")
			for _, host := range both {
				rows, err := n.AskAs(analyst, "password", host, "SELECT count(n) FROM "+table)
				require.NoError(t, err)
				assert.Equal(t, "25", rows)
				_, err = n.AskAs("night-load", "password", host, "SELECT count(n) FROM "+table)
				assert.ErrorContains(t, err, "ACCESS_DENIED")
			}
		}
		n.Cluster(loopback.TwoReplicas, replicated)
		n.Restart()
		check()
		assertAllInKeeper(t, n)
		n.LoseVolume(0)
		check()
	})
}
