package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const schemaJob = "tables-schema"

// useStatements renders a ClickHouseSchema that makes the table runs, and then goes on with these.
func useStatements(n *loopback.Network, statements ...string) {
	list, _ := json.Marshal(append([]string{"CREATE TABLE runs (n UInt64) ENGINE = MergeTree ORDER BY n"}, statements...))
	n.Attached("ClickHouseSchema", "tables", `{statements: `+string(list)+`}`)
}

func TestAStatementRunsAgainOnlyIfItHadNoEffect(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		useStatements(n, "INSERT INTO runs VALUES (1)", "INSERT INTO runs SELECT n FROM later")
		assert.NotContains(t, n.Fails(schemaJob, `statements\[2\]: Code: 60`), "not run again")
		n.Query("CREATE TABLE later ENGINE = Log AS SELECT 10 AS n")
		n.Passes(schemaJob)
		n.Passes(schemaJob)
		assert.Equal(t, "11", n.Query("SELECT sum(n) FROM runs"))

		n.Query("TRUNCATE TABLE runs")
		const midway = `INSERT INTO runs SELECT number + throwIf(number = 5) + sleepEachRow(0.05) FROM numbers(9)
			SETTINGS max_block_size = 1, min_insert_block_size_rows = 1, min_insert_block_size_bytes = 1`
		useStatements(n, midway)
		n.Fails(schemaJob, `statements\[1\]: Code: 395.* may have had part of its effect`)
		written := n.Query("SELECT count() FROM runs")
		assert.NotEqual(t, "0", written)
		n.Fails(schemaJob, `statements\[1\]: was cut off or failed midway.* add a comment`)
		assert.Equal(t, written, n.Query("SELECT count() FROM runs"))

		t.Log("the remedy")
		useStatements(n, "-- again\n"+midway)
		n.Fails(schemaJob, `statements\[1\]: Code: 395`)
		assert.NotEqual(t, written, n.Query("SELECT count() FROM runs"))
	})
}

// The error has the code of a statement that never began, but the table has its row by then.
func TestAnErrorOfAViewDoesNotRunTheInsertAgain(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		useStatements(n, "CREATE TABLE lookup ENGINE = Log AS SELECT 1 AS n", "CREATE TABLE sink (n UInt64) ENGINE = Log",
			"CREATE MATERIALIZED VIEW feed TO sink AS SELECT n FROM runs WHERE n IN (SELECT n FROM lookup)", "DROP TABLE lookup",
			"INSERT INTO runs VALUES (1)")
		n.Fails(schemaJob, `statements\[5\]: Code: 60`)
		written := n.Query("SELECT count() FROM runs")
		n.Fails(schemaJob, `statements\[5\]: `)
		assert.Equal(t, written, n.Query("SELECT count() FROM runs"))
	})
}

func TestAStatementThatOutlastsTheJobIsNamed(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		useStatements(n, "INSERT INTO runs SELECT sleepEachRow(1) FROM numbers(600) SETTINGS max_block_size = 1")
		running := n.Start(schemaJob)
		n.AwaitAnswer("1", "SELECT count() FROM system.processes WHERE startsWith(query, 'INSERT')")
		result := running.Stop()
		assert.False(t, result.Passed)
		assert.Regexp(t, `^statements\[1\]: did not finish within timeout. Raise that.* add a comment`, result.Message)
	})
}

func TestJob_TheRecordIsCopiedToEachReplica(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(loopback.TwoReplicas, loopback.PlainTables)
		useStatements(n, "CREATE TABLE events ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n FORMAT Null")
		n.BreakEachCheck(schemaJob, []string{"--query_id"})
		assert.Equal(t, []string{"is-running.sql"}, n.Unbroken(schemaJob), "that one only decides how long a failure waits")
		assert.Equal(t, "4", n.Query("SELECT count() FROM clusterAllReplicas(cluster, system.tables) WHERE database = 'pulumi_schema'"))
	})
}

func TestAStatementMeansWhatItDoesForOtherUsersAndHasNoLimits(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{profiles: {default: {join_use_nulls: 1, compatibility: "23.8", max_memory_usage: 500000000}}}`)
		useStatements(n, `CREATE TABLE seen ENGINE = Log AS
			SELECT name, value FROM system.settings WHERE name IN ('compatibility', 'join_use_nulls', 'max_memory_usage') ORDER BY name`)
		n.Passes(schemaJob)
		assert.Equal(t, "compatibility\t23.8\njoin_use_nulls\t1\nmax_memory_usage\t0", n.Query("SELECT * FROM seen"))
	})
}
