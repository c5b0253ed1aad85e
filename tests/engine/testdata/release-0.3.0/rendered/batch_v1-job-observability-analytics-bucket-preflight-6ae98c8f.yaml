apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 52e3bcf0cbb9abaff5f48836e20bb67c
    pulumi.com/autonamed: "true"
    pulumi.com/skipAwait: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-bucket-preflight-6ae98c8f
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
          : "${STORAGE_URL?is not set}"
          : "${BACKUP_URL?is not set}"
          : "${RESTORE_URL?is not set}"
          : "${LOGINS:?is not set}"
          SQL_WRITE_OBJECT='/* write-object.sql */ -- A plain INSERT starts with a HEAD request, whose refusal has no reason in it.
          INSERT INTO FUNCTION s3({url:String}, '\''TSV'\'', '\''n UInt8'\'') SETTINGS s3_truncate_on_insert = 1 SELECT 1;
          SELECT '\''ok'\''
          '
          SQL_READ_OBJECTS='/* read-objects.sql */ SELECT if(sum(n) = 1, '\''ok'\'', '\''wrong'\'') FROM s3({url:String}, '\''TSV'\'', '\''n UInt8'\'')
          '
          SQL_DELETE_OBJECT='/* delete-object.sql */ -- Truncating is the only way that SQL has to delete an object.
          CREATE TEMPORARY TABLE pulumi_object (n UInt8) ENGINE = S3({url:String}, '\''TSV'\'');
          TRUNCATE TABLE pulumi_object;
          DROP TEMPORARY TABLE pulumi_object;
          SELECT '\''ok'\''
          '
          SQL_WRITE_NEW_OBJECT='/* write-new-object.sql */ -- A backup starts as this does, by asking for a key that is not there. AWS refuses that unless the login may list the key.
          INSERT INTO FUNCTION s3({url:String}, '\''TSV'\'', '\''n UInt8'\'') SELECT 1
          '
          SQL_LIST_NOTHING='/* list-nothing.sql */ SELECT if(count() = 0, '\''ok'\'', '\''wrong'\'') FROM s3({url:String}, '\''One'\'')
          '
          # Tries each place in the store with the servers' login, under a scratch key.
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

          # shellcheck disable=SC2034
          # Two Kubernetes clusters may keep hosts of the same name under one prefix, as after a restore elsewhere. So each leaves a mark beside their folders.
          # The mark stays the same for a cluster that is made again in the same place. It needs lib.AddOwner.
          OWNERS=.owners
          OWNER=$(printf %s "${KUBERNETES_CA:-}" | sha256sum | cut -c1-16)


          # attempt PURPOSE ACTION URL SQL. Before 24.8, ClickHouse takes several statements only with --multiquery.
          attempt() {
            if_stopped "objectStore: could not $2 the place for $1 in time. Check endpoint and region."
            answer=$(clickhouse local --config-file logins.xml --path "$(mktemp -d)" --s3_retry_attempts 2 --format TabSeparatedRaw \
              ${NO_HIVE:+"$NO_HIVE"} --param_url="$3" --multiquery --query "$4" 2>errors </dev/null) ||
              fail "$(store_problem "$1" "$2" 'Correct the Secret, and give objectStore.auth.secretRef.revision a new value, so that the servers read it too.')"
            [ "$answer" = ok ] || fail "objectStore: the store gave a wrong answer when asked to $2 the place for $1. Check endpoint and region."
          }

          # try_writing PURPOSE URL
          try_writing() {
            folder=$2/.preflight-$(od -An -N8 -tx1 /dev/urandom | tr -d ' ')
            attempt "$1" 'write to' "$folder/a" "$SQL_WRITE_OBJECT"
            attempt "$1" 'list and read' "$folder/*" "$SQL_READ_OBJECTS"
            attempt "$1" 'delete from' "$folder/a" "$SQL_DELETE_OBJECT"
            attempt "$1" 'find a free key in' "$folder/a" "$SQL_WRITE_NEW_OBJECT; $SQL_DELETE_OBJECT"
          }

          main() {
            # ClickHouse reads a value from the environment as XML.
            case ${PULUMI_S3_ACCESS_KEY_ID:-}${PULUMI_S3_SECRET_ACCESS_KEY:-} in
            *[[:space:]]*) fail "objectStore.auth.secretRef: a key holds a space or a line end, as echo adds one. Write the Secret without it." ;;
            *[\&\<]* | *[![:print:]]*) fail "objectStore.auth.secretRef: a key holds &, < or a byte-order mark, which ClickHouse cannot read from there. Use another." ;;
            esac
            [ -z "${PULUMI_S3_CA:-}" ] || grep -qs -- '-----BEGIN CERTIFICATE' "$PULUMI_S3_CA" ||
              fail "objectStore.ca: the Secret or its key is missing, or holds no certificate in PEM form. Create it beside the cluster."
            printf %s "$LOGINS" >logins.xml
            [ -z "$STORAGE_URL" ] || try_writing storage "$STORAGE_URL"
            [ -z "$BACKUP_URL" ] || try_writing backup "$BACKUP_URL"
            [ -z "$RESTORE_URL" ] || attempt restore list "$RESTORE_URL/.none/*" "$SQL_LIST_NOTHING"
            [ -z "$STORAGE_URL" ] || attempt storage 'write to' "$STORAGE_URL/$OWNERS/$OWNER" "$SQL_WRITE_OBJECT"
            echo "The store lets this cluster in."
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: BACKUP_URL
          value: https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics
        - name: LOGINS
          value: |
            <clickhouse>
              <s3>
                <pulumi_storage>
                  <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics/</endpoint>
                  <region>us-east-2</region>
                  <use_environment_credentials>true</use_environment_credentials>
                </pulumi_storage>
                <pulumi_backup>
                  <endpoint>https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics/</endpoint>
                  <region>us-east-2</region>
                  <use_environment_credentials>true</use_environment_credentials>
                </pulumi_backup>
              </s3>
            </clickhouse>
        - name: RERUN_ON_0
          value: analytics-preflight-2fad641d
        - name: RERUN_ON_1
          value: 7d1e600617f61a1867769402dfc5e673
        - name: RESTORE_URL
        - name: SERIES
          value: "25.8"
        - name: STORAGE_URL
          value: https://acme-analytics.s3.us-east-2.amazonaws.com/clickhouse/observability/analytics
        - name: PULUMI_S3_ROLE
          value: arn:aws:iam::123456789012:role/analytics-role-ZWR3ZJK
        - name: PULUMI_S3_IRSA
          value: "true"
        - name: KUBERNETES_CA
          valueFrom:
            configMapKeyRef:
              key: ca.crt
              name: kube-root-ca.crt
              optional: true
        image: clickhouse/clickhouse-server:25.8.2
        imagePullPolicy: IfNotPresent
        name: bucket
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
      - emptyDir: {}
        name: pulumi-tmp
