Password analytics-password:
  revision: ""
Release analytics-release:
  chart: altinity-clickhouse-operator
  createNamespace: true
  name: alpha
  namespace: north
  repositoryOpts:
    repo: https://charts.example.com
  timeout: 240
  values:
    additionalResources:
      - '{{ ternary "{\"apiVersion\":\"monitoring.coreos.com/v1\",\"kind\":\"ServiceMonitor\",\"metadata\":{\"labels\":{\"release\":\"alpha\"},\"name\":\"alpha\",\"namespace\":\"north\"},\"spec\":{\"endpoints\":[{\"honorLabels\":true,\"port\":\"op-metrics\"}],\"selector\":{\"matchLabels\":{\"app.kubernetes.io/instance\":\"alpha\",\"app.kubernetes.io/name\":\"altinity-clickhouse-operator\"}}}}" "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"alpha-lacks-crd-servicemonitor\",\"namespace\":\"north\"}}" (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/ServiceMonitor") }}'
      - '{{ ternary "{\"apiVersion\":\"monitoring.coreos.com/v1\",\"kind\":\"PrometheusRule\",\"metadata\":{\"labels\":{\"release\":\"alpha\"},\"name\":\"alpha\",\"namespace\":\"north\"},\"spec\":{\"groups\":[{\"name\":\"clickhouse/north/alpha\",\"rules\":[{\"alert\":\"ClickHouseOperatorDown\",\"annotations\":{\"runbook\":\"pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhouseoperatordown\",\"summary\":\"The operator does not answer.\"},\"expr\":\"up{namespace=\\\"north\\\",service=\\\"alpha-metrics\\\"} == 0 or on() (sum(up{namespace=\\\"north\\\",service=\\\"alpha-metrics\\\"}) or vector(0)) \\u003c 1\",\"for\":\"10m\",\"labels\":{\"installation\":\"north/alpha\",\"severity\":\"warning\"}},{\"alert\":\"ClickHouseReconcileAborted\",\"annotations\":{\"runbook\":\"pulumi-kubernetes-clickhouse: docs/runbooks.md#clickhousereconcileaborted\",\"summary\":\"The operator gave up on a change to {{ $labels.namespace }}/{{ $labels.chi }}.\"},\"expr\":\"increase(clickhouse_operator_chi_reconciles_aborted{service=\\\"alpha-metrics\\\"}[30m]) \\u003e 0\",\"for\":\"0m\",\"labels\":{\"installation\":\"north/alpha\",\"severity\":\"warning\"}}]}]}}" "{\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"alpha-lacks-crd-prometheusrule\",\"namespace\":\"north\"}}" (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1/PrometheusRule") }}'
    configs:
      files:
        config.yaml:
          metrics:
            labels:
              exclude:
                - pulumi.com/deletionPropagationPolicy
                - pulumi.com/patchForce
                - pulumi.com/waitFor
          reconcile:
            statefulSet:
              create:
                onFailure: abort
              update:
                pollInterval: 1
                timeout: 1080
    crdHook:
      containerSecurityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
            - ALL
      enabled: false
      podAnnotations:
        linkerd.io/inject: disabled
        sidecar.istio.io/inject: "false"
      podSecurityContext:
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
    fullnameOverride: alpha
    metrics:
      containerSecurityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
            - ALL
      enabled: false
    nodeSelector:
      disk: ssd
    operator:
      containerSecurityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
            - ALL
      env:
        - name: OPERATOR_K8S_CLIENT_QPS_LIMIT
          value: "100"
        - name: OPERATOR_K8S_CLIENT_BURST_LIMIT
          value: "200"
        - name: A
          value: one
      resources:
        limits:
          memory: 8Gi
        requests:
          cpu: 500m
          memory: 4Gi
    podAnnotations:
      kubernetes-clickhouse/password-digest: ce60a5c5b7082aec3cf5e5bf0adcb5333f58592771f3e7dd92d2c9ef3a1d7cd3
      linkerd.io/inject: disabled
    podLabels:
      sidecar.istio.io/inject: "false"
    podSecurityContext:
      runAsGroup: 65534
      runAsNonRoot: true
      runAsUser: 65534
      seccompProfile:
        type: RuntimeDefault
    secret:
      password: password-of-analytics-password
    watchNamespaces:
      - ^obs$
      - ^shop$
  version: 0.27.2
Revision analytics-revision:
  allowChanges:
    - name:a->alpha
  digest: b6614c9611b0ec11a769717203e16caa
  facts:
    operator.name:
      path: name
      secret: false
      value: alpha
    operator.namespace:
      path: namespace
      secret: false
      value: north
    operator.shared:
      path: shared
      secret: false
      value: "false"
outputs:
  ref: operator.v1.eyJuYW1lIjoiYWxwaGEiLCJuYW1lc3BhY2UiOiJub3J0aCIsIndhdGNoTmFtZXNwYWNlcyI6WyJvYnMiLCJzaG9wIl19
  status:
    failed: false
    phase: Installing
    ready: false
    version: ""
