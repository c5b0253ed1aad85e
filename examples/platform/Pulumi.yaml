name: platform
description: A cluster that application stacks add their own users and tables to.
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
      replicas: 2
      databases: [{name: events, engine: Replicated}]
      profiles:
        reports: {readonly: 1, max_execution_time: 60}
      quotas:
        hourly: {duration: 3600, queries: 10000}
      users:
        - {name: dashboards, database: events, grants: ["GRANT SELECT ON events.*"], profile: reports, quota: hourly}
outputs:
  clickhouse: ${analytics.ref}
