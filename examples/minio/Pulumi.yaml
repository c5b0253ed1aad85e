name: clickhouse-minio
description: One server that moves old parts to MinIO and backs up there. The bucket, the namespace and the Secret exist.
runtime: yaml
resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  analytics:
    type: kubernetes-clickhouse:index:ClickHouseCluster
    properties:
      operator: ${operator.ref}
      namespace: observability
      version: "25.8.2"
      storage: {mode: tiered, size: 100Gi, cache: {size: 20Gi}}
      objectStore:
        bucket: analytics
        endpoint: http://minio.minio.svc.cluster.local:9000
        # With the keys AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
        auth: {secretRef: {name: minio-keys}}
      backup: {schedule: "0 2 * * *", retention: {days: 14}}
outputs:
  clickhouse: ${analytics.connection}
  policy: ${analytics.status.storage.policyJson}
