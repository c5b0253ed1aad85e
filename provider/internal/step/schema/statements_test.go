package schema_test

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	steps "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// Each case has the server to itself in turn, which saves starting one for each.
func TestOnOneHost(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		for _, check := range []func(*testing.T, *loopback.Network){
			runsAgainOnlyWithNoEffect, failsMidway, failsInAView, keepsUseAndSet, awaitsMutations, findsAMutationAgain, opensAStoredRecord, hidesPasswords,
			takesEachToolsFiles, runsTheExample, goesOnInAFile, movesToAFolder, previews,
		} {
			check(t, n)
			startOver(n)
		}
	})
}

func runsAgainOnlyWithNoEffect(t *testing.T, n *loopback.Network) {
	fails(n, `{database: absent, statements: [SELECT 1]}`, "^database: does not exist")
	list := listOf(makeRuns, "INSERT INTO runs VALUES (1)", "ALTER TABLE later ADD COLUMN c String DEFAULT 'a;b'", "INSERT INTO runs SELECT n FROM later")
	assert.NotContains(t, fails(n, list, `^statements\[2\]: Code: 60`), "not run again")
	n.Query("CREATE TABLE later ENGINE = MergeTree ORDER BY n AS SELECT 10 AS n")
	passes(n, list)
	passes(n, list)
	assert.Equal(t, "[1,10]\ta;b", n.Query("SELECT ("+readRuns+"), c FROM later"))

	for range 2 {
		assert.NotContains(t, fails(n, listOf("CREATE TABLE keyed (n Nullable(Int8)) ENGINE = MergeTree ORDER BY n"), `Code: 44`), "not run again")
	}

	t.Log("a statement of several steps may have had some, whatever its error")
	fails(n, listOf("DROP TABLE later, absent"), `Code: 60.* may have had part of its effect`)
}

func failsMidway(t *testing.T, n *loopback.Network) {
	const midway = `INSERT INTO runs SELECT number + throwIf(number = 5) + sleepEachRow(0.02) FROM numbers(9)
		SETTINGS max_block_size = 1, min_insert_block_size_rows = 1, min_insert_block_size_bytes = 1`
	fails(n, listOf(makeRuns, midway), `^statements\[1\]: Code: 395.* may have had part of its effect`)
	written := n.Query(readRuns)
	assert.NotEqual(t, "[]", written)
	n.Fails(step, `^statements\[1\]: was cut off or failed midway.*pulumi:done.*pulumi:again`)
	assert.Equal(t, written, n.Query(readRuns))

	t.Log("the two remedies")
	fails(n, listOf(makeRuns, "/* pulumi:again */ "+midway), `^statements\[1\]: Code: 395`)
	assert.NotEqual(t, written, n.Query(readRuns))
	n.Query("TRUNCATE TABLE runs")
	passes(n, listOf(makeRuns, "/* pulumi:done */ "+midway, "INSERT INTO runs VALUES (100)"))
	assert.Equal(t, "[100]", n.Query(readRuns))
}

// The error has the code of a statement that never began, but the table may have its row by then.
func failsInAView(t *testing.T, n *loopback.Network) {
	fails(n, listOf(makeRuns, "CREATE TABLE lookup ENGINE = Log AS SELECT 1 AS n", "CREATE TABLE sink (n UInt64) ENGINE = Log",
		"CREATE MATERIALIZED VIEW feed TO sink AS SELECT n FROM runs WHERE n IN (SELECT n FROM lookup)", "DROP TABLE lookup", "INSERT INTO runs VALUES (1)"), `^statements\[5\]: Code: 60`)
	written := n.Query(readRuns)
	n.Fails(step, `^statements\[5\]: `)
	assert.Equal(t, written, n.Query(readRuns))
	n.Query("DROP VIEW feed")
}

func keepsUseAndSet(t *testing.T, n *loopback.Network) {
	const record = " ENGINE = Log AS SELECT getSetting('max_threads') AS threads"
	list := []string{"CREATE DATABASE gone", "USE gone", "DROP DATABASE gone", "CREATE DATABASE shop", "USE shop", "SET max_threads = 7", "CREATE TABLE orders" + record}
	passes(n, listOf(list...))
	passes(n, listOf(append(list, "CREATE TABLE appended"+record)...))
	assert.Equal(t, "7\t7", n.Query("SELECT orders.threads, appended.threads FROM shop.orders, shop.appended"))

	t.Log("in a folder, they hold to the end of their file")
	passes(n, folderOf(t, files{"1_a.sql": "USE shop; SET max_threads = 9; CREATE TABLE inside" + record, "2_empty.sql": "", "3_b.sql": "CREATE TABLE outside" + record}))
	assert.Equal(t, "9\t0", n.Query("SELECT inside.threads, outside.threads = 9 FROM shop.inside, default.outside"))
}

