ClickHouseInstallation analytics-installation:
  apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  metadata:
    annotations:
      owner: alpha
      pulumi.com/deletionPropagationPolicy: background
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics
    namespace: obs
  spec:
    configuration:
      clusters:
        - insecure: "no"
          layout:
            replicas:
              - templates:
                  podTemplate: server-zone-a
              - templates:
                  podTemplate: server-zone-a
            replicasCount: 2
            shardsCount: 1
          name: cluster
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
          secret:
            valueFrom:
              secretKeyRef:
                key: clusterSecret
                name: analytics-clickhouse-internal
          secure: "yes"
      files:
        config.d/02-pulumi-logger.xml: |
          <clickhouse>
            <logger replace="1">
              <console>1</console>
              <level>information</level>
            </logger>
          </clickhouse>
        config.d/pulumi-cluster.xml: |
          <clickhouse>
            <named_collections>
              <pulumi_cluster>
                <cluster_secret from_env="CLICKHOUSE_INTERNODE_CLUSTER_SECRET"/>
              </pulumi_cluster>
            </named_collections>
          </clickhouse>
        config.d/pulumi-interserver.xml: |
          <clickhouse>
            <interserver_http_credentials>
              <user>interserver</user>
              <password from_env="PULUMI_INTERSERVER_PASSWORD" hide_in_preprocessed="true"/>
            </interserver_http_credentials>
          </clickhouse>
        config.d/pulumi-start.sh: |
          # shellcheck shell=sh
          # Turns each mounted password into its hash, which is all that ClickHouse gets: it would read the password itself as XML.

          # hash_passwords ACTION calls ACTION with the user and the reason for one that cannot work. Nobody can then log in as that user.
          hash_passwords() {
            for entry in ${PULUMI_PASSWORDS:-}; do
              id=${entry%%:*} entry=${entry#*:} flaw=
              eval "password=\${PULUMI_PASSWORD_$id:-}"
              # Bytes that continue a UTF-8 character do not count.
              length=$(printf %s "$password" | LC_ALL=C tr -d '\200-\277' | wc -c)
              if [ -z "$password" ]; then
                flaw='is missing or empty. Create the Secret with that key, beside the cluster.'
              elif [ "${entry#*:true:}" != "$entry" ]; then
                hash=$(printf %s "$password" | tr -d ' \r\n-' | tr A-F a-f)
                printf %s "$hash" | grep -qx '[0-9a-f]\{64\}' || flaw='is not a SHA-256 hash. Write its 64 hex digits, or leave sha256 out.'
                [ "$hash  -" != "$(printf '' | sha256sum)" ] || flaw='is the hash of an empty password. Check what was hashed.'
              elif [ "$(printf %s "$password" | LC_ALL=C tr -cd '\001-\037\177' | wc -c)" -gt 0 ]; then
                flaw='holds a line end, as echo adds one, or a control character. Write the Secret without it.'
              elif [ "${password#"$(printf '\357\273\277')"}" != "$password" ]; then
                flaw='starts with a byte-order mark. Write the Secret without it.'
              elif [ "$length" -lt 8 ] || [ "$length" -gt 256 ]; then
                flaw='is too short or too long. Use 8 to 256 characters.'
              else
                hash=$(printf %s "$password" | sha256sum | cut -c1-64)
              fi
              unset "PULUMI_PASSWORD_$id"
              if [ -n "$flaw" ]; then
                "$1" "The passwordSecretRef of user ${entry%%:*} $flaw"
              else
                export "PULUMI_HASH_$id=<password_sha256_hex>$hash</password_sha256_hex>"
              fi
            done
          }
          # shellcheck shell=sh
          # Starts the server, unless its volume was written under other storage inputs: it would show empty tables and no error.
          set -euf
          config=/etc/clickhouse-server/config.d
          record=/var/lib/clickhouse/pulumi-storage.txt

          # If this container crashes, the verify Job reads here whether it had the files of the current update.
          echo "Starting with config.d of $(cat "$config/pulumi-task.txt" || true) and users.d of $(cat "$config/../users.d/pulumi-task.txt" || true)."

          # A token spells a secret value as a digest.
          spellings() { echo "$1 sha256-$(printf %s "$1" | sha256sum | cut -c1-12)"; }

          # is_allowed INPUT OLD NEW
          is_allowed() {
            for old in $(spellings "$2"); do
              for new in $(spellings "$3"); do
                ! grep -sqxF -- "$1:$old->$new" "$config/pulumi-allowed.txt" || return 0
              done
            done
            return 1
          }

          if [ -f "$record" ]; then
            while read -r line; do
              input=${line%%=*} wanted=${line#*=}
              recorded=$(sed -n "s/^$input=//p" "$record")
              if [ -n "$recorded" ] && [ "$recorded" != "$wanted" ] && ! is_allowed "$input" "$recorded" "$wanted"; then
                echo "This volume was written with $input $recorded, but the inputs say $wanted, which would hide its tables." \
                  "Set it back, or add allowChanges: [\"$input:$recorded->$wanted\"]." | tee /dev/termination-log >&2
                exit 1
              fi
            done <"$config/pulumi-storage.txt"
          fi
          # A full volume must not keep the server from starting, so the record is written only when it changes.
          if [ "$(cat "$config/pulumi-storage.txt")" != "$(cat "$record" 2>/dev/null)" ]; then
            cat "$config/pulumi-storage.txt" >"$record.new"
            mv "$record.new" "$record"
          fi
          hash_passwords echo
          exec /entrypoint.sh
        config.d/pulumi-storage.txt: |
          storage.mode=pvc
        config.d/pulumi-storage.xml: |
          <clickhouse>
            <s3>
              <pulumi_backup>
                <endpoint>https://alpha.s3.us-east-2.amazonaws.com/backups/obs/analytics/</endpoint>
                <region>us-east-2</region>
                <use_environment_credentials>false</use_environment_credentials>
                <access_key_id from_env="PULUMI_S3_ACCESS_KEY_ID" hide_in_preprocessed="true"/>
                <secret_access_key from_env="PULUMI_S3_SECRET_ACCESS_KEY" hide_in_preprocessed="true"/>
              </pulumi_backup>
            </s3>
          </clickhouse>
        config.d/pulumi-task.txt: task
        config.d/pulumi-tls.xml: |
          <clickhouse>
            <openSSL>
              <server>
                <certificateFile>/etc/clickhouse-tls/tls.crt</certificateFile>
                <disableProtocols>sslv2,sslv3,tlsv1,tlsv1_1</disableProtocols>
                <privateKeyFile>/etc/clickhouse-tls/tls.key</privateKeyFile>
                <verificationMode>none</verificationMode>
              </server>
              <client>
                <caConfig>/etc/clickhouse-tls/ca.crt</caConfig>
                <loadDefaultCAFile>true</loadDefaultCAFile>
              </client>
            </openSSL>
            <named_collections>
              <pulumi_cluster>
                <cluster_secure_connection>1</cluster_secure_connection>
              </pulumi_cluster>
            </named_collections>
            <tcp_port remove="1"/>
            <http_port remove="1"/>
            <mysql_port remove="1"/>
            <postgresql_port remove="1"/>
          </clickhouse>
        config.d/system-logs.xml: |
          <clickhouse>
            <query_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>query_log</table>
            </query_log>
            <part_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>part_log</table>
            </part_log>
            <trace_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>trace_log</table>
            </trace_log>
            <opentelemetry_span_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY toYYYYMM(finish_date) ORDER BY (finish_date, finish_time_us) TTL finish_date + INTERVAL 14 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>opentelemetry_span_log</table>
            </opentelemetry_span_log>
          </clickhouse>
        users.d/pulumi-task.txt: task
      profiles:
        pulumi_jobs/allow_ddl: "1"
        pulumi_jobs/log_comment: c1e16712951e23f3d617a82bc2bf4d7a
        pulumi_jobs/readonly: "0"
      settings:
        aggregated_zookeeper_log/storage_policy: default
        aggregated_zookeeper_log/ttl: event_date + INTERVAL 14 DAY DELETE
        asynchronous_insert_log/storage_policy: default
        asynchronous_insert_log/ttl: event_date + INTERVAL 14 DAY DELETE
        asynchronous_metric_log/storage_policy: default
        asynchronous_metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
        background_schedule_pool_log/storage_policy: default
        background_schedule_pool_log/ttl: event_date + INTERVAL 14 DAY DELETE
        backup_log/storage_policy: default
        backup_log/ttl: event_date + INTERVAL 14 DAY DELETE
        blob_storage_log/storage_policy: default
        blob_storage_log/ttl: event_date + INTERVAL 14 DAY DELETE
        crash_log/storage_policy: default
        crash_log/ttl: event_date + INTERVAL 14 DAY DELETE
        delta_lake_metadata_log/storage_policy: default
        delta_lake_metadata_log/ttl: event_date + INTERVAL 14 DAY DELETE
        error_log/storage_policy: default
        error_log/ttl: event_date + INTERVAL 14 DAY DELETE
        https_port: "8443"
        iceberg_metadata_log/storage_policy: default
        iceberg_metadata_log/ttl: event_date + INTERVAL 14 DAY DELETE
        macros/pulumi_configuration: 9869cecf3de80b1f8559eca0bd5c76f2
        max_connections: "100"
        metric_log/settings: min_bytes_for_wide_part = 1099511627776
        metric_log/storage_policy: default
        metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
        processors_profile_log/storage_policy: default
        processors_profile_log/ttl: event_date + INTERVAL 14 DAY DELETE
        prometheus/asynchronous_metrics: "true"
        prometheus/endpoint: /metrics
        prometheus/events: "true"
        prometheus/metrics: "true"
        prometheus/port: "9363"
        query_metric_log/settings: min_bytes_for_wide_part = 1099511627776
        query_metric_log/storage_policy: default
        query_metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
        query_views_log/storage_policy: default
        query_views_log/ttl: event_date + INTERVAL 14 DAY DELETE
        s3queue_log/storage_policy: default
        s3queue_log/ttl: event_date + INTERVAL 14 DAY DELETE
        tcp_port_secure: "9440"
        text_log/storage_policy: default
        text_log/ttl: event_date + INTERVAL 14 DAY DELETE
        zookeeper_connection_log/storage_policy: default
        zookeeper_connection_log/ttl: event_date + INTERVAL 14 DAY DELETE
      users:
        admin/access_management: "1"
        admin/named_collection_control: "1"
        admin/networks/ip:
          - ::/0
        admin/password_sha256_hex: c59d2419aa30572cb2bd9b09712f80921b967483d1a33be71cf8e8bd9d432e34
        admin/show_named_collections_secrets: "1"
        default/password_sha256_hex: "0000000000000000000000000000000000000000000000000000000000000000"
        pulumi_jobs/access_management: "1"
        pulumi_jobs/named_collection_control: "1"
        pulumi_jobs/networks/ip:
          - ::/0
        pulumi_jobs/password_sha256_hex: e69771cf5d5528927b1b9379f326bd1d20193dab09a28480f90a878ab4f15e03
        pulumi_jobs/profile: pulumi_jobs
        pulumi_jobs/show_named_collections_secrets: "1"
      zookeeper:
        nodes:
          - host: chk-analytics-keeper-0-0-client.obs.svc.cluster.local
            port: 2181
          - host: chk-analytics-keeper-0-1-client.obs.svc.cluster.local
            port: 2181
          - host: chk-analytics-keeper-0-2-client.obs.svc.cluster.local
            port: 2181
    defaults:
      storageManagement:
        provisioner: Operator
        reclaimPolicy: Retain
      templates:
        dataVolumeClaimTemplate: data
        serviceTemplate: service
    reconcile:
      configMapPropagationTimeout: 10
    stop: "no"
    suspend: "no"
    taskID: task
    templates:
      podTemplates:
        - metadata:
            annotations:
              linkerd.io/inject: disabled
            labels:
              sidecar.istio.io/inject: "false"
          name: server-zone-a
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - key: topology.kubernetes.io/zone
                          operator: In
                          values:
                            - zone-a
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          clickhouse.altinity.com/chi: analytics
                          clickhouse.altinity.com/shard: '{shard}'
                      topologyKey: kubernetes.io/hostname
                    weight: 100
            automountServiceAccountToken: false
            containers:
              - command:
                  - sh
                  - /etc/clickhouse-server/config.d/pulumi-start.sh
                env:
                  - name: CLICKHOUSE_SKIP_USER_SETUP
                    value: "1"
                  - name: PULUMI_INTERSERVER_PASSWORD
                    valueFrom:
                      secretKeyRef:
                        key: interserverPassword
                        name: analytics-clickhouse-internal
                  - name: PULUMI_S3_ACCESS_KEY_ID
                    valueFrom:
                      secretKeyRef:
                        key: AWS_ACCESS_KEY_ID
                        name: keys
                  - name: PULUMI_S3_SECRET_ACCESS_KEY
                    valueFrom:
                      secretKeyRef:
                        key: AWS_SECRET_ACCESS_KEY
                        name: keys
                  - name: PULUMI_S3_KEYS_REVISION
                    value: 055539df4a0b804c58caf46c0cd2941a
                  - name: PULUMI_POD_TEMPLATE_DIGEST
                    value: 1c5cf6bb466d55e8fb33159fb45fdd59
                image: clickhouse/clickhouse-server:26.7.3
                imagePullPolicy: IfNotPresent
                livenessProbe:
                  failureThreshold: 6
                  httpGet:
                    path: /ping
                    port: 8443
                    scheme: HTTPS
                  periodSeconds: 10
                  successThreshold: 1
                  timeoutSeconds: 5
                name: clickhouse
                readinessProbe:
                  failureThreshold: 3
                  httpGet:
                    path: /ping
                    port: 8443
                    scheme: HTTPS
                  periodSeconds: 10
                  successThreshold: 1
                  timeoutSeconds: 5
                resources: {}
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                startupProbe:
                  failureThreshold: 90
                  httpGet:
                    path: /ping
                    port: 8443
                    scheme: HTTPS
                  periodSeconds: 10
                  successThreshold: 1
                  timeoutSeconds: 5
                terminationMessagePolicy: FallbackToLogsOnError
                volumeMounts:
                  - mountPath: /etc/clickhouse-tls/
                    name: pulumi-tls
            enableServiceLinks: false
            securityContext:
              fsGroup: 101
              fsGroupChangePolicy: OnRootMismatch
              runAsGroup: 101
              runAsNonRoot: true
              runAsUser: 101
              seccompProfile:
                type: RuntimeDefault
            terminationGracePeriodSeconds: 100
            volumes:
              - name: pulumi-tls
                secret:
                  secretName: alpha
      serviceTemplates:
        - generateName: alpha
          metadata:
            annotations:
              scheme: alpha
            labels:
              tier: alpha
          name: service
          spec:
            ipFamilyPolicy: PreferDualStack
            loadBalancerSourceRanges:
              - 10.0.0.0/8
            ports:
              - name: https
                port: 8443
                targetPort: 8443
              - name: secureclient
                port: 9440
                targetPort: 9440
            type: LoadBalancer
      volumeClaimTemplates:
        - name: data
          spec:
            accessModes:
              - ReadWriteOnce
            resources:
              requests:
                storage: 10Gi
    troubleshoot: "no"
ClickHouseKeeperInstallation analytics-keeper:
  apiVersion: clickhouse-keeper.altinity.com/v1
  kind: ClickHouseKeeperInstallation
  metadata:
    annotations:
      pulumi.com/deletionPropagationPolicy: background
      pulumi.com/patchForce: "true"
      pulumi.com/waitFor: jsonpath={$[?(@.taskID==$.spec.taskID && (@.status=='Completed' || @.status=='Aborted'))].status}
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics
    namespace: obs
  spec:
    configuration:
      clusters:
        - layout:
            replicas:
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-a
            replicasCount: 3
          name: keeper
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
      settings:
        prometheus/asynchronous_metrics: "true"
        prometheus/endpoint: /metrics
        prometheus/events: "true"
        prometheus/metrics: "true"
        prometheus/port: "9363"
    defaults:
      storageManagement:
        provisioner: Operator
        reclaimPolicy: Retain
      templates:
        dataVolumeClaimTemplate: data
    stop: "no"
    suspend: "no"
    taskID: task
    templates:
      podTemplates:
        - metadata:
            annotations:
              linkerd.io/inject: disabled
            labels:
              sidecar.istio.io/inject: "false"
          name: keeper-zone-a
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - key: topology.kubernetes.io/zone
                          operator: In
                          values:
                            - zone-a
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          clickhouse-keeper.altinity.com/chk: analytics
                          clickhouse-keeper.altinity.com/shard: '{shard}'
                      topologyKey: kubernetes.io/hostname
                    weight: 100
            automountServiceAccountToken: false
            containers:
              - env:
                  - name: CLICKHOUSE_DATA_DIR
                    value: /var/lib/clickhouse-keeper
                image: clickhouse/clickhouse-keeper:26.7.3
                imagePullPolicy: IfNotPresent
                name: clickhouse-keeper
                resources: {}
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            securityContext:
              fsGroup: 101
              fsGroupChangePolicy: OnRootMismatch
              runAsGroup: 101
              runAsNonRoot: true
              runAsUser: 101
              seccompProfile:
                type: RuntimeDefault
      volumeClaimTemplates:
        - name: data
          spec:
            accessModes:
              - ReadWriteOnce
            resources:
              requests:
                storage: 10Gi
ConfigMap analytics-backup:
  apiVersion: v1
  data:
    CAN_BACK_UP: "true"
    CLUSTER: cluster
    DATABASES: ""
    HOST: chi-analytics-cluster-0-0
    ID: d666f4f6
    NOT_DATABASES: system information_schema INFORMATION_SCHEMA pulumi_internal
    SECURE: "true"
    SHARDS: "1"
    URL: https://alpha.s3.us-east-2.amazonaws.com/backups/obs/analytics
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 3e418df3eae1076532762cd993771838
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-backup
    namespace: obs
ConfigMap analytics-contract:
  apiVersion: v1
  data:
    clusterName: cluster
    database: default
    host: alpha.obs.svc.cluster.local
    httpPort: "8443"
    httpUrl: https://alpha.obs.svc.cluster.local:8443
    keeperHost: keeper-analytics.obs.svc.cluster.local
    keeperPort: "2181"
    name: analytics
    namespace: obs
    nativePort: "9440"
    nativeUrl: clickhouse://alpha.obs.svc.cluster.local:9440
    secure: "true"
    storageBackupSchedule: 0 1 * * *
    storageBackupUrl: https://alpha.s3.us-east-2.amazonaws.com/backups/obs/analytics
    storageBucket: alpha
    storageMode: pvc
    storagePolicyJson: '{"Statement":[{"Action":["s3:GetObject","s3:PutObject","s3:DeleteObject","s3:AbortMultipartUpload","s3:ListMultipartUploadParts"],"Effect":"Allow","Resource":"arn:aws:s3:::alpha/backups/obs/analytics/*"},{"Action":["s3:ListBucket"],"Condition":{"StringLike":{"s3:prefix":"backups/obs/analytics/*"}},"Effect":"Allow","Resource":"arn:aws:s3:::alpha"}],"Version":"2012-10-17"}'
    user: admin
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 0c02144699138f6bd6b6af3dd2ad82d6
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-contract
    namespace: obs
ConfigMap analytics-preflight: disposable
ConfigMapPatch analytics-backup:
  apiVersion: v1
  data:
    CAN_BACK_UP: "true"
    CLUSTER: cluster
    DATABASES: ""
    HOST: chi-analytics-cluster-0-0
    ID: d666f4f6
    NOT_DATABASES: system information_schema INFORMATION_SCHEMA pulumi_internal
    SECURE: "true"
    SHARDS: "1"
    URL: https://alpha.s3.us-east-2.amazonaws.com/backups/obs/analytics
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 3e418df3eae1076532762cd993771838
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-backup
    namespace: obs
ConfigMapPatch analytics-contract:
  apiVersion: v1
  data:
    clusterName: cluster
    database: default
    host: alpha.obs.svc.cluster.local
    httpPort: "8443"
    httpUrl: https://alpha.obs.svc.cluster.local:8443
    keeperHost: keeper-analytics.obs.svc.cluster.local
    keeperPort: "2181"
    name: analytics
    namespace: obs
    nativePort: "9440"
    nativeUrl: clickhouse://alpha.obs.svc.cluster.local:9440
    secure: "true"
    storageBackupSchedule: 0 1 * * *
    storageBackupUrl: https://alpha.s3.us-east-2.amazonaws.com/backups/obs/analytics
    storageBucket: alpha
    storageMode: pvc
    storagePolicyJson: '{"Statement":[{"Action":["s3:GetObject","s3:PutObject","s3:DeleteObject","s3:AbortMultipartUpload","s3:ListMultipartUploadParts"],"Effect":"Allow","Resource":"arn:aws:s3:::alpha/backups/obs/analytics/*"},{"Action":["s3:ListBucket"],"Condition":{"StringLike":{"s3:prefix":"backups/obs/analytics/*"}},"Effect":"Allow","Resource":"arn:aws:s3:::alpha"}],"Version":"2012-10-17"}'
    user: admin
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 0c02144699138f6bd6b6af3dd2ad82d6
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-contract
    namespace: obs
CronJob analytics-backup: disposable
Job analytics-bucket-preflight: disposable
Job analytics-keeper-preflight: disposable
Job analytics-keeper-verify: disposable
Job analytics-preflight: disposable
Job analytics-verify: disposable
NetworkPolicy analytics-keeper:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-keeper
    namespace: obs
  spec:
    ingress:
      - from:
          - podSelector:
              matchLabels:
                clickhouse.altinity.com/chi: analytics
          - podSelector:
              matchLabels:
                clickhouse-keeper.altinity.com/chk: analytics
      - from:
          - podSelector:
              matchLabels:
                kubernetes-clickhouse/job-of: analytics
          - namespaceSelector: {}
            podSelector:
              matchExpressions:
                - key: clickhouse.altinity.com/chop
                  operator: Exists
        ports:
          - port: 2181
            protocol: TCP
      - from:
          - namespaceSelector:
              matchLabels:
                kubernetes.io/metadata.name: alpha
        ports:
          - port: 9363
            protocol: TCP
    podSelector:
      matchLabels:
        clickhouse-keeper.altinity.com/chk: analytics
    policyTypes:
      - Ingress
NetworkPolicy analytics-servers:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse
    namespace: obs
  spec:
    ingress:
      - from:
          - podSelector:
              matchLabels:
                clickhouse.altinity.com/chi: analytics
          - podSelector:
              matchLabels:
                clickhouse-keeper.altinity.com/chk: analytics
      - from:
          - podSelector:
              matchLabels:
                kubernetes-clickhouse/job-of: analytics
          - namespaceSelector: {}
            podSelector:
              matchExpressions:
                - key: clickhouse.altinity.com/chop
                  operator: Exists
          - namespaceSelector:
              matchLabels:
                kubernetes.io/metadata.name: alpha
            podSelector:
              matchLabels:
                app: alpha
          - ipBlock:
              cidr: 10.0.0.0/8
        ports:
          - port: 9000
            protocol: TCP
          - port: 8123
            protocol: TCP
          - port: 9440
            protocol: TCP
          - port: 8443
            protocol: TCP
      - from:
          - namespaceSelector:
              matchLabels:
                kubernetes.io/metadata.name: alpha
        ports:
          - port: 9363
            protocol: TCP
    podSelector:
      matchLabels:
        clickhouse.altinity.com/chi: analytics
    policyTypes:
      - Ingress
Password analytics-cluster-secret:
  revision: ""
Password analytics-interserver:
  revision: ""
Password analytics-jobs:
  revision: ""
Password analytics-user-admin:
  revision: ""
Pin analytics-applied:
  key: task
  value: 4927fd6b49705f7f94ea1fe4468a6734
PodTemplate analytics-keeper-pod:
  apiVersion: v1
  kind: PodTemplate
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    namespace: obs
  template:
    metadata:
      annotations:
        linkerd.io/inject: disabled
      labels:
        sidecar.istio.io/inject: "false"
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: topology.kubernetes.io/zone
                    operator: In
                    values:
                      - zone-a
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse-keeper.altinity.com/chk: analytics
                    clickhouse-keeper.altinity.com/shard: "0"
                topologyKey: kubernetes.io/hostname
              weight: 100
      automountServiceAccountToken: false
      containers:
        - env:
            - name: CLICKHOUSE_DATA_DIR
              value: /var/lib/clickhouse-keeper
          image: clickhouse/clickhouse-keeper:26.7.3
          imagePullPolicy: IfNotPresent
          name: clickhouse-keeper
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      securityContext:
        fsGroup: 101
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 101
        runAsNonRoot: true
        runAsUser: 101
        seccompProfile:
          type: RuntimeDefault
PodTemplate analytics-pod:
  apiVersion: v1
  kind: PodTemplate
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    namespace: obs
  template:
    metadata:
      annotations:
        linkerd.io/inject: disabled
      labels:
        sidecar.istio.io/inject: "false"
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: topology.kubernetes.io/zone
                    operator: In
                    values:
                      - zone-a
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse.altinity.com/chi: analytics
                    clickhouse.altinity.com/shard: "0"
                topologyKey: kubernetes.io/hostname
              weight: 100
      automountServiceAccountToken: false
      containers:
        - command:
            - sh
            - /etc/clickhouse-server/config.d/pulumi-start.sh
          env:
            - name: CLICKHOUSE_SKIP_USER_SETUP
              value: "1"
            - name: PULUMI_INTERSERVER_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: interserverPassword
                  name: analytics-clickhouse-internal
            - name: PULUMI_S3_ACCESS_KEY_ID
              valueFrom:
                secretKeyRef:
                  key: AWS_ACCESS_KEY_ID
                  name: keys
            - name: PULUMI_S3_SECRET_ACCESS_KEY
              valueFrom:
                secretKeyRef:
                  key: AWS_SECRET_ACCESS_KEY
                  name: keys
            - name: PULUMI_S3_KEYS_REVISION
              value: 055539df4a0b804c58caf46c0cd2941a
            - name: PULUMI_POD_TEMPLATE_DIGEST
              value: 1c5cf6bb466d55e8fb33159fb45fdd59
          image: clickhouse/clickhouse-server:26.7.3
          imagePullPolicy: IfNotPresent
          livenessProbe:
            failureThreshold: 6
            httpGet:
              path: /ping
              port: 8443
              scheme: HTTPS
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          name: clickhouse
          readinessProbe:
            failureThreshold: 3
            httpGet:
              path: /ping
              port: 8443
              scheme: HTTPS
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          startupProbe:
            failureThreshold: 90
            httpGet:
              path: /ping
              port: 8443
              scheme: HTTPS
            periodSeconds: 10
            successThreshold: 1
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - mountPath: /etc/clickhouse-tls/
              name: pulumi-tls
      enableServiceLinks: false
      securityContext:
        fsGroup: 101
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 101
        runAsNonRoot: true
        runAsUser: 101
        seccompProfile:
          type: RuntimeDefault
      terminationGracePeriodSeconds: 100
      volumes:
        - name: pulumi-tls
          secret:
            secretName: alpha
PrometheusRule analytics-alerts:
  apiVersion: monitoring.coreos.com/v1
  kind: PrometheusRule
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
      release: alpha
    name: analytics-clickhouse
    namespace: obs
  spec:
    groups:
      - name: clickhouse/obs/analytics
        rules:
          - alert: ClickHouseHostDown
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousehostdown'
              summary: '{{ or $labels.pod "A host" }} does not answer.'
            expr: up{namespace="obs",service="metrics-analytics"} == 0 or on() (sum(up{namespace="obs",service="metrics-analytics"}) or vector(0)) < 2
            for: 5m
            labels:
              installation: obs/analytics
              severity: critical
          - alert: ClickHouseReplicaReadOnly
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousereplicareadonly'
              summary: '{{ $labels.pod }} refuses writes to {{ $value }} replicated table(s).'
            expr: ClickHouseMetrics_ReadonlyReplica{namespace="obs",service="metrics-analytics"} > 0
            for: 5m
            labels:
              installation: obs/analytics
              severity: critical
          - alert: ClickHouseReplicationLag
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousereplicationlag'
              summary: '{{ $labels.pod }} is {{ $value | humanizeDuration }} behind.'
            expr: ClickHouseAsyncMetrics_ReplicasMaxAbsoluteDelay{namespace="obs",service="metrics-analytics"} > 300
            for: 10m
            labels:
              installation: obs/analytics
              severity: warning
          - alert: ClickHouseTooManyParts
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousetoomanyparts'
              summary: '{{ $labels.pod }} has a partition of {{ $value }} parts.'
            expr: ClickHouseAsyncMetrics_MaxPartCountForPartition{namespace="obs",service="metrics-analytics"} > 500
            for: 10m
            labels:
              installation: obs/analytics
              severity: warning
          - alert: ClickHouseDiskNearlyFull
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousedisknearlyfull'
              summary: '{{ $labels.pod }} has {{ $value | humanizePercentage }} of its volume left.'
            expr: (ClickHouseAsyncMetrics_DiskAvailable_default{namespace="obs",service="metrics-analytics"} or ignoring(disk) ClickHouseAsyncMetrics_DiskAvailable{disk="default",namespace="obs",service="metrics-analytics"}) / (ClickHouseAsyncMetrics_DiskTotal_default{namespace="obs",service="metrics-analytics"} or ignoring(disk) ClickHouseAsyncMetrics_DiskTotal{disk="default",namespace="obs",service="metrics-analytics"}) < 0.1
            for: 10m
            labels:
              installation: obs/analytics
              severity: critical
          - alert: ClickHouseKeeperWithoutQuorum
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousekeeperwithoutquorum'
              summary: Only {{ $value }} Keeper member(s) are ready.
            expr: (sum(kube_pod_status_ready{namespace="obs",condition="true",pod=~"chk-analytics-keeper-0-[0-9]-0"}) or 0 * sum(kube_pod_status_ready{namespace="obs"})) < 2
            for: 2m
            labels:
              installation: obs/analytics
              severity: critical
          - alert: ClickHouseBackupOverdue
            annotations:
              runbook: 'pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousebackupoverdue'
              summary: No scheduled backup is known to have succeeded lately.
            expr: time() - (kube_cronjob_status_last_successful_time{namespace="obs",cronjob="analytics-backup"} or kube_cronjob_created{namespace="obs",cronjob="analytics-backup"}) > 129600 or absent(kube_cronjob_created{namespace="obs",cronjob="analytics-backup"})
            for: 15m
            labels:
              installation: obs/analytics
              severity: warning
Revision analytics-keeper-revision:
  digest: 0f2df0a4cf3f75731adf7566e32eaa01
  facts: {}
Revision analytics-revision:
  digest: 9ed72c7174f60993847993ca2b7b975f
  facts:
    clusterName:
      path: clusterName
      secret: false
      value: cluster
    databases.replicated:
      path: databases
      secret: false
      value: "false"
    deletionPolicy:
      path: deletionPolicy
      secret: false
      value: Retain
    keeper:
      path: keeper
      secret: false
      value: managed
    keeper.clusterName:
      path: keeper.clusterName
      secret: false
      value: keeper
    keeper.replicas:
      path: keeper.replicas
      secret: false
      value: "3"
    keeper.storage.size:
      path: keeper.storage.size
      secret: false
      value: 10Gi
    keeper.storage.storageClassName:
      path: storage.storageClassName
      secret: false
      value: ""
    keeper.version:
      path: version
      secret: false
      value: 26.7.3
    keeper.zones:
      path: zones
      secret: false
      value: zone-a
    name:
      path: name
      secret: false
      value: analytics
    namespace:
      path: namespace
      secret: false
      value: obs
    objectStore.kmsKeyArn:
      path: objectStore.kmsKeyArn
      secret: false
      value: ""
    replicas:
      path: replicas
      secret: false
      value: "2"
    replicateSqlUsers:
      path: replicateSqlUsers
      secret: false
      value: "false"
    shards:
      path: shards
      secret: false
      value: "1"
    storage.claimName:
      path: storage.claimName
      secret: false
      value: data
    storage.mode:
      path: storage.mode
      secret: false
      value: pvc
    storage.size:
      path: storage.size
      secret: false
      value: 10Gi
    storage.storageClassName:
      path: storage.storageClassName
      secret: false
      value: ""
    tls.required:
      path: tls.required
      secret: false
      value: "true"
    version:
      path: version
      secret: false
      value: 26.7.3
    zones:
      path: zones
      secret: false
      value: zone-a
Role analytics-verify:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-verify
    namespace: obs
  rules:
    - apiGroups:
        - clickhouse.altinity.com
      resourceNames:
        - analytics
      resources:
        - clickhouseinstallations
      verbs:
        - get
    - apiGroups:
        - ""
      resources:
        - pods
        - events
        - persistentvolumeclaims
      verbs:
        - list
    - apiGroups:
        - ""
      resourceNames:
        - chi-analytics-cluster-0-0-0
        - chi-analytics-cluster-0-1-0
      resources:
        - pods/log
      verbs:
        - get
RoleBinding analytics-verify:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-verify
    namespace: obs
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: analytics-clickhouse-verify
  subjects:
    - kind: ServiceAccount
      name: analytics-clickhouse-verify
      namespace: obs
Secret analytics-internal:
  apiVersion: v1
  data:
    clusterSecret: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLWNsdXN0ZXItc2VjcmV0
    interserverPassword: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLWludGVyc2VydmVy
    jobsPassword: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLWpvYnM=
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-internal
    namespace: obs
Secret analytics-user-admin:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: YWxwaGEub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODQ0Mw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2FscGhhLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5NDQw
    CLICKHOUSE_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYWRtaW4=
    CLICKHOUSE_PORT: OTQ0MA==
    CLICKHOUSE_URL: aHR0cHM6Ly9hbHBoYS5vYnMuc3ZjLmNsdXN0ZXIubG9jYWw6ODQ0Mw==
    CLICKHOUSE_USER: YWRtaW4=
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-admin
    namespace: obs
SecretPatch analytics-user-admin:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: YWxwaGEub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODQ0Mw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2FscGhhLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5NDQw
    CLICKHOUSE_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYWRtaW4=
    CLICKHOUSE_PORT: OTQ0MA==
    CLICKHOUSE_URL: aHR0cHM6Ly9hbHBoYS5vYnMuc3ZjLmNsdXN0ZXIubG9jYWw6ODQ0Mw==
    CLICKHOUSE_USER: YWRtaW4=
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-admin
    namespace: obs
Service analytics-keeper-metrics:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
      kubernetes-clickhouse/metrics-of: analytics
    name: metrics-analytics-keeper
    namespace: obs
  spec:
    clusterIP: None
    ports:
      - name: metrics
        port: 9363
        targetPort: 9363
    publishNotReadyAddresses: true
    selector:
      clickhouse-keeper.altinity.com/chk: analytics
Service analytics-metrics:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/skipAwait: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
      kubernetes-clickhouse/metrics-of: analytics
    name: metrics-analytics
    namespace: obs
  spec:
    clusterIP: None
    ports:
      - name: metrics
        port: 9363
        targetPort: 9363
    publishNotReadyAddresses: true
    selector:
      clickhouse.altinity.com/chi: analytics
ServiceAccount analytics-verify:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-verify
    namespace: obs
ServiceMonitor analytics-metrics:
  apiVersion: monitoring.coreos.com/v1
  kind: ServiceMonitor
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
      release: alpha
    name: analytics-clickhouse
    namespace: obs
  spec:
    endpoints:
      - interval: 10s
        port: metrics
    selector:
      matchLabels:
        kubernetes-clickhouse/metrics-of: analytics
outputs:
  connection:
    clusterName: cluster
    database: default
    host: alpha.obs.svc.cluster.local
    httpPort: 8443
    httpUrl: https://alpha.obs.svc.cluster.local:8443
    nativeUrl: clickhouse://alpha.obs.svc.cluster.local:9440
    port: 9440
    secure: true
    user: admin
  connectionSecrets:
    admin:
      name: analytics-user-admin
      namespace: obs
  passwords:
    admin: password-of-analytics-user-admin
  ref: cluster.v1.eyJuYW1lIjoiYW5hbHl0aWNzIiwibmFtZXNwYWNlIjoib2JzIiwiY2x1c3Rlck5hbWUiOiJjbHVzdGVyIiwiY2x1c3RlckRvbWFpbiI6ImNsdXN0ZXIubG9jYWwiLCJpZCI6ImQ2NjZmNGY2IiwiaW1hZ2UiOiJjbGlja2hvdXNlL2NsaWNraG91c2Utc2VydmVyOjI2LjcuMyIsInB1bGxQb2xpY3kiOiJJZk5vdFByZXNlbnQiLCJzZXJ2aWNlIjoiYWxwaGEiLCJ0bHNTZWNyZXQiOiJhbHBoYSIsInJlcXVpcmVzVGxzIjp0cnVlfQ
  status:
    clickhouse:
      clusterName: cluster
      database: default
      host: alpha.obs.svc.cluster.local
      httpPort: 8443
      httpUrl: https://alpha.obs.svc.cluster.local:8443
      nativeUrl: clickhouse://alpha.obs.svc.cluster.local:9440
      port: 9440
      secure: true
      user: admin
    installation:
      name: analytics
      namespace: obs
    keeper:
      host: keeper-analytics.obs.svc.cluster.local
      port: 2181
    phase: Installing
    ready: false
    storage:
      backupSchedule: 0 1 * * *
      backupUrl: https://alpha.s3.us-east-2.amazonaws.com/backups/obs/analytics
      bucket: alpha
      mode: pvc
      policyJson: '{"Statement":[{"Action":["s3:GetObject","s3:PutObject","s3:DeleteObject","s3:AbortMultipartUpload","s3:ListMultipartUploadParts"],"Effect":"Allow","Resource":"arn:aws:s3:::alpha/backups/obs/analytics/*"},{"Action":["s3:ListBucket"],"Condition":{"StringLike":{"s3:prefix":"backups/obs/analytics/*"}},"Effect":"Allow","Resource":"arn:aws:s3:::alpha"}],"Version":"2012-10-17"}'
