apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: ffa6960aebcf91a55fbbb8ba1e20af9e
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-preflight-72a84acb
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
          : "${INPUT:?is not set}"
          #!/bin/sh
          # Shows that Keeper's image exists and holds the release that it should.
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


          main() {
            version=$(clickhouse-keeper --version 2>&1) || fail "This image cannot run clickhouse-keeper: $version"
            case $version in
            *" $SERIES."*) echo "$version" ;;
            *) fail "$INPUT: says $SERIES, but the image holds ${version:-no version.} Correct it, or the digest of Keeper's image." ;;
            esac
          }

          run main
        env:
        - name: HIDE_DETAILS
          value: "false"
        - name: INPUT
          value: version
        - name: SERIES
          value: "25.8"
        image: clickhouse/clickhouse-keeper:25.8.2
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
        name: pulumi-tmp