func awaitsMutations(t *testing.T, n *loopback.Network) {
	list := []string{makeRuns, "ALTER TABLE runs ADD COLUMN v UInt64", "INSERT INTO runs VALUES (1, 0)", "SET mutations_sync = 0",
		"ALTER TABLE runs UPDATE v = v + 1 + sleep(0.3) WHERE 1", "ALTER TABLE runs UPDATE v = v + 1 + sleep(0.3) WHERE 1 SETTINGS mutations_sync = 0",
		"CREATE TABLE copied ENGINE = Log AS SELECT v FROM runs"}
	passes(n, listOf(list...))
	assert.Equal(t, "2", n.Query("SELECT v FROM copied"))

	fails(n, listOf(append(list, "ALTER TABLE runs UPDATE v = throwIf(v = 2) WHERE 1", "DROP TABLE copied")...), `^statements\[7\]: .*KILL MUTATION.* may have had part`)
	assert.Equal(t, "1", n.Query("EXISTS TABLE copied"))
	n.Query("KILL MUTATION WHERE table = 'runs' SYNC")
	passes(n, listOf(append(list, "ALTER TABLE runs UPDATE v = 5 WHERE 1", "DROP TABLE copied")...))
	assert.Equal(t, "5", n.Query("SELECT v FROM runs"))
}

func findsAMutationAgain(t *testing.T, n *loopback.Network) {
	n.On(0, makeRuns, "ALTER TABLE runs ADD COLUMN v UInt64", "INSERT INTO runs VALUES (1, 0)", "SYSTEM STOP MERGES runs")
	const update = "ALTER TABLE `default`.\"runs\" UPDATE v = v + 1 WHERE 1"
	use(n, listOf(update))
	n.Fails(step, `^statements\[0\]: had not ended`, loopback.Within(1))
	n.Query("KILL MUTATION WHERE table = 'runs' SYNC")
	n.Fails(step, `^statements\[0\]: was cut off`)

	use(n, listOf("/* pulumi:again */ "+update))
	n.Fails(step, `^statements\[0\]: had not ended`, loopback.Within(1))
	n.Fails(step, `^A statement of an earlier update: had not ended`, loopback.Within(1))
	n.Query("SYSTEM START MERGES runs")
	n.Passes(step)
	assert.Equal(t, "1", n.Query("SELECT v FROM runs"))
}

// storeRecord writes views as release 0.2.0 did.
func storeRecord(n *loopback.Network, host int, kind string, statements ...string) {
	n.On(host, "CREATE DATABASE IF NOT EXISTS pulumi_schema ENGINE = Atomic")
	for _, statement := range statements {
		sum := sha256.Sum256([]byte("default\n" + statement))
		n.On(host, fmt.Sprintf("CREATE VIEW pulumi_schema.%s_%x AS SELECT 1", kind, sum[:16]))
	}
}

func opensAStoredRecord(t *testing.T, n *loopback.Network) {
	n.On(0, makeRuns, "INSERT INTO runs VALUES (1)")
	storeRecord(n, 0, "done", makeRuns, "-- the first\nINSERT INTO runs\nVALUES (1)")
	storeRecord(n, 0, "started", makeRuns, "INSERT INTO runs VALUES (2)")
	list := []string{makeRuns + ";", "-- the first\r\nINSERT INTO runs\r\nVALUES (1);\r\n"}
	fails(n, listOf(append(list, "INSERT INTO runs VALUES (2)")...), `^statements\[2\]: was cut off`)
	passes(n, listOf(append(list, "INSERT INTO runs VALUES (3)")...))
	passes(n, folderOf(t, files{"1_all.sql": makeRuns + ";\nINSERT INTO runs VALUES (1);\nINSERT INTO runs VALUES (3);\nINSERT INTO runs VALUES (4);"}))
	assert.Equal(t, "[1,3,4]", n.Query(readRuns))
}

type silence struct{ steps.Log }

func (silence) Status(string) {}

func hidesPasswords(t *testing.T, n *loopback.Network) {
	for _, statement := range []string{
		"CREATE USER app WRONGLY /* canary-1 */ IDENTIFIED BY 'canary-2'", "INSERT INTO runs VALUES ('canary-3')", "SELECT absent, encrypt('aes-128-ecb', 'a', 'canary-canary-44')",
		"INSERT INTO runs FORMAT CSV\ncanary-5",
	} {
		assert.NotContains(t, fails(n, folderOf(t, files{"1_a.sql": makeRuns, "2_b.sql": statement}), `^directory: 2_b.sql, line 1: Code: `), "canary")
	}
	use(n, `{statements: [{secret: SELECT * FROM canary}]}`)
	require.EqualError(t, steps.Apply(t.Context(), n.Task(step), &steps.Run{Kube: n.Kube(), IsDiscreet: true, Log: silence{}}),
		"statements[0]: Code: 60 (the rest is hidden, as an input is secret).")
	assert.Equal(t, "0", n.Query("SELECT count() FROM system.tables WHERE database = 'pulumi_schema' AND create_table_query ILIKE '%canary%'"))
}

func TestAStatementMeansWhatItDoesForOtherUsersAndHasNoLimits(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{profiles: {default: {join_use_nulls: 1, compatibility: "23.8", max_memory_usage: 500000000, mutations_sync: 1, constraints/mutations_sync/readonly: ""}}}`)
		passes(n, listOf(`CREATE TABLE seen ENGINE = Log AS
			SELECT name, value, currentUser() FROM system.settings WHERE name IN ('compatibility', 'join_use_nulls', 'max_memory_usage', 'mutations_sync') ORDER BY name`))
		assert.Equal(t, "['23.8','1','0','0']\tpulumi_schema", n.Query("SELECT groupArray(value), any(`currentUser()`) FROM seen"))
	})
}
