CREATE TABLE events (n UInt64) ENGINE = MergeTree() PARTITION BY n % 3 ORDER BY n;
CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree(c) ORDER BY n AS SELECT n, count() AS c FROM events GROUP BY n COMMENT 'it\'s AS SELECT 1';
CREATE MATERIALIZED VIEW altered (n UInt64 COMMENT ' AS SELECT ') ENGINE = MergeTree ORDER BY n AS WITH 2 AS k SELECT n * k AS n FROM events;
CREATE TABLE first (n UInt64, state AggregateFunction(max, UInt64)) ENGINE = AggregatingMergeTree ORDER BY n;
CREATE MATERIALIZED VIEW to_first TO first AS SELECT n, maxState(n) AS state FROM events GROUP BY n;
CREATE TABLE second (n UInt64) ENGINE = ReplacingMergeTree ORDER BY n;
CREATE MATERIALIZED VIEW to_second TO second AS SELECT n FROM first;
CREATE VIEW viewed AS SELECT n FROM events;
CREATE DICTIONARY lookup (n UInt64, one UInt8 EXPRESSION 1) PRIMARY KEY n
  SOURCE(CLICKHOUSE(TABLE 'events' USER 'admin' PASSWORD 'password-of-analytics-user-admin')) LAYOUT(DIRECT());
INSERT INTO events SELECT * FROM numbers(100);
CREATE TABLE rich (
  n UInt64 COMMENT 'two\nlines; and ) ENGINE = Log' CODEC(Delta, ZSTD(3)), at DateTime DEFAULT '2100-01-01', small LowCardinality(UInt8),
  note String TTL at + INTERVAL 1 DAY, double UInt64 MATERIALIZED n * 2, nested Nested(a UInt8),
  INDEX by_note note TYPE bloom_filter GRANULARITY 2, CONSTRAINT is_small CHECK n < 1000, PROJECTION by_small (SELECT small, count() GROUP BY small)
) ENGINE = MergeTree PARTITION BY (toYear(at), toString(n % 2)) PRIMARY KEY n ORDER BY (n, at) SAMPLE BY n TTL at + INTERVAL 1 YEAR
  SETTINGS index_granularity = 128 COMMENT 'a \\ comment';
INSERT INTO rich (n, small, note) SELECT number, number, toString(number % 2) FROM numbers(10);
ALTER TABLE rich ADD COLUMN later UInt8 DEFAULT 7 AFTER n;
CREATE TABLE replacing (n UInt64, version UInt8, gone UInt8) ENGINE = ReplacingMergeTree(version, gone) ORDER BY n;
INSERT INTO replacing SELECT number, 1, 0 FROM numbers(10);
DELETE FROM replacing WHERE n < 5;
CREATE TABLE summing (n UInt64, a UInt8, b UInt8) ENGINE = SummingMergeTree((a, b)) ORDER BY n AS SELECT 1, 2, 3;
CREATE TABLE collapsing (n UInt64, sign Int8) ENGINE = CollapsingMergeTree(sign) ORDER BY n AS SELECT 1, 1;
CREATE TABLE versioned (n UInt64, sign Int8, version UInt8) ENGINE = VersionedCollapsingMergeTree(sign, version) ORDER BY n AS SELECT 1, 1, 1;
CREATE TABLE graphite (Path String, Time DateTime, Value Float64, Timestamp UInt32) ENGINE = GraphiteMergeTree('rollup') ORDER BY Path;
CREATE TABLE sealed (n UInt64, clear String EPHEMERAL, hidden String DEFAULT encrypt('aes-128-ofb', clear, 'sixteen letters!')) ENGINE = MergeTree ORDER BY n;
INSERT INTO sealed (n, clear) VALUES (1, 'a secret');
CREATE TABLE unflattened (n UInt64, steps Nested(label String, took UInt16)) ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 8192 SETTINGS flatten_nested = 0;
INSERT INTO unflattened VALUES (1, [('first', 3)]);
CREATE DATABASE `it's a \`db\``;
CREATE TABLE `it's a \`db\``.`a "b" \\ \`c\`; $d.é` (`e f` UInt8) ENGINE = MergeTree ORDER BY tuple() AS SELECT 1
