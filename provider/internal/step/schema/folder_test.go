package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func takesEachToolsFiles(t *testing.T, n *loopback.Network) {
	folder := files{
		"0001_runs.up.sql": "\uFEFF" + makeRuns + ";\r\n", "0001_runs.down.sql": "DROP TABLE runs;",
		"2_goose.SQL":    "-- +goose NO TRANSACTION\n-- +goose Up\n-- +goose StatementBegin\nINSERT INTO runs VALUES (2);\n-- +goose StatementEnd\n\n-- +goose Down\nDROP TABLE runs;\n",
		"10_таблица.sql": "-- migrate:up transaction:false\r\nINSERT INTO runs SELECT lengthUTF8('表;\r\n') * 10 -- it's 30\r\n\r\n-- migrate:down\r\nTRUNCATE TABLE runs\r\n",
		"11_rows.sql":    "INSERT INTO runs FORMAT JSONEachRow {\"n\": 40};\nINSERT INTO runs FORMAT CSV\n50\n60\n", "README.md": "DROP TABLE runs",
	}
	passes(n, folderOf(t, folder))
	assert.Equal(t, "[2,30,40,50,60]", n.Query(readRuns))

	folder["0001_runs.up.sql"], folder["12_again.sql"] = "-- Counts runs.\n"+makeRuns, "INSERT INTO runs VALUES (2)"
	passes(n, folderOf(t, folder))
	folder["12_again.sql"] = "INSERT INTO runs VALUES (3)"
	fails(n, folderOf(t, folder), "^directory: 12_again.sql has run, and has been edited since")
	assert.Equal(t, "[2,2,30,40,50,60]", n.Query(readRuns))
}

func runsTheExample(t *testing.T, n *loopback.Network) {
	passes(n, `{directory: ../../../../examples/migrations/migrations}`)
	assert.Equal(t, "['at','page','site']", n.Query("SELECT groupArray(name) FROM system.columns WHERE table = 'visits'"))
}

func goesOnInAFile(t *testing.T, n *loopback.Network) {
	const start = makeRuns + ";\nSET max_threads = 7;\nINSERT INTO runs VALUES (1);\n"
	fails(n, folderOf(t, files{"1_a.sql": start + "INSERT INTO absent VALUES (2);"}), "^directory: 1_a.sql, line 4: Code: 60")
	passes(n, folderOf(t, files{"1_a.sql": start + "INSERT INTO runs SELECT getSetting('max_threads');"}))
	assert.Equal(t, "[1,7]", n.Query(readRuns))
}

func movesToAFolder(t *testing.T, n *loopback.Network) {
	passes(n, listOf(makeRuns, "INSERT INTO runs VALUES (1)"))
	folder := files{"1_a.sql": "-- +goose Up\n" + makeRuns + ";\n-- +goose Down\nDROP TABLE runs;", "2_b.sql": "-- Seeds it.\nINSERT INTO runs\n  VALUES (1);\n"}
	passes(n, folderOf(t, folder))
	assert.Equal(t, "[1]", n.Query(readRuns))
	folder["3_c.sql"] = "INSERT INTO runs VALUES (1)"
	passes(n, folderOf(t, folder))
	assert.Equal(t, "[1,1]", n.Query(readRuns))
}

func previews(t *testing.T, n *loopback.Network) {
	preview := func(inputs string) *harness.Result { return n.PreviewAttached(harness.Schema, "tables", inputs) }
	assert.Equal(t, "These statements will run:\n  statements[0]: "+makeRuns+"\n", preview(listOf(makeRuns)).Notes)
	assert.Equal(t, "0\t0", n.Query("SELECT countIf(name = 'runs'), countIf(database = 'pulumi_schema') FROM system.tables"))
	passes(n, listOf(makeRuns))
	assert.Equal(t, "Every statement has run already.\n", preview(listOf(makeRuns)).Notes)

	r := preview(`{statements: ["` + makeRuns + `", "ALTER TABLE runs ADD COLUMN c String DEFAULT 'canary'", {secret: "DROP TABLE canary"}, "INSERT INTO runs (n) VALUES (1)", "DROP TABLE runs"]}`)
	require.NoError(t, r.Err)
	assert.Equal(t, `These statements will run:
  statements[1]: ALTER TABLE runs ADD COLUMN c String DEFAULT '…'
  statements[2]: [secret]
  statements[3]: INSERT INTO runs (n) VALUES (1)
! statements[4]: DROP TABLE runs (drops data)`, r.Warnings)

	require.ErrorContains(t, preview(folderOf(t, files{"1_a.sql": "SELECT 1;\n\nALTER TABLE runs ADD COLUM c String DEFAULT 'canary';"})).Err,
		"directory: 1_a.sql, line 3: Code: 62. Syntax error at: COLUM c String DEFAULT '…'\nCorrect that, and run pulumi up")
	assert.NotContains(t, preview(`{statements: [{secret: "DROP TABLE canary WRONGLY SO"}]}`).Err.Error(), "WRONGLY")
	passes(n, folderOf(t, files{"2_a.sql": "SELECT 1"}))
	assert.ErrorContains(t, preview(folderOf(t, files{"2_a.sql": "SELECT 2"})).Err, "has been edited since")
}
