resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  keeper:
    type: kubernetes-clickhouse:index:ClickHouseKeeper
    properties:
      operator: ${operator.ref}
      namespace: observability
      createNamespace: true
      version: "25.8.2"
