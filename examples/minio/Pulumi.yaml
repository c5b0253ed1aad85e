# It needs this configuration, with your own values. The bucket must exist.
#   pulumi config set endpoint http://minio.minio.svc.cluster.local:9000
#   pulumi config set bucket analytics
#   pulumi config set --secret accessKeyId minio-user
#   pulumi config set --secret secretAccessKey minio-password
name: clickhouse-minio
description: One server that moves old parts to MinIO and backs up there.
runtime: yaml
config:
  endpoint: {type: string}
  bucket: {type: string}
  accessKeyId: {type: string, secret: true}
  secretAccessKey: {type: string, secret: true}
resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  namespace:
    type: kubernetes:core/v1:Namespace
    properties:
      metadata: {name: observability}
    options: {retainOnDelete: true} # deleting it would delete the volumes
  keys:
    type: kubernetes:core/v1:Secret
    properties:
      metadata: {name: minio-keys, namespace: "${namespace.metadata.name}"}
      stringData: {AWS_ACCESS_KEY_ID: "${accessKeyId}", AWS_SECRET_ACCESS_KEY: "${secretAccessKey}"}
  analytics:
    type: kubernetes-clickhouse:index:ClickHouseCluster
    properties:
      operator: ${operator.ref}
      namespace: ${namespace.metadata.name}
      version: "25.8.2"
      storage: {mode: tiered, size: 100Gi, cache: {size: 20Gi}}
      objectStore:
        bucket: ${bucket}
        endpoint: ${endpoint}
        auth: {secretRef: {name: "${keys.metadata.name}"}}
      backup: {schedule: "0 2 * * *", retention: {days: 14}}
outputs:
  clickhouse: ${analytics.connection}
  policy: ${analytics.status.storage.policyJson}
