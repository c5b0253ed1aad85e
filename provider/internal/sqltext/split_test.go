package sqltext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

func sqlOf(statements []sqltext.Statement) (texts []string) {
	for _, s := range statements {
		texts = append(texts, s.SQL+s.Rows)
	}
	return texts
}

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		" ;; -- a\n":                                                nil,
		"/* a; */ A 'b;' -- c;\n; D $e$;$e$":                        {"A 'b;'", "D $e$;$e$"},
		"INSERT INTO t FORMAT CSV\nit's;\n-- x":                     {"INSERT INTO t FORMAT CSV\nit's;\n-- x"},
		"INSERT INTO t FORMAT JSONEachRow {\"a\": \"';\"}; B":       {"INSERT INTO t FORMAT JSONEachRow {\"a\": \"';\"}", "B"},
		"INSERT INTO t FORMAT Values (1); B":                        {"INSERT INTO t FORMAT Values (1)", "B"},
		"INSERT INTO format (format) SELECT format f; B":            {"INSERT INTO format (format) SELECT format f", "B"},
		"INSERT INTO t SELECT * FROM input('a Int') FORMAT TSV 1;2": {"INSERT INTO t SELECT * FROM input('a Int') FORMAT TSV 1;2"},
	} {
		found, problem := sqltext.Split(text)
		require.Nil(t, problem, text)
		assert.Equal(t, want, sqlOf(found), text)
	}
}

func TestOnlyTheUpPartOfAMigrationIsTaken(t *testing.T) {
	for _, text := range []string{
		"A;\nB", "A;\nB;\n-- down\n-- nothing to undo",
		"-- about\n-- +goose Up\n-- +goose StatementBegin\nA\n-- +goose StatementEnd\nB;\n-- +goose Down\n-- +goose StatementBegin\nit's C;",
		"--+GOOSE UP\nA;B;\n  --  +goose down\nC;", "-- +migrate Down\nC;\n-- +migrate Up notransaction\nA;B",
		"-- migrate:up\nA\n-- migrate:down\nC\n-- migrate:up transaction:false\nB\n--migrate:down\nD", "A;B;\n-- migrate:down\nC",
		"-- +goose ENVSUB ON\n-- +goose Up\nA;B", "A;\n\uFEFF-- +goose StatementBegin\nB",
	} {
		found, problem := sqltext.Migration(text)
		require.Nil(t, problem, text)
		assert.Equal(t, []string{"A", "B"}, sqlOf(found), text)
	}
}

func TestAMigrationThatCouldBeMisreadIsRefusedAndTheRemedyWorks(t *testing.T) {
	for _, c := range [][3]string{
		{"A;\nB 'c;\nD;", "line 2 opens a string", "A;\nB 'c';\nD;"},
		{"A;\n-- +goose Up\nB;", "line 2 starts the Up part", "-- +goose Up\nA;\nB;"},
		{"-- +goose Up\nA;\n-- +goose Dwon\nB;", "line 3 looks like a mark", "-- +goose Up\nA;\n-- +goose Down\nB;"},
		{"-- +goose Up\nA; -- +goose Down\nB;", "line 2 may start a part that undoes", "-- +goose Up\nA;\n-- migrate:down\nB;"},
		{"A;\n\n-- Down migration\nB;", "line 3 may start a part that undoes", "A;\n\n-- migrate:down\nB;"},
		{"A;\n---- create above / drop below ----\nB;", "line 2 may start a part that undoes", "A;\n-- migrate:down\nB;"},
		{"A;\n/* +goose Down */\nB;", "line 2 may start a part that undoes", "A;\n-- migrate:down\nB;"},
		{"-- +goose Up\n-- +goose ENVSUB ON\nA ${NAME};", "line 3 has a variable", "-- +goose Up\n-- +goose ENVSUB ON\nA name;"},
		{"INSERT INTO t FORMAT CSV\n1;\nB;", "line 1 has rows after FORMAT", "B;\nINSERT INTO t FORMAT CSV\n1;\n"},
	} {
		_, problem := sqltext.Migration(c[0])
		require.NotNil(t, problem, c[0])
		assert.Contains(t, problem.Error(), c[1])
		_, problem = sqltext.Migration(c[2])
		assert.Nil(t, problem, c[2])
	}
}
