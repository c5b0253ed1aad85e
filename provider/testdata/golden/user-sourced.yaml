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
                <password_sha256_hex>f0540a998bfde3fcbfc4e7859a9cac7050ad5beb71611f641eeb1b9e76fd663f</password_sha256_hex>
              </analytics>
            </users>
          </clickhouse>
ConfigMap analytics-preflight: disposable
Job analytics-preflight: disposable
Job analytics-verify: disposable
Pin analytics-image:
  key: 99eafe319d49a786df604e97ed80fda0
  value: server:26.7.3
Pin analytics-owner:
  key: ""
  value: project/stack/analytics
Revision analytics-revision:
  digest: 99eafe319d49a786df604e97ed80fda0
  facts: {}
Revision analytics-source:
  digest: 76dc96c9adf4578840fc71385ef6c3c0
  facts: {}
Secret analytics-connection:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: bWFpbg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuY2x1c3Rlci5sb2NhbA==
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6OTAwMA==
    CLICKHOUSE_PASSWORD: cGFzc3dvcmQtb2Ytc291cmNl
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
    CLICKHOUSE_USER: YW5hbHl0aWNz
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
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
    CLICKHOUSE_PASSWORD: cGFzc3dvcmQtb2Ytc291cmNl
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
    CLICKHOUSE_USER: YW5hbHl0aWNz
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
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
  password: password-of-source
