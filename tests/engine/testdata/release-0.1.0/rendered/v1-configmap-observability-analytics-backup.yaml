apiVersion: v1
data:
  CAN_BACK_UP: "true"
  CLUSTER: cluster
  DATABASES: ""
  HOST: chi-analytics-cluster-0-0
  ID: 73d60525
  NOT_DATABASES: system information_schema INFORMATION_SCHEMA pulumi_internal
  SECURE: "false"
  SHARDS: "1"
  URL: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
kind: ConfigMap
metadata:
  annotations:
    kubernetes-clickhouse/keys: 3e418df3eae1076532762cd993771838
    pulumi.com/patchFieldManager: kubernetes-clickhouse
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-backup
  namespace: observability
