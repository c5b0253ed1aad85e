apiVersion: v1
data:
  clusterSecret: TGN1c0Q1cGhRVXRIWlBLd1BEdUlTRUh6c2JTMjM4QUk=
  interserverPassword: Y0VybDdrMnJsc2JBMFIyWjhOalMyNW1naHhRQW4zdFM=
  jobsPassword: TU84TXFWNW5kRWRvbk5DMlJ3a3VmNkVQbnJKNEtDa3g=
kind: Secret
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-internal
  namespace: observability
