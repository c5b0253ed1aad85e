apiVersion: v1
data:
  CAN_BACK_UP: "true"
  CLUSTER: cluster
  DATABASES: ""
  HOST: chi-analytics-cluster-0-0
  ID: fec20559
  NOT_DATABASES: system information_schema INFORMATION_SCHEMA pulumi_internal
  REPLICAS: "2"
  SECURE: "false"
  SHARDS: "1"
  URL: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
kind: ConfigMap
metadata:
  annotations:
    kubernetes-clickhouse/keys: 8c9e4422814a590cf25df490e5198c7b
    pulumi.com/patchFieldManager: kubernetes-clickhouse
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-backup
  namespace: observability
