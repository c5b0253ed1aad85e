ClickHouseInstallation analytics-installation:
  apiVersion: clickhouse.altinity.com/v1
  kind: ClickHouseInstallation
  metadata:
    annotations:
      pulumi.com/deletionPropagationPolicy: background
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha
    namespace: north
  spec:
    configuration:
      clusters:
        - layout:
            replicas:
              - templates:
                  podTemplate: server-zone-a
              - templates:
                  podTemplate: server-zone-b
            replicasCount: 2
            shardsCount: 2
          name: main
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
          secret:
            valueFrom:
              secretKeyRef:
                key: clusterSecret
                name: alpha-clickhouse-internal
      files:
        config.d/02-pulumi-logger.xml: |
          <clickhouse>
            <logger replace="1">
              <console>1</console>
              <level>information</level>
            </logger>
          </clickhouse>
        config.d/pulumi-allowed.txt: |
          storage.mode:s3->pvc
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
        config.d/system-logs.xml: |
          <clickhouse>
            <query_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 90 DAY DELETE SETTINGS storage_policy = 'default', index_granularity = 1024</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>query_log</table>
            </query_log>
            <part_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 7 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>part_log</table>
            </part_log>
            <trace_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 7 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>trace_log</table>
            </trace_log>
            <text_log remove="1"/>
            <opentelemetry_span_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY toYYYYMM(finish_date) ORDER BY (finish_date, finish_time_us) TTL finish_date + INTERVAL 7 DAY DELETE SETTINGS storage_policy = 'default'</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>opentelemetry_span_log</table>
            </opentelemetry_span_log>
          </clickhouse>
        config.d/tuning.xml: |
          <clickhouse><keep_alive_timeout>30</keep_alive_timeout></clickhouse>
        users.d/pulumi-task.txt: task
        users.d/roles.xml: |
          <clickhouse><roles><reader/></roles></clickhouse>
      profiles:
        pulumi_jobs/allow_ddl: "1"
        pulumi_jobs/log_comment: b93c421db2f58e9e7337103676ceae4f
        pulumi_jobs/readonly: "0"
      settings:
        aggregated_zookeeper_log/storage_policy: default
        aggregated_zookeeper_log/ttl: event_date + INTERVAL 7 DAY DELETE
        asynchronous_insert_log/storage_policy: default
        asynchronous_insert_log/ttl: event_date + INTERVAL 7 DAY DELETE
        asynchronous_metric_log/storage_policy: default
        asynchronous_metric_log/ttl: event_date + INTERVAL 7 DAY DELETE
        background_schedule_pool_log/storage_policy: default
        background_schedule_pool_log/ttl: event_date + INTERVAL 7 DAY DELETE
        backup_log/storage_policy: default
        backup_log/ttl: event_date + INTERVAL 7 DAY DELETE
        blob_storage_log/storage_policy: default
        blob_storage_log/ttl: event_date + INTERVAL 7 DAY DELETE
        crash_log/storage_policy: default
        crash_log/ttl: event_date + INTERVAL 7 DAY DELETE
        delta_lake_metadata_log/storage_policy: default
        delta_lake_metadata_log/ttl: event_date + INTERVAL 7 DAY DELETE
        display_name: a <&> b
        error_log/storage_policy: default
        error_log/ttl: event_date + INTERVAL 7 DAY DELETE
        iceberg_metadata_log/storage_policy: default
        iceberg_metadata_log/ttl: event_date + INTERVAL 7 DAY DELETE
        macros/pulumi_configuration: dcb2c0542a905e31a746b513452d349a
        max_concurrent_queries: "200"
        memory_worker_correct_memory_tracker: "1"
        metric_log/settings: min_bytes_for_wide_part = 1099511627776
        metric_log/storage_policy: default
        metric_log/ttl: event_date + INTERVAL 7 DAY DELETE
        processors_profile_log/storage_policy: default
        processors_profile_log/ttl: event_date + INTERVAL 7 DAY DELETE
        query_metric_log/settings: min_bytes_for_wide_part = 1099511627776
        query_metric_log/storage_policy: default
        query_metric_log/ttl: event_date + INTERVAL 7 DAY DELETE
        query_views_log/storage_policy: default
        query_views_log/ttl: event_date + INTERVAL 7 DAY DELETE
        s3queue_log/storage_policy: default
        s3queue_log/ttl: event_date + INTERVAL 7 DAY DELETE
        zookeeper_connection_log/storage_policy: default
        zookeeper_connection_log/ttl: event_date + INTERVAL 7 DAY DELETE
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
          - host: chk-alpha-keeper-0-0-client.north.svc.alpha.internal
            port: 2181
          - host: chk-alpha-keeper-0-1-client.north.svc.alpha.internal
            port: 2181
          - host: chk-alpha-keeper-0-2-client.north.svc.alpha.internal
            port: 2181
    defaults:
      storageManagement:
        provisioner: Operator
        reclaimPolicy: Retain
      templates:
        dataVolumeClaimTemplate: disk
    namespaceDomainPattern: '%s.svc.alpha.internal'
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
              team: data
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
                          clickhouse.altinity.com/chi: alpha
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
                        name: alpha-clickhouse-internal
                  - name: PULUMI_POD_TEMPLATE_DIGEST
                    value: 6126db3f1f8a0e44724596e26e5f988a
                image: registry.example.com/clickhouse-server:26.7.3@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
                imagePullPolicy: Always
                name: clickhouse
                readinessProbe:
                  failureThreshold: 3
                  httpGet:
                    path: /ping
                    port: 8123
                  periodSeconds: 10
                  successThreshold: 2
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 8Gi
                  requests:
                    cpu: 500m
                    memory: 4Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                startupProbe:
                  failureThreshold: 400
                  httpGet:
                    path: /ping
                    port: 8123
                  initialDelaySeconds: 1
                  periodSeconds: 2
                  successThreshold: 1
                  timeoutSeconds: 3
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            imagePullSecrets:
              - name: login
            securityContext:
              fsGroup: 101
              fsGroupChangePolicy: OnRootMismatch
              runAsGroup: 101
              runAsNonRoot: true
              runAsUser: 101
              seccompProfile:
                type: RuntimeDefault
        - metadata:
            annotations:
              linkerd.io/inject: disabled
            labels:
              sidecar.istio.io/inject: "false"
              team: data
          name: server-zone-b
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - key: topology.kubernetes.io/zone
                          operator: In
                          values:
                            - zone-b
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          clickhouse.altinity.com/chi: alpha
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
                        name: alpha-clickhouse-internal
                  - name: PULUMI_POD_TEMPLATE_DIGEST
                    value: 6126db3f1f8a0e44724596e26e5f988a
                image: registry.example.com/clickhouse-server:26.7.3@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
                imagePullPolicy: Always
                name: clickhouse
                readinessProbe:
                  failureThreshold: 3
                  httpGet:
                    path: /ping
                    port: 8123
                  periodSeconds: 10
                  successThreshold: 2
                  timeoutSeconds: 5
                resources:
                  limits:
                    memory: 8Gi
                  requests:
                    cpu: 500m
                    memory: 4Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                startupProbe:
                  failureThreshold: 400
                  httpGet:
                    path: /ping
                    port: 8123
                  initialDelaySeconds: 1
                  periodSeconds: 2
                  successThreshold: 1
                  timeoutSeconds: 3
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            imagePullSecrets:
              - name: login
            securityContext:
              fsGroup: 101
              fsGroupChangePolicy: OnRootMismatch
              runAsGroup: 101
              runAsNonRoot: true
              runAsUser: 101
              seccompProfile:
                type: RuntimeDefault
      volumeClaimTemplates:
        - name: disk
          spec:
            accessModes:
              - ReadWriteOnce
            resources:
              requests:
                storage: 100Gi
            storageClassName: gp3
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
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha
    namespace: north
  spec:
    configuration:
      clusters:
        - layout:
            replicas:
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-b
              - templates:
                  podTemplate: keeper-zone-a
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
    namespaceDomainPattern: '%s.svc.alpha.internal'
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
              team: data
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
                          clickhouse-keeper.altinity.com/chk: alpha
                          clickhouse-keeper.altinity.com/shard: '{shard}'
                      topologyKey: kubernetes.io/hostname
                    weight: 100
            automountServiceAccountToken: false
            containers:
              - env:
                  - name: CLICKHOUSE_DATA_DIR
                    value: /var/lib/clickhouse-keeper
                image: registry.example.com/clickhouse-keeper:26.7.3
                imagePullPolicy: Always
                name: clickhouse-keeper
                resources: {}
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            imagePullSecrets:
              - name: login
            securityContext:
              fsGroup: 101
              fsGroupChangePolicy: OnRootMismatch
              runAsGroup: 101
              runAsNonRoot: true
              runAsUser: 101
              seccompProfile:
                type: RuntimeDefault
        - metadata:
            annotations:
              linkerd.io/inject: disabled
            labels:
              sidecar.istio.io/inject: "false"
              team: data
          name: keeper-zone-b
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - key: topology.kubernetes.io/zone
                          operator: In
                          values:
                            - zone-b
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          clickhouse-keeper.altinity.com/chk: alpha
                          clickhouse-keeper.altinity.com/shard: '{shard}'
                      topologyKey: kubernetes.io/hostname
                    weight: 100
            automountServiceAccountToken: false
            containers:
              - env:
                  - name: CLICKHOUSE_DATA_DIR
                    value: /var/lib/clickhouse-keeper
                image: registry.example.com/clickhouse-keeper:26.7.3
                imagePullPolicy: Always
                name: clickhouse-keeper
                resources: {}
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            imagePullSecrets:
              - name: login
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
            storageClassName: gp3
