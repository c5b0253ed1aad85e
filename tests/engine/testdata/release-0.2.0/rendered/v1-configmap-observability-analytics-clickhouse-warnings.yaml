apiVersion: v1
kind: ConfigMap
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-warnings
  namespace: observability
