apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-verify-2888d7aa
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
          # Waits until every member has a role. Without a quorum, Keeper answers that it is not serving.
          deadline=$(($(date +%s) + TIMEOUT))

          # The image may have no nc. The operator's liveness probe relies on bash too.
          state() {
            # shellcheck disable=SC2016
            timeout 5 bash -c 'exec 3<>"/dev/tcp/$0/2181" && printf srvr >&3 && cat <&3' "$1" 2>/dev/null || true
          }

          for member in $MEMBERS; do
            until state "$member" | grep '^Mode: '; do
              [ "$(date +%s)" -lt "$deadline" ] ||
                fail "After $TIMEOUT s, Keeper member ${member%%-client.*} is not serving. See the events and the log of its pod, mend that, and run pulumi up."
              sleep 1
            done
          done
        env:
        - name: SERIES
          value: "26.7"
        - name: HIDE_DETAILS
          value: "false"
        - name: APPLIED
          value: 1d8fc6ceb1f94c6326d6d5483d258fcb
        - name: MEMBERS
          value: chk-analytics-keeper-0-0-client.observability.svc.cluster.local chk-analytics-keeper-0-1-client.observability.svc.cluster.local
            chk-analytics-keeper-0-2-client.observability.svc.cluster.local
        - name: TASK_ID
          value: pulumi-e6n3ggnkolfatgz3jqanvswk5i
        - name: TIMEOUT
          value: "300"
        image: clickhouse/clickhouse-keeper:26.7.3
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
