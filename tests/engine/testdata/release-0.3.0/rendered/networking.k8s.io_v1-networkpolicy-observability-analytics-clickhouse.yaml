apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse
  namespace: observability
spec:
  ingress:
  - from:
    - podSelector:
        matchLabels:
          clickhouse.altinity.com/chi: analytics
  - ports:
    - port: 9000
      protocol: TCP
    - port: 8123
      protocol: TCP
    - port: 9440
      protocol: TCP
    - port: 8443
      protocol: TCP
    - port: 9004
      protocol: TCP
    - port: 9005
      protocol: TCP
    - endPort: 9008
      port: 1
      protocol: TCP
    - endPort: 9362
      port: 9010
      protocol: TCP
    - endPort: 65535
      port: 9364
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
      clickhouse.altinity.com/chi: analytics
  policyTypes:
  - Ingress
