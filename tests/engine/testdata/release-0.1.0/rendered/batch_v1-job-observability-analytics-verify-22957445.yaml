apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-verify-22957445
  namespace: observability
spec:
  activeDeadlineSeconds: 1560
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
          # shellcheck shell=sh
          # Reads Kubernetes with the engine, as the image has no other HTTPS client or JSON parser to rely on.
          account=/var/run/secrets/kubernetes.io/serviceaccount
          cat >tls.xml <<XML
          <clickhouse><openSSL><client>
            <caConfig>$account/ca.crt</caConfig>
            <loadDefaultCAFile>false</loadDefaultCAFile>
            <extendedVerification>true</extendedVerification>
            <invalidCertificateHandler><name>RejectCertificateHandler</name></invalidCertificateHandler>
          </client></openSSL></clickhouse>
          XML

          # api PATH SQL runs SQL over the table `reply`, whose column `body` is the answer to GET PATH.
          api() {
            clickhouse local --config-file tls.xml --format TabSeparatedRaw --http_max_tries 1 --http_receive_timeout 20 \
              --param_url="https://kubernetes.default.svc$1" --param_login="Bearer $(cat "$account/token")" --query "
              WITH reply AS (SELECT body FROM url({url:String}, 'RawBLOB', 'body String', headers('Authorization' = {login:String})))
              $2" 2>api.errors
          }

          # items KIND SELECTOR SQL runs SQL over the table `items`, whose column `item` is one object of the namespace.
          items() {
            api "/api/v1/namespaces/$NAMESPACE/$1?$2" ", items AS (SELECT arrayJoin(JSONExtractArrayRaw(body, 'items')) AS item FROM reply) $3"
          }

          # api_failure says why the last call failed, without the token.
          api_failure() {
            sed 's/Bearer [A-Za-z0-9._-]*/Bearer/g' api.errors | reason
          }
          # shellcheck shell=sh
          # Waits until the operator has completed this revision, and says what stands in the way.
          deadline=$(($(date +%s) + TIMEOUT))
          OURS="labelSelector=clickhouse.altinity.com/chi=$NAME"
          time_is_up() { [ "$(date +%s)" -ge "$deadline" ]; }

          # The operator's status is stale until it carries this revision's taskID.
          progress() {
            api "/apis/clickhouse.altinity.com/v1/namespaces/$NAMESPACE/clickhouseinstallations/$NAME" "
              SELECT if(JSONExtractString(body, 'status', 'taskID') = '$TASK_ID', JSONExtractString(body, 'status', 'status'), 'Unseen'),
                JSONExtractString(body, 'status', 'errors', 1)
              FROM reply"
          }

          # One line for each pod: its uid, restarts, name, whether it is ready, its last exit code, and what it is waiting for.
          # A pod of an earlier revision may be crashing until the operator comes to it, so its restarts count for nothing.
          list_pods() {
            items pods "$OURS" "
              SELECT JSONExtractString(item, 'metadata', 'uid'),
                JSONExtractInt(arrayFirst(c -> JSONExtractString(c, 'name') = 'clickhouse', JSONExtractArrayRaw(item, 'status', 'containerStatuses')) AS container,
                  'restartCount') * (position(item, '$POD_DIGEST') > 0),
                JSONExtractString(item, 'metadata', 'name'), toUInt8(JSONExtractBool(container, 'ready')),
                JSONExtractInt(container, 'lastState', 'terminated', 'exitCode'),
                replaceAll(concat(JSONExtractString(container, 'state', 'waiting', 'message'), JSONExtractString(
                  arrayFirst(c -> JSONExtractString(c, 'type') = 'PodScheduled', JSONExtractArrayRaw(item, 'status', 'conditions')), 'message')), '\n', ' ')
              FROM items"
          }

          # Writes the file `unready`: name, new restarts, exit code and what it is waiting for.
          # Only restarts during this Job count: earlier ones belong to earlier revisions.
          find_unready() {
            : >unready
            list_pods >pods || return 0
            [ -f first-seen ] || cp pods first-seen
            while read -r uid restarts pod ready rest; do
              before=$(grep "$uid" first-seen | cut -f2)
              [ "$ready" = 1 ] || echo "$pod $((restarts - ${before:-0})) $rest"
            done <pods >unready
          }

          # latest_warning OPERATOR is about a pod (=), or about anything else (!=).
          latest_warning() {
            items events "fieldSelector=type=Warning,involvedObject.kind$1Pod" "
              SELECT concat(JSONExtractString(item, 'involvedObject', 'name') AS object, ': ', JSONExtractString(item, 'message'))
              FROM items WHERE position(object, '$HOST_PREFIX') > 0
              ORDER BY greatest(JSONExtractString(item, 'lastTimestamp'), JSONExtractString(item, 'eventTime')) DESC LIMIT 1"
          }

          # crash POD EXIT_CODE
          crash() {
            case $2 in
            0 | 137 | 143) echo "$1 is stopped as it starts, for lack of memory or by a probe. Raise podResources or probes.startup." ;;
            *) echo "$1 cannot start: $(api "/api/v1/namespaces/$NAMESPACE/pods/$1/log?tailLines=300" 'SELECT body FROM reply' | reason)" ;;
            esac
          }

          # One restart may be the operator's own.
          fail_on_crash_loop() {
            find_unready
            while read -r pod restarts code _; do
              [ "$restarts" -lt 2 ] || fail "$(crash "$pod" "$code")"
            done <unready
          }

          obstacle() {
            find_unready
            read -r pod restarts code waiting <unready || true
            if [ "${code:-0}" -ne 0 ] && [ "${waiting#back-off}" != "$waiting" ]; then
              crash "$pod" "$code"
            elif [ -n "${waiting:-}" ]; then
              echo "$pod cannot start: $waiting"
            elif [ -n "${pod:-}" ]; then
              latest_warning '=' || true
            else
              latest_warning '!=' || true
            fi
          }

          wait_for_operator() {
            round=0 unreadable=0
            while :; do
              if progress >state; then unreadable=0; else unreadable=$((unreadable + 1)); fi
              read -r status error <state || status=Unreadable
              case $status in
              Completed) return ;;
              Aborted)
                cause=$(obstacle)
                fail "The operator gave up: ${cause:-$error} Once that is mended, run pulumi up, with a new reconcileId if the cause was not in the inputs."
                ;;
              Unreadable) if [ "$unreadable" -ge 30 ] || time_is_up; then fail "The verify Job cannot read the Kubernetes API: $(api_failure)"; fi ;;
              Unseen) ! time_is_up || fail "No operator took up this change in $TIMEOUT s. Check that one is running, and watches namespace $NAMESPACE." ;;
              *)
                ! time_is_up || fail "Not ready after $TIMEOUT s. $(obstacle | grep . || echo 'If the operator is still at work, raise timeout.')"
                [ $((round % 4)) -ne 0 ] || fail_on_crash_loop
                round=$((round + 1))
                ;;
              esac
              echo "The installation is $status."
              sleep 2
            done
          }
          # shellcheck shell=sh
          # Waits until every host's volume has the size asked for. The operator only logs a resize that Kubernetes turns down.

          # bytes QUANTITY is SQL for a Kubernetes quantity. parseReadableSize is newer than the oldest server.
          bytes() {
            echo "toFloat64OrZero(extract($1, '^[0-9.]+(?:e[0-9]+)?')) * transform(extract($1, '[A-Za-z]*\$'),
              ['k', 'M', 'G', 'T', 'P', 'E', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei'],
              [1e3, 1e6, 1e9, 1e12, 1e15, 1e18, exp2(10), exp2(20), exp2(30), exp2(40), exp2(50), exp2(60)], 1.)"
          }

          # Prints a claim that is too small: whether a resize is under way, its name, its request, its capacity and its class.
          small_claim() {
            items persistentvolumeclaims "$OURS" "
              SELECT $(bytes request) >= $(bytes "'$SIZE'") AS accepted, JSONExtractString(item, 'metadata', 'name') AS name,
                JSONExtractString(item, 'spec', 'resources', 'requests', 'storage') AS request,
                JSONExtractString(item, 'status', 'capacity', 'storage') AS capacity, JSONExtractString(item, 'spec', 'storageClassName')
              FROM items
              WHERE capacity != '' AND $(bytes capacity) < $(bytes "'$SIZE'") AND has(arrayMap(
                host -> concat('$CLAIM_NAME-$HOST_PREFIX', toString(intDiv(host, $REPLICAS)), '-', toString(host % $REPLICAS), '-0'),
                range($SHARDS * $REPLICAS)), name)
              ORDER BY accepted LIMIT 1"
          }

          wait_for_volumes() {
            while :; do
              if small_claim >claim; then
                read -r accepted name request capacity class <claim || return 0
                [ "$accepted" = 1 ] || fail "storage.size: storage class \"$class\" did not grow $name from $request to $SIZE." \
                  "Set allowVolumeExpansion on the class and give reconcileId a new value," \
                  "or go back with allowChanges: [\"storage.size:$SIZE->$request\"]."
                ! time_is_up || fail "storage.size: after $TIMEOUT s, storage class \"$class\" has not grown $name from $capacity to $SIZE." \
                  "If its driver resizes only on a mount, delete the pod. $(latest_warning '!=')"
                echo "$name is growing."
              elif time_is_up; then
                fail "The verify Job cannot read the Kubernetes API: $(api_failure)"
              fi
              sleep 2
            done
          }
          # shellcheck shell=sh
          # Logs in to every host, and waits until it runs this revision. Kubelet takes up to a minute or two to deliver new files.

          # ask HOST FAILURE SQL prints what SQL finds wrong, or else FAILURE and why it could not run.
          ask() {
            client "$1" --query "$3" </dev/null || echo "$2: $(reason <errors)"
          }

          # fault HOST prints the first thing that is wrong with it, if any.
          fault() {
            ask "$1" 'does not answer a login' "
              SELECT multiIf(
                NOT startsWith(version(), '$SERIES.'), concat('runs ClickHouse ', version()),
                toString(getSetting('log_comment')) != '$USERS_DIGEST', 'has not loaded the new users',
                (SELECT count() FROM system.macros WHERE substitution = '$CONFIG_DIGEST') = 0, 'has not loaded the new configuration',
                '')" | grep . && return
            [ "$hosts" -eq 1 ] || ! ask "$1" 'cannot query the other hosts' "
              SELECT concat('sees ', toString(count()), ' of $hosts hosts') FROM clusterAllReplicas('$CLUSTER', system.one)
              HAVING count() != $hosts SETTINGS skip_unavailable_shards = 0" | grep . || return 0
            [ "$KEEPER" = false ] || ! ask "$1" 'cannot reach Keeper' "
              SELECT name FROM system.zookeeper WHERE path = '/' FORMAT Null" | grep . || return 0
            ask "$1" 'cannot list its replicated tables' "
              SELECT concat('has a read-only replicated table, ', database, '.', table) FROM system.replicas WHERE is_readonly LIMIT 1"
          }

          verify() {
            while problem=$(fault "$1") && [ -n "$problem" ]; do
              ! time_is_up || fail "After $TIMEOUT s, $1 $problem. $(obstacle)"
              fail_on_crash_loop
              echo "$1 $problem"
              sleep 1
            done
            echo "$1 answers."
          }

          hosts=$((SHARDS * REPLICAS))
          wait_for_operator
          while [ "$PAUSED" = true ]; do
            if list_pods >pods && [ ! -s pods ]; then exit; fi
            ! time_is_up || fail "After $TIMEOUT s, a server is still running."
            sleep 2
          done
          for shard in $(seq 0 $((SHARDS - 1))); do
            for replica in $(seq 0 $((REPLICAS - 1))); do verify "$HOST_PREFIX$shard-$replica"; done
          done
          verify "$SERVICE"
          wait_for_volumes
        env:
        - name: SERIES
          value: "26.7"
        - name: HIDE_DETAILS
          value: "false"
        - name: APPLIED
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: CLAIM_NAME
          value: data
        - name: CLUSTER
          value: cluster
        - name: CONFIG_DIGEST
          value: bc28b0d8ac44d93ce4565476d6fdb9eb
        - name: HOST_PREFIX
          value: chi-analytics-cluster-
        - name: KEEPER
          value: "true"
        - name: NAME
          value: analytics
        - name: NAMESPACE
          value: observability
        - name: PAUSED
          value: "false"
        - name: POD_DIGEST
          value: b95f7cc03593754f0b9fa00620648902
        - name: REPLICAS
          value: "2"
        - name: SECURE
          value: "false"
        - name: SERVICE
          value: clickhouse-analytics.observability.svc.cluster.local
        - name: SHARDS
          value: "1"
        - name: SIZE
          value: 100Gi
        - name: TASK_ID
          value: pulumi-4k75rdv3khw44y2gcbfo2aguoa
        - name: TIMEOUT
          value: "1500"
        - name: USERS_DIGEST
          value: e1d50bb7372dc5074f2199610d95295a
        - name: CLICKHOUSE_USER
          value: pulumi_jobs
        - name: CLICKHOUSE_PASSWORD
          valueFrom:
            secretKeyRef:
              key: jobsPassword
              name: analytics-clickhouse-internal
        image: clickhouse/clickhouse-server:26.7.3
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
