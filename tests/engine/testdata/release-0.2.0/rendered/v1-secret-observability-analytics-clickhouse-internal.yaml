apiVersion: v1
data:
  clusterSecret: R1RQMTdNRm5PYUdId21uSzd4RW5Ta2c0Z2VrZ1g3a1A=
  interserverPassword: cmxwWDVPY2RVTEN3djJ4NEFkQmp6WDkxSWVmbmRlQ00=
  jobsPassword: Um5WdEw5TDFIdWhyZGZ0bUk1U2dBaUo2c3NldVJSQlY=
kind: Secret
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-clickhouse-internal
  namespace: observability
