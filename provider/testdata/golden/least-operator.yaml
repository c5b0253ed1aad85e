Password analytics-password:
  revision: ""
Release analytics-release:
  chart: altinity-clickhouse-operator
  createNamespace: true
  name: clickhouse-operator
  namespace: clickhouse-system
  repositoryOpts:
    repo: https://helm.altinity.com
  timeout: 600
  values:
    commonAnnotations:
      helm.sh/resource-policy: keep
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
      enabled: true
      podAnnotations:
        linkerd.io/inject: disabled
        sidecar.istio.io/inject: "false"
      podSecurityContext:
        runAsGroup: 65534
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile:
          type: RuntimeDefault
    fullnameOverride: clickhouse-operator
    metrics:
      containerSecurityContext:
        allowPrivilegeEscalation: false
        capabilities:
          drop:
            - ALL
      enabled: true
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
      resources: {}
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
      - .*
  version: 0.27.4
Revision analytics-revision:
  digest: a395760cc472700707bfaf2aba8bee91
  facts:
    operator.name:
      path: name
      secret: false
      value: clickhouse-operator
    operator.namespace:
      path: namespace
      secret: false
      value: clickhouse-system
    operator.shared:
      path: shared
      secret: false
      value: "true"
outputs:
  ref: operator.v1.eyJuYW1lIjoiY2xpY2tob3VzZS1vcGVyYXRvciIsIm5hbWVzcGFjZSI6ImNsaWNraG91c2Utc3lzdGVtIn0
  status:
    failed: false
    phase: Installing
    ready: false
    version: ""
