ClickHouseKeeperInstallation analytics-keeper:
  apiVersion: clickhouse-keeper.altinity.com/v1
  kind: ClickHouseKeeperInstallation
  metadata:
    annotations:
      pulumi.com/deletionPropagationPolicy: background
      pulumi.com/patchForce: "true"
      pulumi.com/waitFor: jsonpath={$[?(@.taskID==$.spec.taskID && (@.status=='Completed' || @.status=='Aborted'))].status}
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    name: alpha
    namespace: north
  spec:
    configuration:
      clusters:
        - layout:
            replicas:
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-a
              - templates:
                  podTemplate: keeper-zone-a
            replicasCount: 3
          name: raft
          pdbManaged: "yes"
          pdbMaxUnavailable: 1
      settings:
        keeper_server/coordination_settings/snapshot_distance: "50000"
    defaults:
      storageManagement:
        provisioner: Operator
        reclaimPolicy: Retain
      templates:
        dataVolumeClaimTemplate: data
    namespaceDomainPattern: '%s.svc.alpha.internal'
    stop: "no"
    suspend: "no"
    taskID: task
    templates:
      podTemplates:
        - metadata:
            annotations:
              linkerd.io/inject: disabled
            labels:
              sidecar.istio.io/inject: "false"
              team: data
          name: keeper-zone-a
          spec:
            affinity:
              nodeAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                  nodeSelectorTerms:
                    - matchExpressions:
                        - key: topology.kubernetes.io/zone
                          operator: In
                          values:
                            - zone-a
              podAntiAffinity:
                preferredDuringSchedulingIgnoredDuringExecution:
                  - podAffinityTerm:
                      labelSelector:
                        matchLabels:
                          clickhouse-keeper.altinity.com/chk: alpha
                          clickhouse-keeper.altinity.com/shard: '{shard}'
                      topologyKey: kubernetes.io/hostname
                    weight: 100
            automountServiceAccountToken: false
            containers:
              - env:
                  - name: CLICKHOUSE_DATA_DIR
                    value: /var/lib/clickhouse-keeper
                image: registry.example.com/clickhouse-server:26.5.3@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
                imagePullPolicy: Always
                name: clickhouse-keeper
                resources:
                  limits:
                    memory: 8Gi
                  requests:
                    cpu: 500m
                    memory: 4Gi
                securityContext:
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop:
                      - ALL
                terminationMessagePolicy: FallbackToLogsOnError
            enableServiceLinks: false
            imagePullSecrets:
              - name: login
            nodeSelector:
              disk: ssd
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
                storage: 20Gi
            storageClassName: fast
Job analytics-keeper-preflight: disposable
Job analytics-keeper-verify: disposable
NamespacePatch analytics-namespace:
  apiVersion: v1
  kind: Namespace
  metadata:
    name: north
PodTemplate analytics-keeper-pod:
  apiVersion: v1
  kind: PodTemplate
  metadata:
    labels:
      app.kubernetes.io/instance: alpha
      app.kubernetes.io/name: clickhouse
      team: data
    namespace: north
  template:
    metadata:
      annotations:
        linkerd.io/inject: disabled
      labels:
        sidecar.istio.io/inject: "false"
        team: data
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - key: topology.kubernetes.io/zone
                    operator: In
                    values:
                      - zone-a
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - podAffinityTerm:
                labelSelector:
                  matchLabels:
                    clickhouse-keeper.altinity.com/chk: alpha
                    clickhouse-keeper.altinity.com/shard: "0"
                topologyKey: kubernetes.io/hostname
              weight: 100
      automountServiceAccountToken: false
      containers:
        - env:
            - name: CLICKHOUSE_DATA_DIR
              value: /var/lib/clickhouse-keeper
          image: registry.example.com/clickhouse-server:26.5.3@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
          imagePullPolicy: Always
          name: clickhouse-keeper
          resources:
            limits:
              memory: 8Gi
            requests:
              cpu: 500m
              memory: 4Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - ALL
          terminationMessagePolicy: FallbackToLogsOnError
      enableServiceLinks: false
      imagePullSecrets:
        - name: login
      nodeSelector:
        disk: ssd
      securityContext:
        fsGroup: 101
        fsGroupChangePolicy: OnRootMismatch
        runAsGroup: 101
        runAsNonRoot: true
        runAsUser: 101
        seccompProfile:
          type: RuntimeDefault
Revision analytics-revision:
  allowChanges:
    - replicas:1->3
  digest: 4729606a3a2e118240894ff64d6326b5
  facts:
    deletionPolicy:
      path: deletionPolicy
      secret: false
      value: Retain
    keeper.clusterName:
      path: clusterName
      secret: false
      value: raft
    keeper.replicas:
      path: replicas
      secret: false
      value: "3"
    keeper.storage.size:
      path: storage.size
      secret: false
      value: 20Gi
    keeper.storage.storageClassName:
      path: storage.storageClassName
      secret: false
      value: fast
    keeper.version:
      path: version
      secret: false
      value: 26.5.3
    keeper.zones:
      path: zones
      secret: false
      value: zone-a
    name:
      path: name
      secret: false
      value: alpha
    namespace:
      path: namespace
      secret: false
      value: north
outputs:
  connection:
    nodes:
      - host: chk-alpha-raft-0-0-client.north.svc.alpha.internal
        port: 2181
      - host: chk-alpha-raft-0-1-client.north.svc.alpha.internal
        port: 2181
      - host: chk-alpha-raft-0-2-client.north.svc.alpha.internal
        port: 2181
  status:
    phase: Installing
    ready: false
