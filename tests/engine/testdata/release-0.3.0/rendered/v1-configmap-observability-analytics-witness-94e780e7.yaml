apiVersion: v1
kind: ConfigMap
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-witness-94e780e7
  namespace: observability