ConfigMap analytics-contract:
  apiVersion: v1
  data:
    clusterName: main
    database: default
    host: clickhouse-alpha.north.svc.alpha.internal
    httpPort: "8123"
    httpUrl: http://clickhouse-alpha.north.svc.alpha.internal:8123
    keeperHost: keeper-alpha.north.svc.alpha.internal
    keeperPort: "2181"
    name: alpha
    namespace: north
    nativePort: "9000"
    nativeUrl: clickhouse://clickhouse-alpha.north.svc.alpha.internal:9000
    secure: "false"
    storageMode: pvc
    user: admin
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 674e04012556d9acfbd0801b4e3e8cf0
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha-clickhouse-contract
    namespace: north
ConfigMap analytics-preflight: disposable
ConfigMapPatch analytics-contract:
  apiVersion: v1
  data:
    clusterName: main
    database: default
    host: clickhouse-alpha.north.svc.alpha.internal
    httpPort: "8123"
    httpUrl: http://clickhouse-alpha.north.svc.alpha.internal:8123
    keeperHost: keeper-alpha.north.svc.alpha.internal
    keeperPort: "2181"
    name: alpha
    namespace: north
    nativePort: "9000"
    nativeUrl: clickhouse://clickhouse-alpha.north.svc.alpha.internal:9000
    secure: "false"
    storageMode: pvc
    user: admin
  kind: ConfigMap
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 674e04012556d9acfbd0801b4e3e8cf0
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha-clickhouse-contract
    namespace: north
