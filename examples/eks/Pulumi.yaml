name: clickhouse-eks
description: Two replicas on EKS, with table data and nightly backups in a new bucket, reached through a new IRSA role.
runtime: yaml
config:
  oidcProviderArn: {type: string}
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
      replicas: 2
      zones: [us-east-2a, us-east-2b, us-east-2c]
      storage: {mode: s3, size: 100Gi, cache: {size: 50Gi}}
      objectStore:
        bucket: acme-analytics
        region: us-east-2
        createBucket: true
        auth: {irsa: {oidcProviderArn: "${oidcProviderArn}"}}
      backup: {schedule: "0 2 * * *", retention: {days: 14}}
      databases: [{name: events, engine: Replicated}]
      users:
        - name: app
          database: events
          grants: ["GRANT ALL ON events.*", "GRANT REMOTE ON *.*"]
          connectionSecret: {namespace: shop}
outputs:
  clickhouse: ${analytics.connection}
  backups: ${analytics.status.storage.backupUrl}
