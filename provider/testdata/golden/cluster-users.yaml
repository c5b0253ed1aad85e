ClickHouseInstallation analytics-installation:
  apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  metadata:
    annotations:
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
        - layout:
            replicasCount: 1
            shardsCount: 1
          name: cluster
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
          secret:
            valueFrom:
              secretKeyRef:
                key: clusterSecret
                name: analytics-clickhouse-internal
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
        config.d/pulumi-task.txt: task
        config.d/pulumi-user-directories.xml: |
          <clickhouse>
            <user_directories replace="1">
              <users_xml>
                <path>users.xml</path>
              </users_xml>
              <replicated>
                <zookeeper_path>/clickhouse/analytics/access/</zookeeper_path>
              </replicated>
              <local_directory>
                <path>/var/lib/clickhouse/access/</path>
              </local_directory>
            </user_directories>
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
        users.d/02-pulumi-users.xml: |
          <clickhouse>
            <profiles>
              <pulumi_admin>
                <profile>batch</profile>
              </pulumi_admin>
              <pulumi_user_app>
                <profile>reports</profile>
              </pulumi_user_app>
              <reports>
                <profile>default</profile>
              </reports>
            </profiles>
            <users>
              <mounted>
                <include from_env="PULUMI_HASH_MOUNTED" optional="true"/>
              </mounted>
            </users>
          </clickhouse>
        users.d/pulumi-task.txt: task
      profiles:
        batch/max_threads: "2"
        pulumi_admin/max_threads: "1"
        pulumi_admin/profile: batch
        pulumi_jobs/allow_ddl: "1"
        pulumi_jobs/log_comment: b9eb7480d06e4a242677109432992e55
        pulumi_jobs/readonly: "0"
        pulumi_user_app/max_threads: "4"
        pulumi_user_app/profile: reports
        reports/profile: default
        reports/readonly: "1"
      quotas:
        daily/interval/duration: "86400"
        hourly/interval/duration: "3600"
        hourly/interval/queries: "1000"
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
        iceberg_metadata_log/storage_policy: default
        iceberg_metadata_log/ttl: event_date + INTERVAL 14 DAY DELETE
        macros/pulumi_configuration: 8838ab4a8c6eb951fa39292fca9bb587
        metric_log/settings: min_bytes_for_wide_part = 1099511627776
        metric_log/storage_policy: default
        metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
        processors_profile_log/storage_policy: default
        processors_profile_log/ttl: event_date + INTERVAL 14 DAY DELETE
        query_metric_log/settings: min_bytes_for_wide_part = 1099511627776
        query_metric_log/storage_policy: default
        query_metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
        query_views_log/storage_policy: default
        query_views_log/ttl: event_date + INTERVAL 14 DAY DELETE
        s3queue_log/storage_policy: default
        s3queue_log/ttl: event_date + INTERVAL 14 DAY DELETE
        text_log/storage_policy: default
        text_log/ttl: event_date + INTERVAL 14 DAY DELETE
        zookeeper_connection_log/storage_policy: default
        zookeeper_connection_log/ttl: event_date + INTERVAL 14 DAY DELETE
      users:
        Given_one/networks/ip:
          - ::/0
        Given_one/password_sha256_hex: ee545ed113b09f47698d242a8feb44d33fe428f2ce6f08db39666ac0965ca656
        admin/access_management: "1"
        admin/default_database: events
        admin/named_collection_control: "1"
        admin/networks/ip:
          - ::1
        admin/password_sha256_hex: 75fcf2d8b57296127f278b9cfcba12ab972f60885e3513e475167dd415f5d31d
        admin/profile: pulumi_admin
        admin/quota: daily
        admin/show_named_collections_secrets: "1"
        app/default_database: events
        app/grants/query:
          - GRANT SELECT ON events.*
        app/networks/ip:
          - 10.0.0.0/8
        app/password_sha256_hex: e74e5672530fedf6d33db2238ae95c62c883152d1c8681f65ed41788e92478e3
        app/profile: pulumi_user_app
        app/quota: hourly
        default/password_sha256_hex: "0000000000000000000000000000000000000000000000000000000000000000"
        hashed/networks/ip:
          - ::/0
        hashed/password_sha256_hex: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
        mounted/networks/ip:
          - ::/0
        mounted/password_sha256_hex: "0000000000000000000000000000000000000000000000000000000000000000"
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
        podTemplate: server
    reconcile:
      configMapPropagationTimeout: 1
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
          name: server
          spec:
            affinity:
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
                  - name: PULUMI_PASSWORD_MOUNTED
                    valueFrom:
                      secretKeyRef:
                        key: one
                        name: alpha
                        optional: true
                  - name: PULUMI_PASSWORDS
                    value: MOUNTED:mounted:false:43de3a41
                  - name: PULUMI_POD_TEMPLATE_DIGEST
                    value: d25a6f70ce3935570af691f153ce7feb
                image: clickhouse/clickhouse-server:26.7.3
                imagePullPolicy: IfNotPresent
                livenessProbe:
                  failureThreshold: 6
                  httpGet:
                    path: /ping
                    port: 8123
                  periodSeconds: 10
                  successThreshold: 1
                  timeoutSeconds: 5
                name: clickhouse
                readinessProbe:
                  failureThreshold: 3
                  httpGet:
                    path: /ping
                    port: 8123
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
                    port: 8123
                  periodSeconds: 10
                  successThreshold: 1
                  timeoutSeconds: 5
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
            topologySpreadConstraints:
              - labelSelector:
                  matchLabels:
                    clickhouse.altinity.com/chi: analytics
                matchLabelKeys:
                  - clickhouse.altinity.com/shard
                maxSkew: 1
                topologyKey: topology.kubernetes.io/zone
                whenUnsatisfiable: ScheduleAnyway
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
            replicasCount: 3
          name: keeper
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
    defaults:
      storageManagement:
        provisioner: Operator
        reclaimPolicy: Retain
      templates:
        dataVolumeClaimTemplate: data
        podTemplate: keeper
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
          name: keeper
          spec:
            affinity:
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
            topologySpreadConstraints:
              - labelSelector:
                  matchLabels:
                    clickhouse-keeper.altinity.com/chk: analytics
                matchLabelKeys:
                  - clickhouse-keeper.altinity.com/shard
                maxSkew: 1
                topologyKey: topology.kubernetes.io/zone
                whenUnsatisfiable: ScheduleAnyway
      volumeClaimTemplates:
        - name: data
          spec:
            accessModes:
              - ReadWriteOnce
            resources:
              requests:
                storage: 10Gi
