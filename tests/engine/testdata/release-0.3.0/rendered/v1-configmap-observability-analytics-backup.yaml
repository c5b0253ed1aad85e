apiVersion: v1
data:
  CAN_BACK_UP: "true"
kind: ConfigMap
metadata:
  annotations:
    kubernetes-clickhouse/keys: 29d5dce4f8e074367330ecd09e0e8e77
    pulumi.com/patchFieldManager: kubernetes-clickhouse
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-backup
  namespace: observability
