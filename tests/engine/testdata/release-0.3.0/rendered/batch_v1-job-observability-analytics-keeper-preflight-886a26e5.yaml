apiVersion: batch/v1
kind: Job
metadata:
  annotations:
    kubernetes-clickhouse/spec-digest: 649610fa847f89149e487c23b1ece2ff
    pulumi.com/autonamed: "true"
    pulumi.com/skipAwait: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics-keeper-preflight-886a26e5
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
          : "${CLUSTER_DOMAIN:?is not set}"
          # Shows that Keeper's image exists and holds the release that it should, and that the members will find each other by name.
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


          main() {
            check_domain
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
        - name: CLUSTER_DOMAIN
          value: cluster.local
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
