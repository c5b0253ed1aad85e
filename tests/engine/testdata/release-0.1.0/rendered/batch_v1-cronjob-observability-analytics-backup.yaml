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
              # Deletes this cluster's backups that are too old, or dead. It goes by their names, which end in the cluster's id.

              store() { aws ${ENDPOINT:+--endpoint-url "$ENDPOINT"} "$@" 2>errors </dev/null || fail "Pruning failed: $(reason <errors)"; }

              # Without .backup it no longer counts, however far the rest gets.
              remove() {
                store s3 rm --quiet "s3://$BUCKET/$PREFIX/$1/.backup"
                store s3 rm --quiet --recursive "s3://$BUCKET/$PREFIX/$1/"
                echo "Deleted $1, which $2."
              }

              store s3api list-objects-v2 --bucket "$BUCKET" --prefix "$PREFIX/" --delimiter / --query 'CommonPrefixes[].[Prefix]' --output text >folders
              sed -n "s|^$PREFIX/\([0-9]\{14\}-$ID\)/\$|\1|p" folders | sort -r >ours
              oldest=$(date -u -d "@$(($(date +%s) - ${DAYS:-0} * 86400))" +%Y%m%d%H%M%S)

              complete=0
              while read -r name; do
                store s3api list-objects-v2 --bucket "$BUCKET" --prefix "$PREFIX/$name/.backup" --query 'Contents[].[Key]' --output text >marker
                if ! grep -qxF "$PREFIX/$name/.backup" marker; then
                  # One that is newer than every complete backup may still be running.
                  [ "$complete" -eq 0 ] || remove "$name" 'never finished'
                elif [ $((complete += 1)) -gt "${KEEP_LAST:-$complete}" ] && [ "${name%-*}" -le "$oldest" ]; then
                  remove "$name" 'is past its retention'
                fi
              done <ours
              echo "Pruning is done."
            env:
            - name: SERIES
              value: "26.7"
            - name: HIDE_DETAILS
              value: "false"
            - name: AWS_DEFAULT_REGION
              value: us-east-2
            - name: AWS_EC2_METADATA_DISABLED
              value: "true"
            - name: BUCKET
              value: acme-analytics
            - name: DAYS
              value: "14"
            - name: ENDPOINT
            - name: HOME
              value: /tmp
            - name: ID
              value: 73d60525
            - name: KEEP_LAST
              value: "3"
            - name: PREFIX
              value: backups/observability/analytics
            - name: PULUMI_S3_ROLE
              value: arn:aws:iam::123456789012:role/analytics-role-ZUFXZGA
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
              # shellcheck shell=sh disable=SC2034
              # Talks to a server as the Jobs' user.

              # The certificate must come from the cluster's CA. It need not name each host.
              printf '%s\n' "${CA:-}" >ca.crt
              echo "<config><openSSL><client>
                <caConfig>$PWD/ca.crt</caConfig><loadDefaultCAFile>false</loadDefaultCAFile><extendedVerification>false</extendedVerification>
                <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
              </client></openSSL></config>" >client.xml

              # client HOST ARGUMENT... leaves a failure in the file `errors`.
              client() {
                [ "$SECURE" = false ] || set -- "$@" --secure --config-file client.xml
                clickhouse-client --connect_timeout 5 --format TabSeparatedRaw --host "$@" 2>errors
              }

              try_sql() { client "$HOST" --query "$1" </dev/null; }

              # sql WHAT STATEMENT leaves the result in $answer.
              sql() { answer=$(try_sql "$2") || fail "Could not $1: $(reason <errors)"; }
              # shellcheck shell=sh disable=SC2034,SC2154
              # What backup and restore share. The server does the work, with its own login to the store.

              # On one host alone, a backup would succeed and hold one shard.
              ON_CLUSTER=${CLUSTER:+" ON CLUSTER '$CLUSTER'"}
              TABLES=system.tables
              [ -z "$CLUSTER" ] || TABLES="clusterAllReplicas('$CLUSTER', system.tables)"

              # each FORMAT NAMES joins the names, each in that format, with commas.
              each() {
                # shellcheck disable=SC2059,SC2086
                printf "$1, " $2 | sed 's/, $//'
              }

              # count_rows [NAMES] leaves in $answer the rows that those databases, or all of the user's, hold on all hosts.
              count_rows() {
                sql 'count the rows' "SELECT ifNull(sum(total_rows), 0) FROM $TABLES
                  WHERE database NOT IN ($(each "'%s'" "$NOT_DATABASES")) ${1:+AND database IN ($(each "'%s'" "$1"))}"
              }

              # What follows BACKUP or RESTORE.
              scope() {
                if [ -n "$DATABASES" ]; then each "DATABASE \`%s\`" "$DATABASES"; else printf 'ALL EXCEPT DATABASES %s' "$(each "\`%s\`" "$NOT_DATABASES")"; fi
                printf %s "$ON_CLUSTER"
              }

              # await WHAT ID waits for a backup or restore that runs in the server.
              await() {
                unanswered=0
                while :; do
                  if state=$(try_sql "SELECT concat(toString(status), ' ', error) FROM system.backups WHERE id = '$2'"); then
                    unanswered=0
                    case $state in
                    BACKUP_CREATED* | RESTORED*) return ;;
                    CREATING_BACKUP* | RESTORING*) ;;
                    '') fail "The $1 was lost, as its server restarted." ;;
                    *) fail "The $1 failed: $(printf '%s\n' "$state" | reason)" ;;
                    esac
                  else
                    [ $((unanswered += 1)) -lt 30 ] || fail "The server stopped answering during the $1: $(reason <errors)"
                  fi
                  sleep 2
                done
              }
              # shellcheck shell=sh disable=SC2154
              # Takes one backup under a new name: a name that was tried once cannot be used again.

              # One at a time, so that an unfinished backup older than a complete one is dead, and can be pruned.
              while sql 'reach the server' "SELECT count() FROM system.backups WHERE status = 'CREATING_BACKUP'" && [ "$answer" != 0 ]; do
                echo "Another backup is running."
                sleep 10
              done

              count_rows "$DATABASES"
              if [ "$answer" = 0 ] && [ -n "${MAY_BE_NEW:-}" ]; then
                echo "There is nothing to back up yet."
                exit
              fi
              [ "$answer" != 0 ] || fail "The backup would be empty, and in time push out the good ones: no table in ${DATABASES:-any database} has a row."

              name=$(date -u +%Y%m%d%H%M%S)-$ID
              # ClickHouse restores onto another number of shards with no error, and with rows missing or repeated.
              sql 'write to the bucket' "INSERT INTO FUNCTION s3('$URL/$name/.shards', 'TSV', 'shards UInt32') SELECT $SHARDS"
              sql 'start the backup' "BACKUP $(scope) TO S3('$URL/$name') SETTINGS id = '$name' ASYNC"
              await backup "$name"
              echo "Backup $name is complete."
            env:
            - name: SERIES
              value: "26.7"
            - name: HIDE_DETAILS
              value: "false"
            - name: CLUSTER
              value: cluster
            - name: DATABASES
            - name: HOST
              value: chi-analytics-cluster-0-0
            - name: ID
              value: 73d60525
            - name: NOT_DATABASES
              value: system information_schema INFORMATION_SCHEMA pulumi_internal
            - name: SECURE
              value: "false"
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
            image: clickhouse/clickhouse-server:26.7.3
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
