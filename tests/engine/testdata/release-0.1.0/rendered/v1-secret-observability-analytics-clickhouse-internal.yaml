apiVersion: v1
data:
  clusterSecret: WUdVZU52SEtZWVZUSXl3OUJCbFFFcmxWV2dveHZMSzA=
  interserverPassword: a2xibktoZlJMYUJhTm1sQ2tnTW9QR2pFRFhpeG5kSVM=
  jobsPassword: bUF5OHJvTENNT2ZZcHE3Zm5Pa0ZDMExERGxJMmZlUnY=
kind: Secret
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-internal
  namespace: observability
