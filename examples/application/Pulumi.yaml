name: application
description: An application's tables, and its login in the Secret clickhouse of its own namespace.
runtime: yaml
config:
  platformStack: {type: string, default: organization/platform/production}
  appNamespace: {type: string, default: default} # where the application runs
resources:
  platform:
    type: pulumi:pulumi:StackReference
    properties:
      name: ${platformStack}
  tables:
    type: kubernetes-clickhouse:index:ClickHouseSchema
    properties:
      cluster: ${platform.outputs["clickhouse"]}
      database: events
      statements:
        - CREATE TABLE orders (at DateTime, total Decimal(12, 2)) ORDER BY at # with no ENGINE, it is replicated where there are replicas
        - ALTER TABLE orders ADD COLUMN country LowCardinality(String)
  checkout:
    type: kubernetes-clickhouse:index:ClickHouseUser
    properties:
      cluster: ${platform.outputs["clickhouse"]}
      database: events
      grants: ["GRANT SELECT, INSERT ON events.orders"]
      quota: hourly
      connectionSecret: {name: clickhouse, namespace: "${appNamespace}"}
outputs:
  clickhouse: ${checkout.connection}
