apiVersion: v1
data:
  clusterName: cluster
  database: events
  host: clickhouse-analytics.observability.svc.cluster.local
  httpPort: "8123"
  httpUrl: http://clickhouse-analytics.observability.svc.cluster.local:8123
  keeperHost: keeper-analytics.observability.svc.cluster.local
  keeperPort: "2181"
  name: analytics
  namespace: observability
  nativePort: "9000"
  nativeUrl: clickhouse://clickhouse-analytics.observability.svc.cluster.local:9000
  secure: "false"
  storageBackupSchedule: 0 2 * * *
  storageBackupUrl: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
  storageBucket: acme-analytics
  storageDiskType: s3
  storageMode: s3
  storagePolicyJson: '{"Statement":[{"Action":["s3:GetObject","s3:PutObject","s3:DeleteObject","s3:AbortMultipartUpload","s3:ListMultipartUploadParts"],"Effect":"Allow","Resource":"arn:aws:s3:::acme-analytics/backups/observability/analytics/*"},{"Action":["s3:ListBucket"],"Condition":{"StringLike":{"s3:prefix":"backups/observability/analytics/*"}},"Effect":"Allow","Resource":"arn:aws:s3:::acme-analytics"},{"Action":["s3:GetObject","s3:PutObject","s3:DeleteObject","s3:AbortMultipartUpload","s3:ListMultipartUploadParts"],"Effect":"Allow","Resource":"arn:aws:s3:::acme-analytics/clickhouse/observability/analytics/*"},{"Action":["s3:ListBucket"],"Condition":{"StringLike":{"s3:prefix":"clickhouse/observability/analytics/*"}},"Effect":"Allow","Resource":"arn:aws:s3:::acme-analytics"}],"Version":"2012-10-17"}'
  storagePolicyName: s3_main
  storageRoleArn: arn:aws:iam::123456789012:role/analytics-role-ZWR3ZJK
  storageSelfDescribingBucket: "false"
  storageServiceAccountName: analytics-s3
  user: app
kind: ConfigMap
metadata:
  annotations:
    kubernetes-clickhouse/keys: 0987fdb719f1636a8b84821b8df37ba0
    pulumi.com/patchFieldManager: kubernetes-clickhouse
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-contract
  namespace: observability
