package restore_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// tablesByEngine has, for each engine that holds rows of its own, the statements that make and fill the table t.
func tablesByEngine() map[string][]string {
	const columns, fill = "(k UInt64, v UInt64, sign Int8 DEFAULT 1, drawn UInt64 MATERIALIZED rand64())", "INSERT INTO $t (k, v) SELECT number, number + 1 FROM numbers(100)"
	all := map[string][]string{}
	for _, engine := range []string{
		"Log", "TinyLog", "StripeLog", "Memory", "File", "Join(ALL, LEFT, k)", "EmbeddedRocksDB PRIMARY KEY k", "KeeperMap('/pairs') PRIMARY KEY k", "Buffer('', '', 1, 9999, 9999, 9999, 9999, 1e9, 1e9)",
	} {
		all[strings.FieldsFunc(engine, func(r rune) bool { return r == '(' || r == ' ' })[0]] = []string{"CREATE TABLE $t " + columns + " ENGINE = " + engine, fill}
	}
	all["File"][0] = "CREATE TABLE $t (k UInt64, v UInt64) ENGINE = File(CSVWithNames, 'shared.csv')"
	for _, prefix := range []string{"", "Replicated"} {
		for kind, arguments := range map[string]string{"": "", "Aggregating": "", "Coalescing": "", "Replacing": "(v)", "Summing": "", "Collapsing": "(sign)", "VersionedCollapsing": "(sign, v)"} {
			engine := prefix + kind + "MergeTree"
			all[engine] = []string{"CREATE TABLE $t UUID '$uuid' " + columns + " ENGINE = " + engine + arguments + " PARTITION BY k % 2 ORDER BY k", fill}
		}
		all[prefix+"GraphiteMergeTree"] = []string{
			"CREATE TABLE $t UUID '$uuid' (Path String, Time DateTime, Value Float64, Timestamp UInt32) ENGINE = " + prefix + "GraphiteMergeTree('rollup') ORDER BY (Path, Time)",
			"INSERT INTO $t SELECT toString(number), 60, number, 1 FROM numbers(100)",
		}
	}
	all["Set"] = []string{"CREATE TABLE $t (k UInt64) ENGINE = Set", "INSERT INTO $t SELECT * FROM numbers(100)"}
	all["MaterializedView"] = []string{"CREATE MATERIALIZED VIEW $t ENGINE = MergeTree ORDER BY k AS SELECT k, v FROM fed", "INSERT INTO fed SELECT number, 1 FROM numbers(100)"}
	all["TimeSeries"] = []string{"CREATE TABLE $t ENGINE = TimeSeries"}
	// It stays empty. On 25.8 it takes no row, and on 24.8 an insert ends the server.
	all["WindowView"] = []string{"CREATE WINDOW VIEW $t ENGINE = Memory AS SELECT count(k) AS c FROM windowed GROUP BY tumble(at, INTERVAL '1' YEAR) SETTINGS allow_experimental_analyzer = 0"}
	// This holds rows only until it has passed them on.
	all["Distributed"] = []string{
		"CREATE TABLE $t AS behind ENGINE = Distributed(cluster, default, behind)", "SYSTEM STOP DISTRIBUTED SENDS $t",
		"INSERT INTO $t SETTINGS distributed_foreground_insert = 0, prefer_localhost_replica = 0 SELECT * FROM numbers(100)",
	}
	return all
}

// These read from elsewhere, or make their rows up.
var rowless = strings.Fields(`AzureBlobStorage AzureQueue COSN DeltaLake DeltaLakeAzure DeltaLakeLocal DeltaLakeS3 Dictionary Executable ExecutablePool ExternalDistributed FileLog
	FuzzJSON FuzzQuery GCS GenerateRandom HDFS Hudi Iceberg IcebergAzure IcebergHDFS IcebergLocal IcebergS3 JDBC Kafka LiveView Loop MaterializedPostgreSQL Merge MongoDB MySQL
	Null ODBC OSS PostgreSQL Redis S3 S3Queue SQLite URL View YTsaurus`)

