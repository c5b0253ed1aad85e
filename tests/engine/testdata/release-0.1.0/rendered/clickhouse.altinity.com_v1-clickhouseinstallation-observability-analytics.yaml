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
  namespace: observability
spec:
  configuration:
    clusters:
    - layout:
        replicas:
        - templates:
            podTemplate: server-us-east-2a
        - templates:
            podTemplate: server-us-east-2b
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
        storage.mode=s3
        storage.diskType=s3
        storage.prefix=clickhouse
        storage.policyName=s3_main
        objectStore.bucket=acme-analytics
        objectStore.endpoint=none
      config.d/pulumi-storage.xml: |
        <clickhouse>
          <storage_configuration>
            <disks>
              <s3>
                <type>s3</type>
                <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics/{shard}/{replica}/</endpoint>
                <region>us-east-2</region>
                <use_environment_credentials>true</use_environment_credentials>
              </s3>
              <s3_cache>
                <cache_on_write_operations>true</cache_on_write_operations>
                <disk>s3</disk>
                <max_size>53687091200</max_size>
                <path>/var/lib/clickhouse/disks/s3_cache/</path>
                <type>cache</type>
              </s3_cache>
            </disks>
            <policies>
              <s3_main>
                <volumes>
                  <main>
                    <disk>s3_cache</disk>
                  </main>
                </volumes>
              </s3_main>
            </policies>
          </storage_configuration>
          <s3>
            <pulumi_backup>
              <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics/</endpoint>
              <region>us-east-2</region>
              <use_environment_credentials>true</use_environment_credentials>
            </pulumi_backup>
          </s3>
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
    profiles:
      default/enable_filesystem_cache_on_write_operations: "1"
      pulumi_admin/s3_allow_server_credentials_in_user_queries: "1"
      pulumi_jobs/allow_ddl: "1"
      pulumi_jobs/log_comment: e1d50bb7372dc5074f2199610d95295a
      pulumi_jobs/readonly: "0"
      pulumi_jobs/s3_allow_server_credentials_in_user_queries: "1"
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
      macros/pulumi_configuration: bc28b0d8ac44d93ce4565476d6fdb9eb
      merge_tree/storage_policy: s3_main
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
      admin/access_management: "1"
      admin/named_collection_control: "1"
      admin/networks/ip:
      - ::/0
      admin/password_sha256_hex: 2bbb1b6bbf1416c478c977e9ef3538340e4ff49da83fd2dc2f85af41429daa13
      admin/profile: pulumi_admin
      admin/show_named_collections_secrets: "1"
      app/default_database: events
      app/grants/query:
      - GRANT ALL ON events.*
      app/networks/ip:
      - ::/0
      app/password_sha256_hex: 02eb84e567ae83a738fcadb9fff641a80d2640843e5fc32029ff6be2a3c5a206
      default/password_sha256_hex: "0000000000000000000000000000000000000000000000000000000000000000"
      pulumi_jobs/access_management: "1"
      pulumi_jobs/named_collection_control: "1"
      pulumi_jobs/networks/ip:
      - ::/0
      pulumi_jobs/password_sha256_hex: 47e96c486794d33dd0d8ab9e1ec7448e04c30770da898e9b20c78a85df2257b3
      pulumi_jobs/profile: pulumi_jobs
      pulumi_jobs/show_named_collections_secrets: "1"
    zookeeper:
      nodes:
      - host: chk-analytics-keeper-0-0-client.observability.svc.cluster.local
        port: 2181
      - host: chk-analytics-keeper-0-1-client.observability.svc.cluster.local
        port: 2181
      - host: chk-analytics-keeper-0-2-client.observability.svc.cluster.local
        port: 2181
  defaults:
    storageManagement:
      provisioner: Operator
      reclaimPolicy: Retain
    templates:
      dataVolumeClaimTemplate: data
  stop: "no"
  suspend: "no"
  taskID: pulumi-4k75rdv3khw44y2gcbfo2aguoa
  templates:
    podTemplates:
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: server-us-east-2a
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2a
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
          - name: PULUMI_S3_ROLE
            value: arn:aws:iam::123456789012:role/analytics-role-ZUFXZGA
          - name: PULUMI_S3_IRSA
            value: "true"
          - name: PULUMI_POD_TEMPLATE_DIGEST
            value: b95f7cc03593754f0b9fa00620648902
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
        serviceAccountName: analytics-s3
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: server-us-east-2b
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2b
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
          - name: PULUMI_S3_ROLE
            value: arn:aws:iam::123456789012:role/analytics-role-ZUFXZGA
          - name: PULUMI_S3_IRSA
            value: "true"
          - name: PULUMI_POD_TEMPLATE_DIGEST
            value: b95f7cc03593754f0b9fa00620648902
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
        serviceAccountName: analytics-s3
    volumeClaimTemplates:
    - name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 100Gi
  troubleshoot: "no"
