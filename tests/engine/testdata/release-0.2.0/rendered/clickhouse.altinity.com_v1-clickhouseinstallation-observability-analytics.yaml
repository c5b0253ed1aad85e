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
      schemaPolicy:
        replica: None
        shard: None
      secret:
        valueFrom:
          secretKeyRef:
            key: clusterSecret
            name: analytics-clickhouse-internal
    files:
      config.d/02-pulumi-ddl-hosts_no_restart.xml: |
        <clickhouse>
          <remote_servers>
            <default replace="1">
              <shard>
                <replica>
                  <host from_env="HOSTNAME"/>
                  <port>9000</port>
                </replica>
              </shard>
            </default>
          </remote_servers>
          <distributed_ddl>
            <replicas_path>/clickhouse/analytics/task_queue/hosts</replicas_path>
          </distributed_ddl>
        </clickhouse>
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
      config.d/pulumi-linger.txt: "10"
      config.d/pulumi-pod.txt: 41ebdf470bc48498bd2c3894cca9756b
      config.d/pulumi-ready.sh: |
        #!/bin/sh
        # The readiness probe of a server that has a Keeper. It passes if the server answers at a URL, and its volume is not behind.
        # Once a server has caught up it is not asked again, so that it stays in the Service when Keeper or a peer goes away.
        url=$1 patience=$2 caught_up=/dev/shm/pulumi/caught-up

        state=$(cat /var/lib/clickhouse/user_files/.pulumi/state.txt 2>/dev/null) || state=whole
        if [ "$state" != whole ]; then
          echo "This host's volume is ${state:-new}. It joins the Service once pulumi up, with a new reconcileId, has filled it."
          exit 1
        fi
        env -u http_proxy -u https_proxy wget -q -t 1 -O /dev/null --no-check-certificate "$url" || exit
        [ ! -e "$caught_up" ] || exit 0

        case $url in https:*) set -- --secure --accept-invalid-certificate ;; *) set -- ;; esac
        # A check that cannot be made takes no host out of the Service. It is made again next time.
        answer=$(CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD=$PULUMI_PROBE_PASSWORD timeout -s KILL "$patience" clickhouse-client --host 127.0.0.1 "$@" \
          --queries-file "${0%.sh}.sql" </dev/null) || exit 0
        case $answer in
        ok) : >"$caught_up" ;;
        behind*) echo "This host is $answer." && exit 1 ;;
        esac
      config.d/pulumi-ready.sql: |
        WITH
          -- Keeper lists other replicas of a table, and not this one. If it has lost the table, the host is no worse off than its peers.
          (SELECT count() FROM (
            SELECT path, groupArray(name) AS listed FROM system.zookeeper
            WHERE path IN (SELECT concat(zookeeper_path, '/replicas') FROM system.replicas WHERE is_readonly AND NOT is_session_expired) GROUP BY path) AS lists
            JOIN (SELECT concat(zookeeper_path, '/replicas') AS path, replica_name FROM system.replicas) AS tables USING path WHERE NOT has(listed, replica_name)) AS forgotten,
          (SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING') AS starting,
          -- A fetch that has failed is not waited for: its peer may be away.
          (SELECT count() FROM system.replication_queue WHERE type IN ('GET_PART', 'ATTACH_PART', 'DROP_RANGE', 'DROP_PART', 'REPLACE_RANGE')
            AND create_time <= now() - uptime() AND last_exception = '') AS missed
        SELECT multiIf(
          forgotten > 0, 'behind, as Keeper no longer lists it. Run pulumi up with a new reconcileId',
          starting > 0 AND uptime() < 20, 'behind, as its tables are starting',
          missed > 0, 'behind, and fetches what it has missed',
          starting > 0, 'unsure',
          'ok')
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
              hash=$(printf %s "$password" | LC_ALL=C tr -d ' \t\r\n*\357\273\277-' | tr A-F a-f)
              printf %s "$hash" | grep -qx '[0-9a-f]\{64\}' || flaw='is not a SHA-256 hash. Write its 64 hex digits, or leave sha256 out.'
              [ "$hash  -" != "$(printf '' | sha256sum)" ] && [ "$hash  -" != "$(echo | sha256sum)" ] || flaw='is the hash of an empty password. Check what was hashed.'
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
        # ClickHouse reads a value from the environment as XML, so each value of a named collection is escaped first.

        # escape_collections ACTION calls ACTION with the input and the reason for each value that cannot work. That value is then empty.
        escape_collections() {
          for entry in ${PULUMI_COLLECTIONS:-}; do
            variable=PULUMI_COLLECTION_${entry%%:*} entry=${entry#*:} flaw=
            eval "value=\${$variable:-}"
            # The line end and the byte-order mark that a file brings are no part of the value.
            value=$(printf %s "${value#"$(printf '\357\273\277')"}" | LC_ALL=C sed -e "s/$(printf '\r')\$//" -e 's/&/\&amp;/g' -e 's/</\&lt;/g' -e 's/>/\&gt;/g')
            # It also takes a dollar sign and a brace for a reference to another setting. A reference to an empty one parts them.
            value=$(printf %s "$value" | LC_ALL=C sed 's/\([$]\){/\1\1{macros.pulumi_empty}{/g')
            if [ -z "$value" ]; then
              flaw='is missing or empty. Create the Secret with that key, beside the cluster.'
            elif [ "$(printf %s "$value" | LC_ALL=C tr -cd '\001-\010\013-\037' | wc -c)" -gt 0 ]; then
              flaw='holds a control character, which XML cannot represent. Write the Secret as text in UTF-8.' value=
            fi
            export "$variable=$value"
            [ -z "$flaw" ] || "$1" "namedCollections.${entry%%:*}: the value $flaw"
          done
        }
        # shellcheck shell=sh
        # All servers mount the same config.d and users.d, so files that are meant for the next pod reach this one while it waits for its turn.
        # They could close its ports, or need a variable or a version that it lacks. So the server reads a copy, which follows the mounted
        # files for as long as they are for this pod. /dev/shm can always be written, and outlives a restart of the container.
        mounted=/etc/clickhouse-server own=/dev/shm/pulumi/etc

        is_for_this_pod() { [ "$(cat "$1/pulumi-pod.txt" 2>/dev/null)" = "${PULUMI_POD_TEMPLATE_DIGEST:-}" ]; }

        stamp() { stat -Lc '%n %i %Y %s' "$mounted"/config.d/* "$mounted"/users.d/* "$mounted"/conf.d/* 2>/dev/null; }

        # copy_folder NAME puts the whole copy in place at once, as kubelet does.
        copy_folder() {
          next=$(mktemp -d "$own/.$1.XXXXXX") || return
          for file in "$mounted/$1"/*; do
            case $file in
            *.xml | *.yaml | *.yml | *.conf | */pulumi-pod.txt) cp -L "$file" "$next/" ;;
            *) ln -s "$file" "$next/" ;;
            esac || break
          done
          # conf.d is the operator's alone. It has this host's ports, and changes a little before the pod does.
          [ "$1" != conf.d ] || cp -L "$mounted/config.d/pulumi-pod.txt" "$next/" 2>/dev/null
          unused=$next
          if [ "$(stamp)" != "$seen" ] || [ ! -e "$next/${file##*/}" ]; then
            seen=
          elif is_for_this_pod "$next" || ! is_for_this_pod "$own/$1"; then
            unused=$own/$(readlink "$own/$1" || echo none)
            ln -sfn "${next##*/}" "$own/.link" && mv -fT "$own/.link" "$own/$1"
          elif [ -f "$next/pulumi-keeper_no_restart.xml" ]; then
            # The tables of a single host are converted before its restart, which takes a Keeper.
            mv "$next/pulumi-keeper_no_restart.xml" "$own/$1/"
          fi
          rm -rf "$unused"
        }

        catch_up() {
          now=$(stamp)
          [ "$now" = "${seen:-}" ] || { seen=$now && copy_folder config.d && copy_folder users.d && copy_folder conf.d; } || seen=
        }

        follow_configuration() {
          [ "${CLICKHOUSE_CONFIG:-$mounted/config.xml}" = "$mounted/config.xml" ] || return 0
          mkdir -p "$own"
          set +ef
          for entry in "$mounted"/*; do
            case $entry in */config.d | */users.d | */conf.d) ;; *) ln -sfn "$entry" "$own/" ;; esac
          done
          for _ in 1 2 3; do catch_up; done
          [ -n "$seen" ] || { echo "Cannot copy the configuration to $own." >&2 && exit 1; }
          while sleep 1; do catch_up; done &
          set -ef
          export CLICKHOUSE_CONFIG=$own/config.xml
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
        # A volume that no server has run on stays out of the Service until the repair Job has filled it.
        if [ -f "$config/pulumi-ready.sh" ] && [ ! -e "$record" ] && [ ! -e /var/lib/clickhouse/uuid ]; then
          mkdir -p /var/lib/clickhouse/user_files/.pulumi
          printf new >/var/lib/clickhouse/user_files/.pulumi/state.txt
        fi
        rm -f /dev/shm/pulumi/caught-up
        # A full volume must not keep the server from starting, so the record is written only when it changes.
        if [ "$(cat "$config/pulumi-storage.txt")" != "$(cat "$record" 2>/dev/null)" ]; then
          cat "$config/pulumi-storage.txt" >"$record.new"
          mv "$record.new" "$record"
        fi
        hash_passwords echo
        escape_collections echo
        # With a CA file that is missing, a server could open no connection over TLS, not even to its bucket.
        [ -s /etc/clickhouse-tls/ca.crt ] || export PULUMI_TLS_TRUST='<caConfig>/etc/clickhouse-tls/tls.crt</caConfig>'
        unset PULUMI_PROBE_PASSWORD
        follow_configuration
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
      config.d/pulumi-storage_no_restart.xml: |
        <clickhouse>
          <storage_configuration>
            <disks>
              <s3_cache>
                <cache_on_write_operations>1</cache_on_write_operations>
              </s3_cache>
            </disks>
          </storage_configuration>
        </clickhouse>
      config.d/pulumi-system-logs_no_restart.xml: |
        <clickhouse>
          <iceberg_metadata_log>
            <storage_policy>default</storage_policy>
            <ttl>event_date + INTERVAL 14 DAY DELETE</ttl>
          </iceberg_metadata_log>
        </clickhouse>
      config.d/pulumi-task.txt: pulumi-dvtasqauozwkdi2flv543m4nw4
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
      users.d/pulumi-pod.txt: 41ebdf470bc48498bd2c3894cca9756b
      users.d/pulumi-task.txt: pulumi-dvtasqauozwkdi2flv543m4nw4
    profiles:
      default/enable_filesystem_cache_on_write_operations: "1"
      pulumi_jobs/allow_ddl: "1"
      pulumi_jobs/force_index_by_date: "0"
      pulumi_jobs/force_optimize_projection: "0"
      pulumi_jobs/force_optimize_skip_unused_shards: "0"
      pulumi_jobs/force_primary_key: "0"
      pulumi_jobs/limit: "0"
      pulumi_jobs/log_comment: 7cc15fea3b8840a61ffb34da35e298bd
      pulumi_jobs/max_bytes_in_distinct: "0"
      pulumi_jobs/max_bytes_in_join: "0"
      pulumi_jobs/max_bytes_in_set: "0"
      pulumi_jobs/max_bytes_to_read: "0"
      pulumi_jobs/max_bytes_to_read_leaf: "0"
      pulumi_jobs/max_bytes_to_sort: "0"
      pulumi_jobs/max_bytes_to_transfer: "0"
      pulumi_jobs/max_columns_to_read: "0"
      pulumi_jobs/max_concurrent_queries_for_all_users: "0"
      pulumi_jobs/max_concurrent_queries_for_user: "0"
      pulumi_jobs/max_estimated_execution_time: "0"
      pulumi_jobs/max_execution_time: "0"
      pulumi_jobs/max_execution_time_leaf: "0"
      pulumi_jobs/max_memory_usage: "0"
      pulumi_jobs/max_memory_usage_for_user: "0"
      pulumi_jobs/max_partitions_per_insert_block: "0"
      pulumi_jobs/max_partitions_to_read: "0"
      pulumi_jobs/max_result_bytes: "0"
      pulumi_jobs/max_result_rows: "0"
      pulumi_jobs/max_rows_in_distinct: "0"
      pulumi_jobs/max_rows_in_join: "0"
      pulumi_jobs/max_rows_in_set: "0"
      pulumi_jobs/max_rows_to_group_by: "0"
      pulumi_jobs/max_rows_to_read: "0"
      pulumi_jobs/max_rows_to_read_leaf: "0"
      pulumi_jobs/max_rows_to_sort: "0"
      pulumi_jobs/max_rows_to_transfer: "0"
      pulumi_jobs/max_sessions_for_user: "0"
      pulumi_jobs/max_temporary_columns: "0"
      pulumi_jobs/max_temporary_data_on_disk_size_for_query: "0"
      pulumi_jobs/max_temporary_data_on_disk_size_for_user: "0"
      pulumi_jobs/max_temporary_non_const_columns: "0"
      pulumi_jobs/min_execution_speed: "0"
      pulumi_jobs/min_execution_speed_bytes: "0"
      pulumi_jobs/offset: "0"
      pulumi_jobs/readonly: "0"
    quotas:
      pulumi_jobs/interval/duration: "3600"
    settings:
      asynchronous_insert_log/storage_policy: default
      asynchronous_insert_log/ttl: event_date + INTERVAL 14 DAY DELETE
      asynchronous_metric_log/storage_policy: default
      asynchronous_metric_log/ttl: event_date + INTERVAL 14 DAY DELETE
      backup_log/storage_policy: default
      backup_log/ttl: event_date + INTERVAL 14 DAY DELETE
      blob_storage_log/storage_policy: default
      blob_storage_log/ttl: event_date + INTERVAL 14 DAY DELETE
      crash_log/storage_policy: default
      crash_log/ttl: event_date + INTERVAL 14 DAY DELETE
      error_log/storage_policy: default
      error_log/ttl: event_date + INTERVAL 14 DAY DELETE
      macros/pulumi_configuration: b0ca6d1984784e2c666c6085ec8b266d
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
    users:
      admin/access_management: "1"
      admin/named_collection_control: "1"
      admin/networks/ip:
      - ::/0
      admin/password_sha256_hex: 686ff4dd371f906eba9ad3b95acba9d0fbb46166af0dbfdfeacb6a8cf11bb6ee
      admin/show_named_collections_secrets: "1"
      app/default_database: events
      app/grants/query:
      - GRANT ALL ON events.*
      - GRANT REMOTE ON *.*
      app/networks/ip:
      - ::/0
      app/password_sha256_hex: 23489809d8c95c1b347f0e2c25f17c51b3b87e3d4a99f1fe996b37a0c94059d2
      default/password_sha256_hex: "0000000000000000000000000000000000000000000000000000000000000000"
      pulumi_jobs/access_management: "1"
      pulumi_jobs/named_collection_control: "1"
      pulumi_jobs/networks/ip:
      - ::/0
      pulumi_jobs/password_sha256_hex: 557d9f2bd310edbb683be65060aedf454caea42543650cf130f9ea9423645a2c
      pulumi_jobs/profile: pulumi_jobs
      pulumi_jobs/quota: pulumi_jobs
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
  reconcile:
    configMapPropagationTimeout: 10
    host:
      drop:
        replicas:
          onDelete: "no"
          onLostVolume: "no"
      wait:
        probes:
          readiness: "no"
  stop: "no"
  suspend: "no"
  taskID: pulumi-dvtasqauozwkdi2flv543m4nw4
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
            value: arn:aws:iam::123456789012:role/analytics-role-3CGO2UM
          - name: PULUMI_S3_IRSA
            value: "true"
          - name: PULUMI_POD_TEMPLATE_DIGEST
            value: 41ebdf470bc48498bd2c3894cca9756b
          - name: PULUMI_PROBE_PASSWORD
            valueFrom:
              secretKeyRef:
                key: jobsPassword
                name: analytics-clickhouse-internal
          image: clickhouse/clickhouse-server:25.8.2
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - sh
                - -c
                - xargs sleep </etc/clickhouse-server/config.d/pulumi-linger.txt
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
            exec:
              command:
              - sh
              - /etc/clickhouse-server/config.d/pulumi-ready.sh
              - http://127.0.0.1:8123/ping
              - "3.0"
            failureThreshold: 3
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
            value: arn:aws:iam::123456789012:role/analytics-role-3CGO2UM
          - name: PULUMI_S3_IRSA
            value: "true"
          - name: PULUMI_POD_TEMPLATE_DIGEST
            value: 41ebdf470bc48498bd2c3894cca9756b
          - name: PULUMI_PROBE_PASSWORD
            valueFrom:
              secretKeyRef:
                key: jobsPassword
                name: analytics-clickhouse-internal
          image: clickhouse/clickhouse-server:25.8.2
          imagePullPolicy: IfNotPresent
          lifecycle:
            preStop:
              exec:
                command:
                - sh
                - -c
                - xargs sleep </etc/clickhouse-server/config.d/pulumi-linger.txt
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
            exec:
              command:
              - sh
              - /etc/clickhouse-server/config.d/pulumi-ready.sh
              - http://127.0.0.1:8123/ping
              - "3.0"
            failureThreshold: 3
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
        storageClassName: gp2
  troubleshoot: "no"
