apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 21e7ec3b49716ad2f55cb06db715d7ed
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-compare-7c39fead
  namespace: observability
spec:
  activeDeadlineSeconds: 4560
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
      automountServiceAccountToken: true
      containers:
      - command:
        - sh
        - -c
        - |
          : "${HOST_PREFIX:?is not set}"
          : "${SHARDS:?is not set}"
          : "${REPLICAS:?is not set}"
          : "${NAMESPACE:?is not set}"
          : "${SECURE:?is not set}"
          : "${CLAIM_NAME:?is not set}"
          : "${WARNINGS:?is not set}"
          : "${CONVERTS:?is not set}"
          : "${KEEPER:?is not set}"
          : "${BACKS_UP:?is not set}"
          : "${IS_PRIVATE:?is not set}"
          : "${COLLECTIONS?is not set}"
          : "${FILTERED_USERS?is not set}"
          SQL_PUT='/* put.sql */ INSERT INTO FUNCTION s3({url:String}, NOSIGN, '\''RawBLOB'\'', '\''body String'\'') SETTINGS s3_truncate_on_insert = 1, s3_disable_checksum = 1, s3_max_unexpected_write_error_retries = 1
          SELECT file({file:String})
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
          SQL_IDLE_FILTERS='/* idle-filters.sql */ -- A table that is missing from a database with no tables is likely still to come.
          SELECT replaceAll(concat('\''warn The row filter of '\'', short_name, '\'' on '\'', database, '\''.'\'', table, if(engine = '\''Distributed'\'',
            '\'' hides no row, as ClickHouse ignores one on a Distributed table: put it on the local table.'\'',
            '\'' hides no row, as there is no such table: correct its name in rowFilters, unless the table is still to come.'\'')), '\''\n'\'', '\'' '\'')
          FROM (SELECT short_name, database, table FROM system.row_policies WHERE storage = '\''users_xml'\'' AND has(splitByChar('\'' '\'', {users:String}), short_name)) AS filters
          LEFT JOIN (SELECT database, name AS table, engine FROM system.tables) AS tables USING (database, table)
          WHERE engine = '\''Distributed'\'' OR (ifNull(engine, '\'''\'') = '\'''\'' AND database IN (SELECT database FROM system.tables))
          UNION ALL SELECT '\''end'\''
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
          SQL_ABSENT='/* absent.sql */ -- absent lists the tables that Keeper has for one of this host'\''s Replicated databases, and that the host lacks. Keeper spells a name as a file'\''s.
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

          SELECT if(empty(absent), '\''ok'\'', replaceAll(arraySort(absent)[1], '\''\n'\'', '\'' '\''))
          '
          SQL_COMPARE='/* compare.sql */ -- One line for each fault (fail) and each other difference (warn) among the replicas of one shard.
          WITH inventory AS (SELECT * FROM file('\''shard.json'\'', '\''JSONCompactEachRow'\'', {structure:String})),
            (SELECT arraySort(groupArray(host)) FROM inventory WHERE kind = '\''host'\'') AS hosts,
            objects AS (
              SELECT kind, database, name, any(engine) AS its_engine, groupArray(host) AS holders, arrayFilter(h -> NOT has(holders, h), hosts) AS lacking,
                groupArrayIf(host, is_readonly) AS readonly, groupArrayIf(host, has_own_rows) AS with_rows,
                uniqExact(path) AS paths, groupArray(concat(if(path = '\'''\'', '\''is not replicated'\'', concat('\''is at '\'', path)), '\'' on '\'', host)) AS places,
                arrayFlatten(groupArray(listed)) AS members, max(path != '\'''\'') AS is_replicated,
                arrayFilter(h -> arrayExists(member -> match(member, concat('\''(^|[^a-z0-9-])'\'', h, '\''($|[^0-9])'\'')), members), lacking) AS recorded,
                uniqExact(cityHash64(replaceRegexpAll(definition, '\''( TO INNER)? UUID \'\''[^\'\'']*\'\'''\'', '\'''\''))) AS definitions
              FROM inventory WHERE kind != '\''host'\'' AND NOT startsWith(database, '\''pulumi_'\'') GROUP BY kind, database, name),
            -- A view'\''s inner table goes by the name of its view.
            views AS (SELECT DISTINCT database AS owner, concat('\''.inner_id.'\'', uuid) AS inner_name, name AS view_name FROM inventory WHERE engine = '\''MaterializedView'\'')
          SELECT line FROM (
            WITH names -> arrayStringConcat(arraySort(names), '\'' and '\'') AS list, h -> replaceAll({refill:String}, '\''HOST'\'', h) AS refill,
              multiIf(kind = '\''database'\'', concat('\''The database '\'', database), kind = '\''function'\'', concat('\''The function '\'', name),
                view_name != '\'''\'', concat('\''The view '\'', database, '\''.'\'', view_name), concat('\''The table '\'', database, '\''.'\'', name)) AS subject
            SELECT replaceAll(multiIf(
              notEmpty(recorded), concat('\''fail '\'', subject, '\'' is missing on '\'', recorded[1], '\'', though Keeper lists that replica. If it is detached there, attach it. '\'', refill(recorded[1])),
              paths > 1, concat('\''fail '\'', subject, '\'' '\'', list(places), '\'', so they share no rows. Choose the host that has the wrong one, and copy what you need from it. '\'', refill('\''<host>'\'')),
              notEmpty(readonly), concat('\''fail '\'', subject, '\'' is read-only on '\'', list(readonly), '\''. Check Keeper. If that has lost the table, run SYSTEM RESTORE REPLICA for it on each.'\''),
              {replicas:UInt32} = 1, '\'''\'',
              its_engine LIKE '\''%MergeTree'\'' AND NOT is_replicated, concat('\''warn '\'', subject, '\'' is a plain '\'', its_engine, '\'', so its rows stay on the host that takes them: '\'',
                if({converts:Bool}, '\''set replicateTables to false for one update and then to true again'\'', '\''set replicateTables: true'\''),
                '\'' to convert it, and have whatever makes it use Replicated'\'', its_engine, '\''.'\''),
              notEmpty(with_rows), concat('\''warn '\'', subject, '\'' has the engine '\'', its_engine, '\'', so its rows on '\'', list(with_rows), '\'' are on no other host: copy them into a ReplicatedMergeTree table.'\''),
              notEmpty(lacking) AND NOT startsWith(name, '\''.inner'\''), concat('\''warn '\'', subject, '\'' is missing on '\'', list(lacking), '\'': create it there as '\'', holders[1], '\'' has it, or drop it.'\''),
              definitions > 1 AND NOT startsWith(name, '\''.inner'\''), concat('\''warn '\'', subject, '\'' is not defined alike on '\'', list(holders), '\'': compare SHOW CREATE on each, and alter the one that is wrong.'\''),
              '\'''\''), '\''\n'\'', '\'' '\'') AS line
            FROM objects LEFT JOIN views ON owner = database AND inner_name = name
            WHERE line != '\'''\''
          ) ORDER BY line;
          SELECT '\''end'\''
          '
          SQL_BACKUP_WARNINGS='/* backup-warnings.sql */ SELECT replaceAll(line, '\''\n'\'', '\'' '\'') FROM (
            SELECT concat('\''warn The named collection '\'', name, '\'' was made by SQL, so no backup holds it: declare it in namedCollections, or create it again before a restore.'\'') AS line
            FROM system.named_collections WHERE NOT has(splitByChar('\'' '\'', {collections:String}), name) AND NOT startsWith(name, '\''pulumi_'\'')
            UNION ALL
            -- Whoever may create a table can restore into it, or give it a disk in the bucket.
            SELECT concat('\''warn With an IAM role, or before version 24.8, '\'', arrayStringConcat(arraySort(groupUniqArray(coalesce(user_name, concat('\''the role '\'', role_name)))), '\'', '\''),
              '\'' can reach the backups: take away the rights to S3, BACKUP and CREATE TABLE from whom you do not trust with them.'\'')
            FROM system.grants
            WHERE NOT {private:Bool} AND NOT is_partial_revoke AND NOT match(ifNull(user_name, '\'''\''), '\''^(admin|default|clickhouse_operator|pulumi_.*)$'\'')
              AND toString(access_type) IN ('\''ALL'\'', '\''SOURCES'\'', '\''S3'\'', '\''READ'\'', '\''WRITE'\'', '\''BACKUP'\'', '\''CREATE'\'', '\''CREATE TABLE'\'')
            HAVING count() > 0
            UNION ALL SELECT '\''end'\'')
          '
          #!/bin/sh
          # Asks each host once for what it has, and compares the answers shard by shard. So the work grows with hosts times tables, and no faster.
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
          # It needs client.sh, and the setting FILTERED_USERS.

          # warn_about_filters HOST... adds a line to the file `warnings` for each row filter that hides nothing.
          warn_about_filters() {
            [ -n "$FILTERED_USERS" ] || return 0
            : >about-filters
            for host in "$@"; do
              sql "$host" "list the row filters of ${host%%.*}" "$SQL_IDLE_FILTERS" --param_users="$FILTERED_USERS"
              printf '%s\n' "$answer" | sed -n 's/^warn //p' >>about-filters
            done
            sort -u about-filters >>warnings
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


          # compare_shard PREFIX writes the files `faults` and `differences`.
          compare_shard() {
            : >shard.json
            : >faults
            for host in $(hosts | grep "^$1"); do
              if_stopped "Could not list the tables of $host in time. Check that it reaches Keeper, or raise timeout."
              inventory "$host" host.json || fail "Could not list the tables of $host: $(reason <errors)"
              cat host.json >>shard.json
              sql "$host" "compare $host with Keeper" "$SQL_ABSENT"
              [ "$answer" = ok ] || echo "$host lacks $answer, which Keeper has for its Replicated database. $(refill "$host")" >>faults
            done
            clickhouse local --format TabSeparatedRaw --param_structure="$(echo "$INVENTORY" | tr -d '\n')" --param_replicas="$REPLICAS" --param_converts="$CONVERTS" \
              --param_refill="$(refill HOST)" --query "$SQL_COMPARE" >verdict 2>errors </dev/null || : >verdict
            grep -qx end verdict || fail "Could not compare the hosts: $(reason <errors)"
            sed -n 's/^fail //p' verdict >>faults
            sed -n 's/^warn //p' verdict >differences
          }

          refill() { echo "To fill $1 anew from the other replicas, delete the claim $CLAIM_NAME-$1-0 and its pod, and give reconcileId a new value."; }

          compare_shards() {
            for first in $(hosts | grep -- '-0$'); do
              # DDL reaches the hosts one after the other, so a difference counts only if it lasts.
              for pause in ${PAUSES:-1 2 4 8 16} last; do
                compare_shard "${first%0}"
                [ -s faults ] || break
                [ "$pause" != last ] || { cat faults && fail "$(head -n 1 faults)"; }
                sleep "$pause"
              done
              cat differences >>warnings
            done
            echo 'Every replica has every replicated table.'
          }

          warn_about_backups() {
            for host in $(hosts); do
              sql "$host" "list the named collections and grants of $host" "$SQL_BACKUP_WARNINGS" --param_collections="$COLLECTIONS" --param_private="$IS_PRIVATE"
              printf '%s\n' "$answer" | sed -n 's/^warn //p' >>about-backups
            done
            sort -u about-backups >>warnings
          }

          main() {
            : >warnings
            [ "$KEEPER" = false ] || compare_shards
            [ "$BACKS_UP" = false ] || warn_about_backups
            # shellcheck disable=SC2046
            warn_about_filters $(hosts)
            update_warnings shown warnings
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: BACKS_UP
          value: "true"
        - name: CLAIM_NAME
          value: data
        - name: COLLECTIONS
          value: pulumi_cluster
        - name: CONVERTS
          value: "false"
        - name: FILTERED_USERS
        - name: HOST_PREFIX
          value: chi-analytics-cluster-
        - name: IS_PRIVATE
          value: "false"
        - name: KEEPER
          value: "true"
        - name: NAMESPACE
          value: observability
        - name: REPLICAS
          value: "2"
        - name: RERUN_ON_0
          value: fd50c9373baeeddb06079a71d5802e00
        - name: RERUN_ON_1
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: SECURE
          value: "false"
        - name: SHARDS
          value: "1"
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
        name: compare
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
