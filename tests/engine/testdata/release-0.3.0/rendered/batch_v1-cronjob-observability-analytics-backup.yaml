apiVersion: batch/v1
kind: CronJob
metadata:
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-backup
  namespace: observability
spec:
  concurrencyPolicy: Forbid
  jobTemplate:
    metadata: {}
    spec:
      activeDeadlineSeconds: 82800
      backoffLimit: 0
      podFailurePolicy:
        rules:
        - action: Ignore
          onPodConditions:
          - status: "True"
            type: DisruptionTarget
      template:
        metadata:
          annotations:
            linkerd.io/inject: disabled
          labels:
            app.kubernetes.io/instance: analytics
            app.kubernetes.io/name: clickhouse
            kubernetes-clickhouse/job-of: analytics
            sidecar.istio.io/inject: "false"
        spec:
          automountServiceAccountToken: false
          containers:
          - command:
            - sh
            - -c
            - |
              : "${BUCKET:?is not set}"
              : "${PREFIX:?is not set}"
              : "${ENDPOINT?is not set}"
              : "${REGION:?is not set}"
              : "${ADDRESSING?is not set}"
              : "${ID:?is not set}"
              : "${KEEP_LAST:?is not set}"
              : "${DAYS:?is not set}"
              # Deletes this cluster's backups that are too old, or dead. It goes by their names, which end in the cluster's id.
              FAILURE='Pruning failed'
              set -eu
              : "${HIDE_DETAILS:?is not set}"

              # fail REASON ends the Job with the one line that Pulumi shows.
              fail() {
                printf '%s\n' "$*" | tr '\n' ' ' | cut -c1-900 | sed 's/ *$//' | tee /dev/termination-log >&2
                exit 1
              }

              # reason picks the error out of ClickHouse's output. It could quote a secret input, so then only its code is kept.
              reason() {
                output=$(tr -d '\000' | sed -e '/^[0-9]*\. /d' -e '/^ *(version /d' -e '/^(query: /d')
                line=$(printf '%s\n' "$output" | grep -a 'Code: [0-9]' | tail -n 1 | sed 's/^.*\(Code: [0-9]*\. DB::\)/\1/')
                [ -n "$line" ] || line=$(printf '%s\n' "$output" | sed -n 's/^.*<\(Error\|Fatal\)> //p' | tail -n 1)
                [ -n "$line" ] || line=$(printf '%s\n' "$output" | grep -a . | tail -n 1)
                if [ -z "$line" ]; then
                  echo 'It printed no error.'
                elif [ "$HIDE_DETAILS" = true ]; then
                  echo "$(printf '%s\n' "$line" | grep -o '^Code: [0-9]*' || echo 'An error') (the rest is hidden, as the configuration holds a secret)"
                else
                  printf '%s\n' "$line" | sed -e 's/DB::[A-Za-z]*Exception: //g' -e 's/Received from [^ ]* //' -e 's/,* Stack trace.*//' \
                    -e 's/ (version [0-9].*//' -e 's/ Expected one of:.*//' | cut -c1-500
                fi
              }

              # if_stopped REASON sets the line that Pulumi shows if Kubernetes ends the Job at its deadline.
              if_stopped() { printf '%s\n' "$*" >stop-reason; }

              # run FUNCTION is the last line of every Job. The function runs in the background, as a shell takes no signal while it waits for a command.
              run() {
                if_stopped 'The Job did not finish in time. Raise timeout.'
                trap 'fail "$(cat stop-reason)"' TERM
                "$1" &
                wait $!
              }

              # For a Job in the image of the AWS CLI. It needs the settings lib.Bucket, and $FAILURE, which opens each error.

              # Without the cluster's own login, the AWS CLI would fall back to the node's.
              export HOME=/tmp AWS_DEFAULT_REGION="$REGION" AWS_EC2_METADATA_DISABLED=true

              if [ -n "$ADDRESSING" ]; then
                export AWS_CONFIG_FILE=/tmp/aws.ini
                printf '[default]\ns3 =\n  addressing_style = %s\n' "${ADDRESSING%Hosted}" >"$AWS_CONFIG_FILE"
              fi
              [ -z "${PULUMI_S3_CA:-}" ] || export AWS_CA_BUNDLE="$PULUMI_S3_CA"

              store() { aws ${ENDPOINT:+--endpoint-url "$ENDPOINT"} "$@" 2>errors </dev/null || fail "$FAILURE: $(reason <errors)"; }

              # list FILE PREFIX QUERY [ARGUMENT...] writes what the store has under a prefix. Where that is nothing, the AWS CLI prints None.
              list() {
                list_file=$1 list_prefix=$2
                shift 2
                store s3api list-objects-v2 --bucket "$BUCKET" --prefix "$list_prefix" --output text --query "$@" >"$list_file"
                grep -q . "$list_file" || fail "$FAILURE: the store's list of $list_prefix is empty."
              }


              # remove NAME WHY. Once .backup is gone the backup no longer counts, however far the rest gets.
              remove() {
                store s3 rm --quiet "s3://$BUCKET/$PREFIX/$1/.backup"
                store s3 rm --quiet --recursive "s3://$BUCKET/$PREFIX/$1/"
                echo "Deleted $1, which $2."
              }

              has_mark() { grep -qxF "$PREFIX/$name/$1" marks; }

              is_partial() { has_mark .partial || { has_mark .wants-manifest && ! has_mark .manifest; }; }

              main() {
                list folders "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
                sed -n "s|^$PREFIX/\([0-9]\{14\}-$ID\)/\$|\1|p" folders | sort -r >ours
                oldest=$(date -u -d "@$(($(date +%s) - DAYS * 86400))" +%Y%m%d%H%M%S)

                # The newest come first. So each backup is met, and deleted, before the full one that it builds on.
                # keepLast counts twice: all complete backups, and the whole ones alone. So partial ones are pruned too, and never push out a whole one.
                complete=0 whole=0
                : >needed
                while read -r name; do
                  list marks "$PREFIX/$name/" 'Contents[].[Key]' --delimiter /
                  if ! has_mark .backup; then
                    # One that is newer than every complete backup may still be running.
                    if [ "$complete" -gt 0 ]; then
                      remove "$name" 'never finished'
                      continue
                    fi
                  else
                    newer=$complete
                    is_partial || newer=$whole
                    if [ "$KEEP_LAST" -gt 0 ] && [ "$newer" -ge "$KEEP_LAST" ] && [ "${name%-*}" -le "$oldest" ] && ! grep -qxF "$name" needed; then
                      remove "$name" 'is past its retention'
                      continue
                    fi
                    complete=$((complete + 1))
                    is_partial || whole=$((whole + 1))
                  fi
                  sed -n "s|^$PREFIX/$name/[.]base-||p" marks >>needed
                done <ours
                echo "Pruning is done."
              }

              run main
            env:
            - name: HIDE_DETAILS
              value: "false"
            - name: ADDRESSING
            - name: BUCKET
              value: acme-analytics
            - name: DAYS
              value: "14"
            - name: ENDPOINT
            - name: ID
              value: 9ac042be
            - name: KEEP_LAST
              value: "3"
            - name: PREFIX
              value: backups/observability/analytics
            - name: REGION
              value: us-east-2
            - name: PULUMI_S3_ROLE
              value: arn:aws:iam::123456789012:role/analytics-role-ZWR3ZJK
            - name: PULUMI_S3_IRSA
              value: "true"
            image: amazon/aws-cli:2.36.47
            imagePullPolicy: IfNotPresent
            name: prune
            resources:
              limits:
                cpu: "1"
                memory: 1Gi
              requests:
                cpu: 10m
                memory: 128Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
            terminationMessagePolicy: FallbackToLogsOnError
            workingDir: /tmp
          enableServiceLinks: false
          initContainers:
          - command:
            - sh
            - -c
            - |
              : "${URL:?is not set}"
              : "${HOST:?is not set}"
              : "${SECURE:?is not set}"
              : "${SHARDS:?is not set}"
              : "${REPLICAS:?is not set}"
              : "${SERIES:?is not set}"
              : "${CLUSTER?is not set}"
              : "${DATABASES?is not set}"
              : "${NOT_DATABASES:?is not set}"
              : "${ID:?is not set}"
              : "${FULL_EVERY:?is not set}"
              : "${PATIENCE:?is not set}"
              : "${PAUSES?is not set}"
              : "${MAY_BE_EMPTY:?is not set}"
              with_own_settings() { "$@" --aggregate-functions-null-for-empty '0' --allow-experimental-analyzer '1' --allow-experimental-parallel-reading-from-replicas '0' --any-join-distinct-right-table-keys '0' --bool-false-representation 'false' --bool-true-representation 'true' --cast-keep-nullable '0' --compatibility '' --count-distinct-implementation 'uniqExact' --date-time-output-format 'simple' --empty-result-for-aggregation-by-empty-set '0' --enable-global-with-statement '1' --enable-positional-arguments '1' --engine-file-allow-create-multiple-files '0' --final '0' --group-by-use-nulls '0' --join-algorithm 'hash' --join-default-strictness 'ALL' --join-use-nulls '0' --max-memory-usage '1073741824' --max-query-size '16777216' --output-format-json-array-of-rows '0' --output-format-json-named-tuples-as-objects '1' --output-format-json-quote-64bit-floats '0' --output-format-json-quote-64bit-integers '0' --output-format-json-quote-decimals '0' --output-format-tsv-crlf-end-of-line '0' --prefer-column-name-to-alias '0' --s3-create-new-file-on-insert '0' --s3-throw-on-zero-files-match '0' --select-sequential-consistency '0' --short-circuit-function-evaluation 'enable' --splitby-max-substrings-includes-remaining-string '0' --transform-null-in '0'; }
              SQL_TRANSFER_STATUS='/* transfer-status.sql */ -- A server forgets its backups when it restarts.
              SELECT if(count() = 0, '\''LOST'\'', any(concat(toString(status), '\'' '\'', error))) FROM system.backups WHERE id = {id:String}
              '
              SQL_READ_STATE='/* read-state.sql */ -- A file that was cut off as it was written counts as new, which is always safe.
              SELECT if((trimBoth(replaceAll(file('\''.pulumi/state.txt'\'', '\''whole'\''), '\''\n'\'', '\'''\'')) AS state) IN ('\''whole'\'', '\''removed'\'', '\''returned'\''), state, '\''new'\'')
              '
              SQL_LAG='/* lag.sql */ -- A replica that is written to always has some new parts to fetch, so only older ones count.
              SELECT if((SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.replication_queue
                WHERE type IN ('\''GET_PART'\'', '\''ATTACH_PART'\'', '\''REPLACE_RANGE'\'') AND create_time <= now() - {seconds:UInt32}) = 0, '\''ok'\'', '\''behind'\'')
              '
              SQL_BUFFERS='/* buffers.sql */ -- A Buffer table may feed a Distributed one, so it comes first. One with no destination would throw its rows away, and is left to other-rows.sql.
              WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows

              SELECT concat(if(engine = '\''Buffer'\'', '\''OPTIMIZE TABLE '\'', '\''SYSTEM FLUSH DISTRIBUTED '\''), quoted(database), '\''.'\'', quoted(name), '\''\t'\'', shown(database, name))
              FROM system.tables WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND (engine = '\''Buffer'\'' AND total_rows > 0 AND NOT match(engine_full, '\''^Buffer[(][^,]*, \'\''\'\'','\'') OR engine = '\''Distributed'\'' AND total_bytes > 0)
              ORDER BY engine;
              SELECT '\''end'\''
              '
              SQL_PENDING='/* pending.sql */ WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows

              SELECT DISTINCT concat('\''an unfinished mutation of '\'', shown(database, table)) FROM system.mutations
              WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND NOT is_done AND changes_rows(command) AND NOT is_copy(table);
              -- A lightweight update is a patch part, in a partition named after the one that it changes. It counts until each part there has its version.
              WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows

              SELECT DISTINCT concat('\''a lightweight update or delete of '\'', shown(database, table)) FROM system.parts WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND active AND rows > 0
              GROUP BY database, table, replaceRegexpOne(partition_id, '\''^patch-[0-9a-f]{32}-'\'', '\'''\'')
              HAVING maxIf(data_version, startsWith(partition_id, '\''patch-'\'')) > minOrNullIf(data_version, NOT startsWith(partition_id, '\''patch-'\''));
              SELECT '\''end'\''
              '
              SQL_OTHER_ROWS='/* other-rows.sql */ -- Lists the tables whose rows BACKUP leaves out or does not count: the file to save them in, the table as SQL, and what to call them.
              -- The file is - for rows that no query returns. An engine that is not named here, and keeps files, is taken to hold rows.
              WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows
              ,
                (SELECT groupArray((database, table)) FROM system.row_policies WHERE apply_to_all AND NOT has(apply_to_except, currentUser())) AS filtered,
                (SELECT groupArray((database, name)) FROM system.tables WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND startsWith(name, '\''.inner'\'') AND total_rows > 0) AS filled,
                has(filtered, (database, name)) OR has(filtered, (database, '\'''\'')) AS is_filtered,
                engine = '\''Buffer'\'' AND match(engine_full, '\''^Buffer[(][^,]*, \'\''\'\'','\'') AND total_rows > 0
                  OR engine = '\''WindowView'\'' AND (has(filled, (database, concat('\''.inner.'\'', toString(uuid)))) OR has(filled, (database, concat('\''.inner.target.'\'', toString(uuid))))
                    OR has(filled, (database, concat('\''.inner.'\'', name))) OR has(filled, (database, concat('\''.inner.target.'\'', name)))) AS is_passing
              SELECT if(is_filtered OR is_passing, '\''-'\'', concat('\''rows/'\'', {host:String}, '\''-'\'', hex(sipHash128(database, name)), '\''.native.zst'\'')), concat(quoted(database), '\''.'\'', quoted(name)),
                concat('\''the rows of '\'', shown(database, name), if(is_filtered, '\'', which a row policy hides'\'', '\'''\''))
              FROM system.tables WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND NOT startsWith(name, '\''.'\'') AND NOT is_copy(name) AND (is_passing OR engine IN ('\''KeeperMap'\'', '\''EmbeddedRocksDB'\'')
                OR ifNull(total_rows, 1) > 0 AND notEmpty(data_paths) AND NOT match(engine, '\''MergeTree$|View$|^(Log|StripeLog|Memory|TimeSeries|Distributed|FileLog|Alias)$'\'')
                -- From 25 on, BACKUP passes over the table of a view that replaces it at each refresh.
                OR engine = '\''MaterializedView'\'' AND total_rows > 0 AND NOT startsWith(version(), '\''24.'\'') AND match(create_table_query, '\''^[^(]* REFRESH '\'') AND NOT match(create_table_query, '\''^[^(]* APPEND '\''));
              SELECT '\''end'\''
              '
              SQL_SAVE_ROWS='/* save-rows.sql */ INSERT INTO FUNCTION s3({url:String}, '\''Native'\'')
              SETTINGS asterisk_include_materialized_columns = 1, asterisk_include_alias_columns = 0, engine_file_empty_if_not_exists = 1, final = 0,
                stream_like_engine_allow_direct_select = 0
              SELECT * FROM
              '
              SQL_LATE_GAPS='/* late-gaps.sql */ WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows
              ,
                -- A backup has a view'\''s inner table under the name of the view.
                owners AS (SELECT DISTINCT database, concat('\''.inner_id.'\'', toString(uuid)) AS table, name AS owner FROM ALL_HOSTS.tables WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND engine = '\''MaterializedView'\''),
                kept AS (
                  SELECT shard, replica, database, table, extractGroups(inside, '\''^([^_/]+)_([0-9]+)_[0-9]+_[0-9]+(?:_([0-9]+))?/checksums[.]txt$'\'') AS part,
                    part[1] AS partition, toInt64OrZero(part[2]) AS first, greatest(first, toInt64OrZero(part[3])) AS version
                  FROM (-- The files of the backup that belong to a table. A backup of one host has no folders for shards and replicas, and counts as the first of each.
              SELECT extractGroups(file, '\''^(?:shards/([0-9]+)/replicas/([0-9]+)/)?(data|metadata)/([^/]+)/([^/.]+)(?:[.]sql|/(.+))$'\'') AS found, file,
                toUInt32OrDefault(found[1], toUInt32(1)) AS shard, toUInt32OrDefault(found[2], toUInt32(1)) AS replica, found[3] = '\''data'\'' AS is_data,
                decodeURLComponent(found[4]) AS database, decodeURLComponent(found[5]) AS table, found[6] AS inside
              FROM (SELECT extractAll(xml, '\''<name>([^<]*)<'\'') AS file FROM s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.backup'\''), '\''RawBLOB'\'', '\''xml String'\''))
              ARRAY JOIN file WHERE notEmpty(found) AND database != '\''system'\''
              ) WHERE notEmpty(part)),
                begun AS (
                  SELECT extractGroups(hostName(), '\''-([0-9]+)-([0-9]+)-0(?:[.]|$)'\'') AS host, toUInt32OrZero(host[1]) + 1 AS shard, toUInt32OrZero(host[2]) + 1 AS replica,
                    database, table, mutation_id, command, match(command, '\''^[(]?(RENAME|DROP) COLUMN'\'') AS alters, block_numbers.partition_id AS partitions, block_numbers.number AS numbers
                  FROM ALL_HOSTS.mutations WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND create_time >= {since:UInt32})
              -- A mutation that has reached none of the backup'\''s parts simply came after it. But one that alters a column may be in the definition already.
              SELECT DISTINCT concat('\''an unfinished mutation of '\'', shown(kept.database, kept.table))
              FROM (SELECT *, if(owner = '\'''\'', table, owner) AS name FROM begun ANY LEFT JOIN owners USING (database, table)) AS late
              JOIN kept ON toUInt32(late.shard) = kept.shard AND toUInt32(late.replica) = kept.replica AND late.database = kept.database AND late.name = kept.table
              WHERE changes_rows(command) AND first < (numbers[if(partitions = ['\'''\''], 1, indexOf(partitions, partition))] AS number)
              GROUP BY kept.shard, kept.replica, kept.database, kept.table, mutation_id HAVING max(version < number) AND (max(version >= number) OR max(alters));
              -- Whatever the reason, a table that had parts before the backup must have some in it.
              WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows

              SELECT DISTINCT concat('\''the rows of '\'', shown(database, table)) FROM (
                SELECT DISTINCT database, table FROM ALL_HOSTS.parts WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND active AND rows > 0 AND modification_time < {since:UInt32}) AS filled
              -- With NOT IN, each host would read the backup'\''s list for itself.
              LEFT ANTI JOIN (SELECT database, table FROM (-- The files of the backup that belong to a table. A backup of one host has no folders for shards and replicas, and counts as the first of each.
              SELECT extractGroups(file, '\''^(?:shards/([0-9]+)/replicas/([0-9]+)/)?(data|metadata)/([^/]+)/([^/.]+)(?:[.]sql|/(.+))$'\'') AS found, file,
                toUInt32OrDefault(found[1], toUInt32(1)) AS shard, toUInt32OrDefault(found[2], toUInt32(1)) AS replica, found[3] = '\''data'\'' AS is_data,
                decodeURLComponent(found[4]) AS database, decodeURLComponent(found[5]) AS table, found[6] AS inside
              FROM (SELECT extractAll(xml, '\''<name>([^<]*)<'\'') AS file FROM s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.backup'\''), '\''RawBLOB'\'', '\''xml String'\''))
              ARRAY JOIN file WHERE notEmpty(found) AND database != '\''system'\''
              ) WHERE is_data) AS saved USING (database, table)
              WHERE NOT startsWith(table, '\''.'\'') AND NOT is_copy(table);
              SELECT '\''end'\''
              '
              SQL_DETACHED='/* detached.sql */ -- A table that is detached until its server restarts is left out in silence.
              WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows

              SELECT concat(quoted(database), '\''.'\'', quoted(table), '\''\t'\'', shown(database, table)) FROM system.detached_tables WHERE NOT is_permanently AND NOT startsWith(table, '\''.'\'') AND database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              );
              SELECT '\''end'\''
              '
              SQL_RUNNING_BACKUPS='/* running-backups.sql */ SELECT count() FROM system.backups WHERE status = '\''CREATING_BACKUP'\''
              '
              SQL_WRITE_MARK='/* write-mark.sql */ INSERT INTO FUNCTION s3(concat({url:String}, '\''/'\'', {name:String}, '\''/'\'', {file:String}), '\''RawBLOB'\'', '\''text String'\'') SELECT unhex({text:String});
              SELECT '\''ok'\''
              '
              SQL_LAST_FULL='/* last-full.sql */ SELECT if(count() = 0, '\''none'\'', max(name)) FROM (-- The complete backups at {url}, each with the full one that it builds on. For a full one, that is itself.
              -- ClickHouse writes .backup last, so only a complete backup has it. The Job then checks the backup, and writes .manifest.
              -- If the Job has ended in between, nobody knows what the backup lacks, so it counts as partial.
              SELECT extract(_path, '\''/([0-9]{14}-[a-z0-9]+)/[^/]+$'\'') AS name, coalesce(nullIf(max(extract(_file, '\''^[.]base-([0-9]{14}-[a-z0-9]+)$'\'')), '\'''\''), name) AS base,
                toUnixTimestamp(assumeNotNull(maxIf(_time, _file = '\''.backup'\''))) AS endedAt, toBool(has(groupArray(_file), '\''.manifest'\'')) AS hasManifest,
                toBool(has(groupArray(_file), '\''.partial'\'') OR has(groupArray(_file), '\''.wants-manifest'\'') AND NOT hasManifest) AS isPartial
              FROM s3(concat({url:String}, '\''/*/.*'\''), '\''One'\'') GROUP BY name HAVING name != '\'''\'' AND countIf(_file = '\''.backup'\'') > 0
              )
              WHERE name = base AND endsWith(name, concat('\''-'\'', {id:String})) AND name > toString(toYYYYMMDDhhmmss(now() - {seconds:UInt32}, '\''UTC'\''))
              '
              SQL_HINT_RECORD='/* hint-record.sql */ -- The comment is in hex. It has a line for the backup'\''s name, one for its URL, and one for each thing that it lacks.
              CREATE DATABASE IF NOT EXISTS pulumi_internal ENGINE = Atomic;
              CREATE OR REPLACE VIEW pulumi_internal.last_backup AS (SELECT 1) COMMENT '\''RECORD'\'';
              SELECT '\''ok'\''
              '
              SQL_COUNT_ROWS='/* count-rows.sql */ -- Answers with a database of backup.databases that no host has, or else with the number of rows. An engine that does not count its rows may have some.
              WITH (SELECT groupUniqArray(name) FROM ALL_HOSTS.databases) AS present,
                arrayFirst(name -> name != '\'''\'' AND NOT has(present, name), splitByChar('\'' '\'', {databases:String})) AS absent
              SELECT if(absent != '\'''\'', concat('\''`'\'', absent, '\''`'\''), toString(sum(ifNull(total_rows, engine IN ('\''Log'\'', '\''TinyLog'\'', '\''StripeLog'\'', '\''File'\'', '\''EmbeddedRocksDB'\'', '\''KeeperMap'\'') AND ifNull(total_bytes, 1) > 0))))
              FROM ALL_HOSTS.tables WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              )
              '
              SQL_BEGIN='/* begin.sql */ INSERT INTO FUNCTION s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.shards'\''), '\''TSV'\'', '\''shards UInt32'\'') SELECT {shards:UInt32};
              INSERT INTO FUNCTION s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.wants-manifest'\''), '\''TSV'\'', '\''format UInt8'\'') SELECT 3;
              -- BACKUP fails on most databases whose tables are on another server, so their definitions are kept here.
              INSERT INTO FUNCTION s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.databases'\''), '\''JSONEachRow'\'', '\''name String, engine String'\'')
              SELECT name, any(engine_full) FROM ALL_HOSTS.databases WHERE engine NOT IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))
               GROUP BY name;
              SELECT '\''ok'\''
              '
              SQL_SCOPE='/* scope.sql */ -- What follows the word BACKUP. Through the system tables, ClickHouse backs up the functions, users and the like that were made by SQL.
              WITH -- Few statements take a name as a parameter. So quoted escapes each byte, and no name can end the quotes. shown keeps a name on one line.
                (text -> concat('\''`'\'', replaceRegexpAll(hex(text), '\''..'\'', '\''\\\\x\\0'\''), '\''`'\'')) AS quoted,
                ((first, second) -> replaceRegexpAll(toValidUTF8(concat(first, '\''.'\'', second)), '\''[[:cntrl:]]'\'', '\''?'\'')) AS shown,
                -- A conversion or a restore keeps a copy of a table under such a name.
                (text -> match(text, '\''^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$'\'')) AS is_copy,
                -- The other mutations leave each row as it reads, or as a TTL will leave it.
                (text -> NOT match(text, '\''^[(]?((MATERIALIZE|DROP|CLEAR) (INDEX|PROJECTION|STATISTIC)|MATERIALIZE TTL|MODIFY COLUMN|APPLY DELETED MASK|REWRITE PARTS)'\'')) AS changes_rows
              ,
                (SELECT groupUniqArray(name) FROM ALL_HOSTS.databases WHERE name NOT IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              )) AS unwanted,
                (SELECT groupUniqArray((database, name)) FROM ALL_HOSTS.tables WHERE database IN (-- The databases whose tables the backup holds. Listing the tables of an engine such as PostgreSQL would connect there.
              -- Without the record of each ClickHouseSchema, its statements would run again after a restore.
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\'') AND (NOT has(splitByChar('\'' '\'', {left_out:String}), name) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', concat({databases:String}, '\'' pulumi_schema'\'')), name)))

              ) AND startsWith(name, '\''pulumi_'\'')) AS own,
                arrayMap(copy -> concat(quoted(copy.1), '\''.'\'', copy.2), arrayFilter(copy -> is_copy(copy.2), own)) AS copies
              SELECT concat('\''TABLE system.functions, TABLE system.users, TABLE system.roles, TABLE system.row_policies, TABLE system.quotas, TABLE system.settings_profiles, '\'',
                '\''ALL EXCEPT DATABASES '\'', arrayStringConcat(arrayMap(name -> quoted(name), arrayDistinct(arrayConcat(unwanted, splitByChar('\'' '\'', {left_out:String})))), '\'', '\''),
                if(empty(copies), '\'''\'', '\'' EXCEPT TABLES '\''), arrayStringConcat(copies, '\'', '\''))
              '
              SQL_WRITE_MANIFEST='/* write-manifest.sql */ INSERT INTO FUNCTION s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.manifest'\''), '\''JSONEachRow'\'', '\''shard UInt32, replica UInt32, database String, table String, rows Int64, saved String'\''
              )
              SELECT * FROM (-- Counts each table'\''s rows from the backup itself, as its manifest lists them. It needs the pattern /count[.]txt$.
              -- ClickHouse stores a count with each part and with most other tables. Where it stores data with no count, rows is -1.
              -- saved names the file of a table whose rows the Job has read and stored itself.
              WITH concat('\''rows/'\'', toString(shard), '\''-'\'', toString(replica), '\''-'\'', hex(sipHash128(database, table)), '\''.native.zst'\'') AS own_file
              SELECT shard, replica, database, table, if(own.file != '\'''\'', toInt64(own.rows), kept) AS rows, own.file AS saved
              FROM (
                SELECT shard, replica, database, table, if(countIf(is_data AND NOT startsWith(inside, '\''mutations/'\'') AND endsWith(inside, '\''.bin'\'')) > 0 AND countIf(text != '\'''\'') = 0, -1,
                  sumIf(toInt64OrZero(trimBoth(text)), position(inside, '\''.proj/'\'') = 0)) AS kept
                FROM (-- The files of the backup that belong to a table. A backup of one host has no folders for shards and replicas, and counts as the first of each.
              SELECT extractGroups(file, '\''^(?:shards/([0-9]+)/replicas/([0-9]+)/)?(data|metadata)/([^/]+)/([^/.]+)(?:[.]sql|/(.+))$'\'') AS found, file,
                toUInt32OrDefault(found[1], toUInt32(1)) AS shard, toUInt32OrDefault(found[2], toUInt32(1)) AS replica, found[3] = '\''data'\'' AS is_data,
                decodeURLComponent(found[4]) AS database, decodeURLComponent(found[5]) AS table, found[6] AS inside
              FROM (SELECT extractAll(xml, '\''<name>([^<]*)<'\'') AS file FROM s3(concat({url:String}, '\''/'\'', {name:String}, '\''/.backup'\''), '\''RawBLOB'\'', '\''xml String'\''))
              ARRAY JOIN file WHERE notEmpty(found) AND database != '\''system'\''
              ) AS files ANY LEFT JOIN (-- The text of each file of the backup whose name matches {pattern}. Files that are alike share one object, which is read once.
              WITH (SELECT groupArray((file, place, key)) FROM (-- Says which objects each file of the backup {name} is made of, in order. An empty file has one piece with no key.
              -- A file that the backup {base} has, or has the beginning of, is not stored again, and neither is one that is equal to another.
              WITH entries AS (
                SELECT folder, extract(entry, '\''<name>([^<]*)<'\'') AS path, toUInt64(extract(entry, '\''<size>([^<]*)<'\'')) AS size, extract(entry, '\''<checksum>([^<]*)<'\'') AS checksum,
                  if(position(entry, '\''<use_base>true<'\'') = 0, 0, toUInt64OrDefault(extract(entry, '\''<base_size>([^<]*)<'\''), size)) AS base_size,
                  coalesce(nullIf(extract(entry, '\''<base_checksum>([^<]*)<'\''), '\'''\''), checksum) AS base_checksum,
                  concat(folder, '\''/'\'', coalesce(nullIf(extract(entry, '\''<data_file>([^<]*)<'\''), '\'''\''), path)) AS object
                FROM (
                  SELECT extract(_path, '\''([^/]+)/[.]backup$'\'') AS folder, extractAll(xml, '\''<file>(.*?)</file>'\'') AS entry
                  FROM s3(concat({url:String}, '\''/'\'', if({name:String} = {base:String}, {name:String}, concat('\''{'\'', {name:String}, '\'','\'', {base:String}, '\''}'\'')), '\''/.backup'\''), '\''RawBLOB'\'', '\''xml String'\''))
                -- With the function arrayJoin, 24.8 would keep a copy of the whole text for each file.
                ARRAY JOIN entry)
              SELECT path AS file, 2 AS place, if(size = 0, '\'''\'', object) AS key, toUInt64(size - base_size) AS bytes
              FROM entries WHERE folder = {name:String} AND (size > base_size OR size = 0)
              UNION ALL
              SELECT own.path, 1, if(kept.object = '\'''\'', concat({base:String}, '\''/'\'', own.path), kept.object), toUInt64(own.base_size)
              FROM (SELECT * FROM entries WHERE folder = {name:String} AND base_size > 0) AS own
              ANY LEFT JOIN (SELECT checksum, object FROM entries WHERE folder = {base:String}) AS kept ON own.base_checksum = kept.checksum
              ) WHERE match(file, {pattern:String}) AND key != '\'''\'') AS wanted
              SELECT piece.1 AS file, arrayStringConcat(arrayMap(each -> each.2, arraySort(groupArray((piece.2, content))))) AS text
              FROM (SELECT arrayJoin(wanted) AS piece) AS listed JOIN (
                SELECT substring(_path, position(_path, concat('\''/'\'', {name:String}, '\''/'\'')) + 1) AS key, content
                FROM s3(concat({url:String}, '\''/'\'', {name:String}, '\''/**'\''), '\''RawBLOB'\'', '\''content String'\'') WHERE key IN (SELECT tupleElement(arrayJoin(wanted), 3))
                UNION ALL
                SELECT substring(_path, position(_path, concat('\''/'\'', {base:String}, '\''/'\'')) + 1) AS key, content
                FROM s3(concat({url:String}, '\''/'\'', {base:String}, if({base:String} = {name:String}, '\''/none/*'\'', '\''/**'\'')), '\''RawBLOB'\'', '\''content String'\'')
                WHERE key IN (SELECT tupleElement(arrayJoin(wanted), 3))
              ) AS stored ON piece.3 = stored.key GROUP BY file
              ) AS counts ON files.file = counts.file GROUP BY shard, replica, database, table
              ) AS tables ANY LEFT JOIN (
                -- Naming a column has the server read each file to its end, where the checksum is. No file has this one, so it is all 0.
                SELECT concat('\''rows/'\'', _file) AS file, count() + sum(pulumi_none) AS rows
                FROM s3(concat({url:String}, '\''/'\'', {name:String}, '\''/rows/*.native.zst'\''), '\''Native'\'', '\''pulumi_none UInt8'\'') GROUP BY file
              ) AS own ON own_file = own.file
              ORDER BY shard, replica, database, table
              SETTINGS input_format_skip_unknown_fields = 1, max_threads = 8
              );
              SELECT '\''ok'\''
              '
              # Takes one backup. Each try has a new name, as one that was tried once cannot be used again.
              set -eu
              : "${HIDE_DETAILS:?is not set}"

              # fail REASON ends the Job with the one line that Pulumi shows.
              fail() {
                printf '%s\n' "$*" | tr '\n' ' ' | cut -c1-900 | sed 's/ *$//' | tee /dev/termination-log >&2
                exit 1
              }

              # reason picks the error out of ClickHouse's output. It could quote a secret input, so then only its code is kept.
              reason() {
                output=$(tr -d '\000' | sed -e '/^[0-9]*\. /d' -e '/^ *(version /d' -e '/^(query: /d')
                line=$(printf '%s\n' "$output" | grep -a 'Code: [0-9]' | tail -n 1 | sed 's/^.*\(Code: [0-9]*\. DB::\)/\1/')
                [ -n "$line" ] || line=$(printf '%s\n' "$output" | sed -n 's/^.*<\(Error\|Fatal\)> //p' | tail -n 1)
                [ -n "$line" ] || line=$(printf '%s\n' "$output" | grep -a . | tail -n 1)
                if [ -z "$line" ]; then
                  echo 'It printed no error.'
                elif [ "$HIDE_DETAILS" = true ]; then
                  echo "$(printf '%s\n' "$line" | grep -o '^Code: [0-9]*' || echo 'An error') (the rest is hidden, as the configuration holds a secret)"
                else
                  printf '%s\n' "$line" | sed -e 's/DB::[A-Za-z]*Exception: //g' -e 's/Received from [^ ]* //' -e 's/,* Stack trace.*//' \
                    -e 's/ (version [0-9].*//' -e 's/ Expected one of:.*//' | cut -c1-500
                fi
              }

              # if_stopped REASON sets the line that Pulumi shows if Kubernetes ends the Job at its deadline.
              if_stopped() { printf '%s\n' "$*" >stop-reason; }

              # run FUNCTION is the last line of every Job. The function runs in the background, as a shell takes no signal while it waits for a command.
              run() {
                if_stopped 'The Job did not finish in time. Raise timeout.'
                trap 'fail "$(cat stop-reason)"' TERM
                "$1" &
                wait $!
              }

              # shellcheck disable=SC2034
              # Talks to a server as the Jobs' user. It needs the setting SECURE.

              # For a Secret with no ca.crt, as an ACME issuer writes it. A public CA signs for anyone, so trusting it alone would hand the password to anyone.
              # The client can neither pin a certificate, nor check another name than the one that it dials. But OpenSSL obeys the name constraints of a
              # trusted root, and does not check a root's own signature. So this makes a root with the issuer's key, good for the certificate's names alone.

              # hex_of CHAIN N prints the Nth certificate.
              hex_of() {
                printf '%s\n' "$1" | tr -d '\r' | awk -v n="$2" '/-----END/ { inside = 0 } inside && seen == n; /-----BEGIN CERTIFICATE/ { inside = ++seen }' |
                  base64 -d | od -An -v -tx1 | tr -d ' \n'
              }

              # anchor CHAIN prints that root. It prints nothing if the chain lacks the issuer's certificate. The fields are those of RFC 5280, in DER.
              anchor() {
                anchor_bytes=$(echo "$(hex_of "$1" 1) $(hex_of "$1" 2)" | awk '
                  function number(hex,   i, n) { for (i = 1; i <= length(hex); i++) n = 16 * n + index("0123456789abcdef", substr(hex, i, 1)) - 1; return n }
                  function head(x,   n) { n = number(substr(x, 3, 2)); return n < 128 ? 4 : 4 + 2 * (n - 128) }
                  function size(x) { return 2 * number(head(x) == 4 ? substr(x, 3, 2) : substr(x, 5, head(x) - 4)) }
                  function body(x) { return substr(x, head(x) + 1, size(x)) }
                  function fields(x, into,   n) {
                    for (x = body(x); x != ""; x = substr(x, length(into[n]) + 1)) into[++n] = substr(x, 1, head(x) + size(x))
                    return n
                  }
                  function wrap(tag, x,   n) { n = length(x) / 2; return tag sprintf(n < 128 ? "%02x" : n < 256 ? "81%02x" : n < 65536 ? "82%04x" : "83%06x", n) x }
                  function permit(tag, name) { permitted = permitted wrap("30", wrap(tag, name)) }
                  function print_bytes(x,   i) { for (i = 1; i < length(x); i += 2) printf "\\0%03o", number(substr(x, i, 2)) }
                  {
                    ALGORITHM = 3; ISSUER = 4; VALIDITY = 5; SUBJECT = 6; KEY = 7
                    fields($1, signed); last = fields(signed[1], leaf)
                    if (leaf[ISSUER] == leaf[SUBJECT]) { print_bytes($1); exit }
                    fields($2, parent); fields(parent[1], issuer)
                    if (issuer[SUBJECT] != leaf[ISSUER]) exit
                    # A kind of name that has no constraint is free. So both kinds get one that no server has: the name "invalid", and 0.0.0.0/32.
                    permit("82", "696e76616c6964"); permit("87", "00000000ffffffff")
                    for (i = fields(body(leaf[last]), extensions); i > 0; i--) {
                      value = fields(extensions[i], extension)
                      if (extension[1] != "0603551d11") continue
                      for (j = fields(body(extension[value]), names); j > 0; j--) {
                        name = body(names[j])
                        if (names[j] ~ /^82/) permit("82", name ~ /^2a2e/ ? substr(name, 5) : name)
                        if (names[j] ~ /^87/) permit("87", name substr("ffffffffffffffffffffffffffffffff", 1, length(name)))
                      }
                    }
                    is_ca = "300f0603551d130101ff040530030101ff"
                    constraints = wrap("30", "0603551d1e0101ff" wrap("04", wrap("30", wrap("a0", permitted))))
                    root = "a003020102020101" leaf[ALGORITHM] leaf[ISSUER] issuer[VALIDITY] leaf[ISSUER] issuer[KEY] wrap("a3", wrap("30", is_ca constraints))
                    print_bytes(wrap("30", wrap("30", root) signed[2] signed[3]))
                  }')
                [ -z "$anchor_bytes" ] || printf '%s\n' '-----BEGIN CERTIFICATE-----' "$(printf %b "$anchor_bytes" | base64)" '-----END CERTIFICATE-----'
              }


              # ca.crt is what a server's certificate must come from. With a CA, it need not name each host.
              case ${CA:-} in
              *-----BEGIN*) printf '%s\n' "${CA:-}" ;;
              *) [ -z "${CHAIN:-}" ] || anchor "${CHAIN:-}" ;;
              esac >ca.crt
              echo "<config><openSSL><client>
                <caConfig>$PWD/ca.crt</caConfig><loadDefaultCAFile>false</loadDefaultCAFile><extendedVerification>false</extendedVerification>
                <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
              </client></openSSL></config>" >client.xml

              # Under a NetworkPolicy, a new pod is shut out until the servers' nodes have learnt of it.
              let_in_by=$(($(date +%s) + 10))

              may_be_shut_out() {
                [ ! -f let-in ] && grep -q '^Code: 2[01][09]\. DB::NetException: .*\(Connection refused\|connect timed out\|No route to host\)' errors &&
                  [ "$(date +%s)" -lt "$let_in_by" ]
              }

              client_wrapper=with_own_settings

              # with_users_settings COMMAND... is for SQL that moves the user's rows, or that the user wrote. It runs the command without the settings
              # of our own queries, so that SQL has no limit on memory, and means what it does for other users.
              with_users_settings() {
                client_wrapper=command command_status=0
                "$@" || command_status=$?
                client_wrapper=with_own_settings
                return $command_status
              }

              # client HOST ARGUMENT... leaves a failure in the file `errors`. It tries again only where nothing was sent.
              client() {
                [ "$SECURE" = false ] || set -- "$@" --secure --config-file client.xml
                until "$client_wrapper" clickhouse-client --connect_timeout 5 --format TabSeparatedRaw --host "$@" 2>errors; do
                  client_status=$?
                  may_be_shut_out || return $client_status
                  sleep 0.5
                done
                : >let-in
              }

              # ask HOST SQL [ARGUMENT...] leaves the answer in $answer, or why there is none in the file `errors`.
              # An empty answer is a failure, so SQL that changes something ends with SELECT 'ok'.
              ask() {
                ask_host=$1 ask_sql=$2
                shift 2
                # If a profile's compatibility has turned this off already, the server ignores the flag, and our own settings turn it on again.
                case " $* " in *' --use_hive_partitioning=0 '*) ask_sql="SET use_hive_partitioning = 0;
              $ask_sql" ;; esac
                answer=$(client "$ask_host" --multiquery --query "$ask_sql" "$@" </dev/null) || return
                [ -n "$answer" ] || { echo 'its answer is empty' >errors && return 1; }
              }

              # sql HOST WHAT SQL [ARGUMENT...] is `ask`, but a failure ends the Job with "Could not WHAT".
              sql() {
                sql_host=$1 sql_what=$2
                shift 2
                if_stopped "Could not $sql_what in time. Check that the servers answer, or raise timeout."
                ask "$sql_host" "$@" || fail "Could not $sql_what: $(reason <errors)"
              }

              # fill SQL WORD TEXT prints the statement with TEXT in place of WORD, where ClickHouse takes no query parameter.
              # TEXT must be ours, or an input whose rule allows no quote, backslash, & or |.
              fill() { printf '%s\n' "$1" | sed "s|$2|$3|g"; }

              # shellcheck disable=SC2034
              # What Jobs that reach the object store share. It needs the setting SERIES.

              # A prefix may hold name=value, which ClickHouse would take for a Hive partition. This flag of the client stops that. It came with 24.8.
              case $SERIES in
              24.[3-7]) NO_HIVE= ;;
              *) NO_HIVE=--use_hive_partitioning=0 ;;
              esac

              # store_problem PURPOSE ACTION KEYS_REMEDY explains the error in the file `errors`. The store's own message could quote a key.
              store_problem() {
                case $(cat errors) in
                *InvalidAccessKeyId* | *SignatureDoesNotMatch* | *INVALID_ACCESS_KEY_ID* | *'Access Key Id you provided'* | *'signature we calculated'*)
                  echo "objectStore.auth: the store does not accept the keys. $3" ;;
                *'certificate verify failed'* | *'CERTIFICATE_VERIFY_FAILED'* | *'Certificate validation error'*)
                  echo "objectStore.ca: the store's certificate is not trusted. Name a Secret with its CA, and check that it names the endpoint. If you have changed what that Secret holds, give it a new name." ;;
                *NoSuchBucket* | *'bucket does not exist'*)
                  echo "objectStore: the bucket for $1 does not exist. Create it, correct its name, or set createBucket." ;;
                *AccessDenied* | *'Access Denied'* | *'code: 403'*)
                  echo "objectStore.auth: the policy does not let this login $2 the place for $1. Give it that of status.storage.policyJson." ;;
                *) echo "objectStore: could not $2 the place for $1: $(reason <errors)" ;;
                esac
              }

              # shellcheck disable=SC2154
              # The server does the work, with its own login to the store. This file has the ways to ask for it.

              # on_cluster prints the clause without which a backup would succeed, and hold one shard.
              on_cluster() { [ -z "$CLUSTER" ] || printf " ON CLUSTER '%s'" "$CLUSTER"; }

              # on_all_hosts SQL prints the statement with each ALL_HOSTS.<table> as that system table of every host.
              on_all_hosts() {
                if [ -z "$CLUSTER" ]; then fill "$1" ALL_HOSTS system; else fill "$1" 'ALL_HOSTS[.]\([a-z]*\)' "clusterAllReplicas('$CLUSTER', system.\\1)"; fi
              }

              # in_bucket HOST WHAT SQL [ARGUMENT...] is `sql` for a query about the backup $name, or about the databases that it holds.
              in_bucket() {
                sql "$@" --param_url="$URL" --param_name="$name" --param_base="$base" --param_databases="$DATABASES" --param_left_out="$NOT_DATABASES" ${NO_HIVE:+"$NO_HIVE"}
              }

              # in_hex spells its input so that it passes through SQL and the shell as it is.
              in_hex() { od -An -v -tx1 | tr -d ' \n'; }

              # lines prints $answer without the last line, which only keeps it from being empty.
              lines() { printf '%s\n' "$answer" | sed '/^end$/d'; }

              await_backup() {
                if_stopped "The backup did not finish in time, and goes on in the server. Raise timeout, and run pulumi up."
                unanswered=0 polls=0
                while :; do
                  if ask "$HOST" "$SQL_TRANSFER_STATUS" --param_id="$name"; then
                    unanswered=0
                    case $answer in
                    BACKUP_CREATED*) return ;;
                    CREATING_BACKUP*) ;;
                    LOST) fail "The backup was lost, as its server restarted." ;;
                    *) fail "The backup failed: $(printf '%s\n' "$answer" | reason)" ;;
                    esac
                  else
                    [ $((unanswered += 1)) -lt 60 ] || fail "The server stopped answering during the backup: $(reason <errors)"
                  fi
                  # A small one ends within seconds, so the first looks come sooner.
                  if [ $((polls += 1)) -le 60 ] && [ "$unanswered" = 0 ]; then sleep 0.2; else sleep 1; fi
                done
              }

              # shellcheck disable=SC2034,SC2154
              # Finds the hosts that a backup can be taken from. ClickHouse takes it from all replicas, or from the one with the same number in every shard.

              # look_at HOST leaves ok, behind or away in $answer. A host that is still being filled counts as away.
              look_at() {
                if_stopped "$1 did not answer in time. Check that the servers answer, or raise timeout."
                if ! ask "$1" "$SQL_READ_STATE"; then
                  why="$1 does not answer: $(reason <errors)" answer=away
                  return
                fi
                answering="$answering $1"
                if [ "$answer" != whole ]; then
                  why="$1 is not filled. Run pulumi up." answer=away
                  return
                fi
                sql "$1" "ask $1 how far behind it is" "$SQL_LAG" --param_seconds="${LAG:-60}"
              }

              # choose_replicas leaves the hosts that answer in $answering, and those to back up in $chosen.
              # If one is away, it sets $HOST, $settings and $skips for a backup of one replica.
              choose_replicas() {
                answering=$HOST chosen=$HOST skips=0
                [ -n "$CLUSTER" ] || return 0
                answering='' why='' fit='' prefix=${HOST%0-0}
                for replica in $(seq 0 $((REPLICAS - 1))); do
                  is_fit=true
                  for shard in $(seq 0 $((SHARDS - 1))); do
                    look_at "$prefix$shard-$replica"
                    [ "$answer" = ok ] || is_fit=false
                  done
                  [ "$is_fit" = false ] || fit=${fit:-$replica}
                done
                # Together the replicas have every part, however far behind each is.
                chosen=$answering
                [ -n "$why" ] || return 0
                [ -n "$fit" ] || fail "No replica is up and has caught up in every shard, so a backup would lack rows. $why"
                echo "$why"
                HOST=${prefix}0-$fit settings=", replica_num = $((fit + 1))" skips=1
                chosen=$(seq 0 $((SHARDS - 1)) | sed "s/.*/$prefix&-$fit/")
                echo "the unreplicated tables of all but replica $fit" >>lacks
              }

              # shellcheck disable=SC2154
              # ClickHouse's BACKUP leaves some rows out, and says nothing. These functions get those rows into the backup, or add a line to the file `lacks`.
              # They work on $chosen, the hosts that the backup is taken from.

              # flush_buffers has Buffer and Distributed tables pass on the rows that they have acknowledged.
              flush_buffers() {
                for host in $chosen; do
                  in_bucket "$host" "list the buffers of $host" "$SQL_BUFFERS"
                  lines >buffers
                  while IFS=$(printf '\t') read -r statement shown; do
                    with_users_settings ask "$host" "$statement; SELECT 'ok'" || echo "the rows that $shown has yet to pass on" >>lacks
                  done <buffers
                done
              }

              # await_changes waits for mutations and lightweight updates to reach the parts. It forces none, as that would rewrite the user's parts.
              # It leaves in $since the first second in which one may have begun unseen.
              await_changes() {
                give_up=$(($(date +%s) + PATIENCE))
                while :; do
                  since=$(date +%s)
                  : >pending
                  for host in $chosen; do
                    in_bucket "$host" "list the unfinished changes of $host" "$SQL_PENDING"
                    lines >>pending
                  done
                  [ -s pending ] && [ "$since" -lt "$give_up" ] || break
                  echo "Waiting for $(head -n 1 pending)."
                  sleep 2
                done
                cat pending >>lacks
              }

              # save_other_rows stores the rows of each table whose engine BACKUP passes over.
              save_other_rows() {
                for host in $chosen; do
                  numbers=${host#"${HOST%-*-*}"-}
                  in_bucket "$host" "list the tables of $host" "$SQL_OTHER_ROWS" --param_host="$((${numbers%-*} + 1))-$((${numbers#*-} + 1))"
                  lines >others
                  while IFS=$(printf '\t') read -r file table shown; do
                    if [ "$file" = - ]; then
                      echo "$shown" >>lacks
                    elif ! with_users_settings ask "$host" "$SQL_SAVE_ROWS $table; SELECT 'ok'" --param_url="$URL/$name/$file" ${NO_HIVE:+"$NO_HIVE"}; then
                      # Any other error may pass, so it is worth another try.
                      grep -q 'NOT_IMPLEMENTED\|UNSUPPORTED_JOIN_KEYS\|UNKNOWN_TABLE\|INCORRECT_DATA\|CANNOT_PARSE' errors || fail "Could not save $shown: $(reason <errors)"
                      echo "$shown, which ClickHouse cannot read" >>lacks
                    fi
                  done <others
                done
              }

              # find_late_gaps compares the servers with the backup itself, as the tables may have changed while it was taken.
              find_late_gaps() {
                in_bucket "$HOST" 'compare the backup with the tables' "$(on_all_hosts "$SQL_LATE_GAPS")" --param_since="$since" --skip_unavailable_shards="$skips"
                lines >>lacks
                case $SERIES in 24.[3-7]) return ;; esac
                for host in $chosen; do
                  in_bucket "$host" "list the detached tables of $host" "$SQL_DETACHED"
                  lines >detached
                  while IFS=$(printf '\t') read -r table shown; do
                    # 24.8 also lists each table that has been dropped since it started. Such a table has no definition any more.
                    if ask "$host" "SHOW CREATE TABLE $table" || ! grep -q 'CANNOT_GET_CREATE_TABLE_QUERY\|UNKNOWN_TABLE' errors; then echo "$shown, which is detached" >>lacks; fi
                  done <detached
                done
              }


              # Backups run one at a time. So an unfinished one that is older than a complete one is dead, and can be pruned.
              wait_for_other_backups() {
                for host in $answering; do
                  while sql "$host" 'reach the server' "$SQL_RUNNING_BACKUPS" && [ "$answer" != 0 ]; do
                    echo "Another backup is running."
                    if_stopped 'Another backup was still running when the time was up. Raise timeout, or run pulumi up once that is done.'
                    sleep 10
                  done
                done
              }

              # mark FILE TEXT writes a file of ours into the backup's folder.
              mark() { in_bucket "$HOST" 'write to the bucket' "$SQL_WRITE_MARK" --param_file="$1" --param_text="$(printf '%s\n' "$2" | in_hex)"; }

              # build_on_last_full adds to $settings what makes the backup hold only what the last full one lacks, if that is young enough.
              build_on_last_full() {
                in_bucket "$HOST" 'list the backups' "$SQL_LAST_FULL" --param_id="$ID" --param_seconds="$FULL_EVERY"
                [ "$answer" != none ] || return 0
                base=$answer
                # The name is in the key, so that pruning needs only a listing.
                mark ".base-$base" "$base"
                settings="$settings, base_backup = S3('$URL/$base')"
                echo "It builds on $base."
              }

              # report tells the log, the update that may be waiting, and the servers, from which status.backup and the alert read it.
              report() {
                text=$({ echo "$name" && echo "$URL" && cat lacks; } | in_hex)
                for host in $answering; do
                  # A host with a full volume must not fail a backup that is in the bucket.
                  ask "$host" "$(fill "$SQL_HINT_RECORD" RECORD "$text")" || echo "$host has no record of it: $(reason <errors)"
                done
                echo "Backup $name is complete." | tee /dev/termination-log
                sed 's/.*/It lacks &./' lacks
              }

              back_up() {
                settings='' name='' base=''
                : >lacks
                choose_replicas
                wait_for_other_backups
                flush_buffers
                sql "$HOST" 'count the rows' "$(on_all_hosts "$SQL_COUNT_ROWS")" --param_databases="$DATABASES" --param_left_out="$NOT_DATABASES" --skip_unavailable_shards="$skips"
                case $answer in
                0) [ "$MAY_BE_EMPTY" = false ] || { echo "There is nothing to back up yet." | tee /dev/termination-log && return; }
                  fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row." ;;
                *[!0-9]*) fail "backup.databases: there is no database $answer. Create it, or take it off the list." ;;
                esac

                await_changes
                name=$(date -u +%Y%m%d%H%M%S)-$ID
                base=$name
                # ClickHouse would restore onto another number of shards with no error, and with rows missing or repeated. So a restore reads this.
                in_bucket "$HOST" 'write to the bucket' "$(on_all_hosts "$SQL_BEGIN")" --param_shards="$SHARDS" --skip_unavailable_shards="$skips" --format_display_secrets_in_show_and_select=1
                [ "$FULL_EVERY" = 0 ] || build_on_last_full
                in_bucket "$HOST" 'list what to leave out' "$(on_all_hosts "$SQL_SCOPE")" --skip_unavailable_shards="$skips"
                # Larger parts take fewer requests. They are read straight from the files, so they take no more memory.
                with_users_settings sql "$HOST" 'start the backup' "BACKUP $answer$(on_cluster) TO S3('$URL/$name') SETTINGS id = '$name'$settings ASYNC" --s3_min_upload_part_size=67108864
                await_backup

                save_other_rows
                find_late_gaps
                # A variable has a limited size, and the first of many say enough.
                sort -u lacks | awk 'NR <= 100; END { if (NR > 100) print NR - 100 " more things" }' | cut -c1-300 >sorted
                mv sorted lacks
                [ ! -s lacks ] || mark .partial "$(cat lacks)"
                in_bucket "$HOST" 'write the manifest' "$SQL_WRITE_MANIFEST" --param_pattern='/count[.]txt$'
                report
              }

              main() {
                for pause in $PAUSES last; do
                  # In the background, a failure ends only this try, and `set -e` still holds inside it.
                  back_up &
                  ! wait $! || return 0
                  # Waiting brings neither rows nor a database that is missing.
                  [ "$pause" != last ] && ! grep -q 'would be empty\|there is no database' /dev/termination-log || exit 1
                  if_stopped "$(cat /dev/termination-log)"
                  echo "Trying again in $pause s."
                  sleep "$pause"
                done
              }

              run main
            env:
            - name: HIDE_DETAILS
              value: "false"
            - name: CLUSTER
              value: cluster
            - name: DATABASES
            - name: FULL_EVERY
              value: "0"
            - name: HOST
              value: chi-analytics-cluster-0-0
            - name: ID
              value: 9ac042be
            - name: MAY_BE_EMPTY
              value: "false"
            - name: NOT_DATABASES
              value: system information_schema INFORMATION_SCHEMA pulumi_internal
                pulumi_work pulumi_convert pulumi_aside
            - name: PATIENCE
              value: "600"
            - name: PAUSES
              value: 20 120 600 1800
            - name: REPLICAS
              value: "2"
            - name: SECURE
              value: "false"
            - name: SERIES
              value: "25.8"
            - name: SHARDS
              value: "1"
            - name: URL
              value: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
            - name: CLICKHOUSE_USER
              value: pulumi_jobs
            - name: CLICKHOUSE_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: jobsPassword
                  name: analytics-clickhouse-internal
            image: clickhouse/clickhouse-server:25.8.2
            imagePullPolicy: IfNotPresent
            name: backup
            resources:
              limits:
                cpu: "1"
                memory: 1Gi
              requests:
                cpu: 10m
                memory: 128Mi
            securityContext:
              allowPrivilegeEscalation: false
              capabilities:
                drop:
                - ALL
            terminationMessagePolicy: FallbackToLogsOnError
            workingDir: /tmp
          restartPolicy: Never
          securityContext:
            fsGroup: 101
            fsGroupChangePolicy: OnRootMismatch
            runAsGroup: 101
            runAsNonRoot: true
            runAsUser: 101
            seccompProfile:
              type: RuntimeDefault
          serviceAccountName: analytics-s3
          terminationGracePeriodSeconds: 1
  schedule: 0 2 * * *
  startingDeadlineSeconds: 3600
  suspend: false
  timeZone: Etc/UTC
