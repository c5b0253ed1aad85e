apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: ae0d5a1397b1f5fe036086482cca48ec
    pulumi.com/autonamed: "true"
    pulumi.com/skipAwait: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-preflight-2fad641d
  namespace: observability
spec:
  activeDeadlineSeconds: 300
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
          : "${SERIES:?is not set}"
          : "${CLUSTER_DOMAIN:?is not set}"
          : "${SETTING_NAMES?is not set}"
          : "${UNSEEN_FOLDERS?is not set}"
          : "${PROBE_URL?is not set}"
          : "${SECURE:?is not set}"
          : "${FILTERED_USERS?is not set}"
          : "${REHEARSAL_LOGIN?is not set}"
          with_own_settings() { "$@" --aggregate-functions-null-for-empty '0' --allow-experimental-analyzer '1' --allow-experimental-parallel-reading-from-replicas '0' --any-join-distinct-right-table-keys '0' --bool-false-representation 'false' --bool-true-representation 'true' --cast-keep-nullable '0' --compatibility '' --count-distinct-implementation 'uniqExact' --date-time-output-format 'simple' --empty-result-for-aggregation-by-empty-set '0' --enable-global-with-statement '1' --enable-positional-arguments '1' --engine-file-allow-create-multiple-files '0' --final '0' --group-by-use-nulls '0' --join-algorithm 'hash' --join-default-strictness 'ALL' --join-use-nulls '0' --max-memory-usage '1073741824' --max-query-size '16777216' --output-format-json-array-of-rows '0' --output-format-json-named-tuples-as-objects '1' --output-format-json-quote-64bit-floats '0' --output-format-json-quote-64bit-integers '0' --output-format-json-quote-decimals '0' --output-format-tsv-crlf-end-of-line '0' --prefer-column-name-to-alias '0' --s3-create-new-file-on-insert '0' --s3-throw-on-zero-files-match '0' --select-sequential-consistency '0' --short-circuit-function-evaluation 'enable' --splitby-max-substrings-includes-remaining-string '0' --transform-null-in '0'; }
          SQL_BAD_FILTER='/* bad-filter.sql */ -- ClickHouse loads a filter that does not parse, and then shows every row. It reads one expression with no alias, as it does for a constraint.
          -- The same in parentheses shows that the text does not reach into the statement around it.
          SELECT if(count() = 0, '\''ok'\'', any(concat(short_name, '\'' on '\'', database, '\''.'\'', table)))
          FROM system.row_policies
          WHERE storage = '\''users_xml'\'' AND has(splitByChar('\'' '\'', {users:String}), short_name) AND (
            isNull(formatQueryOrNull(concat('\''CREATE TABLE t (x Int, CONSTRAINT c CHECK '\'', ifNull(select_filter, '\'''\''), '\''\n, y Int) ENGINE = Null'\''))) OR
            isNull(formatQueryOrNull(concat('\''SELECT ('\'', ifNull(select_filter, '\'''\''), '\''\n)'\''))))
          '
          SQL_SPELLING='/* spelling.sql */ -- The version, then ok or the first name that is a setting of users or is close to a setting of the server.
          WITH (SELECT groupArray(name) FROM system.server_settings) AS known,
            arraySort(other -> editDistance(other, given), known)[1] AS nearest,
            given IN (SELECT name FROM system.settings WHERE NOT is_obsolete) AS per_user
          SELECT version(), if(count() = 0, '\''ok'\'', any(concat(given, if(per_user,
            '\'' is a setting of users, not of the server. Put it in profiles.'\'',
            concat('\'' is not a server setting. Did you mean '\'', nearest, '\''? If not, set it with a file in config.d.'\'')))))
          FROM (SELECT arrayJoin(splitByChar('\'' '\'', {names:String})) AS given)
          WHERE NOT has(known, given) AND (per_user OR editDistance(nearest, given) <= 2)
          '
          SQL_PROBE='/* probe.sql */ SELECT sum(length(body)) FROM url({url:String}, '\''RawBLOB'\'', '\''body String'\'')
          '
          SQL_READ_SETTINGS='/* read-settings.sql */ -- This returns no row. Reading the table is what makes the server parse these settings.
          SELECT name FROM system.replicated_merge_tree_settings WHERE value = name
          '
          SQL_WRITE_DISK='/* write-disk.sql */ -- A temporary table goes with its session, and is in no backup. The setting of a table cannot be a query parameter, so the script fills in the disk.
          CREATE TEMPORARY TABLE pulumi_check (n UInt8) ENGINE = MergeTree ORDER BY n SETTINGS disk = '\''DISK'\'';
          INSERT INTO pulumi_check SELECT 1;
          SELECT if(sum(n) = 1, '\''ok'\'', '\''does not read back what it wrote'\'') FROM pulumi_check;
          DROP TEMPORARY TABLE pulumi_check
          '
          # Starts a real server with the new configuration, in the new image, away from the cluster's volumes, Keeper and objects.
          # /files has that configuration. /live has the users that the servers have now, if there are servers.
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

          tls=/etc/clickhouse-tls
          CA=$(cat "$tls/ca.crt" 2>/dev/null || true) CHAIN=$(cat "$tls/tls.crt" 2>/dev/null || true)
          # shellcheck disable=SC2154
          # Before an upgrade, the plugin runs a copy of this Job with REHEARSAL_LOGIN, which is the hash of a password that only the plugin knows.

          # serve_rehearsal hands the scratch server to the plugin, which sends it the cluster's definitions and then deletes the Job.
          # The server's log may quote a definition, so nothing of it is printed.
          serve_rehearsal() {
            if_stopped 'The rehearsal did not finish in time. Raise timeout.'
            sed -i "s|_hex>[0-9a-f]\{64\}<|_hex>$REHEARSAL_LOGIN<|" "$config/users.d/~login.xml"
            # This only saves the time that the server takes to notice. It fails if the server was quicker.
            scratch --query 'SYSTEM RELOAD USERS' || true
            wait "$server" || true
            fail 'The server of the rehearsal has stopped.'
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

          # Checks the input clusterDomain. It needs the setting CLUSTER_DOMAIN.

          # has_services DOMAIN says whether DNS has the Service that every Kubernetes cluster has under that domain.
          # The last dot keeps the resolver from trying the name inside other domains. An image has getent, or nslookup, or both.
          has_services() {
            getent hosts "kubernetes.default.svc.$1." >/dev/null 2>&1 || nslookup "kubernetes.default.svc.$1." 2>/dev/null | grep -q '^Name:'
          }

          # check_domain fails only if it is sure. Kubelet writes the cluster's own domain into resolv.conf, but DNS may serve others too.
          check_domain() {
            own_domain=$(sed -n 's/^search [^ ]* svc\.\([^ ]*[^ .]\).*/\1/p' /etc/resolv.conf 2>/dev/null) || return 0
            [ -n "$own_domain" ] && [ "$own_domain" != "$CLUSTER_DOMAIN" ] || return 0
            if_stopped 'clusterDomain: DNS did not answer in time. Check that pods of this namespace can reach it.'
            for _ in 1 2 3; do
              ! has_services "$CLUSTER_DOMAIN" || return 0
              sleep 1
            done
            # If this fails too, the fault is not in the input: this pod has no DNS, or no program to ask it with.
            has_services "$own_domain" || return 0
            fail "clusterDomain: no Service resolves under it, as the domain of this Kubernetes cluster is $own_domain. Set clusterDomain: $own_domain."
          }

          # Runs a real server in the Job's own pod, whose data and configuration folders are empty scratch volumes. It needs client.sh.
          config=/etc/clickhouse-server
          scratch_password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
          scratch_secure=false

          # scratch ARGUMENT... is `client` for that server.
          scratch() (
            export CLICKHOUSE_USER=pulumi_jobs CLICKHOUSE_PASSWORD="$scratch_password"
            SECURE=$scratch_secure client 127.0.0.1 "$@" </dev/null
          )

          # start_server succeeds once the server answers a login. If it never will, the file `errors` says why.
          # Its log may quote a secret, so it goes to the file `server.log` and not to the Job's.
          start_server() {
            if_stopped 'The scratch server did not answer in time. Raise timeout.'
            # Files are merged in the order of their names, and no other name starts with a tilde.
            echo "<clickhouse><users><pulumi_jobs><password_sha256_hex>$(printf %s "$scratch_password" | sha256sum | cut -c1-64)</password_sha256_hex>
              <networks replace=\"1\"><ip>127.0.0.0/8</ip></networks></pulumi_jobs></users></clickhouse>" >"$config/users.d/~login.xml"
            : >server.log
            CLICKHOUSE_WATCHDOG_ENABLE=0 clickhouse-server --config-file "$config/config.xml" -- --logger.console=1 >server.log 2>&1 </dev/null &
            server=$!
            while sleep 0.3; do
              has_opened_ports=$(grep -ac 'Ready for connections' server.log || true)
              [ "$(scratch --query 'SELECT 1')" != 1 ] || return 0
              if ! kill -0 "$server" 2>/dev/null; then
                cp server.log errors
                return 1
              fi
              if [ "$has_opened_ports" != 0 ] || ! grep -q 'Connection refused\|Connection reset\|SOCKET_TIMEOUT\|ATTEMPT_TO_READ_AFTER_EOF' errors; then
                # A port that could not be opened has its reason in the log.
                ! grep -q 'Connection refused' errors || grep -a 'Listen .* failed' server.log >>errors || true
                stop_server
                return 1
              fi
            done
          }

          stop_server() {
            kill -KILL "$server" 2>/dev/null || true
            wait "$server" 2>/dev/null || true
          }

          # copy_prefixes FOLDER takes the one setting of a server's configuration that bears on which users load.
          copy_prefixes() {
            prefixes=$(cat "$1"/*.xml 2>/dev/null | sed -n 's/.*\(<custom_settings_prefixes>[^<]*<\/custom_settings_prefixes>\).*/\1/p' | tail -n 1)
            echo "<clickhouse>$prefixes</clickhouse>" >"$config/config.d/prefixes.xml"
          }

          # shellcheck disable=SC2154
          # It needs server.sh, and the setting FILTERED_USERS.

          # check_filters fails if the scratch server has loaded a row filter that does not parse.
          check_filters() {
            [ -n "$FILTERED_USERS" ] || return 0
            bad=$(scratch --param_users="$FILTERED_USERS" --query "$SQL_BAD_FILTER") && [ -n "$bad" ] || fail "Could not check rowFilters: $(reason <errors)"
            [ "$HIDE_DETAILS" = false ] || [ "$bad" = ok ] || bad='a user'
            [ "$bad" = ok ] || fail "rowFilters: the filter of $bad does not parse, so ClickHouse would show every row. Write one condition, as it would follow WHERE."
          }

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


          # The image must hold the release that the inputs name. A server would ignore a misspelt setting, so that is checked here too.
          check_version_and_spelling() {
            clickhouse local --path "$(mktemp -d)" --format TabSeparatedRaw --param_names="$SETTING_NAMES" --query "$SQL_SPELLING" >answer 2>errors </dev/null ||
              fail "This image cannot run ClickHouse: $(reason <errors)"
            read -r version verdict <answer || fail 'This image cannot run ClickHouse: it gives no answer.'
            [ "${version#"$SERIES".}" != "$version" ] || fail "version: says $SERIES, but the image holds ClickHouse $version. Correct version, or image.digest."
            [ "$verdict" = ok ] || fail "serverSettings: $(echo "$verdict" | reason)"
          }

          # needs_a_missing_file says whether the error is about a file that only a server's own volumes or init containers can give it.
          needs_a_missing_file() {
            # On a new cluster the data volume is as empty as the scratch one.
            [ ! -f /live/chop-generated-users.xml ] || set -- /var/lib/clickhouse/
            # shellcheck disable=SC2086
            for folder in "$@" $UNSEEN_FOLDERS; do
              ! grep -aF -- "$folder" errors | grep -aiq 'No such file\|not found\|not exist\|FILE_DOESNT_EXIST' || return 0
            done
            return 1
          }

          # refuse names the input that the file `errors` is about.
          refuse() {
            problem=$(reason <errors)
            case $(HIDE_DETAILS=false reason <errors) in
            *'SSL'* | *'certificate'*) [ "$SECURE" = false ] || fail "tls.secretName: ClickHouse $SERIES cannot serve this certificate: $problem" ;;
            *'create table for'* | *'system.'*'_log'* | *'for storage '*) fail "ClickHouse $SERIES refuses systemLogs: $problem" ;;
            esac
            ! grep -a 'Code: [0-9]' errors | tail -n 1 | grep -aq '/users\.xml\|users\.d/\|while parsing \(profile\|user\|role\|quota\)' ||
              fail "ClickHouse $SERIES refuses users, roles, profiles, quotas or the files in users.d: $problem"
            fail "ClickHouse $SERIES refuses serverSettings or files: $problem"
          }

          # start_bare starts a server that has the users, and none of the server's configuration.
          start_bare() {
            stop_server
            rm -f "$config"/config.d/* "$config"/users.d/*
            cp -L /files/config.d/01-clickhouse-scratch.xml /files/config.d/02-pulumi-logger.xml "$config/config.d/"
            cp -L /files/users.d/* "$config/users.d/"
            copy_prefixes /files/config.d
            scratch_secure=false
            start_server || refuse
          }

          start() {
            cp -L /files/config.d/* "$config/config.d/"
            cp -L /files/users.d/* "$config/users.d/"
            cp -L /live/pulumi-user-*.xml "$config/users.d/" 2>/dev/null || true
            ! start_server || return 0
            if needs_a_missing_file; then
              [ -z "$REHEARSAL_LOGIN" ] || { start_bare && return; }
              # A filter that is not checked could show every row, so they are checked even if the rest of the configuration cannot be.
              [ -z "$FILTERED_USERS" ] || { start_bare && check_filters; }
              echo "This configuration needs a file that only a server has, so it cannot be tried here."
              exit
            fi
            problem=$(reason <errors)
            if rm "$config"/users.d/pulumi-user-*.xml 2>/dev/null && start_server; then
              fail "A ClickHouseUser of this cluster would no longer load. Change it first: $problem"
            fi
            refuse
          }

          # A server goes on without a port that it cannot open, and http_handlers can take /ping away. Its pod would then never be ready.
          check_probe() {
            # Like kubelet, this sends only a GET, uses no proxy and takes any certificate.
            echo '<clickhouse><openSSL><client><verificationMode>none</verificationMode></client></openSSL></clickhouse>' >probe.xml
            answer=$(env -u http_proxy -u https_proxy clickhouse local --path "$(mktemp -d)" --config-file probe.xml --http_max_tries 1 --http_make_head_request 0 --param_url="$PROBE_URL" \
              --query "$SQL_PROBE" 2>errors </dev/null) && [ -n "$answer" ] && return
            grep -a "Listen .*:$(echo "$PROBE_URL" | sed 's|.*:\([0-9]*\)/.*|\1|') failed" server.log | grep -av 'already in use' | head -n 1 >>errors
            fail "With these serverSettings or files, ClickHouse $SERIES does not answer the probes at $PROBE_URL: $(reason <errors)" \
              "If they have http_handlers, put <defaults/> in it."
          }

          # A server starts with a bad definition of a log. It then retries that table for ever, so the flush would only time out.
          check_system_logs() {
            if_stopped 'The scratch server did not write its system logs in time. Raise timeout.'
            scratch --multiquery --query "SYSTEM FLUSH LOGS; SELECT 'ok'" >answer &
            flush=$!
            while kill -0 "$flush" 2>/dev/null; do
              ! grep -a '<Error> .*SystemLog' server.log >log-errors || fail "ClickHouse $SERIES refuses systemLogs: $(reason <log-errors)"
              sleep 0.1
            done
            [ "$(cat answer)" = ok ] || fail "ClickHouse $SERIES refuses systemLogs: $(reason <errors)"
          }

          # A server reads some settings, such as those of compression, only when it first needs them.
          check_tables() {
            [ "$(scratch --multiquery --query "$SQL_READ_SETTINGS; $(fill "$SQL_WRITE_DISK" DISK default)")" = ok ] || refuse
          }

          main() {
            if [ -z "$REHEARSAL_LOGIN" ]; then
              check_domain
              [ "$SECURE" = false ] || [ -s ca.crt ] || fail "tls.secretName: the Secret has no ca.crt, and tls.crt does not include its issuer's certificate. Add one of them."
              check_version_and_spelling
            fi
            hash_passwords fail
            escape_collections fail
            [ -s "$tls/ca.crt" ] || export PULUMI_TLS_TRUST="<caConfig>$tls/tls.crt</caConfig>"
            scratch_secure=$SECURE
            start
            [ -z "$REHEARSAL_LOGIN" ] || serve_rehearsal
            [ -z "$PROBE_URL" ] || check_probe
            check_filters
            check_tables
            check_system_logs
            echo "ClickHouse $SERIES starts with this configuration."
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: CLICKHOUSE_INTERNODE_CLUSTER_SECRET
          value: unused
        - name: CLUSTER_DOMAIN
          value: cluster.local
        - name: FILTERED_USERS
        - name: PROBE_URL
          value: http://127.0.0.1:8123/ping
        - name: PULUMI_HOST
          value: unused
        - name: PULUMI_INTERSERVER_PASSWORD
          value: unused
        - name: PULUMI_S3_ACCESS_KEY_ID
          value: unused
        - name: PULUMI_S3_SECRET_ACCESS_KEY
          value: unused
        - name: REHEARSAL_LOGIN
        - name: RERUN_ON_0
          value: d725141dc4c8ed51416872d2a5692d2f
        - name: RERUN_ON_1
          value: bca94f48211e9b690abf7209c93b2759
        - name: SECURE
          value: "false"
        - name: SERIES
          value: "25.8"
        - name: SETTING_NAMES
        - name: UNSEEN_FOLDERS
        image: clickhouse/clickhouse-server:25.8.2
        imagePullPolicy: IfNotPresent
        name: preflight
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
        volumeMounts:
        - mountPath: /var/lib/clickhouse
          name: pulumi-data
        - mountPath: /etc/clickhouse-server/config.d
          name: pulumi-config
        - mountPath: /etc/clickhouse-server/users.d
          name: pulumi-users
        - mountPath: /files
          name: pulumi-files
        - mountPath: /live
          name: pulumi-live
        - mountPath: /tmp
          name: pulumi-tmp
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
      volumes:
      - emptyDir: {}
        name: pulumi-data
      - emptyDir: {}
        name: pulumi-config
      - emptyDir: {}
        name: pulumi-users
      - configMap:
          items:
          - key: config.d_01-clickhouse-scratch.xml
            path: config.d/01-clickhouse-scratch.xml
          - key: config.d_02-pulumi-ddl-hosts.xml
            path: config.d/02-pulumi-ddl-hosts.xml
          - key: config.d_02-pulumi-defaults.xml
            path: config.d/02-pulumi-defaults.xml
          - key: config.d_02-pulumi-logger.xml
            path: config.d/02-pulumi-logger.xml
          - key: config.d_02-pulumi-user-directories.xml
            path: config.d/02-pulumi-user-directories.xml
          - key: config.d_chop-generated-settings.xml
            path: config.d/chop-generated-settings.xml
          - key: config.d_pulumi-cluster.xml
            path: config.d/pulumi-cluster.xml
          - key: config.d_pulumi-interserver.xml
            path: config.d/pulumi-interserver.xml
          - key: config.d_pulumi-storage.xml
            path: config.d/pulumi-storage.xml
          - key: config.d_system-logs.xml
            path: config.d/system-logs.xml
          - key: config.d-preflight.xml
            path: config.d/~preflight.xml
          - key: users.d_01-clickhouse-scratch.xml
            path: users.d/01-clickhouse-scratch.xml
          - key: users.d_02-pulumi-defaults.xml
            path: users.d/02-pulumi-defaults.xml
          - key: users.d_chop-generated-users.xml
            path: users.d/chop-generated-users.xml
          - key: users.d_pulumi-engines.xml
            path: users.d/pulumi-engines.xml
          name: analytics-preflight-0c80bc08
        name: pulumi-files
      - configMap:
          name: chi-analytics-common-usersd
          optional: true
        name: pulumi-live
      - emptyDir: {}
        name: pulumi-tmp
