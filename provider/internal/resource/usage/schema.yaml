resources:
  tables:
    type: kubernetes-clickhouse:index:ClickHouseSchema
    properties:
      cluster: ${analytics.ref}
      database: events
      statements:
        - CREATE TABLE orders (at DateTime, total Decimal(12, 2)) ORDER BY at
