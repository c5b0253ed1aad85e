package sqltext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

func TestWhichStatementsDoHarm(t *testing.T) {
	for harm, statements := range map[string][]string{
		sqltext.Drops: {"drop table t", "TRUNCATE t", "DELETE FROM t WHERE 1", "CREATE OR REPLACE TABLE t (n Int)", "ALTER TABLE t ADD COLUMN a Int, DROP /* b */ COLUMN b",
			"ALTER TABLE t (DELETE WHERE 1)", "ALTER TABLE t MODIFY TTL d", "ALTER TABLE t DROP PARTITION 1", "OPTIMIZE TABLE t DEDUPLICATE"},
		sqltext.Rewrites: {"ALTER TABLE t UPDATE a = 1 WHERE 1", "UPDATE t SET a = 1 WHERE 1", "ALTER TABLE t MODIFY COLUMN a Int8"},
		"":               {"ALTER TABLE t ADD COLUMN `drop column` String DEFAULT 'DELETE WHERE'", "ALTER TABLE t DROP INDEX i", "CREATE OR REPLACE VIEW v AS SELECT 1", "DROP USER u"},
	} {
		for _, sql := range statements {
			assert.Equal(t, harm, sqltext.EffectOf(sql).Harm, sql)
		}
	}
}

func TestWhichTableAStatementAlters(t *testing.T) {
	for sql, want := range map[string][2]string{
		"ALTER TABLE a.`b``c` ON CLUSTER x DELETE WHERE 1": {"a", "b`c"}, "delete from “t” where 1": {"", "t"}, "TRUNCATE TABLE IF EXISTS \"a\" . b": {"a", "b"},
		"DROP INDEX i ON t": {"", "t"}, "USE `my-db`": {"my-db", ""}, "ALTER USER u": {}, "ALTER TABLE": {},
	} {
		e := sqltext.EffectOf(sql)
		assert.Equal(t, want, [2]string{e.Database, e.Table}, sql)
	}
}

func TestOnlyAStatementsOwnSettingsAreReplaced(t *testing.T) {
	for sql, want := range map[string]string{
		"ALTER TABLE t UPDATE a = 1, sync = 1 WHERE 1 SETTINGS b = 'sync = 1', sync = -1": "ALTER TABLE t UPDATE a = 1, sync = 1 WHERE 1 SETTINGS b = 'sync = 1', sync = 0",
		"SET `sync`='2'": "SET `sync`=0", "CREATE USER u SETTINGS sync = 1": "CREATE USER u SETTINGS sync = 1",
	} {
		assert.Equal(t, want, sqltext.WithSettings(sql, map[string]string{"sync": "0"}))
	}
}

func TestWhatMayBeAPasswordIsHidden(t *testing.T) {
	const sql = "CREATE DICTIONARY d (n Int) /* hush */\n SOURCE(CLICKHOUSE(PASSWORD 123456 HOST $$db$$ user 'it\\'s hush hush')) SETTINGS api_key = \"hush\""
	assert.Equal(t, "CREATE DICTIONARY d (n Int) SOURCE(CLICKHOUSE(PASSWORD '…' HOST '…' user '…')) SETTINGS api_key = '…'", sqltext.Masked(sql, 0))
	assert.Equal(t, "SELECT a FROM mysql('…', '…', '…') WHERE b", sqltext.Masked(`SELECT a FROM mysql('db', app, "hush") WHERE b`, 0))
	assert.Equal(t, "BY '…'", sqltext.Masked("CREATE USER u IDENTIFIED BY hush", 25))
	assert.Equal(t, "Denied for [hidden], with [hidden]", sqltext.Statement{SQL: sql}.Hide("Denied for it's hush, with 12345"))
	assert.Equal(t, "Unknown zone Mars/Base", sqltext.Statement{SQL: "SELECT now('Mars/Base')"}.Hide("Unknown zone Mars/Base"))
}
