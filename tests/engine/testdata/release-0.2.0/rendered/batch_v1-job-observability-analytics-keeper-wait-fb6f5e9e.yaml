apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 40e3201fd23a0bae9279db58b2a6180c
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-wait-fb6f5e9e
  namespace: observability
spec:
  activeDeadlineSeconds: 3660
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
          : "${NAME:?is not set}"
          : "${NAMESPACE:?is not set}"
          : "${TIMEOUT:?is not set}"
          : "${TASK_ID:?is not set}"
          : "${CLAIM_PREFIX:?is not set}"
          : "${CLASS?is not set}"
          : "${MEMBER_WAIT:?is not set}"
          : "${START_WAIT:?is not set}"
          : "${CLASS_INPUT:?is not set}"
          : "${CLASSLESS_SERVER_CLAIMS?is not set}"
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
          SQL_REVISION='/* revision.sql */ -- The installation'\''s uid, and how far the operator is with this revision. It tries an aborted Keeper again at once, so the list of ended tasks shows that.
          -- When it ends its work on an earlier revision, it reports the newest as Completed. The list of started tasks shows that.
          SELECT JSONExtractString(body, '\''metadata'\'', '\''uid'\''),
            multiIf(JSONExtractString(body, '\''spec'\'', '\''taskID'\'') != {task:String}, '\''Superseded'\'',
              JSONExtractString(body, '\''status'\'', '\''taskID'\'') != {task:String}, '\''Unseen'\'',
              JSONExtractString(body, '\''status'\'', '\''status'\'') = '\''Completed'\'', if(has(JSONExtract(body, '\''status'\'', '\''taskIDsStarted'\'', '\''Array(String)'\''), {task:String}), '\''Completed'\'', '\''Skipped'\''),
              JSONExtractString(body, '\''status'\'', '\''status'\'') = '\''Aborted'\'' OR has(JSONExtract(body, '\''status'\'', '\''taskIDsCompleted'\'', '\''Array(String)'\''), {task:String}), '\''Aborted'\'',
              '\''InProgress'\'')
          FROM reply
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
          #!/bin/sh
          # Waits until the operator has completed this revision of Keeper, and no member's pod is waiting.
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

          # shellcheck shell=sh disable=SC2034
          installation=/apis/clickhouse-keeper.altinity.com/v1/namespaces/$NAMESPACE/clickhousekeeperinstallations/$NAME
          members="labelSelector=clickhouse-keeper.altinity.com/chk=$NAME"
          deadline=$(($(date +%s) + TIMEOUT))

          # look sets $uid and $status, as revision.sql gives them, and $awaited, which is empty if no member's pod is waiting.
          look() {
            api "$installation" "$SQL_REVISION" --param_task="$TASK_ID" >revision && read -r uid status <revision || return
            awaited=$(items "pods?$members" "$SQL_HINT_WAITING") || awaited=
          }

          summary() {
            case $status in
            Unseen | Skipped) echo 'The operator has not taken up this change of Keeper yet.' ;;
            *) echo "${awaited:-The operator is at work on Keeper. On a new one it pauses for 30 s, and then for 7 s after each member.}" ;;
            esac
          }


          not_serving() { echo "Keeper member ${awaited%% *} is not serving: it ${awaited#* }"; }

          # is_stuck succeeds once a member has waited 15 s for the same thing. One that is only starting or stopping gets as long as the members do.
          is_stuck() {
            [ "$status $awaited" = "${last_seen:-}" ] || last_seen="$status $awaited" seen_since=$(date +%s)
            case ${awaited#* } in
            '') return 1 ;;
            'is '*) patience=$MEMBER_WAIT ;;
            *) patience=15 ;;
            esac
            [ "$(date +%s)" -ge $((seen_since + patience)) ] || [ "$(date +%s)" -ge "$deadline" ]
          }

          fail_if_hopeless() {
            [ "$status" != Superseded ] || fail 'A later update has changed Keeper. Run pulumi up again.'
            fail_if_unbound "$awaited" "$members" "$CLAIM_PREFIX" "$CLASS_INPUT"
            # The operator tries again by itself, so unless a member is stuck it may yet complete.
            ! is_stuck || [ "$status" != Aborted ] || fail "The operator gave up, and $(not_serving). See the events and the log of its pod, mend that, and run pulumi up."
            # The operator soon goes over a skipped revision by itself, but only if that changes the members' pods.
            [ "$status" != Skipped ] || [ "$(date +%s)" -lt "${start_due:=$(($(date +%s) + START_WAIT))}" ] ||
              fail 'The operator has not applied this change of Keeper, which came while it was at work on an earlier one.' \
                'Undo the edit of Keeper, run pulumi up, and then make the edit again.'
            [ "$status" != Completed ] || [ "$(date +%s)" -lt "${members_due:=$(($(date +%s) + MEMBER_WAIT))}" ] || fail "After $MEMBER_WAIT s, $(not_serving)"
            [ "$(date +%s)" -lt "$deadline" ] || fail "Keeper is not ready after $TIMEOUT s. $(summary)"
          }

          # The hosts of a new cluster start while Keeper does, and no other Job looks at them yet. This sets $hindered if something keeps one from starting.
          look_at_servers() {
            servers="labelSelector=clickhouse.altinity.com/chi=$NAME"
            hindered=$(items "pods?$servers" "$SQL_HINT_WAITING" | grep -v '^[^ ]* is \(starting\|stopping\)') || hindered=
            [ -z "$CLASSLESS_SERVER_CLAIMS" ] || ! find_unbound "$hindered" "$servers" "$CLASSLESS_SERVER_CLAIMS" '' || fail_for_no_class storage.storageClassName
          }

          main() {
            unreadable=0
            while :; do
              if look; then
                [ "$status$awaited" != Completed ] || break
                unreadable=0
                fail_if_hopeless
                look_at_servers
                progress "${hindered:+${hindered%.}. }$(summary)"
              else
                [ $((unreadable += 1)) -lt 30 ] || fail "This Job cannot read the Kubernetes API: $(api_failure)"
              fi
              sleep 2
            done
            echo 'The operator has completed Keeper.'
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: CLAIM_PREFIX
          value: data-chk-analytics-keeper-0-
        - name: CLASS
          value: gp2
        - name: CLASSLESS_SERVER_CLAIMS
        - name: CLASS_INPUT
          value: storage.storageClassName
        - name: MEMBER_WAIT
          value: "300"
        - name: NAME
          value: analytics
        - name: NAMESPACE
          value: observability
        - name: RERUN_ON_0
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: START_WAIT
          value: "60"
        - name: TASK_ID
          value: pulumi-qvedtnbfw325b5kuyfsozzynck
        - name: TIMEOUT
          value: "3600"
        - name: JOB_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['batch.kubernetes.io/job-name']
        - name: JOB_UID
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
        image: clickhouse/clickhouse-server:25.8.2
        imagePullPolicy: IfNotPresent
        name: wait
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
      serviceAccountName: analytics-keeper-wait-2417a3b4
      terminationGracePeriodSeconds: 1
