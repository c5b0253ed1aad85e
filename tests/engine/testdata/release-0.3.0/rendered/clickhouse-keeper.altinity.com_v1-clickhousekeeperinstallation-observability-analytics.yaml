apiVersion: clickhouse-keeper.altinity.com/v1
kind: ClickHouseKeeperInstallation
metadata:
  annotations:
    pulumi.com/deletionPropagationPolicy: background
    pulumi.com/patchForce: "true"
  labels:
    app.kubernetes.io/instance: analytics
    app.kubernetes.io/name: clickhouse
  name: analytics
  namespace: observability
spec:
  configuration:
    clusters:
    - layout:
        replicas:
        - templates:
            podTemplate: keeper-us-east-2a
        - templates:
            podTemplate: keeper-us-east-2b
        - templates:
            podTemplate: keeper-us-east-2c
        replicasCount: 3
      name: keeper
      pdbManaged: "yes"
      pdbMaxUnavailable: 1
    settings:
      logger/count: "2"
      logger/size: 20M
  defaults:
    storageManagement:
      provisioner: Operator
      reclaimPolicy: Retain
    templates:
      dataVolumeClaimTemplate: data
  stop: "no"
  suspend: "no"
  taskID: pulumi-roygd6db6j3juo4kc36nvi5ig6
  templates:
    podTemplates:
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: keeper-us-east-2a
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2a
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse-keeper.altinity.com/chk: analytics
                    clickhouse-keeper.altinity.com/shard: '{shard}'
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - env:
          - name: CLICKHOUSE_DATA_DIR
            value: /var/lib/clickhouse-keeper
          image: clickhouse/clickhouse-keeper:25.8.2
          imagePullPolicy: IfNotPresent
          name: clickhouse-keeper
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        securityContext:
          fsGroup: 101
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 101
          runAsNonRoot: true
          runAsUser: 101
          seccompProfile:
            type: RuntimeDefault
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: keeper-us-east-2b
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2b
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse-keeper.altinity.com/chk: analytics
                    clickhouse-keeper.altinity.com/shard: '{shard}'
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - env:
          - name: CLICKHOUSE_DATA_DIR
            value: /var/lib/clickhouse-keeper
          image: clickhouse/clickhouse-keeper:25.8.2
          imagePullPolicy: IfNotPresent
          name: clickhouse-keeper
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        securityContext:
          fsGroup: 101
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 101
          runAsNonRoot: true
          runAsUser: 101
          seccompProfile:
            type: RuntimeDefault
    - metadata:
        annotations:
          linkerd.io/inject: disabled
        labels:
          sidecar.istio.io/inject: "false"
      name: keeper-us-east-2c
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
              - matchExpressions:
                - key: topology.kubernetes.io/zone
                  operator: In
                  values:
                  - us-east-2c
          podAntiAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse-keeper.altinity.com/chk: analytics
                    clickhouse-keeper.altinity.com/shard: '{shard}'
                topologyKey: kubernetes.io/hostname
              weight: 100
        automountServiceAccountToken: false
        containers:
        - env:
          - name: CLICKHOUSE_DATA_DIR
            value: /var/lib/clickhouse-keeper
          image: clickhouse/clickhouse-keeper:25.8.2
          imagePullPolicy: IfNotPresent
          name: clickhouse-keeper
          resources: {}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
          terminationMessagePolicy: FallbackToLogsOnError
        enableServiceLinks: false
        securityContext:
          fsGroup: 101
          fsGroupChangePolicy: OnRootMismatch
          runAsGroup: 101
          runAsNonRoot: true
          runAsUser: 101
          seccompProfile:
            type: RuntimeDefault
    volumeClaimTemplates:
    - name: data
      spec:
        accessModes:
        - ReadWriteOnce
        resources:
          requests:
            storage: 10Gi
        storageClassName: gp2
