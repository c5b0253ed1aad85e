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
      # One host only: its tables are not replicated, so each of two would answer with its own rows.
      storage: {size: 100Gi}
      serverSettings: {max_connections: 4096, keep_alive_timeout: 64, max_concurrent_queries: 100, custom_settings_prefixes: hyperdx}
      monitoring: {enabled: true, scrapeNamespace: observability} # its collector scrapes port 9363
      users:
        - name: otelcollector
          grants: ["GRANT SELECT, INSERT, CREATE, SHOW ON default.*"]
        - name: app
          grants: ["GRANT SHOW ON *.*", "GRANT SELECT ON system.*", "GRANT SELECT ON default.*"]
outputs:
  clickhouse: ${analytics.connection}
  logins: ${analytics.connectionSecrets}
