apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-wait-2417a3b4
  namespace: observability
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: analytics-keeper-wait-2417a3b4
subjects:
- kind: ServiceAccount
  name: analytics-keeper-wait-2417a3b4
  namespace: observability
