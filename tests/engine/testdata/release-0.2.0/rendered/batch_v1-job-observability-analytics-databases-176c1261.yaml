apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 7f0287431ec240b56c52cf2054a4d9fb
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-databases-176c1261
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
      automountServiceAccountToken: false
      containers:
      - command:
        - sh
        - -c
        - |
          : "${HOST_PREFIX:?is not set}"
          : "${SHARDS:?is not set}"
          : "${REPLICAS:?is not set}"
          : "${SECURE:?is not set}"
          : "${DATABASES_PATH:?is not set}"
          : "${DATABASES?is not set}"
          : "${COLLECTION:?is not set}"
          SQL_CREATE_ATOMIC='/* create-atomic.sql */ CREATE DATABASE IF NOT EXISTS {name:Identifier} ENGINE = Atomic;
          SELECT '\''ok'\''
          '
          SQL_CREATE_REPLICATED='/* create-replicated.sql */ CREATE DATABASE IF NOT EXISTS {name:Identifier} ENGINE = Replicated({path:String}, '\''{shard}'\'', '\''{replica}'\'') SETTINGS collection_name = '\''COLLECTION'\'';
          SELECT '\''ok'\''
          '
          SQL_LIST_DATABASES='/* list-databases.sql */ -- argument(text, n) is the text of a Replicated engine'\''s nth argument, and expand(text, uuid) fills in its macros as this host would.
          WITH (text, n) -> replaceRegexpAll(extractGroups(text,
              '\''(?:^|ENGINE = )Replicated\\w*\\(\'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'', \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\''(?:, \'\''((?:[^\'\''\\\\]|\\\\.)*)\'\'')?'\'')[n], '\''\\\\(.)'\'', '\''\\1'\'') AS argument,
            (SELECT groupArray((concat('\''{'\'', macro, '\''}'\''), substitution)) FROM system.macros) AS macros,
            (text, id) -> arrayFold((done, macro) -> replaceAll(done, macro.1, macro.2), macros, replaceAll(text, '\''{uuid}'\'', id)) AS expand

          SELECT concat(name, '\'':'\'', engine, '\'':'\'', replaceAll(argument(engine_full, 1), '\''{uuid}'\'', toString(uuid))) FROM system.databases
          '
          #!/bin/sh
          # Creates each database on each host. ON CLUSTER would need a Keeper, and would not say which host failed.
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


          # create HOST INPUT NAME ENGINE
          create() {
            if [ "$4" = Atomic ]; then
              sql "$1" "create $2 on $1" "$SQL_CREATE_ATOMIC" --param_name="$3"
            else
              # One that was restored or made by hand may be elsewhere in Keeper, and a second at our own path would share nothing with it.
              path=$(sed -n "s/^$3:Replicated://p" present-* | head -n 1 | grep . || echo "$DATABASES_PATH$3")
              sql "$1" "create $2 on $1" "$(fill "$SQL_CREATE_REPLICATED" COLLECTION "$COLLECTION")" --param_name="$3" --param_path="$path"
            fi
          }

          main() {
            for host in $(hosts); do
              sql "$host" "reach $host" "$SQL_LIST_DATABASES"
              printf '%s\n' "$answer" >"present-$host"
            done
            for host in $(hosts); do
              index=0
              for entry in $DATABASES; do
                database=${entry%:*} engine=${entry#*:} input="databases[$index]" index=$((index + 1))
                found=$(sed -n "s/^$database:\([^:]*\).*/\1/p" "present-$host")
                [ "${found:-$engine}" = "$engine" ] ||
                  fail "$input.engine: on $host this database is $found, and an engine cannot change. Set it back, or use a new database."
                [ -n "$found" ] || create "$host" "$input" "$database" "$engine"
              done
            done
            echo "Every host has the databases."
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: COLLECTION
          value: pulumi_cluster
        - name: DATABASES
          value: events:Replicated
        - name: DATABASES_PATH
          value: /clickhouse/analytics/databases/
        - name: HOST_PREFIX
          value: chi-analytics-cluster-
        - name: REPLICAS
          value: "2"
        - name: RERUN_ON_0
          value: c1299c6f73c52df2bdcdb1cb4351fe2e
        - name: SECURE
          value: "false"
        - name: SHARDS
          value: "1"
        - name: CLICKHOUSE_USER
          value: pulumi_jobs
        - name: CLICKHOUSE_PASSWORD
          valueFrom:
            secretKeyRef:
              key: jobsPassword
              name: analytics-clickhouse-internal
        image: clickhouse/clickhouse-server:25.8.2
        imagePullPolicy: IfNotPresent
        name: databases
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
      terminationGracePeriodSeconds: 1
