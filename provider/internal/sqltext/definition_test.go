package sqltext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

func TestADefinitionIsTakenApartAtItsOwnClausesOnly(t *testing.T) {
	for text, want := range map[string]sqltext.Definition{
		"CREATE TABLE `a b`.t UUID '1' (`n` UInt8 COMMENT ', TTL )', `TTL` Date, INDEX i n TYPE set(1)) ENGINE = ReplacingMergeTree(n) PARTITION BY (n, 1) ORDER BY TTL TTL TTL + toIntervalDay(1) SETTINGS a = 1, b = 'x, y' COMMENT 'c'": {
			Kind: "TABLE", Columns: []string{"`n` UInt8 COMMENT ', TTL )'", "`TTL` Date", "INDEX i n TYPE set(1)"}, Engine: "ReplacingMergeTree", Arguments: []string{"n"},
			Keys: "PARTITION BY (n, 1) ORDER BY TTL", TTL: "TTL + toIntervalDay(1)", Settings: []string{"a = 1", "b = 'x, y'"}, Rest: "COMMENT 'c'",
		},
		"CREATE MATERIALIZED VIEW d.v UUID '1' REFRESH EVERY 1 YEAR APPEND TO d.`t.u` (`c` UInt8) DEFINER = a SQL SECURITY DEFINER AS SELECT 1 SETTINGS x = 1": {
			Kind: "MATERIALIZED VIEW", Schedule: "REFRESH EVERY 1 YEAR APPEND", Target: []string{"d", "t.u"}, Columns: []string{"`c` UInt8"},
			Rest: "DEFINER = a SQL SECURITY DEFINER AS SELECT 1 SETTINGS x = 1",
		},
		"CREATE MATERIALIZED VIEW d.v UUID '1' TO INNER UUID '2' (`c` UInt8) ENGINE = `Null` AS SELECT 1": {Kind: "MATERIALIZED VIEW", Columns: []string{"`c` UInt8"}, Engine: "Null", Rest: "AS SELECT 1"},
		"CREATE TABLE d.t (`n` UInt64) AS numbers(10)":                                                    {Kind: "TABLE", Columns: []string{"`n` UInt64"}, Rest: "AS numbers(10)"},
		"CREATE TABLE d.t (`n` UInt8) ENGINE = TimeSeries DATA INNER UUID '1' DATA ENGINE = MergeTree ORDER BY n TAGS INNER UUID '2'": {
			Kind: "TABLE", Columns: []string{"`n` UInt8"}, Engine: "TimeSeries", Rest: "DATA ENGINE = MergeTree ORDER BY n",
		},
		"CREATE DATABASE d UUID '1' ENGINE = Replicated('/a', '{shard}', '{replica}') SETTINGS a = 1 COMMENT 'c'": {
			Kind: "DATABASE", Engine: "Replicated", Arguments: []string{"'/a'", "'{shard}'", "'{replica}'"}, Settings: []string{"a = 1"}, Rest: "COMMENT 'c'",
		},
	} {
		got, err := sqltext.ParseDefinition(text)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "SELECT 1", "CREATE TABLE"} {
		_, err := sqltext.ParseDefinition(text)
		assert.Error(t, err, text)
	}
}

func TestEachTTLCanBeTakenOffAndPutBack(t *testing.T) {
	d, err := sqltext.ParseDefinition("CREATE TABLE d.t (`at` Date, `s` String DEFAULT 'TTL' CODEC(LZ4) TTL at + toIntervalDay(1) SETTINGS (max_compress_block_size = 9), `a` UInt8 ALIAS 1) " +
		"ENGINE = MergeTree ORDER BY at TTL at GROUP BY at SET s = any(s) SETTINGS a = 1")
	require.NoError(t, err)
	bare, commands := d.WithoutTTL()
	assert.Equal(t, "(`at` Date, `s` String DEFAULT 'TTL' CODEC(LZ4) SETTINGS (max_compress_block_size = 9), `a` UInt8 ALIAS 1) ENGINE = MergeTree ORDER BY at SETTINGS a = 2", bare.With("a", "2").Body())
	assert.Equal(t, []string{"MODIFY COLUMN " + d.Columns[1], "MODIFY TTL at GROUP BY at SET s = any(s)"}, commands)
	assert.Equal(t, []string{"`at`", "`s`"}, d.StoredColumns())
}
