apiVersion: v1
data:
  clusterSecret: cmUzV0U3cG5HMzhsUDBnTzlFZkNkNVdCNjBhbk84TDA=
  interserverPassword: YlNnbGRNRVZHOG1lSmp4RzBNMTNOS0ZGODNYSkk2ZTY=
  jobsPassword: Rnd1MXVDbmJLaDZrNXQ5WEhjZVFlNEdiQ0o3M1BXSG0=
kind: Secret
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-internal
  namespace: observability
