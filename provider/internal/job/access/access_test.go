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
	job        = "analytics-access"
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

func TestJob_WhatSQLMadeMovesToKeeper(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const oneHost = `{keeper: {enabled: true, replicas: 1, version: "25.8.2"}}`
		n.Up(oneHost)
		n.Query("CREATE ROW POLICY few ON default.t USING 0 TO ALL")
		n.Up(oneHost, replicated)
		n.BreakEachCheck(job, nil)
		assert.Empty(t, n.Unbroken(job))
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

		assert.NotContains(t, strings.ToLower(n.Passes(job)), hash)
		assertAllInKeeper(t, n)
		assert.Equal(t, before, n.Query(definitions))
		assert.Contains(t, n.Query("SHOW CREATE QUOTA hourly FORMAT TSVRaw"), " TO "+odd)
		for _, host := range both {
			assert.Equal(t, []string{"5", "100", "5"}, []string{rowsOf(n, host, "ann"), rowsOf(n, host, "bob"), rowsOf(n, host, "cy")})
		}
		n.Passes(job)

		require.NoError(t, n.FlushLogs())
		assert.Equal(t, "0", n.Query("SELECT count() FROM system.query_log WHERE user = 'pulumi_jobs' AND (positionCaseInsensitive(query, '"+hash+"') OR query LIKE '%IDENTIFIED%')"))
	})
}

func TestAKilledJobShowsNoMoreRowsAndGoesOn(t *testing.T) {
	loopback.Slow(t)
	// This ends the Job at each changing statement that it has not been stopped at before. A user is renamed and dropped in one call, so that is cut in two.
	stopAtNew := loopback.WithProgram("clickhouse-client", `for argument; do
		case $argument in MOVE\ * | ALTER\ * | GRANT\ * | DROP\ * | CREATE\ *)
			step=$(echo "$*" | md5sum | cut -c1-8)
			case $STOPPED in *"before $step"*) ;; *) echo "stopped before $step" >&2; exit 1 ;; esac
			case $argument in *RENAME*) /usr/bin/clickhouse-client --host "$6" --query "${argument%%;*}" && echo "stopped within $step" >&2; exit 1 ;; esac ;;
		esac
	done
	exec /usr/bin/clickhouse-client "$@"`)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		upWithRows(t, n)
		on(t, n, both,
			"CREATE ROLE reader", "GRANT SELECT ON default.t TO reader", "CREATE USER ann"+identified+" DEFAULT ROLE reader",
			"CREATE ROW POLICY others ON default.t USING 1 TO ALL EXCEPT ann")
		on(t, n, first, "CREATE ROW POLICY few ON default.t USING n < 10 TO ann")
		on(t, n, second, "CREATE ROW POLICY few ON default.t USING n < 10 TO ann",
			"CREATE USER bob"+identified+" DEFAULT ROLE reader", "CREATE ROW POLICY half ON default.t USING n < 50 AS RESTRICTIVE TO bob")
		n.Up(loopback.TwoReplicas, replicated)

		steps, stopped := 0, ""
		for result := (loopback.Result{}); !result.Passed; steps++ {
			require.Less(t, steps, 30, "the Job does not get on: %s", result.Log)
			result = n.Run(job, stopAtNew, loopback.With("STOPPED", stopped))
			stopped += result.Message
			require.True(t, result.Passed || strings.Contains(result.Message, "stopped"), result.Log)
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
			assert.NotContains(t, strings.ToLower(n.Fails(job, "^replicateSqlUsers: "+reason)), hash)
			assert.Equal(t, "0", n.Query("SELECT count() FROM system.row_policies WHERE storage = 'replicated'"))
			on(t, n, hosts, remedy...)
		}
		refused("USER `app` is declared", first, "DROP USER `app` FROM local_directory")
		refused("`twice` is both a user and a role", both, "ALTER ROLE twice RENAME TO once")
		refused("USER `ann` is not the same on .*0-0 and .*0-1", first, "GRANT SELECT ON *.* TO ann")
		refused("no host has both ROW POLICY `high` ON .* and `low`", first, "DROP ROW POLICY low ON default.t")
		refused("USER `bob` has the copy of ROLE `reader` on .*0-1", second, "DROP USER `bob`")
		n.Passes(job)
		assertAllInKeeper(t, n)

		// Keeper's copy hides one on a disk, and is compared with it all the same.
		n.Up(loopback.TwoReplicas, apart)
		on(t, n, second, "CREATE ROLE reader", "GRANT INSERT ON *.* TO reader")
		n.Up(loopback.TwoReplicas, replicated)
		n.Fails(job, "ROLE `reader` is not the same on Keeper and .*0-1")
		on(t, n, second, "DROP ROLE `reader` FROM local_directory")
		n.Passes(job)
	})
}
