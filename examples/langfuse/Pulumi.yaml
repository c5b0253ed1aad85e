name: clickhouse-langfuse
description: ClickHouse for Langfuse, which reads its login from the Secret clickhouse in its own namespace.
runtime: yaml
config:
  appNamespace: {type: string, default: default} # where Langfuse runs
resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  analytics:
    type: kubernetes-clickhouse:index:ClickHouseCluster
    properties:
      operator: ${operator.ref}
      namespace: observability
      createNamespace: true
      version: "26.7.3"
      clusterName: default # the only name that its migrations know
      replicas: 3 # and never more than one shard
      allowUnreplicatedTables: true # its migration 0007 makes a plain table
      storage: {size: 100Gi} # it updates rows, which s3_plain_rewritable cannot
      podResources: {requests: {cpu: 2, memory: 8Gi}, limits: {memory: 8Gi}}
      serverSettings: {timezone: UTC}
      databases: [{name: langfuse, engine: Atomic}] # its migrations say ON CLUSTER
      users:
        - name: langfuse
          database: langfuse
          # Set CLICKHOUSE_MIGRATION_URL to $(CLICKHOUSE_NATIVE_URL). The other keys are as Langfuse reads them.
          connectionSecret: {name: clickhouse, namespace: "${appNamespace}"}
          grants:
            - GRANT SELECT, INSERT, CREATE, DROP TABLE, DROP VIEW ON langfuse.*
            - GRANT ALTER UPDATE, ALTER DELETE, ALTER ADD COLUMN, ALTER MODIFY COLUMN, ALTER VIEW MODIFY QUERY ON langfuse.*
            - GRANT ALTER ADD INDEX, ALTER DROP INDEX, ALTER MATERIALIZE INDEX ON langfuse.*
            - GRANT SYSTEM SYNC REPLICA, SYSTEM MERGES, ALTER SETTINGS ON langfuse.observations_pid_tid_sorting
            - GRANT SELECT ON system.parts
            - GRANT SELECT ON system.mutations
            - GRANT SELECT ON system.tables
            - GRANT SELECT ON system.processes
            - GRANT SELECT ON system.query_log*
            - GRANT CLUSTER ON *.*
            - GRANT READ ON REMOTE
outputs:
  clickhouse: ${analytics.connection}
