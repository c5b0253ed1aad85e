apiVersion: v1
kind: ServiceAccount
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-wait-2417a3b4
  namespace: observability
