apiVersion: v1
data:
  clusterSecret: aldvb0FpOUR0Z1l4SjdHdmQ1QzZKanJTT0VRSUt0aGg=
  interserverPassword: OHdyeEFRdDdQZm95TFhwc3FPQWUyVUU1RHhFOHlndDY=
  jobsPassword: d012OVZjSjBnd0lKMkRsOGhta2pQdER1Qm91WUlmVEw=
kind: Secret
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-internal
  namespace: observability
