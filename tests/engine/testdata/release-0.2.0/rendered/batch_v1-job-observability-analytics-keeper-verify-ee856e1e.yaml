apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: cd976f657fa5f57a4266a60d32e7bc8a
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-verify-ee856e1e
  namespace: observability
spec:
  activeDeadlineSeconds: 360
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
          : "${MEMBERS:?is not set}"
          : "${TIMEOUT:?is not set}"
          : "${FAILURE?is not set}"
          #!/bin/sh
          # Waits until every member has a role. Without a quorum, Keeper answers that it is not serving.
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


          REMEDY='See the events and the log of its pod, mend that, and run pulumi up.'

          # state MEMBER. The image may have no nc. The operator's liveness probe relies on bash too.
          state() {
            # shellcheck disable=SC2016
            timeout 5 bash -c 'exec 3<>"/dev/tcp/$0/2181" && printf srvr >&3 && cat <&3' "$1" 2>/dev/null || true
          }

          main() {
            deadline=$(($(date +%s) + TIMEOUT))
            # If the operator has given up, waiting is of no use. It may have recovered since Pulumi looked, so the members still get a chance.
            [ -z "$FAILURE" ] || deadline=$(($(date +%s) + 3))
            for member in $MEMBERS; do
              until state "$member" | grep '^Mode: '; do
                if [ "$(date +%s)" -ge "$deadline" ]; then
                  [ -z "$FAILURE" ] || fail "The operator gave up, and Keeper member ${member%%-client.*} is not serving: $FAILURE."
                  fail "After $TIMEOUT s, Keeper member ${member%%-client.*} is not serving."
                fi
                sleep 1
              done
            done
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: FAILURE
        - name: MEMBERS
          value: chk-analytics-keeper-0-0-client.observability.svc.cluster.local chk-analytics-keeper-0-1-client.observability.svc.cluster.local
            chk-analytics-keeper-0-2-client.observability.svc.cluster.local
        - name: RERUN_ON_0
          value: pulumi-qvedtnbfw325b5kuyfsozzynck
        - name: RERUN_ON_1
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: TIMEOUT
          value: "300"
        image: clickhouse/clickhouse-keeper:25.8.2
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
      terminationGracePeriodSeconds: 1
