apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 1ae585020fe7927c2b43159532de2394
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-repair-6e8e711b
  namespace: observability
spec:
  activeDeadlineSeconds: 4620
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
        kubernetes-clickhouse/changes-data: analytics
        kubernetes-clickhouse/job-of: analytics
        sidecar.istio.io/inject: "false"
    spec:
      automountServiceAccountToken: true
      containers:
      - command:
        - sh
        - -c
        - |
          : "${HOST_PREFIX:?is not set}"
          : "${SHARDS:?is not set}"
          : "${REPLICAS:?is not set}"
          : "${NAME:?is not set}"
          : "${NAMESPACE:?is not set}"
          : "${TIMEOUT:?is not set}"
          : "${CLAIM_NAME:?is not set}"
          : "${CLASS?is not set}"
          : "${TASK_ID:?is not set}"
          : "${POD_DIGEST:?is not set}"
          : "${SECURE:?is not set}"
          : "${HOST_WAIT:?is not set}"
          : "${WARNINGS:?is not set}"
          : "${DATABASES?is not set}"
          : "${DATABASES_PATH:?is not set}"
          SQL_PUT='/* put.sql */ INSERT INTO FUNCTION s3({url:String}, NOSIGN, '\''RawBLOB'\'', '\''body String'\'') SETTINGS s3_truncate_on_insert = 1, s3_disable_checksum = 1, s3_max_unexpected_write_error_retries = 1
          SELECT file({file:String})
          '
          SQL_GIVE_CLASS='/* give-class.sql */ -- The claim with the class. It keeps its resourceVersion, so Kubernetes turns it down if the claim has bound since it was read.
          SELECT jsonMergePatch(body, concat('\''{"spec": {"storageClassName": '\'', toJSONString({class:String}), '\''}}'\''))
          FROM reply WHERE JSONExtractString(body, '\''spec'\'', '\''volumeName'\'') = '\'''\''
          '
          SQL_HINT_UNBOUND='/* hint-unbound.sql */ -- A data claim that has waited 20 s and will not get a volume of the class that the inputs ask for, and the class that it has, if any.
          -- The pause is for a volume that was made by hand, and for a default class that the same update installs.
          SELECT JSONExtractString(item, '\''metadata'\'', '\''name'\'') AS name, JSONExtractString(item, '\''spec'\'', '\''storageClassName'\'') AS class
          FROM items
          WHERE startsWith(name, {prefix:String}) AND JSONExtractString(item, '\''spec'\'', '\''volumeName'\'') = '\'''\''
            AND if({class:String} = '\'''\'', NOT JSONHas(item, '\''spec'\'', '\''storageClassName'\''), class != trim(BOTH '\''\'\'''\'' FROM {class:String}))
            AND parseDateTimeBestEffortOrZero(JSONExtractString(item, '\''metadata'\'', '\''creationTimestamp'\'')) <= now() - 20
          ORDER BY name LIMIT 1
          '
          SQL_PODS='/* pods.sql */ -- One line for each pod: its name and uid, whether it has this revision'\''s template, whether it is ready, how often it has restarted,
          -- the number of the container that ended last (the first is 0, and none is -1), how that ended, and what the pod is waiting for.
          WITH arrayFirst(c -> JSONExtractString(c, '\''name'\'') = '\''clickhouse'\'', JSONExtractArrayRaw(item, '\''status'\'', '\''containerStatuses'\'')) AS container,
            arrayFirst(c -> JSONExtractString(c, '\''type'\'') = '\''PodScheduled'\'', JSONExtractArrayRaw(item, '\''status'\'', '\''conditions'\'')) AS scheduled,
            JSONExtractInt(container, '\''restartCount'\'') AS restarts
          SELECT JSONExtractString(item, '\''metadata'\'', '\''name'\''), JSONExtractString(item, '\''metadata'\'', '\''uid'\''),
            position(item, {digest:String}) > 0, toUInt8(JSONExtractBool(container, '\''ready'\'')), restarts,
            if(JSONHas(container, '\''lastState'\'', '\''terminated'\''), restarts - (NOT JSONHas(container, '\''state'\'', '\''waiting'\'')), -1),
            JSONExtractInt(container, '\''lastState'\'', '\''terminated'\'', '\''exitCode'\''),
            replaceAll(concat(JSONExtractString(container, '\''state'\'', '\''waiting'\'', '\''message'\''), JSONExtractString(scheduled, '\''message'\'')), '\''\n'\'', '\'' '\'')
          FROM items
          '
          SQL_WARNING='/* warning.sql */ -- The latest warning about one of the hosts'\'' objects.
          SELECT concat(JSONExtractString(item, '\''involvedObject'\'', '\''name'\'') AS object, '\'': '\'', JSONExtractString(item, '\''message'\''))
          FROM items WHERE position(object, {prefix:String}) > 0
          ORDER BY greatest(JSONExtractString(item, '\''lastTimestamp'\''), JSONExtractString(item, '\''eventTime'\'')) DESC LIMIT 1
          '
          SQL_HINT_WAITING='/* hint-waiting.sql */ -- What a pod that is not ready is waiting for. One that names an obstacle comes first.
          WITH JSONExtractString(arrayFirst(c -> JSONExtractString(c, '\''type'\'') = '\''PodScheduled'\'', JSONExtractArrayRaw(item, '\''status'\'', '\''conditions'\'')), '\''message'\'') AS unscheduled,
            arrayFirst(c -> NOT JSONExtractBool(c, '\''ready'\''),
              arrayConcat(JSONExtractArrayRaw(item, '\''status'\'', '\''initContainerStatuses'\''), JSONExtractArrayRaw(item, '\''status'\'', '\''containerStatuses'\''))) AS container,
            JSONExtractString(container, '\''state'\'', '\''waiting'\'', '\''reason'\'') AS cause,
            JSONExtractString(container, '\''state'\'', '\''waiting'\'', '\''message'\'') AS detail,
            JSONExtractString(item, '\''metadata'\'', '\''name'\'') AS pod,
            multiIf(JSONHas(item, '\''metadata'\'', '\''deletionTimestamp'\''), '\''is stopping'\'',
              unscheduled ILIKE '\''%volume%'\'', concat('\''waits for a volume: '\'', unscheduled),
              unscheduled != '\'''\'', concat('\''waits for a node: '\'', unscheduled),
              NOT JSONHas(item, '\''spec'\'', '\''nodeName'\''), '\''waits for its volume to be made'\'',
              cause LIKE '\''%Image%'\'', concat('\''waits for an image: '\'', detail),
              detail != '\'''\'', concat('\''cannot start: '\'', detail),
              cause != '\'''\'' OR NOT JSONHas(item, '\''status'\'', '\''containerStatuses'\''), '\''waits for its volume to be mounted and its image to be pulled'\'',
              container != '\'''\'', '\''is starting, or catching up'\'', '\'''\'') AS state
          SELECT concat(pod, '\'' '\'', state) FROM items WHERE state != '\'''\'' ORDER BY unscheduled = '\'''\'' AND detail = '\'''\'', pod LIMIT 1
          '
          SQL_SCALED_DOWN='/* scaled-down.sql */ SELECT JSONExtractString(item, '\''metadata'\'', '\''name'\'') AS name FROM items WHERE JSONExtractRaw(item, '\''spec'\'', '\''replicas'\'') = '\''0'\'' ORDER BY name LIMIT 1
          '
          SQL_INSTALLATION='/* installation.sql */ -- The operator'\''s status is stale until it carries this revision'\''s taskID.
          SELECT multiIf(JSONExtractString(body, '\''spec'\'', '\''taskID'\'') NOT IN ('\'''\'', {task:String}), '\''Superseded'\'',
              JSONExtractString(body, '\''status'\'', '\''taskID'\'') = {task:String}, JSONExtractString(body, '\''status'\'', '\''status'\''), '\''Unseen'\''),
            JSONExtractString(body, '\''status'\'', '\''errors'\'', 1)
          FROM reply
          '
          SQL_EARLIER_POD='/* earlier-pod.sql */ WITH JSONExtractString(item, '\''metadata'\'', '\''name'\'') AS name, (JSONExtractString(item, '\''metadata'\'', '\''creationTimestamp'\''), name) AS turn
          SELECT if(count() = 0 OR min(turn).2 = {pod:String}, '\''none'\'', min(turn).2) FROM items WHERE JSONExtractString(item, '\''status'\'', '\''phase'\'') IN ('\''Pending'\'', '\''Running'\'')
          '
          SQL_QUOTING='/* quoting.sql */ -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal
          '
          SQL_READ_STATE='/* read-state.sql */ -- A file that was cut off as it was written counts as new, which is always safe.
          SELECT if((trimBoth(replaceAll(file('\''.pulumi/state.txt'\'', '\''whole'\''), '\''\n'\'', '\'''\'')) AS state) IN ('\''whole'\'', '\''removed'\'', '\''returned'\''), state, '\''new'\'')
          '
          SQL_WRITE_STATE='/* write-state.sql */ INSERT INTO FUNCTION file('\''.pulumi/state.txt'\'', '\''RawBLOB'\'', '\''state String'\'') SETTINGS engine_file_truncate_on_insert = 1 SELECT {state:String};
          SELECT '\''ok'\''
          '
          SQL_HAS_VOLUME='/* has-volume.sql */ SELECT count() FROM items WHERE JSONExtractString(item, '\''metadata'\'', '\''name'\'') = {claim:String} AND JSONExtractString(item, '\''status'\'', '\''phase'\'') NOT IN ('\''Pending'\'', '\''Lost'\'')
          '
          SQL_INVENTORY='/* inventory.sql */ -- For what is replicated, path is its place in Keeper, replica is this host'\''s name there, and listed is the names that Keeper has.
          -- The tables of a database such as MySQL live elsewhere, and listing them would connect there.
          WITH databases AS (
              -- argument(text, n) is the text of a Replicated engine'\''s nth argument, and expand(text, uuid) fills in its macros as this host would.
          WITH (text, n) -> replaceRegexpAll(extractGroups(text,
              '\''(?:^|ENGINE = )Replicated\\w*\\(\'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'', \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\''(?:, \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'')?'\'')[n], '\''\\\\(.)'\'', '\''\\1'\'') AS argument,
            (SELECT groupArray((concat('\''{'\'', macro, '\''}'\''), substitution)) FROM system.macros) AS macros,
            (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '\''{uuid}'\'', id)) AS expand

              SELECT name, toString(uuid) AS id, engine, engine_full,
                if(engine = '\''Replicated'\'', trim(TRAILING '\''/'\'' FROM expand(argument(engine_full, 1), id)), '\'''\'') AS root,
                if(engine = '\''Replicated'\'', expand(concat(argument(engine_full, 2), '\''|'\'', argument(engine_full, 3)), id), '\'''\'') AS member
              FROM system.databases WHERE NOT has(splitByChar('\'' '\'', {left_out:String}), name))
          SELECT toJSONString(tuple({host:String}, *)) FROM (
            SELECT '\''host'\'' AS c1, '\'''\'' AS c2, '\'''\'' AS c3, '\'''\'' AS c4, '\'''\'' AS c5, '\'''\'' AS c6, '\'''\'' AS c7, emptyArrayString() AS c8, 0 AS c9, 0 AS c10, '\'''\'' AS c11
            UNION ALL
            SELECT '\''database'\'', name, '\'''\'', id, engine, root, member, members, 0, 0, engine_full
            FROM databases LEFT JOIN (
              SELECT cluster, groupArray(concat(database_shard_name, '\''|'\'', database_replica_name)) AS members FROM system.clusters WHERE database_replica_name != '\'''\'' GROUP BY cluster
            ) AS clusters ON cluster = name
            UNION ALL
            SELECT '\''table'\'', tables.database, name, toString(tables.uuid), tables.engine, zookeeper_path, replica_name, members, is_readonly,
              ifNull(total_rows, ifNull(total_bytes, 0)) > 0 AND (tables.engine LIKE '\''%MergeTree'\'' AND tables.engine NOT LIKE '\''Replicated%'\''
                OR tables.engine IN ('\''Log'\'', '\''TinyLog'\'', '\''StripeLog'\'', '\''Set'\'', '\''Join'\'', '\''EmbeddedRocksDB'\'')), create_table_query
            FROM (
              SELECT database, name, uuid, engine, total_rows, total_bytes, create_table_query FROM system.tables
              WHERE database IN (SELECT name FROM databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'', '\''Memory'\'', '\''Lazy'\''))
            ) AS tables LEFT JOIN (
              SELECT database, table, zookeeper_path, replica_name, is_readonly, mapKeys(replica_is_active) AS members FROM system.replicas
            ) AS replicas ON replicas.database = tables.database AND table = name
            UNION ALL
            SELECT '\''function'\'', '\'''\'', name, '\'''\'', '\'''\'', '\'''\'', '\'''\'', [], 0, 0, create_query FROM system.functions WHERE create_query != '\'''\''
          )
          '
          SQL_PULL='/* pull.sql */ -- Statements that bring each table'\''s queue up to date with Keeper. A read-only table has no queue to trust, and fails.
          SELECT line FROM (
            -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal

            SELECT concat('\''SYSTEM SYNC REPLICA '\'', identifier(database), '\''.'\'', identifier(table), '\'' PULL;'\'') AS line FROM system.replicas UNION ALL SELECT '\''SELECT 1;'\'')
          '
          SQL_UNFETCHED='/* unfetched.sql */ -- The parts that were inserted on another host and that this one has yet to fetch, one on each line. The last line is `end`.
          SELECT line FROM (
            SELECT replaceAll(concat(database, '\''.'\'', table, '\''/'\'', new_part_name), '\''\n'\'', '\'' '\'') AS line FROM system.replication_queue
            WHERE type IN ('\''GET_PART'\'', '\''ATTACH_PART'\'') AND match(source_replica, concat({source:String}, '\''($|[^0-9])'\''))
            UNION ALL SELECT '\''end'\''
          ) ORDER BY line = '\''end'\'', line
          '
          SQL_NEXT_WARNINGS='/* next-warnings.sql */ WITH arrayDistinct(arrayFilter(line -> line != '\'''\'', splitByChar('\''\n'\'', concat(JSONExtractString(body, '\''data'\'', '\''pending'\''), '\''\n'\'', toValidUTF8(file({file:String})))))) AS lines,
            arrayStringConcat(arrayMap(line -> leftUTF8(line, 1000), arraySlice(lines, 1, 100)), '\''\n'\'') ||
              if(length(lines) > 100, concat('\''\nThere are '\'', toString(length(lines) - 100), '\'' more warnings, which the logs of the Jobs list.'\''), '\'''\'') AS text
          SELECT concat('\''{"metadata":'\'', JSONExtractRaw(body, '\''metadata'\''), '\'',"data":'\'', toJSONString(
            if({kind:String} = '\''pending'\'', map('\''pending'\'', text, '\''shown'\'', JSONExtractString(body, '\''data'\'', '\''shown'\'')), map('\''pending'\'', '\'''\'', '\''shown'\'', text))), '\''}'\'')
          FROM reply
          '
          SQL_HAS_WARNINGS='/* has-warnings.sql */ SELECT if(arrayAll(key -> JSONExtractString(body, '\''data'\'', key) = JSONExtractString(file('\''configmap.json'\''), '\''data'\'', key), ['\''pending'\'', '\''shown'\'']), '\''ok'\'', '\''unchanged'\'') FROM reply
          '
          SQL_EXAMINE='/* examine.sql */ -- starting: it cannot tell yet. if-listed: Keeper must be asked too, which a host that has never had one could not do.
          -- empty: it has no table. It may have lost its volume before volumes were marked.
          WITH (SELECT count() FROM system.replicas WHERE is_session_expired) + (SELECT count() FROM system.asynchronous_loader WHERE status = '\''PENDING'\'') AS starting,
            (SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.databases WHERE engine = '\''Replicated'\'') AS doubtful,
            (SELECT count() FROM merge('\''system'\'', '\''^(detached_)?tables$'\'') WHERE database IN (
              SELECT name FROM system.databases WHERE engine IN ('\''Atomic'\'', '\''Ordinary'\'', '\''Replicated'\'') AND name NOT IN ('\''system'\'', '\''pulumi_internal'\''))) AS owned
          SELECT multiIf(starting > 0, '\''starting'\'', concat(if(owned = 0, '\''empty'\'', '\''whole'\''), if(doubtful > 0, '\'' if-listed'\'', '\'''\'')))
          '
          SQL_FORGOTTEN='/* forgotten.sql */ -- Counts the tables and databases of which Keeper lists other replicas, and not this one.
          WITH places AS (
            -- argument(text, n) is the text of a Replicated engine'\''s nth argument, and expand(text, uuid) fills in its macros as this host would.
          WITH (text, n) -> replaceRegexpAll(extractGroups(text,
              '\''(?:^|ENGINE = )Replicated\\w*\\(\'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'', \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\''(?:, \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'')?'\'')[n], '\''\\\\(.)'\'', '\''\\1'\'') AS argument,
            (SELECT groupArray((concat('\''{'\'', macro, '\''}'\''), substitution)) FROM system.macros) AS macros,
            (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '\''{uuid}'\'', id)) AS expand

            SELECT concat(trim(TRAILING '\''/'\'' FROM expand(argument(engine_full, 1), toString(uuid))), '\''/replicas'\'') AS path,
              expand(concat(argument(engine_full, 2), '\''|'\'', argument(engine_full, 3)), toString(uuid)) AS member FROM system.databases WHERE engine = '\''Replicated'\''
            UNION ALL
            SELECT concat(zookeeper_path, '\''/replicas'\''), replica_name FROM system.replicas WHERE is_readonly)
          SELECT count() FROM (SELECT path, groupArray(name) AS listed FROM system.zookeeper WHERE path IN (SELECT path FROM places) GROUP BY path) AS lists
          JOIN places USING path WHERE NOT has(listed, member)
          '
          SQL_CREATE='/* create.sql */ -- Makes what the source has and this host lacks. A Replicated database makes its own tables, and a view its inner one.
          SELECT line FROM (
            -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal

            -- These settings only keep people from making such a table. This one exists, so someone meant it.
            SELECT 0 AS step, concat('\''run SET '\'', arrayStringConcat(groupArray(concat(name, '\'' = 1'\'')), '\'', '\''), '\'';'\'') AS line FROM system.settings
            WHERE type = '\''Bool'\'' AND NOT is_obsolete AND NOT readonly AND match(name, '\''^allow_(suspicious|deprecated|experimental|nonconst)_|^enable_.*(codec|type)$'\'')
              AND NOT match(name, '\''analyzer|parallel|dialect|dedup'\'')
            UNION ALL
            SELECT multiIf(kind = '\''function'\'', 1, kind = '\''database'\'', 2, engine = '\''Dictionary'\'', 4, engine LIKE '\''%View'\'', 5, 3),
              concat('\''run '\'', if(kind = '\''database'\'', concat('\''CREATE DATABASE '\'', identifier(database),
                if(engine IN ('\''Atomic'\'', '\''Replicated'\''), concat('\'' UUID '\'', literal(uuid)), '\'''\''), '\'' ENGINE = '\'', definition), replaceAll(definition, '\''\n'\'', '\'' '\'')), '\'';'\'')
            FROM theirs
            WHERE kind != '\''host'\'' AND definition != '\'''\'' AND (kind, database, name) NOT IN (SELECT kind, database, name FROM ours) AND NOT startsWith(name, '\''.inner'\'')
              AND position(definition, '\''\'\''[HIDDEN]\'\'''\'') = 0
              AND (kind != '\''table'\'' OR database NOT IN (SELECT database FROM theirs WHERE kind = '\''database'\'' AND engine = '\''Replicated'\''))
          ) ORDER BY step, line
          '
          SQL_STARTED='/* started.sql */ -- absent lists the tables that Keeper has for one of this host'\''s Replicated databases, and that the host lacks. Keeper spells a name as a file'\''s.
          WITH roots AS (
              -- argument(text, n) is the text of a Replicated engine'\''s nth argument, and expand(text, uuid) fills in its macros as this host would.
          WITH (text, n) -> replaceRegexpAll(extractGroups(text,
              '\''(?:^|ENGINE = )Replicated\\w*\\(\'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'', \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\''(?:, \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'')?'\'')[n], '\''\\\\(.)'\'', '\''\\1'\'') AS argument,
            (SELECT groupArray((concat('\''{'\'', macro, '\''}'\''), substitution)) FROM system.macros) AS macros,
            (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '\''{uuid}'\'', id)) AS expand

              SELECT name AS database, concat(trim(TRAILING '\''/'\'' FROM expand(argument(engine_full, 1), toString(uuid))), '\''/metadata'\'') AS path FROM system.databases WHERE engine = '\''Replicated'\''),
            (SELECT groupArray(concat(owner, '\''.'\'', recorded)) FROM (
              SELECT database AS owner, decodeURLComponent(name) AS recorded
              FROM (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT path FROM roots)) AS nodes JOIN roots USING path
            ) WHERE (owner, recorded) NOT IN (SELECT database, name FROM system.tables WHERE database IN (SELECT database FROM roots))) AS absent

          SELECT multiIf(notEmpty(absent), concat('\''has not made '\'', toString(length(absent)), '\'' table(s) that Keeper has for it, such as '\'', arraySort(absent)[1]),
            count() > 0, concat('\''has '\'', toString(count()), '\'' read-only table(s), such as '\'', min(concat(database, '\''.'\'', table))), '\''ok'\'')
          FROM system.replicas WHERE is_readonly
          '
          SQL_LAST_ERROR='/* last-error.sql */ SELECT concat('\''Code: '\'', toString(argMax(code, last_error_time)), '\''. DB::Exception: '\'', argMax(last_error_message, last_error_time)) FROM system.errors
          '
          SQL_NOW='/* now.sql */ SELECT toUnixTimestamp(now())
          '
          SQL_QUEUE='/* queue.sql */ -- What this host has yet to do to have the rows of that moment. A merge changes no row.
          SELECT replaceAll(concat(database, '\''.'\'', table, '\''/'\'', new_part_name), '\''\n'\'', '\'' '\'') FROM system.replication_queue
          WHERE type != '\''MERGE_PARTS'\'' AND toUnixTimestamp(create_time) <= {cutoff:UInt32}
          UNION ALL SELECT '\''end'\''
          '
          SQL_SET_ASIDE='/* set-aside.sql */ -- Clears from a host that is back on an old volume what would keep it from following the source.
          -- Rows are dropped only where the source has the same table at the same place in Keeper. Anything else is detached, which keeps it.
          WITH records AS (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT concat(path, '\''/replicas'\'') FROM ours WHERE path != '\'''\'' AND (is_readonly OR kind = '\''database'\''))),
            databases AS (
              SELECT database AS owner, engine = '\''Replicated'\'' AS is_replicated, is_replicated AND (concat(path, '\''/replicas'\''), replica) NOT IN (SELECT * FROM records) AS is_forgotten,
                {is_peer:UInt8} AND ({state:String} = '\''removed'\'' OR path IN (SELECT path FROM theirs)) AS is_elsewhere
              FROM ours WHERE kind = '\''database'\''),
            tables AS (
              -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal

              SELECT o.database AS database, o.name AS name, concat(o.database, '\''.'\'', o.name) AS shown, concat(identifier(o.database), '\''.'\'', identifier(o.name)) AS quoted,
                o.engine AS engine, o.path AS path, o.uuid AS uuid, o.has_own_rows AS has_own_rows, d.is_replicated AS is_in_replicated, d.is_forgotten AS is_forgotten, d.is_elsewhere AS is_elsewhere,
                o.path != '\'''\'' AND o.is_readonly AND (concat(o.path, '\''/replicas'\''), o.replica) NOT IN (SELECT * FROM records) AS is_unlisted, startsWith(o.name, '\''.inner'\'') AS is_inner,
                if(is_inner OR startsWith(o.name, '\''pulumi_away_'\''), o.name, concat('\''pulumi_away_'\'', left(o.uuid, 8), '\''_'\'', o.name)) AS aside,
                if(o.engine = '\''Dictionary'\'', '\''DICTIONARY'\'', '\''TABLE'\'') AS noun,
                {is_peer:UInt8} AND (t.name = '\'''\'' OR t.path != o.path OR o.definition LIKE '\''% TO INNER UUID %'\'' AND t.uuid != o.uuid AND o.definition NOT LIKE '\''%ENGINE = Replicated%'\'') AS is_gone,
                {is_peer:UInt8} AND t.name != '\'''\'' AND replaceRegexpAll(t.definition, '\'' UUID \'\''[^\'\'']*\'\'''\'', '\'''\'') != replaceRegexpAll(o.definition, '\'' UUID \'\''[^\'\'']*\'\'''\'', '\'''\'')
                  AND (o.engine IN ('\''View'\'', '\''Dictionary'\'', '\''Distributed'\'', '\''Merge'\'', '\''Null'\'') OR o.engine = '\''MaterializedView'\'' AND o.definition NOT LIKE '\''% TO INNER UUID %'\'') AS is_outdated
              FROM (SELECT * FROM ours WHERE kind = '\''table'\'') AS o
              JOIN databases AS d ON d.owner = o.database
              LEFT JOIN (SELECT * FROM theirs WHERE kind = '\''table'\'') AS t ON t.database = o.database AND t.name = o.name)
          SELECT line FROM (
            -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal

            SELECT 0 AS step, concat('\''stop '\'', {host:String}, '\'' is back on an old volume, and must make its database '\'', database, '\'' anew, but '\'', replaceAll(shown, '\''\n'\'', '\'' '\''),
              '\'' may hold rows that no other host has. Copy what you need of them, run DROP DATABASE '\'', identifier(database), '\'' SYNC on that host, and run pulumi up.'\'') AS line
            FROM tables WHERE is_forgotten AND (has_own_rows OR path != '\'''\'' AND NOT is_elsewhere)
            UNION ALL
            SELECT 1, '\''run SET check_table_dependencies = 0, max_table_size_to_drop = 0;'\''
            UNION ALL
            SELECT 2, concat('\''run DROP DATABASE '\'', identifier(owner), '\'' SYNC;'\'') FROM databases WHERE is_forgotten
            UNION ALL
            SELECT 2, concat('\''warn '\'', replaceAll(shown, '\''\n'\'', '\'' '\''), '\'' was dropped or replaced while '\'', {host:String}, '\'' was away, so its copy there is detached: to free its space, run ATTACH and DROP '\'',
              noun, '\'' '\'', identifier(database), '\''.'\'', identifier(aside), '\'' on that host.'\'')
            FROM tables WHERE is_gone AND NOT is_in_replicated
            UNION ALL
            SELECT 3, concat('\''run RENAME '\'', noun, '\'' '\'', quoted, '\'' TO '\'', identifier(database), '\''.'\'', identifier(aside), '\'';'\'') FROM tables WHERE is_gone AND NOT is_in_replicated AND aside != name
            UNION ALL
            SELECT 4 + is_inner, concat('\''run DETACH '\'', noun, '\'' '\'', identifier(database), '\''.'\'', identifier(aside), '\'' PERMANENTLY;'\'') FROM tables WHERE is_gone AND NOT is_in_replicated
            UNION ALL
            -- The Job that removed the host has seen a peer fetch all its parts. Without that proof they are kept, as detached parts.
            SELECT 6, if(is_outdated OR {state:String} = '\''removed'\'' AND {is_peer:UInt8} AND NOT is_inner,
              concat('\''run DROP '\'', noun, '\'' '\'', quoted, '\'' SYNC;'\''), concat('\''run SYSTEM RESTORE REPLICA '\'', quoted, '\'';'\''))
            FROM tables WHERE NOT is_in_replicated AND NOT is_gone AND (is_outdated OR is_unlisted)
          ) ORDER BY step, line
          '
          SQL_STALE_RECORDS='/* stale-records.sql */ -- Drops this host'\''s records of each replicated table and database that it no longer has. It could not make them anew beside those.
          -- The tables of a Replicated database are taken from Keeper. They go first, as the database would otherwise be made, and stay empty.
          WITH databases AS (
              SELECT DISTINCT database, root, member FROM (
                -- argument(text, n) is the text of a Replicated engine'\''s nth argument, and expand(text, uuid) fills in its macros as this host would.
          WITH (text, n) -> replaceRegexpAll(extractGroups(text,
              '\''(?:^|ENGINE = )Replicated\\w*\\(\'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'', \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\''(?:, \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'')?'\'')[n], '\''\\\\(.)'\'', '\''\\1'\'') AS argument,
            (SELECT groupArray((concat('\''{'\'', macro, '\''}'\''), substitution)) FROM system.macros) AS macros,
            (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '\''{uuid}'\'', id)) AS expand

                SELECT database, trim(TRAILING '\''/'\'' FROM expand(argument(definition, 1), uuid)) AS root,
                  expand(concat(argument(definition, 2), '\''|'\'', argument(definition, 3)), uuid) AS member FROM theirs WHERE kind = '\''database'\'' AND engine = '\''Replicated'\''
                UNION ALL
                SELECT arrayJoin(splitByChar('\'' '\'', {databases:String})) AS listed, concat({databases_path:String}, listed), expand('\''{shard}|{replica}'\'', '\'''\'')
                WHERE listed != '\'''\'' AND listed NOT IN (SELECT database FROM theirs)
              ) WHERE database NOT IN (SELECT database FROM ours WHERE kind = '\''table'\'')),
            tables AS (
              -- argument(text, n) is the text of a Replicated engine'\''s nth argument, and expand(text, uuid) fills in its macros as this host would.
          WITH (text, n) -> replaceRegexpAll(extractGroups(text,
              '\''(?:^|ENGINE = )Replicated\\w*\\(\'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'', \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\''(?:, \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'')?'\'')[n], '\''\\\\(.)'\'', '\''\\1'\'') AS argument,
            (SELECT groupArray((concat('\''{'\'', macro, '\''}'\''), substitution)) FROM system.macros) AS macros,
            (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '\''{uuid}'\'', id)) AS expand

              SELECT DISTINCT shown, trim(TRAILING '\''/'\'' FROM expand(argument(text, 1), id)) AS root, expand(argument(text, 2), id) AS member FROM (
                SELECT concat(database, '\''.'\'', name) AS shown, definition AS text, uuid AS id FROM theirs
                WHERE kind = '\''table'\'' AND path != '\'''\'' AND (database, name) NOT IN (SELECT database, name FROM ours)
                  AND database NOT IN (SELECT database FROM theirs WHERE kind = '\''database'\'' AND engine = '\''Replicated'\'')
                UNION ALL
                SELECT concat(database, '\''.'\'', decodeURLComponent(name)), value, extract(value, '\''UUID \'\''([^\'\'']*)\'\'''\'')
                FROM (SELECT path, name, value FROM system.zookeeper WHERE path IN (SELECT concat(root, '\''/metadata'\'') FROM databases)) AS nodes
                JOIN (SELECT database, concat(root, '\''/metadata'\'') AS path FROM databases) AS roots USING path
                WHERE startsWith(value, '\''ATTACH TABLE'\'')
              ) WHERE startsWith(root, '\''/'\'') AND root NOT IN (SELECT path FROM ours)),
            records AS (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT concat(root, '\''/replicas'\'') FROM (SELECT root FROM tables UNION ALL SELECT root FROM databases))),
            -- A name without a macro is the same on every host, and that record is the source'\''s own.
            in_use AS (SELECT path, replica FROM theirs)
          SELECT line FROM (
            -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal

            SELECT 0 AS step, '\''end'\'' AS line
            UNION ALL
            SELECT 1, concat('\''warn '\'', {host:String}, '\'' lost its volume, and no other replica has the '\'', toString(count()), '\'' part(s) of '\'', replaceAll(shown, '\''\n'\'', '\'' '\''),
              '\'' ('\'', arrayStringConcat(arraySlice(arraySort(groupArray(name)), 1, 20), '\'', '\''), '\''), so restore its rows from a backup.'\'')
            FROM (SELECT path, name FROM system.zookeeper WHERE path IN (SELECT concat(root, '\''/replicas/'\'', member, '\''/parts'\'') FROM tables WHERE NOT {is_peer:UInt8})) AS parts
            JOIN (SELECT shown, concat(root, '\''/replicas/'\'', member, '\''/parts'\'') AS path FROM tables) AS owners USING path GROUP BY shown
            UNION ALL
            SELECT 2, concat('\''run SYSTEM DROP REPLICA '\'', literal(member), '\'' FROM ZKPATH '\'', literal(root), '\'';'\'') FROM tables
            WHERE (concat(root, '\''/replicas'\''), member) IN (SELECT path, name FROM records) AND (root, member) NOT IN (SELECT * FROM in_use)
            UNION ALL
            SELECT 3, concat('\''run SYSTEM DROP DATABASE REPLICA '\'', literal(member), '\'' FROM ZKPATH '\'', literal(root), '\'';'\'') FROM databases
            WHERE (concat(root, '\''/replicas'\''), member) IN (SELECT path, name FROM records) AND (root, member) NOT IN (SELECT * FROM in_use)
              AND database NOT IN (SELECT database FROM ours)
          ) ORDER BY step, line
          '
          SQL_REMOVED='/* removed.sql */ -- Only a replica that is named after one of this cluster'\''s hosts is ours to drop: another cluster may share the table.
          WITH removed AS (
            SELECT *, arrayMap(n -> toUInt32(n), extractGroups(member, concat('\''(?:^|[^a-z0-9-])'\'', {prefix:String}, '\''([0-9]{1,4})-([0-9]{1,4})(?:$|[^0-9])'\''))) AS place
            FROM (
              SELECT database, table, arrayJoin(mapKeys(replica_is_active)) AS member FROM system.replicas
              UNION ALL
              SELECT cluster, '\'''\'', concat(database_shard_name, '\''|'\'', database_replica_name) FROM system.clusters
              WHERE cluster IN (SELECT name FROM system.databases WHERE engine = '\''Replicated'\'')
            ) WHERE notEmpty(place) AND (place[1] >= {shards:UInt32} OR place[2] >= {replicas:UInt32}))
          SELECT line FROM (
            -- These make SQL of a name and of a text, on one line.
          WITH x -> replaceAll(replaceRegexpAll(x, '\''([\\\\`\'\''])'\'', '\''\\\\\\1'\''), '\''\n'\'', '\''\\n'\'') AS escaped,
            x -> concat('\''`'\'', escaped(x), '\''`'\'') AS identifier, x -> concat('\''\'\'''\'', escaped(x), '\''\'\'''\'') AS literal

            SELECT 0 AS step, '\''end'\'' AS line
            UNION ALL
            SELECT DISTINCT 1, concat('\''host '\'', {prefix:String}, arrayStringConcat(place, '\''-'\'')) FROM removed WHERE table != '\'''\''
            UNION ALL
            SELECT 2, if(table = '\'''\'', concat('\''run SYSTEM DROP DATABASE REPLICA '\'', literal(member), '\'' FROM DATABASE '\'', identifier(database), '\'';'\''),
              concat('\''run SYSTEM DROP REPLICA '\'', literal(member), '\'' FROM TABLE '\'', identifier(database), '\''.'\'', identifier(table), '\'';'\'')) FROM removed
          ) ORDER BY step, line
          '
          #!/bin/sh
          # Makes every host whole while the operator applies this revision, and then takes the hosts that have gone out of Keeper.
          # shellcheck source-path=SCRIPTDIR
          #!/bin/sh
          set -eu
          : "${HIDE_DETAILS:?is not set}"

          # fail REASON ends the Job with the one line that Pulumi shows.
          fail() {
            printf '%s\n' "$* ${REMEDY:-}" | tr '\n' ' ' | cut -c1-900 | sed 's/ *$//' | tee /dev/termination-log >&2
            exit 1
          }

          # reason picks the error out of ClickHouse's output. It could quote a secret input, so then only its code is kept.
          reason() {
            output=$(tr -d '\000' | sed -e '/^[0-9]*\. /d' -e '/^ *(version /d' -e '/^(query: /d')
            line=$(printf '%s\n' "$output" | grep -a 'Code: [0-9]' | tail -n 1 | sed 's/^.*\(Code: [0-9]*\. DB::\)/\1/')
            [ -n "$line" ] || line=$(printf '%s\n' "$output" | sed -n 's/^.*<\(Error\|Fatal\)> //p' | tail -n 1)
            [ -n "$line" ] || line=$(printf '%s\n' "$output" | grep -a . | tail -n 1)
            if [ "$HIDE_DETAILS" = true ]; then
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

          # shellcheck shell=sh disable=SC2034 source-path=SCRIPTDIR
          # Talks to a server as the Jobs' user. It needs the setting SECURE.

          # shellcheck shell=sh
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


          # trusted CA CHAIN prints what a server's certificate must come from. With a CA, it need not name each host.
          trusted() {
            case $1 in
            *-----BEGIN*) printf '%s\n' "$1" ;;
            *) [ -z "$2" ] || anchor "$2" ;;
            esac
          }

          { trusted "${CA:-}" "${CHAIN:-}" && trusted "${FORMER_CA:-}" "${FORMER_CHAIN:-}"; } >ca.crt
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

          # client HOST ARGUMENT... leaves a failure in the file `errors`. It tries again only where nothing was sent.
          client() {
            [ "$SECURE" = false ] || set -- "$@" --secure --config-file client.xml
            until clickhouse-client --connect_timeout 5 --format TabSeparatedRaw --host "$@" 2>errors; do
              client_status=$?
              may_be_shut_out || return $client_status
              sleep 0.5
            done
            : >let-in
          }

          # ask HOST SQL [ARGUMENT...] leaves the answer in $answer, or why there is none in the file `errors`.
          # An empty answer is a failure, so SQL that changes something ends with SELECT 'ok'.
          ask() {
            ask_host=$1
            shift
            answer=$(client "$ask_host" --multiquery --query "$@" </dev/null) || return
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

          # shellcheck shell=sh

          # hosts prints the name of each host. It needs the settings HOST_PREFIX, SHARDS and REPLICAS.
          hosts() {
            for shard in $(seq 0 $((SHARDS - 1))); do seq 0 $((REPLICAS - 1)) | sed "s/^/$HOST_PREFIX$shard-/"; done
          }

          # shellcheck shell=sh
          # Reads Kubernetes with the engine, as the image has no other HTTPS client or JSON parser to rely on. It needs the setting NAMESPACE.
          account=/var/run/secrets/kubernetes.io/serviceaccount
          cat >tls.xml <<XML
          <clickhouse><openSSL><client>
            <caConfig>$account/ca.crt</caConfig>
            <loadDefaultCAFile>false</loadDefaultCAFile>
            <extendedVerification>true</extendedVerification>
            <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
          </client></openSSL></clickhouse>
          XML

          # api PATH SQL [ARGUMENT...] runs SQL over the table `reply`, whose column `body` is the answer to GET PATH.
          api() {
            # ClickHouse takes `name=value/` anywhere in a URL for a Hive partition, so a slash after the question mark is escaped.
            api_path=$(printf %s "$1" | sed -e ':again' -e 's|\(?.*\)/|\1%2F|' -e 't again') api_sql=$2
            shift 2
            clickhouse local --config-file tls.xml --format TabSeparatedRaw --http_max_tries 1 --http_receive_timeout 20 "$@" \
              --param_url="https://kubernetes.default.svc$api_path" --param_login="Bearer $(cat "$account/token")" --query "
              WITH reply AS (SELECT body FROM url({url:String}, 'RawBLOB', 'body String', headers('Authorization' = {login:String}))),
                items AS (SELECT arrayJoin(JSONExtractArrayRaw(body, 'items')) AS item FROM reply)
              SELECT * FROM ($api_sql)" 2>api.errors </dev/null
          }

          # items KIND?SELECTOR SQL [ARGUMENT...] runs SQL over the table `items`, whose column `item` is one object of the namespace.
          items() {
            items_path=/api/v1/namespaces/$NAMESPACE/$1
            shift
            api "$items_path" "$@"
          }

          # api_failure says why the last call failed, without the token.
          api_failure() {
            sed 's/Bearer [A-Za-z0-9._-]*/Bearer/g' api.errors | reason | grep . || echo 'its answer is empty.'
          }

          # shellcheck shell=sh disable=SC2154
          # Writes to Kubernetes. It needs kubernetes.sh.

          # put PATH FILE sends the file. The engine's S3 client is the only one in the image that can send JSON with PUT.
          # It cannot read the answer, so the caller must look whether it worked.
          put() {
            echo "<clickhouse>$(sed 's|</*clickhouse>||' tls.xml)<s3><api>
              <endpoint>https://kubernetes.default.svc/</endpoint><region>none</region><no_sign_request>true</no_sign_request>
              <header>Authorization: Bearer $(cat "$account/token")</header><header>Content-Type: application/json</header>
            </api></s3></clickhouse>" >put.xml
            clickhouse local --config-file put.xml --s3_retry_attempts 1 --param_url="https://kubernetes.default.svc$1" --param_file="$2" --query "$SQL_PUT" >/dev/null 2>&1 </dev/null || true
          }

          # shellcheck shell=sh disable=SC3028
          # Tells whoever runs pulumi up what it is waiting for. It needs kubernetes.sh and put.sh.

          # tell API_VERSION KIND NAME UID TEXT. Pulumi cannot read a Job's log, but shows each Event of the type Warning about an object that it waits for.
          # If the Event is refused, only the log has the text.
          tell() {
            [ "$*" != "${last_told:-}" ] || return 0
            last_told=$*
            printf '%s\n' "$5"
            [ -n "$4" ] || return 0
            cat >hint.json <<JSON
          {"apiVersion": "v1", "kind": "Event", "metadata": {"name": "$HOSTNAME.progress"}, "type": "Warning", "reason": "Waiting",
           "involvedObject": {"apiVersion": "$1", "kind": "$2", "namespace": "$NAMESPACE", "name": "$3", "uid": "$4"},
           "lastTimestamp": "$(date -u +%Y-%m-%dT%H:%M:%SZ)", "message": "$(printf %s "$5" | tr '\000-\037' ' ' | sed 's/[\\"]/\\&/g')"}
          JSON
            put "/api/v1/namespaces/$NAMESPACE/events/$HOSTNAME.progress" hint.json
          }

          # progress TEXT is about this Job.
          progress() { tell batch/v1 Job "${JOB_NAME:-}" "${JOB_UID:-}" "$*"; }

          # shellcheck shell=sh source-path=SCRIPTDIR
          # Reads the servers' pods, and says what keeps one from starting. It needs progress.sh and the settings lib.Rollout.
          # shellcheck shell=sh source-path=SCRIPTDIR
          # Needs kubernetes.sh, put.sh and the setting CLASS.
          # shellcheck shell=sh
          # Needs kubernetes.sh, put.sh and the setting CLASS.

          # give_class CLAIM is for a claim that has no class and has never bound. The caller must look whether it worked.
          give_class() {
            claim_path=/api/v1/namespaces/$NAMESPACE/persistentvolumeclaims/$1
            ! api "$claim_path" "$SQL_GIVE_CLASS" --param_class="$CLASS" >claim.json || ! grep -q . claim.json || put "$claim_path" claim.json
          }


          # find_unbound AWAITED SELECTOR PREFIX CLASS sets $claim and $class if a pod waits for a volume that will not come. AWAITED is a line of hint-waiting.sql.
          find_unbound() {
            case $1 in *'waits for a volume'* | *'volume to be made') ;; *) return 1 ;; esac
            items "persistentvolumeclaims?$2" "$SQL_HINT_UNBOUND" --param_prefix="$3" --param_class="$4" >unbound && read -r claim class <unbound
          }

          # fail_for_no_class INPUT
          fail_for_no_class() {
            fail "$1: is not set, and Kubernetes has no default storage class, so the claim $claim gets no volume." \
              'Name a class that kubectl get storageclass lists, and run pulumi up.'
          }

          # fail_if_unbound AWAITED SELECTOR PREFIX INPUT
          fail_if_unbound() {
            find_unbound "$1" "$2" "$3" "$CLASS" || return 0
            [ -n "$CLASS" ] || fail_for_no_class "$4"
            # The operator finishes an earlier update first, so it can still make claims with no class after the claims Job has run.
            if [ -z "$class" ] && [ "$(grep -scxF "$claim" given)" != 3 ]; then
              echo "$claim" >>given
              give_class "$claim"
              return 0
            fi
            fail "$4: the claim $claim has never bound, and keeps the class that it was made with (${class:-none})." \
              "Run: kubectl delete pvc $claim --namespace $NAMESPACE, and give reconcileId a new value."
          }


          ours="labelSelector=clickhouse.altinity.com/chi=$NAME"

          # list_pods writes the file `pods`, which pods.sql describes. The first list is kept, as `first-pods`.
          list_pods() {
            if ! items "pods?$ours" "$SQL_PODS" --param_digest="$POD_DIGEST" >pods; then
              : >pods
              return 1
            fi
            [ -f first-pods ] || cp pods first-pods
          }

          # crash_log POD OPTION prints part of the log of the container that ended last. The one that runs now may have got no further.
          crash_log() { api "/api/v1/namespaces/$NAMESPACE/pods/$1/log?previous=true&$2" 'SELECT body FROM reply'; }

          # crash POD EXIT_CODE prints why that container ended. It fails unless the container had this revision's files:
          # kubelet delivers them late, so a container that starts during this Job may still get the old ones.
          crash() {
            crash_log "$1" limitBytes=2000 | grep -qF "config.d of $TASK_ID and users.d of $TASK_ID" || return 1
            case $2 in
            0 | 137 | 143) echo "$1 is stopped as it starts, for lack of memory or by a probe. Raise podResources or probes.startup." ;;
            *)
              crash_log "$1" tailLines=300 >crash.log && grep -q . crash.log || return 1
              echo "$1 cannot start: $(reason <crash.log)"
              ;;
            esac
          }

          # A container that was there when this Job began proves nothing: its cause may have been mended, or the operator may have stopped it.
          # In a new pod, the first container gets one more try.
          fail_on_crash() {
            list_pods || return 0
            while read -r pod uid is_new ready _ ended code _; do
              before=$(grep -F "$uid" first-pods | cut -f5)
              [ "$is_new$ready" = 10 ] && [ "$ended" -gt "${before:-0}" ] || continue
              ! why=$(crash "$pod" "$code") || fail "$why"
            done <pods
          }

          # latest_warning OPERATOR is about a pod (=), or about anything else (!=).
          latest_warning() {
            items "events?fieldSelector=type=Warning,involvedObject.kind$1Pod" "$SQL_WARNING" --param_prefix="$HOST_PREFIX" || true
          }

          # obstacle prints what keeps a pod from starting, or else the latest warning.
          obstacle() {
            list_pods || true
            while read -r pod _ _ ready _ _ code waiting; do
              [ "$ready" = 0 ] || continue
              if [ "$code" -ne 0 ] && crash "$pod" "$code"; then return; fi
              [ -z "$waiting" ] || { echo "$pod cannot start: $waiting" && return; }
            done <pods
            if cut -f4 pods | grep -qx 0; then latest_warning '='; else latest_warning '!='; fi
          }

          # report_wait OTHERWISE shows what a pod is waiting for, at most every 5 s. It ends the Job if that is a volume that will not come.
          report_wait() {
            [ "$(date +%s)" -ge "${next_report:=$(($(date +%s) + 3))}" ] || return 0
            next_report=$(($(date +%s) + 5))
            awaited=$(items "pods?$ours" "$SQL_HINT_WAITING") || return 0
            progress "${awaited:-$1}"
            fail_if_unbound "$awaited" "$ours" "$CLAIM_NAME-$HOST_PREFIX" storage.storageClassName
          }

          # The operator does not notice a StatefulSet that was scaled down by hand, so waiting for its pod is of no use.
          fail_if_scaled_down() {
            stopped=$(api "/apis/apps/v1/namespaces/$NAMESPACE/statefulsets?$ours" "$SQL_SCALED_DOWN") || return 0
            [ -z "$stopped" ] || fail "$stopped has been scaled to 0, which the operator does not undo. Run: kubectl scale statefulset $stopped --namespace $NAMESPACE --replicas 1"
          }

          # shellcheck shell=sh
          # Follows the operator's work on this revision. It needs kubernetes.sh, hosts.sh, pods.sh, progress.sh and the settings lib.Rollout.
          deadline=$(($(date +%s) + TIMEOUT)) round=0 unreadable=0
          # The operator gives up on a host that is not ready in time, and goes on by itself once it is. Until this time, that is no failure.
          may_resume_until=0

          time_is_up() { [ "$(date +%s)" -ge "$deadline" ]; }

          # operator_is_done looks once. It ends the Job if waiting is of no use.
          operator_is_done() {
            api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "$SQL_INSTALLATION" \
              --param_task="$TASK_ID" >installation || : >installation
            if read -r status error <installation; then unreadable=0; else status=Unreadable unreadable=$((unreadable + 1)); fi
            [ "$status" != Aborted ] || [ "$(date +%s)" -ge "$may_resume_until" ] || status=Interrupted
            case $status in
            Completed) return 0 ;;
            Superseded) fail 'A later update has changed the installation. Run pulumi up again.' ;;
            Aborted)
              cause=$(obstacle)
              fail "The operator gave up: ${cause:-$error} Once that is mended, run pulumi up, with a new reconcileId if the cause was not in the inputs."
              ;;
            Unreadable) if [ "$unreadable" -ge 30 ] || time_is_up; then fail "This Job cannot read the Kubernetes API: $(api_failure)"; fi ;;
            Unseen)
              ! time_is_up || fail "No operator took up this change in $TIMEOUT s. Check that one is running, and watches namespace $NAMESPACE."
              progress 'The operator has not taken up this change yet.'
              ;;
            *)
              ! time_is_up || fail "Not ready after $TIMEOUT s. $(obstacle | grep . || echo 'If the operator is still at work, raise timeout.')"
              [ $((round % 3)) -ne 0 ] || fail_on_crash
              report_wait "The operator is at work. $(cut -f3,4 pods | grep -cx '1.1') of $((SHARDS * REPLICAS)) hosts run the pod of this update."
              round=$((round + 1))
              ;;
            esac
            echo "The installation is $status."
            return 1
          }

          # Most changes take the operator a few seconds, so the first looks come quickly.
          wait_for_operator() { until operator_is_done; do if [ "$round" -lt 40 ]; then sleep 0.5; else sleep 2; fi; done; }

          # shellcheck shell=sh disable=SC2034,SC3028
          # For a Job that changes tables. It needs client.sh, kubernetes.sh and the settings NAME and TIMEOUT.

          # take_turn waits until no earlier Job of that kind is left. One goes on in Kubernetes when its `pulumi up` is killed.
          take_turn() {
            until earlier=$(items "pods?labelSelector=kubernetes-clickhouse/changes-data=$NAME" "$SQL_EARLIER_POD" --param_pod="$HOSTNAME") && [ "$earlier" = none ]; do
              [ -n "$earlier" ] || [ $((unanswered = ${unanswered:-0} + 1)) -lt 30 ] || fail "This Job cannot read the Kubernetes API: $(api_failure)"
              if_stopped "The pod $earlier of an earlier update is still at work. Run pulumi up once it has ended."
              sleep 2
            done
          }

          # apply HOST FILE runs the statements in FILE, one on each line, until one fails. The file `errors` then says why.
          # A query writes such a file, so that no name passes through the shell. $SQL_QUOTING starts that query.
          apply() {
            { cat "$2" && echo "SELECT 'ok';"; } >statements.sql
            answer=$(client "$1" --receive_timeout $((TIMEOUT + 60)) --queries-file statements.sql </dev/null) || return
            [ "$(printf '%s\n' "$answer" | tail -n 1)" = ok ] || { echo 'its answer is empty' >errors && return 1; }
          }

          # shellcheck shell=sh disable=SC2034
          # A file on each host's volume says whether it belongs behind the Service: see docs/internals.md. It needs client.sh.

          # read_state HOST leaves whole, new, removed or returned in $answer. It fails if the host does not answer.
          read_state() { ask "$1" "$SQL_READ_STATE"; }

          # write_state HOST STATE
          write_state() { sql "$1" "mark $1 as $2" "$SQL_WRITE_STATE" --param_state="$2"; }

          # shellcheck shell=sh
          # Needs kubernetes.sh and the settings NAME and CLAIM_NAME.

          # has_volume HOST says whether a host that does not answer may still hold rows.
          has_volume() {
            volumes=$(items "persistentvolumeclaims?labelSelector=clickhouse.altinity.com/chi=$NAME" "$SQL_HAS_VOLUME" --param_claim="$CLAIM_NAME-$1-0") && [ -n "$volumes" ] ||
              fail "This Job cannot read the Kubernetes API: $(api_failure)"
            [ "$volumes" != 0 ]
          }

          # shellcheck shell=sh disable=SC2034,SC2154
          # Lists what a host has. It needs client.sh.

          # The columns of inventory.sql, which prints a line of JSON for each database, table and function, and one for the host.
          INVENTORY='host String, kind String, database String, name String, uuid String, engine String, path String, replica String, listed Array(String),
            is_readonly UInt8, has_own_rows UInt8, definition String'

          # inventory HOST FILE [ARGUMENT...] fails if the host does not answer.
          inventory() {
            inventory_host=$1 inventory_file=$2
            shift 2
            client "$inventory_host" --query "$SQL_INVENTORY" --param_host="$inventory_host" --param_left_out='system information_schema INFORMATION_SCHEMA' \
              --show_table_uuid_in_table_create_query_if_not_nil 1 "$@" >"$inventory_file" </dev/null || return
            grep -q '^\["[^"]*","host"' "$inventory_file" || { echo 'its answer is empty' >errors && return 1; }
          }

          # shellcheck shell=sh disable=SC2154
          # Needs change.sh.

          # unfetched SOURCE HOST... writes the file `unfetched`, with each part that was inserted on SOURCE and that none of those hosts has.
          unfetched() {
            unfetched_source=$1
            shift
            : >queues
            for fetcher; do
              sql "$fetcher" "list the tables of $fetcher" "$SQL_PULL"
              printf '%s\n' "$answer" >pull.sql
              apply "$fetcher" pull.sql || fail "Could not read from Keeper what $fetcher has yet to fetch: $(reason <errors)"
              sql "$fetcher" "read what $fetcher has yet to fetch" "$SQL_UNFETCHED" --param_source="$unfetched_source"
              printf '%s\n' "$answer" | sed '$d' | uniq >>queues
            done
            sort queues | uniq -c | sed -n "s/^ *$# //p" >unfetched
          }

          # some_of FILE prints its first lines as a list.
          some_of() {
            printf %s "$(head -n 12 "$1" | sed '$!s/$/,/' | tr '\n' ' ' | sed 's/ $//')"
            [ "$(wc -l <"$1")" -le 12 ] || printf ' and %s more' $(($(wc -l <"$1") - 12))
          }

          # shellcheck shell=sh disable=SC2154
          # Hands warnings to the update, through a ConfigMap that it reads. Each is one line. It needs kubernetes.sh, put.sh and the setting WARNINGS.

          # update_warnings pending|shown FILE. The first adds the lines of FILE to those that wait for an update to succeed.
          # The second puts those and the lines of FILE in place of what the last update showed.
          update_warnings() {
            cat "$2"
            configmap=/api/v1/namespaces/$NAMESPACE/configmaps/$WARNINGS
            api "$configmap" "$SQL_NEXT_WARNINGS" --param_kind="$1" --param_file="$2" >configmap.json && [ -s configmap.json ] &&
              put "$configmap" configmap.json && [ "$(api "$configmap" "$SQL_HAS_WARNINGS")" = ok ] ||
              fail "Could not keep the warnings in the ConfigMap $WARNINGS: $(api_failure) If it is gone, run pulumi up --refresh."
          }

          # shellcheck shell=sh disable=SC2154,SC2034
          # Finds out which hosts need filling, and from which.

          # examine HOST leaves whole, empty or forgotten in $answer. It fails if the host cannot tell yet.
          examine() {
            if ask "$1" "$SQL_EXAMINE" --receive_timeout 30; then
              examined=${answer% if-listed}
              echo 'its tables are starting, or it cannot reach Keeper.' >errors
              case $answer in
              whole | empty) return ;;
              *if-listed) ! ask "$1" "$SQL_FORGOTTEN" --receive_timeout 30 || { if [ "$answer" = 0 ]; then answer=$examined; else answer=forgotten; fi && return; } ;;
              esac
            fi
            reason <errors >"why-$1"
            return 1
          }

          # survey writes the file `states`, with each host and what it is: down, empty, forgotten, or the state that its volume has.
          # A host that is whole is asked again only if its pod is not ready.
          survey() {
            touch states pods
            sed -n 's/-0\t[^\t]*\t.\t0\t.*/ whole/p' pods >unready
            grep ' whole$' states | grep -vxFf unready >settled || true
            for host in $(hosts | sed 's/$/ whole/' | grep -vxFf settled | cut -d' ' -f1); do
              if ! read_state "$host"; then
                reason <errors >"why-$host"
                answer=down
              elif [ "$answer" = whole ] && [ ! -e "filled-$host" ]; then
                examine "$host" || answer=down
              fi
              echo "$host $answer"
            done >surveyed
            sort settled surveyed >states
          }

          hosts_that_are() { for wanted; do sed -n "s/ $wanted\$//p" states; done; }

          # peers_that_are HOST STATE... prints the other hosts of its shard that are in one of those states.
          peers_that_are() {
            peer_of=$1
            shift
            hosts_that_are "$@" | grep "^${peer_of%-*}-" | grep -vx "$peer_of" || true
          }

          now_is() { sed -i "s/^$1 .*/$1 $2/" states; }

          # wait_for_holders HOST DOWN... succeeds if one of the hosts that are down may hold what HOST needs.
          wait_for_holders() {
            held=$1
            shift
            for holder; do
              has_volume "$holder" || continue
              waiting="$held stays out of the Service, as $holder may hold the only copy of its tables and does not answer: $(cat "why-$holder") $(holder_remedy "$holder")"
              return 0
            done
            return 1
          }

          holder_remedy() {
            echo "Get $1 running; pausing and resuming the cluster starts every host. If its volume is lost for good, delete the claim $CLAIM_NAME-$1-0."
          }

          # tend HOST takes it as far towards whole as it can go now. If that is not all the way, $waiting says why.
          # shellcheck disable=SC2046
          tend() {
            state=$(sed -n "s/^$1 //p" states) source=$(peers_that_are "$1" whole | head -n 1)
            [ -e "copied-$1" ] || examine "$1" || { waiting="$1 cannot be filled: $(cat "why-$1")" && return; }
            if [ -z "$source" ]; then
              if [ "$state" = empty ]; then
                [ -z "$(peers_that_are "$1" down)" ] || return 0
                state=unused
              elif wait_for_holders "$1" $(peers_that_are "$1" down); then
                return
              elif [ "$state" = removed ] && [ ! -e "copied-$1" ] && [ "$answer" != forgotten ]; then
                # It was never taken out of Keeper, and has the best copy that is left.
                make_whole "$1"
                return
              elif [ "$state" = new ] && [ -n "$(peers_that_are "$1" removed returned forgotten)" ]; then
                waiting="$1 waits for a replica that is back on its old volume."
                return
              fi
              # Its shard has no rows. Another shard can give it the tables.
              source=$(hosts_that_are whole | head -n 1)
              [ -n "$source" ] || [ "$state" = unused ] || ! wait_for_holders "$1" $(hosts_that_are down) || return 0
            fi
            fill_host "$1" "$state" "${source:-$1}"
          }

          make_whole() {
            write_state "$1" whole
            now_is "$1" whole
            touch "filled-$1"
            echo "$1 is whole."
          }

          # fail_unless_coming HOST is for one that is down though the operator is done, as that does not wait for hosts that all start at once.
          fail_unless_coming() {
            fail_on_crash
            fail_if_scaled_down
            report_wait "$1 does not answer yet."
            [ "$(date +%s)" -lt "${give_up_at:=$(($(date +%s) + HOST_WAIT))}" ] || ! obstacle | grep 'cannot start' >cause || fail "$(cat cause)"
            ! time_is_up || fail "After $TIMEOUT s, $1 does not answer: $(cat "why-$1") $(obstacle)"
          }

          # shellcheck shell=sh disable=SC2154,SC2034
          # Gives one host the tables of another. Each step compares the two anew, so a Job that is killed leaves nothing to undo.

          # look HOST SOURCE writes their inventories, with the passwords in their definitions.
          look() {
            for pair in "$1:ours" "$2:theirs"; do
              inventory "${pair%:*}" "${pair#*:}" --format_display_secrets_in_show_and_select 1 || fail "Could not list the tables of ${pair%:*}: $(reason <errors)"
            done
          }

          # plan HOST SQL runs SQL there, over the tables `ours` and `theirs`. Each line of its answer starts with a word, and goes to the file plan.<word>.
          plan() {
            sql "$1" "plan the repair of $1" "$2" --param_databases_path="$DATABASES_PATH" --param_databases="$DATABASES" --param_host="$1" \
              --param_state="$state" --param_is_peer="$is_peer" \
              --external --file ours --name ours --format JSONCompactEachRow --structure "$INVENTORY" \
              --external --file theirs --name theirs --format JSONCompactEachRow --structure "$INVENTORY"
            for word in stop warn run; do printf '%s\n' "$answer" | sed -n "s/^$word //p" >"plan.$word"; done
            [ ! -s plan.stop ] || fail "$(head -n 1 plan.stop)"
          }

          # carry_out HOST keeps the warnings first, as the statements remove what they are about.
          carry_out() {
            [ ! -s plan.warn ] || update_warnings pending plan.warn
            [ ! -s plan.run ] || apply "$1" plan.run
          }

          # clear_records HOST SOURCE drops what Keeper still has of the host's lost volume. It fails while the old server's session lasts.
          # shellcheck disable=SC2046
          clear_records() {
            if [ -s plan.run ] && [ "$is_peer" = 1 ]; then
              unfetched "$1" $(peers_that_are "$1" whole)
              cat unfetched
              [ ! -s unfetched ] || echo "$1 lost its volume before another replica had fetched $(some_of unfetched), so insert those rows again." >>plan.warn
            fi
            ! carry_out "$1" || return 0
            grep -q 'is active\|it.s active' errors || fail "Could not drop from Keeper what $1 had on its old volume: $(reason <errors)"
            return 1
          }

          # copy_schema HOST SOURCE goes on while it gets somewhere, as a view may need a table that comes after it.
          copy_schema() {
            left=-1
            while look "$1" "$2" && plan "$1" "$SQL_CREATE" && [ "$(wc -l <plan.run)" != "$left" ]; do
              left=$(wc -l <plan.run)
              [ "$(grep -vc '^SET ' plan.run)" != 0 ] || return 0
              echo "SELECT 'ok';" >>plan.run
              [ "$(client "$1" --ignore-error --queries-file plan.run </dev/null || true)" = ok ] || fail "Could not create the tables of $1: $(reason <errors)"
            done
            # Whatever else is left is not replicated, and the comparison warns of it.
            grep '^SET \|^CREATE .*ENGINE = Replicated' plan.run >replicated.sql || true
            first=$(grep -vm1 '^SET ' replicated.sql | sed 's/^CREATE [A-Z ]*//; s/ \(UUID\|ENGINE\|(\).*//')
            [ -z "$first" ] || apply "$1" replicated.sql ||
              fail "Could not create $first on $1 as $2 has it: $(reason <errors) Make it on $1 by hand, or mend or drop it on $2, and run pulumi up."
          }

          # has_caught_up HOST SOURCE. What the source has not fetched either is not waited for: a part that is lost never comes.
          has_caught_up() {
            sql "$1" "read what $1 lacks" "$SQL_STARTED"
            if [ "$answer" != ok ]; then
              [ "$answer" = "$(cat "stuck-$1" 2>/dev/null)" ] || { echo "$answer" >"stuck-$1" && date +%s >"since-$1"; }
              if [ "$(date +%s)" -gt $(($(cat "since-$1") + 180)) ]; then
                sql "$1" "read the errors of $1" "$SQL_LAST_ERROR"
                fail "$1 $(cat "stuck-$1"). Its last error: $(echo "$answer" | reason) Mend or drop that table on $2, and run pulumi up."
              fi
              waiting="$1 $answer."
              return 1
            fi
            # Rows that are inserted from now on replicate as on any host.
            [ -f "cutoff-$1" ] || { sql "$1" "read the time on $1" "$SQL_NOW" && echo "$answer" >"cutoff-$1"; }
            for pair in "$2:theirs" "$1:ours"; do
              sql "${pair%:*}" "read the queue of ${pair%:*}" "$SQL_QUEUE" --param_cutoff="$(cat "cutoff-$1")"
              printf '%s\n' "$answer" | sort -u >"queue.${pair#*:}"
            done
            comm -23 queue.ours queue.theirs >behind
            [ -s behind ] || return 0
            waiting="$1 has yet to fetch $(some_of behind). If it is still at work, raise timeout; system.replication_queue says why if it is not."
            return 1
          }

          # fill_host HOST STATE SOURCE. The source is the host itself if no other has tables.
          fill_host() {
            state=$2 is_peer=0
            [ "$1" = "$3" ] || [ "${1%-*}" != "${3%-*}" ] || is_peer=1
            if [ ! -e "copied-$1" ]; then
              look "$1" "$3"
              case $state in
              forgotten | removed | returned)
                # This comes first, as the plan may ask the user to drop the database by which the host is known to be behind.
                [ "$state" != forgotten ] || write_state "$1" returned
                plan "$1" "$SQL_SET_ASIDE"
                carry_out "$1" || fail "Could not clear what $1 has from before it was away: $(reason <errors) To start it afresh, delete the claim $CLAIM_NAME-$1-0 and its pod."
                look "$1" "$3"
                ;;
              esac
              plan "$1" "$SQL_STALE_RECORDS"
              case $state in
              empty | unused)
                [ -s plan.run ] || { now_is "$1" whole && touch "filled-$1" && return; }
                write_state "$1" new
                ;;
              esac
              clear_records "$1" "$3" || { waiting="Keeper still holds a session of the server that $1 was." is_filling=true && return; }
              copy_schema "$1" "$3"
              touch "copied-$1"
            fi
            # A table may have been made while the host was fetching.
            if has_caught_up "$1" "$3" && { [ -e "again-$1" ] || { copy_schema "$1" "$3" && rm "cutoff-$1" && touch "again-$1" && has_caught_up "$1" "$3"; }; }; then
              make_whole "$1"
              rm "copied-$1" "again-$1" "cutoff-$1"
            fi
            is_filling=true
          }

          # shellcheck shell=sh disable=SC2154
          # Takes the hosts that the cluster no longer has out of Keeper. DDL in a Replicated database would wait for them, and tables would keep their log for them.

          # forget_in_shard HOST fails while Keeper holds a session of one of them.
          # shellcheck disable=SC2046
          forget_in_shard() {
            sql "$1" 'list the replicas that Keeper has' "$SQL_REMOVED" --param_prefix="$HOST_PREFIX" --param_shards="$SHARDS" --param_replicas="$REPLICAS"
            printf '%s\n' "$answer" | sed -n 's/^run //p' >plan.run
            : >plan.warn
            for removed in $(printf '%s\n' "$answer" | sed -n 's/^host //p'); do
              unfetched "$removed" "$1" $(peers_that_are "$1" whole)
              [ -s unfetched ] || continue
              ! has_volume "$removed" || fail "$removed was removed, and only its volume has $(some_of unfetched). Set replicas to $((${removed##*-} + 1)) until those are fetched." \
                "To give them up, delete the claim $CLAIM_NAME-$removed-0, and run pulumi up."
              echo "$removed went with its volume before another replica had fetched $(some_of unfetched), so insert those rows again." >>plan.warn
            done
            ! carry_out "$1" || return 0
            if time_is_up || ! grep -q 'is active\|it.s active' errors; then fail "Could not take a removed host out of Keeper: $(reason <errors)"; fi
            return 1
          }

          forget_removed_hosts() {
            for first_of_shard in $(hosts | grep -- '-0$'); do
              until forget_in_shard "$first_of_shard"; do sleep 2; done
            done
          }


          main() {
            take_turn
            while :; do
              survey
              waiting='' is_filling=false
              for needy in $(hosts_that_are removed returned forgotten new empty); do tend "$needy"; done
              [ "$is_filling" = false ] || may_resume_until=$(($(date +%s) + 120))
              [ -z "$waiting" ] || ! time_is_up || fail "After $TIMEOUT s, $waiting"
              if operator_is_done; then
                down=$(hosts_that_are down | head -n 1)
                [ -n "$down$waiting" ] || break
                [ -z "$down" ] || fail_unless_coming "$down"
              fi
              [ -z "$waiting" ] || echo "$waiting"
              sleep 2
            done
            forget_removed_hosts
            echo 'Every host is whole.'
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: CLAIM_NAME
          value: data
        - name: CLASS
          value: gp2
        - name: DATABASES
          value: events
        - name: DATABASES_PATH
          value: /clickhouse/analytics/databases/
        - name: HOST_PREFIX
          value: chi-analytics-cluster-
        - name: HOST_WAIT
          value: "1080"
        - name: NAME
          value: analytics
        - name: NAMESPACE
          value: observability
        - name: POD_DIGEST
          value: 41ebdf470bc48498bd2c3894cca9756b
        - name: REPLICAS
          value: "2"
        - name: RERUN_ON_0
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: SECURE
          value: "false"
        - name: SHARDS
          value: "1"
        - name: TASK_ID
          value: pulumi-dvtasqauozwkdi2flv543m4nw4
        - name: TIMEOUT
          value: "4560"
        - name: WARNINGS
          value: analytics-clickhouse-warnings
        - name: JOB_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['batch.kubernetes.io/job-name']
        - name: JOB_UID
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
        - name: CLICKHOUSE_USER
          value: pulumi_jobs
        - name: CLICKHOUSE_PASSWORD
          valueFrom:
            secretKeyRef:
              key: jobsPassword
              name: analytics-clickhouse-internal
        image: clickhouse/clickhouse-server:25.8.2
        imagePullPolicy: IfNotPresent
        name: repair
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
      restartPolicy: Never
      securityContext:
        fsGroup: 101
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 101
        runAsNonRoot: true
        runAsUser: 101
        seccompProfile:
          type: RuntimeDefault
      serviceAccountName: analytics-clickhouse-verify
      terminationGracePeriodSeconds: 1