const experimental = `{profiles: {default: {allow_experimental_time_series_table: 1, allow_experimental_window_view: 1, allow_experimental_refreshable_materialized_view: 1}},
	serverSettings: {keeper_map_path_prefix: /maps, rollup/default/function: max, rollup/default/retention/age: 0, rollup/default/retention/precision: 60}}`

const hasKeeper = `{keeper: {enabled: true, replicas: 1, version: "` + loopback.Default + `"}}`

func checksum(n *loopback.Network, table string) string {
	answer, err := n.Ask(0, "SELECT count(), sum(cityHash64(*)) FROM "+table+" SETTINGS asterisk_include_materialized_columns = 1")
	if err != nil {
		return "cannot be read"
	}
	return answer
}

func TestEachEngineAndUnfinishedChangeIsRestoredOrNamed(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, hasKeeper, experimental, drilled)
		n.On(0, "CREATE TABLE fed (k UInt64, v UInt64) ENGINE = Null", "CREATE TABLE windowed (k UInt64, at DateTime) ENGINE = Null", "CREATE TABLE behind (k UInt64) ENGINE = MergeTree ORDER BY k")
		tables, known := map[string][]string{}, tablesByEngine()
		for _, engine := range strings.Fields(n.Query("SELECT name FROM system.table_engines")) {
			if !slices.Contains(rowless, engine) {
				require.Contains(t, known, engine, "say whether this engine holds rows of its own")
				tables["t_"+engine] = known[engine]
			}
		}
		const plain = "CREATE TABLE $t (k UInt64, v UInt64) ENGINE = MergeTree ORDER BY k SETTINGS enable_block_number_column = 1, enable_block_offset_column = 1 AS SELECT number, number FROM numbers(100)"
		stopped := func(change string) []string { return []string{plain, "SYSTEM STOP MERGES $t", change} }
		maps.Copy(tables, map[string][]string{
			"renamed": stopped("ALTER TABLE $t RENAME COLUMN v TO w SETTINGS alter_sync = 0"), "erased": stopped("ALTER TABLE $t DELETE WHERE k < 50"),
			"updated": stopped("ALTER TABLE $t UPDATE v = 0 WHERE k < 50"), "narrowed": stopped("ALTER TABLE $t DROP COLUMN v SETTINGS alter_sync = 0"),
			"hidden":  stopped("DELETE FROM $t WHERE k < 50 SETTINGS lightweight_deletes_sync = 0"),
			"retyped": stopped("ALTER TABLE $t MODIFY COLUMN v String SETTINGS alter_sync = 0"), "masked": {plain, "DELETE FROM $t WHERE k < 50"},
			"two_keys": {"CREATE TABLE $t (k UInt64, v String) ENGINE = Join(ANY, LEFT, k, v) AS SELECT 1, 'a'"}, "no_file": {"CREATE TABLE $t (k UInt64) ENGINE = File(CSV)"},
			"buffered": {"CREATE TABLE $t AS behind ENGINE = Buffer(default, behind, 1, 9999, 9999, 9999, 9999, 1e9, 1e9)", "INSERT INTO $t SELECT number + 100 FROM numbers(7)"},
			"daily":    {"CREATE MATERIALIZED VIEW $t REFRESH EVERY 1 YEAR ENGINE = MergeTree ORDER BY k AS SELECT rand64() AS k"},
		})
		named := []string{"erased", "hidden", "narrowed", "renamed", "t_Buffer", "t_Set", "two_keys", "updated"}
		if n.Version != loopback.Older {
			tables["patched"] = []string{plain, "UPDATE $t SET v = 0 WHERE k < 10 SETTINGS allow_experimental_lightweight_update = 1"}
			named = append(named, "patched")
		}
		for i, name := range slices.Sorted(maps.Keys(tables)) {
			for _, statement := range tables[name] {
				n.Query(strings.NewReplacer("$t", name, "$uuid", fmt.Sprintf("00000000-0000-4000-8000-%012d", i+1)).Replace(statement))
			}
		}
		samples := n.Tables(0, "startsWith(name, '.inner_id.data.')")[0]
		n.Query("INSERT INTO " + samples + " SELECT generateUUIDv4(), now(), number FROM numbers(100)")
		n.AwaitAnswer("1", "SELECT count() FROM daily")

		backup := n.BackUp()
		lacks := n.MC("cat", "store/bucket/shards=9/obs/analytics/"+backup+"/.partial")
		want := map[string]string{}
		for name := range tables {
			if isNamed := strings.Contains(strings.ReplaceAll(lacks, ",", "\n"), "default."+name+"\n"); assert.Equal(t, slices.Contains(named, name), isNamed, name) && !isNamed {
				want[name] = checksum(n, name)
			}
		}
		require.Equal(t, "107", n.Query("SELECT count() FROM behind"))
		want["timeSeriesData(default.t_TimeSeries)"] = checksum(n, "timeSeriesData(default.t_TimeSeries)")
		assert.Contains(t, n.Passes("analytics-drill"), "It lacks the rows of default.t_Set")

		n.Wipe()
		n.Up(loopback.Store, hasKeeper, experimental, restoring("latest"))
		n.Fails(job, "restore.backup: the newest backup that matches, "+backup+", is partial.*The choices include "+backup)
		n.Cluster(loopback.Store, hasKeeper, experimental, restoring(backup))
		assert.Contains(t, n.Passes(job), "is partial, so the restore lacks")
		for name, sum := range want {
			assert.Equal(t, sum, checksum(n, name), name)
			assert.True(t, strings.HasPrefix(sum, "10") || slices.Contains([]string{"masked", "no_file", "daily", "t_TimeSeries", "t_WindowView"}, name), "%s had no rows to lose: %s", name, sum)
		}
	})
}

