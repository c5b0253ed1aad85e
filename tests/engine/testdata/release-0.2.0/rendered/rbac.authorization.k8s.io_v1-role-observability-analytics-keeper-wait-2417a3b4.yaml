apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-wait-2417a3b4
  namespace: observability
rules:
- apiGroups:
  - clickhouse-keeper.altinity.com
  resourceNames:
  - analytics
  resources:
  - clickhousekeeperinstallations
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - pods
  - persistentvolumeclaims
  verbs:
  - list
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - update
- apiGroups:
  - ""
  resourceNames:
  - data-chk-analytics-keeper-0-0-0
  - data-chk-analytics-keeper-0-1-0
  - data-chk-analytics-keeper-0-2-0
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - update
