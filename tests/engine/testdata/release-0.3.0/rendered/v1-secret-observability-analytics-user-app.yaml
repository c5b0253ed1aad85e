apiVersion: v1
data:
  CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
  CLICKHOUSE_DB: ZXZlbnRz
  CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzZXJ2YWJpbGl0eS5zdmMuY2x1c3Rlci5sb2NhbA==
  CLICKHOUSE_HTTP_PORT: ODEyMw==
  CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9ic2VydmFiaWxpdHkuc3ZjLmNsdXN0ZXIubG9jYWw6OTAwMA==
  CLICKHOUSE_PASSWORD: RmI4TlY4cTlLc3JFQ0JUMDFlaVJQWE1mbWlyRDJVeUk=
  CLICKHOUSE_PORT: OTAwMA==
  CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9ic2VydmFiaWxpdHkuc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
  CLICKHOUSE_USER: YXBw
kind: Secret
metadata:
  annotations:
    kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
    pulumi.com/patchFieldManager: kubernetes-clickhouse
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-user-app
  namespace: observability
