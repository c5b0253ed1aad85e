CREATE DATABASE metrics;
CREATE TABLE metrics.samples (
  at DateTime64(3) CODEC(DoubleDelta, LZ4), minute DateTime DEFAULT toStartOfMinute(at), series LowCardinality(String), value Float64 CODEC(Gorilla), note String CODEC(ZSTD(3)),
  labels Map(LowCardinality(String), String), `label$$zone.id` String MATERIALIZED labels['zone'], days UInt16 DEFAULT 25000,
  INDEX of_labels mapValues(labels) TYPE bloom_filter(0.01) GRANULARITY 1, INDEX of_notes lower(note) TYPE tokenbf_v1(512, 2, 0) GRANULARITY 2
) ENGINE = MergeTree PARTITION BY (toYYYYMMDD(minute), days) PRIMARY KEY series ORDER BY (series, at) TTL minute + toIntervalDay(days) SETTINGS ttl_only_drop_parts = 1;
CREATE TABLE metrics.everywhere AS metrics.samples ENGINE = Distributed(cluster, metrics, samples, sipHash64(series));
CREATE TABLE metrics.label_names (label String, origin Enum8('agent' = 1, 'don''t ) ENGINE = Log' = 2)) ENGINE = ReplacingMergeTree ORDER BY (label, origin);
CREATE MATERIALIZED VIEW metrics.find_labels TO metrics.label_names AS SELECT arrayJoin(mapKeys(labels)) AS label, 'agent' AS origin FROM metrics.samples;
CREATE TABLE metrics.minutes (series String, minute DateTime, seen SimpleAggregateFunction(sum, UInt64), peak AggregateFunction(max, Float64))
  ENGINE = AggregatingMergeTree ORDER BY (series, minute);
CREATE MATERIALIZED VIEW metrics.per_minute TO metrics.minutes AS SELECT series, minute, count() AS seen, maxState(value) AS peak FROM metrics.samples GROUP BY series, minute;
CREATE TABLE metrics.hours (hour DateTime, amount UInt64) ENGINE = SummingMergeTree ORDER BY hour;
CREATE MATERIALIZED VIEW metrics.per_hour TO metrics.hours AS SELECT toStartOfHour(minute) AS hour, sum(seen) AS amount FROM metrics.minutes GROUP BY hour;
CREATE MATERIALIZED VIEW metrics.a_day ENGINE = SummingMergeTree ORDER BY day AS SELECT toDate(hour) AS day, sum(amount) AS whole FROM metrics.hours GROUP BY day;
INSERT INTO metrics.samples (at, series, value, note, labels)
  SELECT toDateTime64('2021-03-01', 3) + number * 400, toString(number % 4), number / 7, repeat('ab ', number % 9), map('zone', 'b') FROM numbers(600);
CREATE TABLE metrics.calls (
  id UInt64, Links Nested(Target LowCardinality(String), Tags Map(String, String)), status UInt8, nanos UInt64, `in ms` Float64 ALIAS nanos / 1e6,
  PROJECTION per_status (SELECT status, max(nanos) GROUP BY status), PROJECTION slowest (SELECT * ORDER BY nanos)
) ENGINE = MergeTree ORDER BY id SETTINGS min_bytes_for_wide_part = 0;
INSERT INTO metrics.calls SELECT number, ['t'], [map('x', 'y')], number % 3, number * 11 FROM numbers(500);
ALTER TABLE metrics.calls ADD COLUMN added String DEFAULT 'AS SELECT 2 -- ENGINE = Null' COMMENT 'TO INNER UUID ''y'', CONSTRAINT pulumi';
CREATE TABLE metrics.payloads (id UInt64, body JSON(max_dynamic_paths = 2, user.id UInt32, SKIP token), loose Dynamic, either Variant(String, UInt64)) ENGINE = MergeTree ORDER BY id;
INSERT INTO metrics.payloads SELECT number, format('{{"user": {{"id": 4}}, "f{}": [3]}}', toString(number % 5)), number, 'v' || toString(number) FROM numbers(50);
CREATE TABLE metrics.thinned (source UInt8, at DateTime, hits UInt64) ENGINE = MergeTree ORDER BY (source, toStartOfDay(at))
  TTL at + INTERVAL 3 DAY GROUP BY source, toStartOfDay(at) SET hits = sum(hits), at = min(at), at + INTERVAL 9 DAY RECOMPRESS CODEC(ZSTD(7));
