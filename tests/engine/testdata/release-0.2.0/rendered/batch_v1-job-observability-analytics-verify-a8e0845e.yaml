apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 8afe84db8f052ff71e84a120824746ec
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-verify-a8e0845e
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
          : "${SERVICE:?is not set}"
          : "${CLUSTER:?is not set}"
          : "${SERIES:?is not set}"
          : "${KEEPER:?is not set}"
          : "${SECURE:?is not set}"
          : "${PAUSED:?is not set}"
          : "${SIZE:?is not set}"
          : "${BUCKET_DISK?is not set}"
          : "${BACKUP_URL?is not set}"
          : "${CONFIG_DIGEST:?is not set}"
          : "${USERS_DIGEST:?is not set}"
          : "${NUMBERS?is not set}"
          SQL_PUT='/* put.sql */ INSERT INTO FUNCTION s3({url:String}, NOSIGN, '\''RawBLOB'\'', '\''body String'\'') SETTINGS s3_truncate_on_insert = 1, s3_disable_checksum = 1, s3_max_unexpected_write_error_retries = 1
          SELECT file({file:String})
          '
          SQL_HINT_SYNC='/* hint-sync.sql */ -- The pod with a new annotation. It keeps its resourceVersion, so that it overwrites no other change.
          SELECT jsonMergePatch(body, concat('\''{"metadata": {"annotations": {"kubernetes-clickhouse/synced-at": "'\'', toString(now64()), '\''"}}}'\'')) FROM reply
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
          SQL_NO_PODS='/* no-pods.sql */ SELECT if(JSONHas(body, '\''items'\'') AND JSONLength(body, '\''items'\'') = 0, '\''ok'\'', '\''running'\'') FROM reply
          '
          SQL_VOLUMES='/* volumes.sql */ -- Whether the hosts'\'' claims have the size asked for: ok, missing, growing or refused. Then the name, request, capacity and class of one that has not.
          SELECT multiIf(count() != {shards:UInt32} * {replicas:UInt32}, '\''missing'\'', countIf(is_small) = 0, '\''ok'\'', countIf(is_small AND NOT is_accepted) = 0, '\''growing'\'', '\''refused'\''),
            argMinIf(concat(name, '\'' '\'', request, '\'' '\'', capacity, '\'' '\'', class), is_accepted, is_small)
          FROM (
            SELECT JSONExtractString(item, '\''metadata'\'', '\''name'\'') AS name, JSONExtractString(item, '\''spec'\'', '\''storageClassName'\'') AS class,
              JSONExtractString(item, '\''spec'\'', '\''resources'\'', '\''requests'\'', '\''storage'\'') AS request, JSONExtractString(item, '\''status'\'', '\''capacity'\'', '\''storage'\'') AS capacity,
              -- parseReadableSize is newer than the oldest server.
              arrayMap(size -> toFloat64OrZero(extract(size, '\''^[0-9.]+(?:e[0-9]+)?'\'')) * transform(extract(size, '\''[A-Za-z]*$'\''),
                ['\''k'\'', '\''M'\'', '\''G'\'', '\''T'\'', '\''P'\'', '\''E'\'', '\''Ki'\'', '\''Mi'\'', '\''Gi'\'', '\''Ti'\'', '\''Pi'\'', '\''Ei'\''],
                [1e3, 1e6, 1e9, 1e12, 1e15, 1e18, exp2(10), exp2(20), exp2(30), exp2(40), exp2(50), exp2(60)], 1.), [{size:String}, request, capacity]) AS bytes,
              bytes[2] >= bytes[1] AS is_accepted, capacity != '\'''\'' AND bytes[3] < bytes[1] AS is_small
            FROM items
            WHERE has(arrayMap(host -> concat({prefix:String}, toString(intDiv(host, {replicas:UInt32})), '\''-'\'', toString(host % {replicas:UInt32}), '\''-0'\''),
              range({shards:UInt32} * {replicas:UInt32})), name)
          )
          '
          SQL_CONFIGURATION='/* configuration.sql */ -- A server shows the new macros even if the rest of a reload has failed. Asking for a reload brings that error out.
          SYSTEM RELOAD CONFIG;
          SELECT multiIf(
            NOT startsWith(version(), concat({series:String}, '\''.'\'')), concat('\''runs ClickHouse '\'', version()),
            toString(getSetting('\''log_comment'\'')) != {users:String}, '\''has not loaded the new users'\'',
            countIf(substitution = {config:String}) = 0, '\''has not loaded the new configuration'\'',
            '\''ok'\'')
          FROM system.macros
          '
          SQL_KEEPER='/* keeper.sql */ -- Each server makes the folder of its DDL queue. Without that setting, the query would retry for minutes.
          SELECT if(count() > 0, '\''ok'\'', '\''finds nothing in Keeper'\'') FROM system.zookeeper WHERE path = '\''/'\'' SETTINGS insert_keeper_max_retries = 0
          '
          SQL_NUMBERS='/* numbers.sql */ -- These tables show the values in effect. From 26.2 the first shows those in the files, so there only the pod'\''s digest proves the restart.
          -- A server may lower a value that it can change as it runs, so those are left out.
          WITH splitByChar('\'' '\'', {numbers:String}) AS wanted
          SELECT if(count() = 0, '\''ok'\'', concat('\''still has its old '\'', any(path)))
          FROM (
            SELECT name AS path, value, type FROM system.server_settings WHERE toString(changeable_without_restart) = '\''No'\''
            UNION ALL
            SELECT concat('\''merge_tree/'\'', name), value, type FROM system.merge_tree_settings
          )
          WHERE match(type, '\''^(U?Int[0-9]+|Seconds|Milliseconds)$'\'') AND arrayExists(pair -> startsWith(pair, concat(path, '\''='\'')) AND pair != concat(path, '\''='\'', value), wanted)
          '
          SQL_PEERS='/* peers.sql */ SELECT if(count() = {hosts:UInt32}, '\''ok'\'', concat('\''sees '\'', toString(count()), '\'' of '\'', toString({hosts:UInt32}), '\'' hosts'\''))
          FROM clusterAllReplicas({cluster:String}, system.one) SETTINGS skip_unavailable_shards = 0
          '
          SQL_REPLICAS='/* replicas.sql */ SELECT if(count() = 0, '\''ok'\'', concat('\''has a read-only replicated table, '\'', any(concat(database, '\''.'\'', table)),
            '\''. If Keeper has lost it, run SYSTEM RESTORE REPLICA for it on each host, and then pulumi up'\'')) FROM system.replicas WHERE is_readonly
          '
          SQL_WRITE_DISK='/* write-disk.sql */ -- A temporary table goes with its session, and is in no backup. The setting of a table cannot be a query parameter, so the script fills in the disk.
          CREATE TEMPORARY TABLE pulumi_check (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS disk = '\''DISK'\'';
          INSERT INTO pulumi_check SELECT 1;
          SELECT if(sum(n) = 1, '\''ok'\'', '\''does not read back what it wrote'\'') FROM pulumi_check;
          DROP TEMPORARY TABLE pulumi_check
          '
          SQL_WRITE_OBJECT='/* write-object.sql */ -- A plain INSERT starts with a HEAD request, whose refusal has no reason in it.
          INSERT INTO FUNCTION s3({url:String}, '\''TSV'\'', '\''n UInt8'\'') SETTINGS s3_truncate_on_insert = 1 SELECT 1;
          SELECT '\''ok'\''
          '
          SQL_DELETE_OBJECT='/* delete-object.sql */ -- Truncating is the only way that SQL has to delete an object.
          CREATE TEMPORARY TABLE pulumi_object (n UInt8) ENGINE = S3({url:String}, '\''TSV'\'');
          TRUNCATE TABLE pulumi_object;
          DROP TEMPORARY TABLE pulumi_object;
          SELECT '\''ok'\''
          '
          #!/bin/sh
          # Waits until the operator has completed this revision, and then until every host has it in effect.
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

          # shellcheck shell=sh
          # Needs kubernetes.sh and put.sh.

          # hurry HOST has kubelet deliver that host's files now, by changing an annotation of its pod. Kubelet would otherwise take a minute or more.
          # Nothing depends on it, so a failure is ignored.
          hurry() {
            hurried=/api/v1/namespaces/$NAMESPACE/pods/${1%%.*}-0
            ! api "$hurried" "$SQL_HINT_SYNC" >hint.json || put "$hurried" hint.json
          }

          # shellcheck shell=sh disable=SC2034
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

          # shellcheck shell=sh disable=SC2154
          # Waits until the pods are as this revision has them.

          # old_host prints the first host whose pod is missing or has an earlier template.
          old_host() {
            cut -f1,3 pods | sed -n 's/-0\t1$//p' >new-hosts
            hosts | grep -vxFf new-hosts | head -n 1
          }

          # The template has a digest of all that a server reads only when it starts. So a server in an earlier pod has that mounted, but not in effect.
          wait_for_new_pods() {
            until list_pods && [ -z "$(old_host)" ]; do
              fail_if_scaled_down
              ! time_is_up || list_pods || fail "The verify Job cannot read the Kubernetes API: $(api_failure)"
              ! time_is_up || fail "After $TIMEOUT s, $(old_host) has no pod of this revision. Give reconcileId a new value. $(obstacle)"
              report_wait "$(old_host) has no pod of this update yet."
              sleep 2
            done
          }

          wait_for_no_pods() {
            until [ "$(items "pods?$ours" "$SQL_NO_PODS")" = ok ]; do
              ! time_is_up || fail "After $TIMEOUT s, a server is still running."
              sleep 2
            done
          }

          # A server answers a little before its probe lets it into the Service.
          wait_for_ready_pods() {
            until list_pods && [ "$(cut -f1,4 pods | sed -n 's/-0\t1$//p' | grep -cxF "$(hosts)")" -eq $((SHARDS * REPLICAS)) ]; do
              ! time_is_up || fail "After $TIMEOUT s, a server is not ready. $(obstacle)"
              report_wait 'A server is not ready yet.'
              sleep 1
            done
          }

          # shellcheck shell=sh disable=SC2154
          # Waits until every host's volume has the size asked for. The operator only logs a resize that Kubernetes turns down.

          wait_for_volumes() {
            while :; do
              items "persistentvolumeclaims?$ours" "$SQL_VOLUMES" --param_size="$SIZE" --param_prefix="$CLAIM_NAME-$HOST_PREFIX" \
                --param_shards="$SHARDS" --param_replicas="$REPLICAS" >claim || : >claim
              read -r verdict name request capacity class <claim || verdict=
              case $verdict in
              ok) return ;;
              refused)
                fail "storage.size: storage class \"$class\" did not grow $name from $request to $SIZE." \
                  "Set allowVolumeExpansion on the class and give reconcileId a new value," \
                  "or go back with allowChanges: [\"storage.size:$SIZE->$request\"]."
                ;;
              growing)
                ! time_is_up || fail "storage.size: after $TIMEOUT s, storage class \"$class\" has not grown $name from $capacity to $SIZE." \
                  "If its driver resizes only on a mount, delete the pod. $(latest_warning '!=')"
                progress "$name is growing."
                ;;
              missing) ! time_is_up || fail "After $TIMEOUT s, a host has no claim for its volume. Give reconcileId a new value." ;;
              *) ! time_is_up || fail "The verify Job cannot read the Kubernetes API: $(api_failure)" ;;
              esac
              sleep 2
            done
          }

          # shellcheck shell=sh disable=SC2154
          # Logs in to each host. A running server gets new files late, so most checks wait.

          # expect HOST FAILURE SQL [ARGUMENT...] succeeds if SQL answers ok. Otherwise $problem is its answer, or FAILURE and why it had none.
          expect() {
            expect_host=$1 failure=$2
            shift 2
            if_stopped "$expect_host $failure in time."
            if ask "$expect_host" "$@"; then problem=$answer; else problem="$failure: $(reason <errors)"; fi
            [ "$problem" = ok ]
          }

          has_configuration() {
            expect "$1" 'does not answer with its configuration loaded' "$SQL_CONFIGURATION" \
              --param_series="$SERIES" --param_users="$USERS_DIGEST" --param_config="$CONFIG_DIGEST"
          }

          host_is_well() {
            if ! has_configuration "$1"; then
              # A reload also fails if the server has never reached Keeper, with an error that does not say so.
              first_problem=$problem
              [ "$KEEPER" = true ] && ask "$1" 'SELECT 1' && ! expect "$1" 'cannot reach Keeper' "$SQL_KEEPER" || problem=$first_problem
              return 1
            fi
            if [ -n "$NUMBERS" ] && ! expect "$1" 'cannot list its settings' "$SQL_NUMBERS" --param_numbers="$NUMBERS"; then
              # Waiting would not help, as only a restart reads these.
              [ "${problem#still has}" = "$problem" ] || fail "$1 $(echo "$problem" | reason), as it started before the new files reached it. Delete its pod, and run pulumi up."
              return 1
            fi
            [ $((SHARDS * REPLICAS)) -eq 1 ] ||
              expect "$1" 'cannot query the other hosts' "$SQL_PEERS" --param_cluster="$CLUSTER" --param_hosts=$((SHARDS * REPLICAS)) || return
            [ "$KEEPER" = false ] || expect "$1" 'cannot reach Keeper' "$SQL_KEEPER" || return
            expect "$1" 'cannot list its replicated tables' "$SQL_REPLICAS"
          }

          # wait_for HOST CHECK
          wait_for() {
            asked=0
            until "$2" "$1"; do
              ! time_is_up || fail "After $TIMEOUT s, $1 $problem. $(obstacle)"
              [ $((asked % 10)) -ne 0 ] || [ "$1" = "$SERVICE" ] || hurry "$1"
              [ $((asked += 1)) -lt 3 ] || report_wait "$1 $problem."
              fail_on_crash
              # Files that were hurried arrive within about two seconds.
              if [ "$asked" -lt 5 ]; then sleep 0.2; else sleep 1; fi
            done
            echo "$1 answers."
          }

          # write_to_store HOST PURPOSE ACTION SQL [ARGUMENT...]
          write_to_store() {
            store_host=$1 purpose=$2 action=$3
            shift 3
            ! expect "$store_host" "cannot $action the place for $purpose" "$@" ${NO_HIVE:+"$NO_HIVE"} || return 0
            problem="cannot use the bucket. $(store_problem "$purpose" "$action" \
              'A server reads them only when it starts. Once the Secret is right, give objectStore.auth.secretRef.revision a new value.')"
            return 1
          }

          write_disk() { fill "$SQL_WRITE_DISK" DISK "$1"; }

          can_write() {
            expect "$1" 'cannot write to its volume' "$(write_disk default)" || return
            [ -z "$BUCKET_DISK" ] || write_to_store "$1" storage 'write to' "$(write_disk "$BUCKET_DISK")" || return
            [ -n "$BACKUP_URL" ] || return 0
            # With a fixed key, the next run removes what a killed one has left.
            write_to_store "$1" backup 'write to' "$SQL_WRITE_OBJECT" --param_url="$BACKUP_URL/.verify/$1" &&
              write_to_store "$1" backup 'delete from' "$SQL_DELETE_OBJECT" --param_url="$BACKUP_URL/.verify/$1"
          }

          # A server that answers and cannot write does not mend itself, so this waits only for a passing fault.
          check_writes() {
            tries=0
            until can_write "$1"; do
              [ $((tries += 1)) -lt 3 ] || fail "$1 $problem"
              sleep 2
            done
          }


          main() {
            wait_for_operator
            if [ "$PAUSED" = true ]; then
              wait_for_no_pods
              return
            fi
            wait_for_new_pods
            # A full volume takes no write until it has grown.
            wait_for_volumes
            for host in $(hosts); do
              wait_for "$host" host_is_well
              check_writes "$host"
            done
            wait_for_ready_pods
            wait_for "$SERVICE" has_configuration
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: BACKUP_URL
          value: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
        - name: BUCKET_DISK
          value: s3_cache
        - name: CLAIM_NAME
          value: data
        - name: CLASS
          value: gp2
        - name: CLUSTER
          value: cluster
        - name: CONFIG_DIGEST
          value: b0ca6d1984784e2c666c6085ec8b266d
        - name: HOST_PREFIX
          value: chi-analytics-cluster-
        - name: KEEPER
          value: "true"
        - name: NAME
          value: analytics
        - name: NAMESPACE
          value: observability
        - name: NUMBERS
        - name: PAUSED
          value: "false"
        - name: POD_DIGEST
          value: 41ebdf470bc48498bd2c3894cca9756b
        - name: REPLICAS
          value: "2"
        - name: RERUN_ON_0
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: RERUN_ON_1
          value: analytics-bucket-preflight-55de508b
        - name: SECURE
          value: "false"
        - name: SERIES
          value: "25.8"
        - name: SERVICE
          value: clickhouse-analytics.observability.svc.cluster.local
        - name: SHARDS
          value: "1"
        - name: SIZE
          value: 100Gi
        - name: TASK_ID
          value: pulumi-dvtasqauozwkdi2flv543m4nw4
        - name: TIMEOUT
          value: "4560"
        - name: USERS_DIGEST
          value: 7cc15fea3b8840a61ffb34da35e298bd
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
        name: verify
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
