resources:
  orders:
    type: kubernetes-clickhouse:index:ClickHouseRestore
    properties:
      cluster: ${analytics.ref}
      tables: [events.orders]