Job analytics-keeper-preflight: disposable
Job analytics-keeper-verify: disposable
Job analytics-preflight: disposable
Job analytics-verify: disposable
NamespacePatch analytics-namespace:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: north
Password analytics-cluster-secret:
  revision: ""
Password analytics-interserver:
  revision: ""
Password analytics-jobs:
  revision: ""
Password analytics-user-admin:
  revision: "1"
Pin analytics-applied:
  key: task
  value: 4927fd6b49705f7f94ea1fe4468a6734
Revision analytics-keeper-revision:
  digest: bb0150c81592ce4df37fb5f7c50d9c01
  facts: {}
Revision analytics-revision:
  allowChanges:
    - storage.mode:s3->pvc
  digest: 64b5e8c76062f93754bfc4500c93b3dd
  facts:
    clusterName:
      path: clusterName
      secret: false
      value: main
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
      value: gp3
    keeper.version:
      path: version
      secret: false
      value: 26.7.3
    keeper.zones:
      path: zones
      secret: false
      value: zone-a,zone-b
    name:
      path: name
      secret: false
      value: alpha
    namespace:
      path: namespace
      secret: false
      value: north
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
      value: "2"
    storage.claimName:
      path: storage.claimName
      secret: false
      value: disk
    storage.mode:
      path: storage.mode
      secret: false
      value: pvc
    storage.size:
      path: storage.size
      secret: false
      value: 100Gi
    storage.storageClassName:
      path: storage.storageClassName
      secret: false
      value: gp3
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
      value: zone-a,zone-b
Role analytics-verify:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha-clickhouse-verify
    namespace: north
  rules:
    - apiGroups:
        - clickhouse.altinity.com
      resourceNames:
        - alpha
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
        - chi-alpha-main-0-0-0
        - chi-alpha-main-0-1-0
        - chi-alpha-main-1-0-0
        - chi-alpha-main-1-1-0
      resources:
        - pods/log
      verbs:
        - get
