apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-verify
  namespace: observability
rules:
- apiGroups:
  - clickhouse.altinity.com
  resourceNames:
  - analytics
  resources:
  - clickhouseinstallations
  verbs:
  - get
- apiGroups:
  - ""
  resources:
  - pods
  - events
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
  - chi-analytics-cluster-0-0-0
  - chi-analytics-cluster-0-1-0
  resources:
  - pods
  verbs:
  - get
  - update
- apiGroups:
  - ""
  resourceNames:
  - data-chi-analytics-cluster-0-0-0
  - data-chi-analytics-cluster-0-1-0
  resources:
  - persistentvolumeclaims
  verbs:
  - get
  - update
- apiGroups:
  - ""
  resourceNames:
  - chi-analytics-cluster-0-0-0
  - chi-analytics-cluster-0-1-0
  resources:
  - pods/log
  verbs:
  - get
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - list
- apiGroups:
  - ""
  resourceNames:
  - analytics-clickhouse-warnings
  resources:
  - configmaps
  verbs:
  - get
  - update