func TestABackupWaitsForAMutationAndNamesOneThatItHasCaughtHalfDone(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, drilled)
		n.Query("CREATE TABLE first_name ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.On(0, "CREATE TABLE t ENGINE = MergeTree PARTITION BY n % 2 ORDER BY n AS SELECT number AS n, 1 AS v FROM numbers(10)", "ALTER TABLE t DELETE WHERE sleep(2) OR n < 4")
		waited := n.BackUp(loopback.With("PATIENCE", "60"))
		assert.NotContains(t, strings.Join(n.Objects(), " "), ".partial")

		t.Log("a table that has taken another name meanwhile is not in the backup under that name, and neither is one that is detached")
		n.On(0, "CREATE TABLE away AS t", "CREATE TABLE dropped AS t", "DETACH TABLE away", "DROP TABLE dropped")
		renamed := n.BackUp(loopback.WithProgram("clickhouse-client", `case "$*" in *'ANTI JOIN'*)
			/usr/bin/clickhouse-client --host "$HOST" --query 'RENAME TABLE first_name TO second_name' ;; esac; exec /usr/bin/clickhouse-client "$@"`))
		assert.Equal(t, "default.away, which is detached\nthe rows of default.second_name\n", n.MC("cat", "store/bucket/shards=9/obs/analytics/"+renamed+"/.partial"))
		n.Query("ATTACH TABLE away")

		// This one starts just before the BACKUP statement, and fails in one of the two partitions.
		late := loopback.WithProgram("clickhouse-client", `case "$*" in *'--query BACKUP'*)
			/usr/bin/clickhouse-client --host "$HOST" --query 'ALTER TABLE t UPDATE v = 2 WHERE NOT throwIf(n % 2 = 1)' && sleep 2 ;; esac; exec /usr/bin/clickhouse-client "$@"`)
		torn := n.BackUp(late)
		assert.Equal(t, "an unfinished mutation of default.t\n", n.MC("cat", "store/bucket/shards=9/obs/analytics/"+torn+"/.partial"))
		status := n.Look().At(t, "outputs", "status.backup").(map[string]any)
		assert.Equal(t, []any{torn, true, []any{"an unfinished mutation of default.t"}}, []any{status["name"], status["partial"], status["lacks"]})

		n.Wipe()
		n.Up(loopback.Store, restoring(waited))
		n.Passes(job)
		assert.Equal(t, "6", n.Query("SELECT count() FROM t"))
	})
}
