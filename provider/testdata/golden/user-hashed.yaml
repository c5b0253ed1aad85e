ClickHouseInstallationPatch analytics-user:
  apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  metadata:
    name: alpha
    namespace: north
  spec:
    configuration:
      files:
        users.d/pulumi-user-analytics.xml: |
          <clickhouse>
            <profiles>
              <pulumi_mark_analytics>
                <log_comment>owner=project/stack/analytics task</log_comment>
              </pulumi_mark_analytics>
            </profiles>
            <users>
              <analytics>
                <networks>
                  <ip>::/0</ip>
                </networks>
                <password_sha256_hex>aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa</password_sha256_hex>
              </analytics>
            </users>
          </clickhouse>
ConfigMap analytics-preflight: disposable
Job analytics-preflight: disposable
Job analytics-verify: disposable
Pin analytics-image:
  key: 806339b19f02ee70e5f9b620c6e4163d
  value: server:26.7.3
Pin analytics-owner:
  key: ""
  value: project/stack/analytics
Revision analytics-revision:
  digest: 806339b19f02ee70e5f9b620c6e4163d
  facts: {}
Secret analytics-connection:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: bWFpbg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuY2x1c3Rlci5sb2NhbA==
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6OTAwMA==
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
    CLICKHOUSE_USER: YW5hbHl0aWNz
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: e6934cac57080c9095043d8b2ac3652f
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
    name: alpha-user-analytics
    namespace: north
SecretPatch analytics-connection:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: bWFpbg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuY2x1c3Rlci5sb2NhbA==
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6OTAwMA==
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
    CLICKHOUSE_USER: YW5hbHl0aWNz
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: e6934cac57080c9095043d8b2ac3652f
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
    name: alpha-user-analytics
    namespace: north
outputs:
  connection:
    clusterName: main
    database: default
    host: clickhouse-alpha.north.svc.cluster.local
    httpPort: 8123
    httpUrl: http://clickhouse-alpha.north.svc.cluster.local:8123
    nativeUrl: clickhouse://clickhouse-alpha.north.svc.cluster.local:9000
    port: 9000
    secure: false
    user: analytics
  connectionSecret:
    name: alpha-user-analytics
    namespace: north
  password: ""
