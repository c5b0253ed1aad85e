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
        config.d/system-logs.xml: |
          <clickhouse>
            <query_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 30 DAY DELETE</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>query_log</table>
            </query_log>
            <part_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 30 DAY DELETE</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>part_log</table>
            </part_log>
            <trace_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY event_date ORDER BY event_time TTL event_date + INTERVAL 30 DAY DELETE</engine>
              <flush_interval_milliseconds>7500</flush_interval_milliseconds>
              <table>trace_log</table>
            </trace_log>
            <opentelemetry_span_log replace="1">
              <database>system</database>
              <engine>ENGINE = MergeTree PARTITION BY toYYYYMM(finish_date) ORDER BY (finish_date, finish_time_us)</engine>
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
        macros/pulumi_configuration: 57e4cfc8c0f9adf49091bcf99c759a5e
        metric_log/settings: min_bytes_for_wide_part = 1099511627776
        query_metric_log/settings: min_bytes_for_wide_part = 1099511627776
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
          - host: chk-analytics-raft-0-0-client.obs.svc.cluster.local
            port: 2181
          - host: chk-analytics-raft-0-1-client.obs.svc.cluster.local
            port: 2181
          - host: chk-analytics-raft-0-2-client.obs.svc.cluster.local
            port: 2181
    defaults:
      storageManagement:
        provisioner: Operator
        reclaimPolicy: Retain
      templates:
        dataVolumeClaimTemplate: data
        podTemplate: server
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
                  - name: PULUMI_POD_TEMPLATE_DIGEST
                    value: f85e3e090ec51ed4145fddeb3940020a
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
            replicas:
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-a
            replicasCount: 3
          name: raft
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
      settings:
        keeper_server/coordination_settings/snapshot_distance: "50000"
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
                image: registry.example.com/clickhouse-server:26.5.3@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
                imagePullPolicy: Always
                name: clickhouse-keeper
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
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            imagePullSecrets:
              - name: login
            nodeSelector:
              disk: ssd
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
                storage: 20Gi
            storageClassName: fast
ConfigMap analytics-contract:
  apiVersion: v1
  data:
    clusterName: cluster
    database: default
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
    user: admin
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
    database: default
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
    user: admin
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
          image: registry.example.com/clickhouse-server:26.5.3@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
          imagePullPolicy: Always
          name: clickhouse-keeper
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
          terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      imagePullSecrets:
        - name: login
      nodeSelector:
        disk: ssd
      securityContext:
        fsGroup: 101
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 101
        runAsNonRoot: true
        runAsUser: 101
        seccompProfile:
          type: RuntimeDefault
Revision analytics-keeper-revision:
  digest: 53794437e490a82f5ccb9e6f6b36a843
  facts: {}
Revision analytics-revision:
  digest: f80ad206c953fc633b778376d08a8084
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
      value: raft
    keeper.replicas:
      path: keeper.replicas
      secret: false
      value: "3"
    keeper.storage.size:
      path: keeper.storage.size
      secret: false
      value: 20Gi
    keeper.storage.storageClassName:
      path: keeper.storage.storageClassName
      secret: false
      value: fast
    keeper.version:
      path: keeper.version
      secret: false
      value: 26.5.3
    keeper.zones:
      path: keeper.zones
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
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYWRtaW4=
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
SecretPatch analytics-user-admin:
  apiVersion: v1
  data:
    CLICKHOUSE_CLUSTER: Y2x1c3Rlcg==
    CLICKHOUSE_DB: ZGVmYXVsdA==
    CLICKHOUSE_HOST: Y2xpY2tob3VzZS1hbmFseXRpY3Mub2JzLnN2Yy5jbHVzdGVyLmxvY2Fs
    CLICKHOUSE_HTTP_PORT: ODEyMw==
    CLICKHOUSE_NATIVE_URL: Y2xpY2tob3VzZTovL2NsaWNraG91c2UtYW5hbHl0aWNzLm9icy5zdmMuY2x1c3Rlci5sb2NhbDo5MDAw
    CLICKHOUSE_PASSWORD: cGFzc3dvcmQtb2YtYW5hbHl0aWNzLXVzZXItYWRtaW4=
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
    database: default
    host: clickhouse-analytics.obs.svc.cluster.local
    httpPort: 8123
    httpUrl: http://clickhouse-analytics.obs.svc.cluster.local:8123
    nativeUrl: clickhouse://clickhouse-analytics.obs.svc.cluster.local:9000
    port: 9000
    secure: false
    user: admin
  connectionSecrets:
    admin:
      name: analytics-user-admin
      namespace: obs
  passwords:
    admin: password-of-analytics-user-admin
  ref: cluster.v1.eyJuYW1lIjoiYW5hbHl0aWNzIiwibmFtZXNwYWNlIjoib2JzIiwiY2x1c3Rlck5hbWUiOiJjbHVzdGVyIiwiY2x1c3RlckRvbWFpbiI6ImNsdXN0ZXIubG9jYWwiLCJpZCI6ImQ2NjZmNGY2IiwiaW1hZ2UiOiJjbGlja2hvdXNlL2NsaWNraG91c2Utc2VydmVyOjI2LjcuMyIsInB1bGxQb2xpY3kiOiJJZk5vdFByZXNlbnQifQ
  status:
    clickhouse:
      clusterName: cluster
      database: default
      host: clickhouse-analytics.obs.svc.cluster.local
      httpPort: 8123
      httpUrl: http://clickhouse-analytics.obs.svc.cluster.local:8123
      nativeUrl: clickhouse://clickhouse-analytics.obs.svc.cluster.local:9000
      port: 9000
      secure: false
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
      mode: pvc
