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
              #!/bin/sh
              # Deletes this cluster's backups that are too old, or dead. It goes by their names, which end in the cluster's id.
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


              # Without the cluster's own login, the AWS CLI would fall back to the node's.
              export HOME=/tmp AWS_DEFAULT_REGION="$REGION" AWS_EC2_METADATA_DISABLED=true

              if [ -n "$ADDRESSING" ]; then
                export AWS_CONFIG_FILE=/tmp/aws.ini
                printf '[default]\ns3 =\n  addressing_style = %s\n' "${ADDRESSING%Hosted}" >"$AWS_CONFIG_FILE"
              fi
              [ -z "${PULUMI_S3_CA:-}" ] || export AWS_CA_BUNDLE="$PULUMI_S3_CA"

              store() { aws ${ENDPOINT:+--endpoint-url "$ENDPOINT"} "$@" 2>errors </dev/null || fail "Pruning failed: $(reason <errors)"; }

              # list FILE PREFIX QUERY [ARGUMENT...] writes what the store has under a prefix. Where that is nothing, the AWS CLI prints None.
              list() {
                list_file=$1 list_prefix=$2
                shift 2
                store s3api list-objects-v2 --bucket "$BUCKET" --prefix "$list_prefix" --output text --query "$@" >"$list_file"
                grep -q . "$list_file" || fail "Pruning failed: the store's list of $list_prefix is empty."
              }

              # remove NAME WHY. Once .backup is gone the backup no longer counts, however far the rest gets.
              remove() {
                store s3 rm --quiet "s3://$BUCKET/$PREFIX/$1/.backup"
                store s3 rm --quiet --recursive "s3://$BUCKET/$PREFIX/$1/"
                echo "Deleted $1, which $2."
              }

              has_mark() { grep -qxF "$PREFIX/$name/$1" marks; }

              main() {
                list folders "$PREFIX/" 'CommonPrefixes[].[Prefix]' --delimiter /
                sed -n "s|^$PREFIX/\([0-9]\{14\}-$ID\)/\$|\1|p" folders | sort -r >ours
                oldest=$(date -u -d "@$(($(date +%s) - DAYS * 86400))" +%Y%m%d%H%M%S)

                # The newest come first. So each backup is met, and deleted, before the full one that it builds on.
                whole=0 is_newest=true
                : >needed
                while read -r name; do
                  list marks "$PREFIX/$name/" 'Contents[].[Key]' --delimiter /
                  if ! has_mark .backup; then
                    # One that is newer than every complete backup may still be running.
                    if [ "$is_newest" = false ]; then
                      remove "$name" 'never finished'
                      continue
                    fi
                  elif [ "$is_newest" = true ] && has_mark .partial; then
                    echo "Nothing is pruned, as the latest backup may lack a table."
                    return
                  else
                    is_newest=false
                    if [ "$KEEP_LAST" -gt 0 ] && [ "$whole" -ge "$KEEP_LAST" ] && [ "${name%-*}" -le "$oldest" ] && ! grep -qxF "$name" needed; then
                      remove "$name" 'is past its retention'
                      continue
                    fi
                    has_mark .partial || whole=$((whole + 1))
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
              value: fec20559
            - name: KEEP_LAST
              value: "3"
            - name: PREFIX
              value: backups/observability/analytics
            - name: REGION
              value: us-east-2
            - name: PULUMI_S3_ROLE
              value: arn:aws:iam::123456789012:role/analytics-role-3CGO2UM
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
              : "${CLUSTER?is not set}"
              : "${DATABASES?is not set}"
              : "${NOT_DATABASES:?is not set}"
              : "${REPLICAS:?is not set}"
              : "${ID:?is not set}"
              : "${SERIES:?is not set}"
              : "${FULL_EVERY:?is not set}"
              : "${PAUSES?is not set}"
              : "${MAY_BE_EMPTY:?is not set}"
              : "${REMEDY?is not set}"
              SQL_COUNT_ROWS='/* count-rows.sql */ SELECT ifNull(sum(total_rows), 0) FROM ALL_TABLES
              WHERE NOT has(splitByChar('\'' '\'', {left_out:String}), database) AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', {databases:String}), database))
              '
              SQL_TRANSFER_STATUS='/* transfer-status.sql */ -- A server forgets its backups and restores when it restarts.
              SELECT if(count() = 0, '\''LOST'\'', any(concat(toString(status), '\'' '\'', error))) FROM system.backups WHERE id = {id:String}
              '
              SQL_READ_STATE='/* read-state.sql */ -- A file that was cut off as it was written counts as new, which is always safe.
              SELECT if((trimBoth(replaceAll(file('\''.pulumi/state.txt'\'', '\''whole'\''), '\''\n'\'', '\'''\'')) AS state) IN ('\''whole'\'', '\''removed'\'', '\''returned'\''), state, '\''new'\'')
              '
              SQL_WRITE_STATE='/* write-state.sql */ INSERT INTO FUNCTION file('\''.pulumi/state.txt'\'', '\''RawBLOB'\'', '\''state String'\'') SETTINGS engine_file_truncate_on_insert = 1 SELECT {state:String};
              SELECT '\''ok'\''
              '
              SQL_LAG='/* lag.sql */ -- A replica that is written to always has some new parts to fetch, so only older ones count.
              SELECT if((SELECT count() FROM system.replicas WHERE is_readonly) + (SELECT count() FROM system.replication_queue
                WHERE type IN ('\''GET_PART'\'', '\''ATTACH_PART'\'', '\''REPLACE_RANGE'\'') AND create_time <= now() - {seconds:UInt32}) = 0, '\''ok'\'', '\''behind'\'')
              '
              SQL_DETACHED='/* detached.sql */ -- The name is encoded as in a URL, so that it is safe to print and to pass on.
              SELECT if(count() = 0, '\''none'\'', min(encodeURLComponent(concat(database, '\''.'\'', table)))) FROM system.detached_tables
              WHERE NOT is_permanently AND database != '\''system'\'' AND ({databases:String} = '\'''\'' OR has(splitByChar('\'' '\'', {databases:String}), database))
              '
              SQL_RUNNING_BACKUPS='/* running-backups.sql */ SELECT count() FROM system.backups WHERE status = '\''CREATING_BACKUP'\''
              '
              SQL_WRITE_MARK='/* write-mark.sql */ INSERT INTO FUNCTION s3({url:String}, '\''TSV'\'', '\''text String'\'') SELECT {text:String};
              SELECT '\''ok'\''
              '
              SQL_LAST_FULL='/* last-full.sql */ SELECT if(count() = 0, '\''none'\'', max(name)) FROM (-- The complete backups at {url}, each with the full one that it builds on. For a full one, that is itself.
              -- ClickHouse writes .backup last, so only a complete backup has it.
              SELECT extract(_path, '\''/([0-9]{14}-[a-z0-9]+)/[^/]+$'\'') AS name, coalesce(nullIf(max(extract(_file, '\''^[.]base-([0-9]{14}-[a-z0-9]+)$'\'')), '\'''\''), name) AS base
              FROM s3(concat({url:String}, '\''/*/.ba*'\''), '\''One'\'') GROUP BY name HAVING name != '\'''\'' AND countIf(_file = '\''.backup'\'') > 0
              )
              WHERE name = base AND endsWith(name, concat('\''-'\'', {id:String})) AND name > toString(toYYYYMMDDhhmmss(now() - {seconds:UInt32}, '\''UTC'\''))
              '
              #!/bin/sh
              # Takes one backup. Each try has a new name, as one that was tried once cannot be used again.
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

              # shellcheck shell=sh disable=SC2154
              # What backup and restore share. The server does the work, with its own login to the store. It needs client.sh and the settings lib.Transfer.

              # on_cluster prints the clause without which a backup would succeed, and hold one shard.
              on_cluster() { [ -z "$CLUSTER" ] || printf " ON CLUSTER '%s'" "$CLUSTER"; }

              # on_all_hosts SQL prints the statement with ALL_TABLES as the tables of every host.
              on_all_hosts() {
                if [ -z "$CLUSTER" ]; then fill "$1" ALL_TABLES system.tables; else fill "$1" ALL_TABLES "clusterAllReplicas('$CLUSTER', system.tables)"; fi
              }

              # count_rows DATABASES [1] leaves in $answer the rows that those databases hold on all hosts. With none, it counts all of the user's.
              # With 1, it passes over hosts that do not answer.
              count_rows() {
                sql "$HOST" 'count the rows' "$(on_all_hosts "$SQL_COUNT_ROWS")" --param_databases="$1" --param_left_out="$NOT_DATABASES" --skip_unavailable_shards="${2:-0}"
              }

              # each FORMAT NAMES joins the names, each in that format, with commas.
              each() {
                # shellcheck disable=SC2059,SC2086
                printf "$1, " $2 | sed 's/, $//'
              }

              # The tables through which ClickHouse backs up functions, and the users and the like that were made by SQL.
              # shellcheck disable=SC2034
              MADE_BY_SQL="$(each 'TABLE system.%s' 'functions users roles row_policies quotas settings_profiles'),"

              # scope prints what follows BACKUP or RESTORE. Those statements take no query parameters.
              scope() {
                if [ -n "$DATABASES" ]; then each "DATABASE \`%s\`" "$DATABASES"; else printf 'ALL EXCEPT DATABASES %s' "$(each "\`%s\`" "$NOT_DATABASES")"; fi
                on_cluster
              }

              # await WHAT ID waits for a backup or restore that runs in the server.
              await() {
                if_stopped "The $1 did not finish in time, and goes on in the server. Raise timeout, and run pulumi up."
                unanswered=0 polls=0
                while :; do
                  if ask "$HOST" "$SQL_TRANSFER_STATUS" --param_id="$2"; then
                    unanswered=0
                    case $answer in
                    BACKUP_CREATED* | RESTORED*) return ;;
                    CREATING_BACKUP* | RESTORING*) ;;
                    LOST) fail "The $1 was lost, as its server restarted." ;;
                    *) fail "The $1 failed: $(printf '%s\n' "$answer" | reason)" ;;
                    esac
                  else
                    [ $((unanswered += 1)) -lt 60 ] || fail "The server stopped answering during the $1: $(reason <errors)"
                  fi
                  # A small one ends within seconds, so the first looks come sooner.
                  if [ $((polls += 1)) -le 30 ] && [ "$unanswered" = 0 ]; then sleep 0.2; else sleep 1; fi
                done
              }

              # shellcheck shell=sh disable=SC2034
              # A file on each host's volume says whether it belongs behind the Service: see docs/internals.md. It needs client.sh.

              # read_state HOST leaves whole, new, removed or returned in $answer. It fails if the host does not answer.
              read_state() { ask "$1" "$SQL_READ_STATE"; }

              # write_state HOST STATE
              write_state() { sql "$1" "mark $1 as $2" "$SQL_WRITE_STATE" --param_state="$2"; }

              # shellcheck shell=sh disable=SC2034,SC2154
              # Finds the hosts that a backup can be taken from. ClickHouse takes it from all replicas, or from the one with the same number in every shard.

              # look_at HOST leaves ok, behind or away in $answer. A host that is still being filled counts as away.
              look_at() {
                if_stopped "$1 did not answer in time. Check that the servers answer, or raise timeout."
                if ! read_state "$1"; then
                  why="$1 does not answer: $(reason <errors)" answer=away
                  return
                fi
                answering="$answering $1"
                if [ "$answer" != whole ]; then
                  why="$1 is not filled. Run pulumi up with a new reconcileId." answer=away
                  return
                fi
                sql "$1" "ask $1 how far behind it is" "$SQL_LAG" --param_seconds="${LAG:-60}"
              }

              # choose_replicas leaves the hosts that answer in $answering. If one is away, it sets $HOST, $settings and $lacks for a backup of one replica.
              choose_replicas() {
                answering=$HOST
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
                [ -n "$why" ] || return 0
                [ -n "$fit" ] || fail "No replica is up and has caught up in every shard, so a backup would lack rows. $why"
                echo "$why"
                HOST=${prefix}0-$fit settings=", replica_num = $((fit + 1))" lacks="the unreplicated tables of all but replica $fit"
              }

              # find_detached_tables sets $lacks if a table is detached until its server restarts. ClickHouse leaves it out in silence.
              find_detached_tables() {
                case $SERIES in 24.[3-7]) return ;; esac
                for host in $answering; do
                  sql "$host" "list the detached tables of $host" "$SQL_DETACHED" --param_databases="$DATABASES"
                  [ "$answer" = none ] || lacks=${lacks:-"$answer, which is detached on $host"}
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

              # mark FILE TEXT writes a file of ours into the backup's folder. All are written first, so a complete backup has them.
              mark() { sql "$HOST" 'write to the bucket' "$SQL_WRITE_MARK" --param_url="$URL/$name/$1" --param_text="$2" ${NO_HIVE:+"$NO_HIVE"}; }

              # build_on_last_full adds to $settings what makes the backup hold only what the last full one lacks, if that is young enough.
              build_on_last_full() {
                sql "$HOST" 'list the backups' "$SQL_LAST_FULL" --param_url="$URL" --param_id="$ID" --param_seconds="$FULL_EVERY" ${NO_HIVE:+"$NO_HIVE"}
                [ "$answer" != none ] || return 0
                base=$answer
                # The name is in the key, so that pruning needs only a listing.
                mark ".base-$base" "$base"
                settings="$settings, base_backup = S3('$URL/$base')"
                echo "It builds on $base."
              }

              back_up() {
                settings='' lacks=''
                choose_replicas
                wait_for_other_backups
                count_rows "$DATABASES" ${lacks:+1}
                if [ "$answer" = 0 ] && [ "$MAY_BE_EMPTY" = true ]; then
                  echo "There is nothing to back up yet."
                  return
                fi
                [ "$answer" != 0 ] || fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row."
                find_detached_tables

                name=$(date -u +%Y%m%d%H%M%S)-$ID
                # ClickHouse would restore onto another number of shards with no error, and with rows missing or repeated. So the restore Job reads this.
                mark .shards "$SHARDS"
                [ -z "$lacks" ] || { echo "Backup $name may lack $lacks, so nothing is pruned after it." && mark .partial "$lacks"; }
                [ "$FULL_EVERY" = 0 ] || build_on_last_full
                sql "$HOST" 'start the backup' "BACKUP $MADE_BY_SQL $(scope) TO S3('$URL/$name') SETTINGS id = '$name'$settings ASYNC"
                await backup "$name"
                echo "Backup $name is complete."
              }

              main() {
                for pause in $PAUSES last; do
                  # In the background, a failure ends only this try, and `set -e` still holds inside it.
                  back_up &
                  ! wait $! || return 0
                  # Waiting brings neither rows nor a database that is missing (Code 81).
                  [ "$pause" != last ] && ! grep -q 'would be empty\|Code: 81\b' /dev/termination-log || exit 1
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
              value: fec20559
            - name: MAY_BE_EMPTY
              value: "false"
            - name: NOT_DATABASES
              value: system information_schema INFORMATION_SCHEMA pulumi_internal
            - name: PAUSES
              value: 20 120 600 1800
            - name: REMEDY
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