RoleBinding analytics-verify:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha-clickhouse-verify
    namespace: north
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: alpha-clickhouse-verify
  subjects:
    - kind: ServiceAccount
      name: alpha-clickhouse-verify
      namespace: north
Secret analytics-internal:
  apiVersion: v1
  data:
    clusterSecret: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLWNsdXN0ZXItc2VjcmV0
    interserverPassword: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLWludGVyc2VydmVy
    jobsPassword: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLWpvYnM=
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha-clickhouse-internal
    namespace: north
Secret analytics-user-admin:
  apiVersion: v1
  data:
    CH_CLUSTER: bWFpbg==
    CH_DB: ZGVmYXVsdA==
    CH_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuYWxwaGEuaW50ZXJuYWw=
    CH_HTTP_PORT: ODEyMw==
    CH_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmFscGhhLmludGVybmFsOjkwMDA=
    CH_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYWRtaW4=
    CH_PORT: OTAwMA==
    CH_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmFscGhhLmludGVybmFsOjgxMjM=
    CH_USER: YWRtaW4=
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 74734ebc3000cfe9cb45e96894ddd63b
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: root
    namespace: shop
SecretPatch analytics-user-admin:
  apiVersion: v1
  data:
    CH_CLUSTER: bWFpbg==
    CH_DB: ZGVmYXVsdA==
    CH_HOST: Y2xpY2tob3VzZS1hbHBoYS5ub3J0aC5zdmMuYWxwaGEuaW50ZXJuYWw=
    CH_HTTP_PORT: ODEyMw==
    CH_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmFscGhhLmludGVybmFsOjkwMDA=
    CH_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYWRtaW4=
    CH_PORT: OTAwMA==
    CH_URL: aHR0cDovL2NsaWNraG91c2UtYWxwaGEubm9ydGguc3ZjLmFscGhhLmludGVybmFsOjgxMjM=
    CH_USER: YWRtaW4=
  kind: Secret
  metadata:
    annotations:
      kubernetes-clickhouse/keys: 74734ebc3000cfe9cb45e96894ddd63b
      pulumi.com/patchFieldManager: kubernetes-clickhouse
      pulumi.com/patchForce: "true"
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: root
    namespace: shop
ServiceAccount analytics-verify:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha-clickhouse-verify
    namespace: north
outputs:
  connection:
    clusterName: main
    database: default
    host: clickhouse-alpha.north.svc.alpha.internal
    httpPort: 8123
    httpUrl: http://clickhouse-alpha.north.svc.alpha.internal:8123
    nativeUrl: clickhouse://clickhouse-alpha.north.svc.alpha.internal:9000
    port: 9000
    secure: false
    user: admin
  connectionSecrets:
    admin:
      name: root
      namespace: shop
  passwords:
    admin: password-of-analytics-user-admin
  ref: cluster.v1.eyJuYW1lIjoiYWxwaGEiLCJuYW1lc3BhY2UiOiJub3J0aCIsImNsdXN0ZXJOYW1lIjoibWFpbiIsImNsdXN0ZXJEb21haW4iOiJhbHBoYS5pbnRlcm5hbCIsImlkIjoiZDY2NmY0ZjYiLCJpbWFnZSI6InJlZ2lzdHJ5LmV4YW1wbGUuY29tL2NsaWNraG91c2Utc2VydmVyOjI2LjcuM0BzaGEyNTY6YWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYWFhYSIsInB1bGxQb2xpY3kiOiJBbHdheXMiLCJwdWxsU2VjcmV0cyI6WyJsb2dpbiJdfQ
  status:
    clickhouse:
      clusterName: main
      database: default
      host: clickhouse-alpha.north.svc.alpha.internal
      httpPort: 8123
      httpUrl: http://clickhouse-alpha.north.svc.alpha.internal:8123
      nativeUrl: clickhouse://clickhouse-alpha.north.svc.alpha.internal:9000
      port: 9000
      secure: false
      user: admin
    installation:
      name: alpha
      namespace: north
    keeper:
      host: keeper-alpha.north.svc.alpha.internal
      port: 2181
    phase: Installing
    ready: false
    storage:
      mode: pvc
