resources:
  checkout:
    type: kubernetes-clickhouse:index:ClickHouseUser
    properties:
      cluster: ${analytics.ref}
      database: events
      grants: ["GRANT SELECT, INSERT ON events.orders"]
