ClickHouseInstallationPatch analytics-user:
  apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  metadata:
    name: alpha
    namespace: north
  spec:
    configuration:
      files:
        users.d/pulumi-user-app.xml: |
          <clickhouse>
            <profiles>
              <pulumi_user_app>
                <profile>reports</profile>
                <max_threads>4</max_threads>
              </pulumi_user_app>
              <pulumi_mark_app>
                <log_comment>owner=project/stack/analytics task</log_comment>
              </pulumi_mark_app>
            </profiles>
            <users>
              <app>
                <default_database>events</default_database>
                <grants>
                  <query>GRANT SELECT ON events.*</query>
                  <query>GRANT INSERT ON events.log</query>
                </grants>
                <networks>
                  <ip>10.0.0.0/8</ip>
                  <ip>::1</ip>
                </networks>
                <password_sha256_hex>ce60a5c5b7082aec3cf5e5bf0adcb5333f58592771f3e7dd92d2c9ef3a1d7cd3</password_sha256_hex>
                <profile>pulumi_user_app</profile>
                <quota>hourly</quota>
              </app>
            </users>
          </clickhouse>
ConfigMap analytics-preflight: disposable
Job analytics-preflight: disposable
Job analytics-verify: disposable
Password analytics-password:
  revision: "1"
Pin analytics-image:
  key: 8f9191693a4e5772aacb7fa3368bcaec
  value: server:26.7.3
Pin analytics-owner:
  key: ""
  value: project/stack/analytics
Revision analytics-revision:
  digest: 8f9191693a4e5772aacb7fa3368bcaec
  facts: {}
Secret analytics-connection:
  apiVersion: v1
  data:
    CH_CLUSTER: bWFpbg==
    CH_DB: ZXZlbnRz
    CH_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuY2x1c3Rlci5sb2NhbA==
    CH_HTTP_PORT: ODEyMw==
    CH_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6OTAwMA==
    CH_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXBhc3N3b3Jk
    CH_PORT: OTAwMA==
    CH_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
    CH_USER: YXBw
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 74734ebc3000cfe9cb45e96894ddd63b
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
    name: login
    namespace: shop
SecretPatch analytics-connection:
  apiVersion: v1
  data:
    CH_CLUSTER: bWFpbg==
    CH_DB: ZXZlbnRz
    CH_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuY2x1c3Rlci5sb2NhbA==
    CH_HTTP_PORT: ODEyMw==
    CH_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6OTAwMA==
    CH_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXBhc3N3b3Jk
    CH_PORT: OTAwMA==
    CH_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmNsdXN0ZXIubG9jYWw6ODEyMw==
    CH_USER: YXBw
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 74734ebc3000cfe9cb45e96894ddd63b
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
    name: login
    namespace: shop
outputs:
  connection:
    clusterName: main
    database: events
    host: clickhouse-alpha.north.svc.cluster.local
    httpPort: 8123
    httpUrl: http://clickhouse-alpha.north.svc.cluster.local:8123
    nativeUrl: clickhouse://clickhouse-alpha.north.svc.cluster.local:9000
    port: 9000
    secure: false
    user: app
  connectionSecret:
    name: login
    namespace: shop
  password: password-of-analytics-password
