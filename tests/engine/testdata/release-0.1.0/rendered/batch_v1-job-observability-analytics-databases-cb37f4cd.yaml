apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    pulumi.com/autonamed: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-databases-cb37f4cd
  namespace: observability
spec:
  activeDeadlineSeconds: 1500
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
          # shellcheck shell=sh disable=SC2154,SC2034,SC2153
          # Creates each database on each host. ON CLUSTER would need a Keeper, and would not say which host failed.
          for shard in $(seq 0 $((SHARDS - 1))); do
            for replica in $(seq 0 $((REPLICAS - 1))); do
              HOST=$HOST_PREFIX$shard-$replica
              sql "reach $HOST" "SELECT concat(name, ':', engine) FROM system.databases"
              present=$answer index=0
              for entry in $DATABASES; do
                name=${entry%:*} engine=${entry#*:} input="databases[$index]" index=$((index + 1))
                found=$(printf '%s\n' "$present" | sed -n "s/^$name://p")
                [ "${found:-$engine}" = "$engine" ] ||
                  fail "$input.engine: on $HOST this database is $found, and an engine cannot change. Set it back, or use a new database."
                [ -z "$found" ] || continue
                [ "$engine" = Atomic ] ||
                  engine="Replicated('/clickhouse/$NAME/databases/$name', '{shard}', '{replica}') SETTINGS collection_name = '$COLLECTION'"
                sql "create $input on $HOST" "CREATE DATABASE IF NOT EXISTS \`$name\` ENGINE = $engine"
              done
            done
          done
          echo "Every host has the databases."
        env:
        - name: SERIES
          value: "26.7"
        - name: HIDE_DETAILS
          value: "false"
        - name: COLLECTION
          value: pulumi_cluster
        - name: DATABASES
          value: events:Replicated
        - name: HOST_PREFIX
          value: chi-analytics-cluster-
        - name: NAME
          value: analytics
        - name: REPLICAS
          value: "2"
        - name: SECURE
          value: "false"
        - name: SHARDS
          value: "1"
        - name: VOLUMES
          value: c1299c6f73c52df2bdcdb1cb4351fe2e
        - name: CLICKHOUSE_USER
          value: pulumi_jobs
        - name: CLICKHOUSE_PASSWORD
          valueFrom:
            secretKeyRef:
              key: jobsPassword
              name: analytics-clickhouse-internal
        image: clickhouse/clickhouse-server:26.7.3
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
