apiVersion: v1
data:
  clusterSecret: WGpXQVlWZkhEQkphWFVWUmIxVWliQXBsWXRYQU1ydFo=
  interserverPassword: ZjBiakpEeTFlRzlsaHVsUVM5NXhYRmhEVkZ2UzRzaWM=
  jobsPassword: RXIyVk5zemYzSUd3dHlGT0ZYbWlQMTNnRzNZZnNBNlk=
kind: Secret
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-internal
  namespace: observability
