name: clickhouse-clickstack
description: ClickHouse for ClickStack, with one login for its collector and one for its user interface.
runtime: yaml
resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  analytics:
    type: kubernetes-clickhouse:index:ClickHouseCluster
    properties:
      operator: ${operator.ref}
      namespace: observability
      createNamespace: true
      version: "26.7.3" # its text indexes need 26.2
      # Its collector's seed makes plain tables, which fails on replicas. So give the collector HYPERDX_OTEL_EXPORTER_CLICKHOUSE_DATABASE=otel
      # and HYPERDX_OTEL_EXPORTER_CREATE_LEGACY_SCHEMA=true, and give its ClickHouse exporters table_engine: {name: ReplicatedMergeTree}.
      # With one replica, the seed works as it is.
      replicas: 2
      databases: [{name: otel, engine: Replicated}]
      storage: {size: 100Gi}
      serverSettings: {max_connections: 4096, keep_alive_timeout: 64, max_concurrent_queries: 100, custom_settings_prefixes: hyperdx}
      monitoring: {enabled: true, scrapeNamespace: observability} # its collector scrapes port 9363
      users:
        - name: otelcollector
          database: otel
          grants: ["GRANT SELECT, INSERT, CREATE, SHOW ON otel.*"]
        - name: app
          database: otel
          grants: ["GRANT SHOW ON *.*", "GRANT SELECT ON system.*", "REVOKE SELECT ON system.zookeeper", "GRANT SELECT ON otel.*"]
outputs:
  clickhouse: ${analytics.connection}
  logins: ${analytics.connectionSecrets}