INSERT INTO metrics.thinned SELECT number % 3, toDateTime('2021-03-01') + number * 5000, 2 FROM numbers(90);
OPTIMIZE TABLE metrics.thinned FINAL;
CREATE DATABASE product;
CREATE TABLE product.plans ENGINE = MergeTree ORDER BY id AS SELECT number AS id, 'plan ' || toString(number) AS title FROM numbers(5);
CREATE DICTIONARY product.titles (id UInt64, title String) PRIMARY KEY id
  SOURCE(CLICKHOUSE(DB 'product' TABLE 'plans' USER 'admin' PASSWORD 'password-of-analytics-user-admin')) LIFETIME(0) LAYOUT(HASHED());
CREATE TABLE product.visits (id UInt64, sign Int8, person UInt64, plan UInt64, began DateTime, title String ALIAS dictGet('product.titles', 'title', plan),
  title_then String DEFAULT dictGet('product.titles', 'title', plan))
  ENGINE = VersionedCollapsingMergeTree(sign, began) PARTITION BY toYYYYMM(began) ORDER BY (intHash32(person), id) SAMPLE BY intHash32(person);
INSERT INTO product.visits (id, sign, person, plan, began) SELECT number, 1, number, number % 5, toDateTime('2021-03-01') + number * 90000 FROM numbers(70);
INSERT INTO product.visits (id, sign, person, plan, began) SELECT number, -1, number, number % 5, toDateTime('2021-03-01') + number * 90000 FROM numbers(7);
CREATE VIEW product.titled AS SELECT id, title FROM product.visits;
CREATE VIEW product.of_person AS SELECT * FROM product.visits WHERE person = {who:UInt64};
CREATE FUNCTION is_crawler AS agent -> match(agent, 'crawl\t;');
CREATE TABLE product.latest (id UInt8, value UInt8, crawls UInt8 DEFAULT is_crawler(toString(value))) ENGINE = ReplacingMergeTree ORDER BY id SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0;
CREATE TABLE product.accounts (id UInt64, version UInt32, deleted UInt8, region Nullable(String), settings String, theme String MATERIALIZED JSONExtractString(settings, '$theme'))
  ENGINE = ReplacingMergeTree(version, deleted) PARTITION BY region ORDER BY id SETTINGS allow_nullable_key = 1;
INSERT INTO product.accounts SELECT number, 1, 0, if(number % 2, 'o''hare', NULL), '{"$theme": "dark"}' FROM numbers(80);
INSERT INTO product.accounts SELECT number, 2, 1, if(number % 2, 'o''hare', NULL), '' FROM numbers(5);
DELETE FROM product.accounts WHERE id >= 70;
CREATE TABLE product.even_granules ENGINE = MergeTree ORDER BY n SETTINGS index_granularity_bytes = 0, min_bytes_for_wide_part = 0 AS SELECT number AS n FROM numbers(17000);
CREATE TABLE product.reshaped (id UInt64, old UInt16, text String, spare UInt8) ENGINE = MergeTree ORDER BY id AS SELECT number, number, 'a', 0 FROM numbers(40);
ALTER TABLE product.reshaped RENAME COLUMN old TO new;
ALTER TABLE product.reshaped MODIFY COLUMN text LowCardinality(String), DROP COLUMN spare;
ALTER TABLE product.reshaped ADD COLUMN rank UInt8, MODIFY ORDER BY (id, rank);
CREATE TABLE product.pings (n UInt64) ENGINE = MergeTree ORDER BY n;
CREATE TABLE product.held_pings AS product.pings ENGINE = Buffer(product, pings, 1, 9000, 9000, 9000, 9000, 9000000, 9000000);
CREATE TABLE product.both (n UInt64) ENGINE = Merge(product, '^(pings|even_granules)$');
CREATE DATABASE `größe 表.1`;
CREATE TABLE `größe 表.1`.`two\nlines\t%2E` (`x\ny` UInt8, `tick\`s` String DEFAULT '\\') ENGINE = MergeTree ORDER BY tuple() AS SELECT 4, 'z';
CREATE MATERIALIZED VIEW `größe 表.1`.`m (TO a.b` ENGINE = MergeTree ORDER BY tuple() POPULATE AS SELECT `tick\`s` FROM `größe 表.1`.`two\nlines\t%2E`;
CREATE TABLE `größe 表.1`.`{shard} 'from'` (`order` UInt8) ENGINE = MergeTree ORDER BY `order` AS SELECT 2;
CREATE USER support IDENTIFIED BY 'support';
GRANT SELECT(id) ON product.accounts TO support;
CREATE ROW POLICY early ON product.accounts USING id < 15 TO support
