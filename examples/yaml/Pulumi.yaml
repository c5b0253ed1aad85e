name: clickhouse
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
      version: "25.8.2"
      storage: {size: 10Gi}
outputs:
  clickhouse: ${analytics.connection}
  secret: ${analytics.connectionSecrets["admin"]}
  status: ${analytics.status}