ConfigMap analytics-contract:
  apiVersion: v1
  data:
    clusterName: cluster
    database: events
    host: clickhouse-analytics.obs.svc.cluster.local
    httpPort: "8123"
    httpUrl: http://clickhouse-analytics.obs.svc.cluster.local:8123
    keeperHost: keeper-analytics.obs.svc.cluster.local
    keeperPort: "2181"
    name: analytics
    namespace: obs
    nativePort: "9000"
    nativeUrl: clickhouse://clickhouse-analytics.obs.svc.cluster.local:9000
    secure: "false"
    storageMode: pvc
    user: app
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 674e04012556d9acfbd0801b4e3e8cf0
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-contract
    namespace: obs
ConfigMap analytics-preflight: disposable
ConfigMapPatch analytics-contract:
  apiVersion: v1
  data:
    clusterName: cluster
    database: events
    host: clickhouse-analytics.obs.svc.cluster.local
    httpPort: "8123"
    httpUrl: http://clickhouse-analytics.obs.svc.cluster.local:8123
    keeperHost: keeper-analytics.obs.svc.cluster.local
    keeperPort: "2181"
    name: analytics
    namespace: obs
    nativePort: "9000"
    nativeUrl: clickhouse://clickhouse-analytics.obs.svc.cluster.local:9000
    secure: "false"
    storageMode: pvc
    user: app
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 674e04012556d9acfbd0801b4e3e8cf0
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-contract
    namespace: obs
Job analytics-databases: disposable
Job analytics-keeper-preflight: disposable
Job analytics-keeper-verify: disposable
Job analytics-preflight: disposable
Job analytics-verify: disposable
Password analytics-cluster-secret:
  revision: ""
Password analytics-interserver:
  revision: ""
Password analytics-jobs:
  revision: ""
Password analytics-user-app:
  revision: "1"
Pin analytics-applied:
  key: task
  value: 4927fd6b49705f7f94ea1fe4468a6734
Revision analytics-keeper-revision:
  digest: 0b804b6e88e057fd03fd4a00321fe967
  facts: {}
Revision analytics-revision:
  digest: 269a6dfa814762a2b52c2f7fdc5d37c1
  facts:
    clusterName:
      path: clusterName
      secret: false
      value: cluster
    databases.replicated:
      path: databases
      secret: false
      value: "true"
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
      value: ""
    name:
      path: name
      secret: false
      value: analytics
    namespace:
      path: namespace
      secret: false
      value: obs
    replicas:
      path: replicas
      secret: false
      value: "1"
    replicateSqlUsers:
      path: replicateSqlUsers
      secret: false
      value: "true"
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
      value: "false"
    version:
      path: version
      secret: false
      value: 26.7.3
    zones:
      path: zones
      secret: false
      value: ""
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
Secret analytics-user-Given_one:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PASSWORD: Zmlyc3QgcGFzc3dvcmQ=
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CLICKHOUSE_USER: R2l2ZW5fb25l
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-given-one
    namespace: obs
