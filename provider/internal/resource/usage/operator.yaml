resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
    properties:
      watchNamespaces: [observability]
