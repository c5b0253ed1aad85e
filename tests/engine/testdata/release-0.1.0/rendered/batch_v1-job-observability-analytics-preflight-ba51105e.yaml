apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-preflight-ba51105e
  namespace: observability
spec:
  activeDeadlineSeconds: 300
  backoffLimit: 4
  podFailurePolicy:
    rules:
    - action: Ignore
      onPodConditions:
      - status: "True"
        type: DisruptionTarget
    - action: FailJob
      onExitCodes:
        operator: In
        values:
        - 1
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
          #!/bin/sh
          set -eu

          # fail REASON ends the Job with the one line that Pulumi shows.
          fail() {
            printf '%s\n' "$* ${REMEDY:-}" | tr '\n' ' ' | cut -c1-900 | sed 's/ *$//' | tee /dev/termination-log >&2
            exit 1
          }

          # reason picks the error out of ClickHouse's output. It could quote a secret input, so then only its code is kept.
          reason() {
            output=$(cat)
            line=$(printf '%s\n' "$output" | grep 'Code: [0-9]' | tail -n 1 | sed 's/^.*\(Code: [0-9]*\. DB::\)/\1/')
            [ -n "$line" ] || line=$(printf '%s\n' "$output" | grep . | tail -n 1)
            if [ "$HIDE_DETAILS" = true ]; then
              echo "$(printf '%s\n' "$line" | grep -o '^Code: [0-9]*' || echo 'An error') (the rest is hidden, as the configuration holds a secret)"
            else
              printf '%s\n' "$line" | sed -e 's/DB::[A-Za-z]*Exception: //g' -e 's/,* Stack trace.*//' -e 's/ (version [0-9].*//' \
                -e 's/ Expected one of:.*//' | cut -c1-500
            fi
          }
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
          # Loads users away from any server. One mistake makes a server refuse all of them, and not start again.
          config=/etc/clickhouse-server
          mkdir users.d
          cp "$config/users.xml" .
          cp "$config"/users.d/* users.d/
          echo "<clickhouse><users_config>$PWD/users.xml</users_config></clickhouse>" >users-only.xml
          # The image allows custom settings that start with SQL_, and a cluster may name other prefixes.
          prefixes=$(cat "$config"/config.d/*.xml /live-config/*.xml 2>/dev/null | sed -n 's/.*<custom_settings_prefixes>\([^<]*\)<.*/\1/p' | tr -c 'A-Za-z0-9_' ' ')

          # rehearse FAILURE SQL loads the folder users.d, and leaves the result in the file `answer`.
          rehearse() {
            # Unlike a server, an older clickhouse local takes no custom setting.
            for prefix in ${prefixes:-SQL_}; do sed -i "s|<\(${prefix}[A-Za-z0-9_]*\)>[^<]*</\1>||g" users.d/*.xml; done
            clickhouse local --path "$(mktemp -d)" --config-file users-only.xml --format TabSeparatedRaw --query "$2" >answer 2>errors ||
              fail "$1: $(reason <errors)"
          }
          # shellcheck shell=sh disable=SC2154
          # Loads the new configuration in the new image, away from any server and any data.

          # load WHAT ARGUMENT... runs the engine in a folder of its own. Each step adds one input, so that its error can name it.
          load() {
            what=$1
            shift
            clickhouse local --path "$(mktemp -d)" "$@" >answer 2>errors || fail "ClickHouse $SERIES refuses $what: $(reason <errors)"
          }

          # An older Kubernetes provider would take it over without a word.
          if [ "$ADOPT" = false ] && [ -f /live/chop-generated-users.xml ] && ! grep -q '<pulumi_jobs>' /live/chop-generated-users.xml; then
            fail "name: a ClickHouseInstallation of this name exists, and was made some other way. Use another name, or take it over with adoptExisting: true."
          fi

          for key in tls.crt tls.key ca.crt; do
            [ ! -d /etc/clickhouse-tls ] || grep -qs -- '-----BEGIN ' "/etc/clickhouse-tls/$key" || fail "tls.secretName: the Secret has no $key in PEM form. Add it."
          done

          # Peers that use TLS dial each other's short names, which no wildcard covers. In a certificate, each DNS name follows the byte 82 and its length.
          hex() { od -An -v -tx1 | tr -d '\n'; }
          if [ $((${SHARDS:-0} * ${REPLICAS:-0})) -gt 1 ]; then
            sed -n '/-----BEGIN/,${/-----END/q;/-----/!p;}' /etc/clickhouse-tls/tls.crt | tr -d '\r' | base64 -d | hex >names
            for shard in $(seq 0 $((SHARDS - 1))); do
              for replica in $(seq 0 $((REPLICAS - 1))); do
                host=$HOST_PREFIX$shard-$replica
                grep -qF "$(printf ' 82 %02x' ${#host})$(printf %s "$host" | hex)" names ||
                  fail "tls.secretName: with tls.required the certificate must name each host, and lacks $host. Add it to its DNS names."
              done
            done
          fi

          load systemLogs --queries-file "$config/logs.sql"
          case $(cat answer) in
          "$SERIES".*) ;;
          *) fail "version: says $SERIES, but the image holds ClickHouse $(cat answer). Correct version, or image.digest." ;;
          esac

          # The engine accepts these here. A server stops on the first kind, and ignores the second. MergeTree's are checked when read.
          load 'serverSettings or files' --config-file "$config/config.xml" --format TabSeparatedRaw \
            --param_names="$(cat "$config/settings.txt")" --query "
            WITH (SELECT groupArray(name) FROM system.server_settings) AS known,
              arraySort(other -> editDistance(other, given), known)[1] AS nearest,
              given IN (SELECT name FROM system.settings WHERE NOT is_obsolete) AS per_user
            SELECT concat(given, if(per_user,
              ' is a setting of users, not of the server. Put it in profiles.',
              concat(' is not a server setting. Did you mean ', nearest, '? If not, set it with a file in config.d.')))
            FROM (SELECT arrayJoin(splitByChar(' ', {names:String})) AS given)
            WHERE (SELECT count() FROM system.merge_tree_settings) > 0
              AND NOT has(known, given) AND (per_user OR editDistance(nearest, given) <= 2)
            LIMIT 1"
          [ ! -s answer ] || fail "serverSettings: $(reason <answer)"

          hash_passwords fail
          for user in ${USER_NAMES:-}; do
            [ ! -f "/live/pulumi-user-$user.xml" ] || fail "users: $user belongs to a ClickHouseUser. Use another name, or remove it there first."
          done
          rehearse "ClickHouse $SERIES refuses users, profiles, quotas or the files in users.d" 'SELECT 1'
          if cp /live/pulumi-user-*.xml users.d/ 2>/dev/null; then
            rehearse 'A ClickHouseUser of this cluster would no longer load. Change it first' 'SELECT 1'
          fi
          echo "ClickHouse $SERIES loads this configuration."
          # shellcheck shell=sh
          # Tries each place in the store as the servers will, under a scratch key. The store's own message could quote a key.

          # Kubernetes tries again after this exit code. A new role takes a while to work, and reaches only new pods.
          RETRY=75

          # ClickHouse reads a value from the environment as XML.
          case ${PULUMI_S3_ACCESS_KEY_ID:-}${PULUMI_S3_SECRET_ACCESS_KEY:-} in
          *[[:space:]]*) fail "objectStore.auth.secretRef: a key holds a space or a line end, as echo adds one. Write the Secret without it." ;;
          *[\&\<]* | *[![:print:]]*) fail "objectStore.auth.secretRef: a key holds &, < or a byte-order mark, which ClickHouse cannot read from there. Use another." ;;
          esac

          # attempt PURPOSE ACTION SQL
          attempt() {
            clickhouse local --config-file /etc/clickhouse-server/bucket.xml --path "$(mktemp -d)" --s3_retry_attempts 2 --query "$3" >answer 2>errors && return
            problem=$(cat errors)
            case $problem in
            *InvalidAccessKeyId* | *SignatureDoesNotMatch* | *INVALID_ACCESS_KEY_ID* | *'Access Key Id you provided'* | *'signature we calculated'*)
              problem='objectStore.auth: the store does not accept the keys. Correct the Secret, and run pulumi up.' ;;
            *NoSuchBucket* | *'bucket does not exist'*)
              problem="objectStore: the bucket for $1 does not exist. Create it, correct its name, or set createBucket." ;;
            *AccessDenied* | *'Access Denied'* | *'code: 403'*)
              problem="objectStore.auth: the policy does not let this login $2 the place for $1. Give it that of status.storage.policyJson." ;;
            *) problem="objectStore: could not $2 the place for $1: $(reason <errors)" ;;
            esac
            (fail "$problem") || [ -z "${PULUMI_S3_ROLE:-}" ] || exit $RETRY
            exit 1
          }

          # try_writing PURPOSE URL
          try_writing() {
            folder=$2/.preflight-$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
            # A plain INSERT starts with a HEAD request, whose refusal has no reason in it.
            attempt "$1" 'write to' "INSERT INTO FUNCTION s3('$folder/a', 'TSV', 'n UInt8') SETTINGS s3_truncate_on_insert = 1 SELECT 1"
            attempt "$1" 'list and read' "SELECT sum(n) FROM s3('$folder/*', 'TSV', 'n UInt8')"
            [ "$(cat answer)" = 1 ] || fail "objectStore: what was written to the place for $1 cannot be read back. Check endpoint and region."
            # A backup starts by asking for a key that is not there, which AWS refuses unless the login may list it.
            attempt "$1" 'delete from' "CREATE TABLE a (n UInt8) ENGINE = S3('$folder/a', 'TSV'); TRUNCATE TABLE a;
              INSERT INTO FUNCTION s3('$folder/a', 'TSV', 'n UInt8') SELECT 1; TRUNCATE TABLE a"
          }

          [ -z "${STORAGE_URL:-}" ] || try_writing storage "$STORAGE_URL"
          [ -z "${BACKUP_URL:-}" ] || try_writing backup "$BACKUP_URL"
          [ -z "${RESTORE_URL:-}" ] || attempt restore list "SELECT count() FROM s3('$RESTORE_URL/.none/*', 'One')"
          echo "The store lets this cluster in."
        env:
        - name: SERIES
          value: "26.7"
        - name: HIDE_DETAILS
          value: "false"
        - name: ADOPT
          value: "false"
        - name: BACKUP_URL
          value: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
        - name: POLICIES
          value: 7d1e600617f61a1867769402dfc5e673
        - name: PULUMI_INTERSERVER_PASSWORD
          value: unused
        - name: REPLICAS
        - name: RESTORE_URL
        - name: SHARDS
        - name: STORAGE_URL
          value: https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics
        - name: USER_NAMES
          value: 'app admin '
        - name: FILES
          value: cd0480f4711cfdbc65887a2d0ec7cdb3
        - name: PULUMI_S3_ROLE
          value: arn:aws:iam::123456789012:role/analytics-role-ZUFXZGA
        - name: PULUMI_S3_IRSA
          value: "true"
        image: clickhouse/clickhouse-server:26.7.3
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
        - mountPath: /etc/clickhouse-server
          name: pulumi-config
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
      serviceAccountName: analytics-s3
      terminationGracePeriodSeconds: 1
      volumes:
      - configMap:
          items:
          - key: bucket.xml
            path: bucket.xml
          - key: config.d_02-pulumi-logger.xml
            path: config.d/02-pulumi-logger.xml
          - key: config.d_chop-generated-settings.xml
            path: config.d/chop-generated-settings.xml
          - key: config.d_pulumi-cluster.xml
            path: config.d/pulumi-cluster.xml
          - key: config.d_pulumi-interserver.xml
            path: config.d/pulumi-interserver.xml
          - key: config.d_system-logs.xml
            path: config.d/system-logs.xml
          - key: config.xml
            path: config.xml
          - key: logs.sql
            path: logs.sql
          - key: settings.txt
            path: settings.txt
          - key: users.d_chop-generated-users.xml
            path: users.d/chop-generated-users.xml
          - key: users.d_zz-session.xml
            path: users.d/zz-session.xml
          - key: users.xml
            path: users.xml
          name: analytics-preflight-b76473ed
        name: pulumi-config
      - configMap:
          name: chi-analytics-common-usersd
          optional: true
        name: pulumi-live
      - emptyDir: {}
        name: pulumi-tmp