Secret analytics-user-admin:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZXZlbnRz
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PASSWORD: Zmlyc3Qgb2YgYWRtaW4=
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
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
Secret analytics-user-app:
  apiVersion: v1
  data:
    CH_CLUSTER: Y2x1c3Rlcg==
    CH_DB: ZXZlbnRz
    CH_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CH_HTTP_PORT: ODEyMw==
    CH_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CH_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYXBw
    CH_PORT: OTAwMA==
    CH_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CH_USER: YXBw
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 74734ebc3000cfe9cb45e96894ddd63b
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: login
    namespace: shop
Secret analytics-user-hashed:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CLICKHOUSE_USER: aGFzaGVk
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: e6934cac57080c9095043d8b2ac3652f
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-hashed
    namespace: obs
Secret analytics-user-mounted:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CLICKHOUSE_USER: bW91bnRlZA==
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: e6934cac57080c9095043d8b2ac3652f
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-mounted
    namespace: obs
SecretPatch analytics-user-Given_one:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PASSWORD: Zmlyc3QgcGFzc3dvcmQ=
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CLICKHOUSE_USER: R2l2ZW5fb25l
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: db503358984f49ad56524e8b5df44816
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-given-one
    namespace: obs
SecretPatch analytics-user-admin:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZXZlbnRz
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PASSWORD: Zmlyc3Qgb2YgYWRtaW4=
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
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
SecretPatch analytics-user-app:
  apiVersion: v1
  data:
    CH_CLUSTER: Y2x1c3Rlcg==
    CH_DB: ZXZlbnRz
    CH_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CH_HTTP_PORT: ODEyMw==
    CH_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CH_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYXBw
    CH_PORT: OTAwMA==
    CH_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CH_USER: YXBw
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 74734ebc3000cfe9cb45e96894ddd63b
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: login
    namespace: shop
SecretPatch analytics-user-hashed:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CLICKHOUSE_USER: aGFzaGVk
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: e6934cac57080c9095043d8b2ac3652f
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-hashed
    namespace: obs
SecretPatch analytics-user-mounted:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PORT: OTAwMA==
    CLICKHOUSE_URL: aHR0cDovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo4MTIz
    CLICKHOUSE_USER: bW91bnRlZA==
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: e6934cac57080c9095043d8b2ac3652f
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-user-mounted
    namespace: obs
ServiceAccount analytics-verify:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/instance: analytics
      app.kubernetes.io/name: clickhouse
    name: analytics-clickhouse-verify
    namespace: obs
outputs:
  connection:
    clusterName: cluster
    database: events
    host: clickhouse-analytics.obs.svc.cluster.local
    httpPort: 8123
    httpUrl: http://clickhouse-analytics.obs.svc.cluster.local:8123
    nativeUrl: clickhouse://clickhouse-analytics.obs.svc.cluster.local:9000
    port: 9000
    secure: false
    user: app
  connectionSecrets:
    Given_one:
      name: analytics-user-given-one
      namespace: obs
    admin:
      name: analytics-user-admin
      namespace: obs
    app:
      name: login
      namespace: shop
    hashed:
      name: analytics-user-hashed
      namespace: obs
    mounted:
      name: analytics-user-mounted
      namespace: obs
  passwords:
    Given_one: first password
    admin: first of admin
    app: password-of-analytics-user-app
  ref: cluster.v1.eyJuYW1lIjoiYW5hbHl0aWNzIiwibmFtZXNwYWNlIjoib2JzIiwiY2x1c3Rlck5hbWUiOiJjbHVzdGVyIiwiY2x1c3RlckRvbWFpbiI6ImNsdXN0ZXIubG9jYWwiLCJpZCI6ImQ2NjZmNGY2IiwiaW1hZ2UiOiJjbGlja2hvdXNlL2NsaWNraG91c2Utc2VydmVyOjI2LjcuMyIsInB1bGxQb2xpY3kiOiJJZk5vdFByZXNlbnQiLCJkYXRhYmFzZXMiOlsiZXZlbnRzIl19
  status:
    clickhouse:
      clusterName: cluster
      database: events
      host: clickhouse-analytics.obs.svc.cluster.local
      httpPort: 8123
      httpUrl: http://clickhouse-analytics.obs.svc.cluster.local:8123
      nativeUrl: clickhouse://clickhouse-analytics.obs.svc.cluster.local:9000
      port: 9000
      secure: false
      user: app
    installation:
      name: analytics
      namespace: obs
    keeper:
      host: keeper-analytics.obs.svc.cluster.local
      port: 2181
    phase: Installing
    ready: false
    storage:
      mode: pvc
