apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  annotations:
    kubernetes-clickhouse/members: chk-analytics-keeper-0-
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper
  namespace: observability
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          clickhouse-keeper.altinity.com/chk: analytics
  - from:
    - podSelector:
        matchLabels:
          clickhouse.altinity.com/chi: analytics
    ports:
    - port: 2181
      protocol: TCP
  - from:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
    ports:
    - port: 9363
      protocol: TCP
  podSelector:
    matchLabels:
      clickhouse-keeper.altinity.com/chk: analytics
  policyTypes:
  - Ingress
