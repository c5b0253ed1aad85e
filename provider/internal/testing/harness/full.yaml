# Between them these give every input. `a` and `b` differ at every value, and any mix of the two is valid.
- name: cluster
  kind: ClickHouseCluster
  a:
    name: alpha
    namespace: north
    createNamespace: true
    labels: {team: data}
    operator: operator.v1.eyJuYW1lIjoiYSJ9
    clusterDomain: alpha.internal
    deletionPolicy: Retain
    allowChanges: ["storage.mode:s3->pvc"]
    version: "26.7.3"
    image: &image-a
      repository: registry.example.com/clickhouse-server
      digest: sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      pullPolicy: Always
      pullSecrets: [login]
    clusterName: main
    shards: 2
    replicas: 2
    allowUnreplicatedTables: false
    zones: [zone-a, zone-b]
    keeper: {enabled: true}
    storage: {size: 100Gi, storageClassName: gp3, claimName: disk, mode: pvc}
    podResources: &resources-a {requests: {cpu: 500m, memory: 4Gi}, limits: {memory: 8Gi}}
    admin: {enabled: true, passwordRevision: "1", connectionSecret: {name: root, namespace: shop, prefix: CH_}}
    serverSettings: {max_concurrent_queries: 200, display_name: "a <&> b", memory_worker_correct_memory_tracker: true}
    files:
      config.d/tuning.xml: <clickhouse><keep_alive_timeout>30</keep_alive_timeout></clickhouse>
      users.d/roles.xml: <clickhouse><roles><reader/></roles></clickhouse>
    systemLogs:
      retentionDays: 7
      storagePolicy: default
      tables:
        query_log: {enabled: true, retentionDays: 90, settings: {index_granularity: 1024}}
        text_log: {enabled: false}
    probes:
      startup: {enabled: true, initialDelaySeconds: 1, periodSeconds: 2, timeoutSeconds: 3, failureThreshold: 400}
      liveness: {enabled: false}
      readiness: {successThreshold: 2}
    reconcileId: first
    timeout: 4m
  b:
    name: beta
    namespace: south
    createNamespace: false
    labels: {team: shop}
    operator: operator.v1.eyJuYW1lIjoiYiJ9
    clusterDomain: cluster.local
    deletionPolicy: Delete
    allowChanges: ["storage.mode:tiered->pvc"]
    version: "25.8.4"
    image: &image-b
      repository: mirror.example.org/ch
      digest: sha256:bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
      pullPolicy: Never
      pullSecrets: [other]
    clusterName: second
    shards: 3
    replicas: 4
    allowUnreplicatedTables: true
    zones: [zone-c, zone-d]
    keeper: {enabled: true}
    storage: {size: 1Ti, storageClassName: io2, claimName: store, mode: pvc}
    podResources: &resources-b {requests: {cpu: 2, memory: 2Gi}, limits: {memory: 16Gi}}
    admin: {enabled: false, passwordRevision: "2", connectionSecret: {name: boss, namespace: apps, prefix: DB_}}
    serverSettings: {max_concurrent_queries: 300, display_name: other, memory_worker_correct_memory_tracker: false}
    files:
      config.d/tuning.xml: <clickhouse><keep_alive_timeout>60</keep_alive_timeout></clickhouse>
      users.d/roles.xml: <clickhouse><roles><writer/></roles></clickhouse>
    systemLogs:
      retentionDays: 21
      storagePolicy: default
      tables:
        query_log: {enabled: false, retentionDays: 60, settings: {index_granularity: 2048}}
        text_log: {enabled: true}
    probes:
      startup: {enabled: false, initialDelaySeconds: 5, periodSeconds: 6, timeoutSeconds: 7, failureThreshold: 8}
      liveness: {enabled: true}
      readiness: {successThreshold: 3}
    reconcileId: second
    timeout: 3m

- name: cluster-own-keeper
  kind: ClickHouseCluster
  a:
    replicas: 2
    rollbackTo: "25.3"
    systemLogs: {manageRetention: false, pinStorage: false}
    keeper: &keeper-a
      version: "26.5.3"
      replicas: 3
      clusterName: raft
      image: *image-a
      storage: {size: 20Gi, storageClassName: fast}
      zones: [zone-a]
      settings: {keeper_server/coordination_settings/snapshot_distance: 50000}
      podResources: *resources-a
      pod: {nodeSelector: {disk: ssd}}
  b:
    replicas: 3
    rollbackTo: "25.8"
    systemLogs: {manageRetention: true, pinStorage: true}
    keeper: &keeper-b
      version: "25.8.4"
      replicas: 5
      clusterName: votes
      image: *image-b
      storage: {size: 30Gi, storageClassName: slow}
      zones: [zone-b]
      settings: {keeper_server/coordination_settings/snapshot_distance: 70000}
      podResources: *resources-b
      pod: {nodeSelector: {disk: hdd}}

- name: cluster-external-keeper
  kind: ClickHouseCluster
  a:
    rollbackTo: "25.3"
    systemLogs: {ttl: event_date + INTERVAL 1 MONTH DELETE}
    keeper: {external: {nodes: [{host: zk1.example.com, port: 2181}, {host: zk3.example.com, port: 2181}], root: /alpha, identitySecretRef: {name: alpha, key: one}}}
  b:
    rollbackTo: "25.8"
    systemLogs: {ttl: event_date + INTERVAL 2 MONTH DELETE}
    keeper: {external: {nodes: [{host: zk4.example.com, port: 9181}, {host: zk0.example.com, port: 9181}], root: /beta, identitySecretRef: {name: beta, key: two}}}

- name: cluster-tiered-irsa
  kind: ClickHouseCluster
  a:
    version: "26.7.3"
    storage: {mode: tiered, size: 100Gi, prefix: alpha, policyName: warm, moveFactor: 0.2, cache: {size: 10Gi, path: /var/lib/clickhouse/a}}
    objectStore:
      bucket: alpha
      region: us-east-2
      createBucket: true
      kmsKeyArn: arn:aws:kms:us-east-2:123456789012:key/a
      tags: {team: data}
      role: {name: alpha, path: /a/, permissionsBoundary: "arn:aws:iam::123456789012:policy/a"}
      auth: {irsa: {oidcProviderArn: "arn:aws:iam::123456789012:oidc-provider/a.example.com", serviceAccountName: alpha}}
    backup:
      schedule: 0 2 * * *
      timeZone: Europe/Berlin
      runId: first
      fullEvery: 168h
      drill: {schedule: 0 6 * * 0, runId: first}
      bucket: alpha.backups
      region: us-west-2
      prefix: first
      databases: [events]
      retention: {days: 14, keepLast: 2}
      pruneImage: registry.example.com/aws-cli:2
    restore: {url: "https://old.s3.eu-west-1.amazonaws.com/backups/obs/old", backup: 20260131020000-k3x9q2ab, databases: [events], takeOver: true}
  b:
    version: "26.5.3"
    storage: {mode: tiered, size: 200Gi, prefix: beta, policyName: cool, moveFactor: 0.3, cache: {size: 20Gi, path: /var/lib/clickhouse/b}}
    objectStore:
      bucket: beta
      region: eu-central-1
      createBucket: false
      kmsKeyArn: arn:aws:kms:us-east-2:123456789012:key/b
      tags: {team: shop}
      role: {name: beta, path: /b/, permissionsBoundary: "arn:aws:iam::123456789012:policy/b"}
      auth: {irsa: {oidcProviderArn: "arn:aws:iam::123456789012:oidc-provider/b.example.com", serviceAccountName: beta}}
    backup:
      schedule: 0 3 * * *
      timeZone: Asia/Tokyo
      runId: second
      fullEvery: 24h
      drill: {schedule: 0 7 * * *, runId: second}
      bucket: beta-backups
      region: us-west-1
      prefix: second
      databases: [orders]
      retention: {days: 7, keepLast: 5}
      pruneImage: registry.example.com/aws-cli:3
    restore: {url: "s3://older/backups", backup: latest, databases: [orders], takeOver: false}

- name: cluster-s3-keys
  kind: ClickHouseCluster
  a:
    storage: {mode: s3, size: 100Gi, diskType: s3_plain_rewritable, cache: {size: 10Gi}}
    objectStore: {bucket: alpha, endpoint: "https://s3.minio:9000", addressing: path, ca: {secretName: alpha, key: one}, auth: {secretRef: {name: a, accessKeyIdKey: id, secretAccessKeyKey: key, revision: "1"}}}
  b:
    storage: {mode: s3, size: 200Gi, diskType: s3, cache: {size: 20Gi}}
    objectStore: {bucket: beta, endpoint: "https://s3.example.com", addressing: virtualHosted, ca: {secretName: beta, key: two}, auth: {secretRef: {name: b, accessKeyIdKey: user, secretAccessKeyKey: word, revision: "2"}}}

- name: cluster-own-irsa-role
  kind: ClickHouseCluster
  a:
    backup: {schedule: "@daily"}
    objectStore: {bucket: alpha, region: cn-north-1, auth: {irsa: {roleArn: "arn:aws-cn:iam::123456789012:role/a"}}}
  b:
    backup: {schedule: "@hourly"}
    objectStore: {bucket: beta, region: cn-northwest-1, auth: {irsa: {roleArn: "arn:aws-cn:iam::123456789012:role/b"}}}

- name: cluster-pod-identity
  kind: ClickHouseCluster
  a:
    backup: {schedule: "@daily"}
    objectStore:
      bucket: alpha
      region: us-gov-west-1
      auth: {podIdentity: {clusterName: alpha, roleArn: "arn:aws-us-gov:iam::123456789012:role/a", serviceAccountName: alpha}}
  b:
    backup: {schedule: "@hourly"}
    objectStore:
      bucket: beta
      region: us-gov-east-1
      auth: {podIdentity: {clusterName: beta, roleArn: "arn:aws-us-gov:iam::123456789012:role/b", serviceAccountName: beta}}

- name: keeper
  kind: ClickHouseKeeper
  a:
    <<: *keeper-a
    name: alpha
    namespace: north
    createNamespace: true
    labels: {team: data}
    operator: operator.v1.eyJuYW1lIjoiYSJ9
    clusterDomain: alpha.internal
    deletionPolicy: Retain
    allowChanges: ["replicas:1->3"]
    timeout: 4m
  b:
    <<: *keeper-b
    name: beta
    namespace: south
    createNamespace: false
    labels: {team: shop}
    operator: operator.v1.eyJuYW1lIjoiYiJ9
    clusterDomain: cluster.local
    deletionPolicy: Delete
    allowChanges: ["replicas:5->3"]
    timeout: 3m

- name: operator
  kind: ClickHouseOperator
  a:
    name: alpha
    namespace: north
    version: 0.27.2
    chart: {repository: "https://charts.example.com"}
    watchNamespaces: [obs, shop]
    metrics: {enabled: false}
    crdHook: {enabled: false}
    resources: *resources-a
    customValues: {nodeSelector: {disk: ssd}, operator: {env: [{name: A, value: one}]}}
    monitoring: {scrapeNamespace: alpha}
    serviceMonitor: {enabled: true, labels: {release: alpha}}
    alerts: {enabled: true, labels: {release: alpha}}
    adoptExisting: false
    shared: false
    allowChanges: ["name:a->alpha"]
    timeout: 4m
  b:
    name: beta
    namespace: south
    version: 0.27.3
    chart: {repository: "https://charts.example.org"}
    watchNamespaces: [web, apps]
    metrics: {enabled: true}
    crdHook: {enabled: true}
    resources: *resources-b
    customValues: {nodeSelector: {disk: hdd}, operator: {env: [{name: B, value: two}]}}
    monitoring: {scrapeNamespace: beta}
    serviceMonitor: {enabled: false, labels: {release: beta}}
    alerts: {enabled: false, labels: {release: beta}}
    adoptExisting: true
    shared: true
    allowChanges: ["name:b->beta"]
    timeout: 3m

- name: operator-local-chart
  kind: ClickHouseOperator
  a: {chart: {path: ./alpha}}
  b: {chart: {path: ./beta}}

- name: cluster-users
  kind: ClickHouseCluster
  a:
    keeper: {enabled: true}
    replicateSqlUsers: true
    replicateTables: true
    databases: [{name: events, engine: Replicated}]
    roles: {readers: {grants: ["GRANT SELECT ON events.*"]}, writers: {}}
    namedCollections: {orders: {values: {host: alpha, port: 5432}, secretRefs: {password: {name: alpha, key: one}}, revision: "1"}}
    profiles: {reports: {readonly: 1, profile: default}, batch: {max_threads: 2}}
    quotas: {hourly: {duration: 3600, queries: 1000}, daily: {interval/duration: 86400}}
    users:
      - name: app
        passwordRevision: "1"
        networksIp: [10.0.0.0/8]
        database: events
        grants: ["GRANT SELECT ON events.*"]
        roles: [readers]
        rowFilters: {events.log: tenant = 1}
        profile: reports
        settings: {max_threads: 4}
        quota: hourly
        connectionSecret: {name: login, namespace: shop, prefix: CH_, layout: standard}
      - {name: Given_one, grants: [], password: first password}
      - {name: hashed, grants: [], passwordSha256Hex: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
      - {name: mounted, grants: [], passwordSecretRef: {name: alpha, key: one, sha256: false}, passwordRevision: "1"}
    admin: {password: first of admin, networksIp: ["::1"], database: events, profile: batch, settings: {max_threads: 1}, quota: daily}
  b:
    keeper: {enabled: true}
    replicateSqlUsers: false
    replicateTables: false
    databases: [{name: orders, engine: Atomic}]
    roles: {readers: {grants: ["GRANT SELECT ON orders.*"]}, writers: {}}
    namedCollections: {orders: {values: {host: beta, port: 5433}, secretRefs: {password: {name: beta, key: two}}, revision: "2"}}
    profiles: {reports: {readonly: 2, profile: readonly}, batch: {max_threads: 3}}
    quotas: {hourly: {duration: 60, queries: 10}, daily: {interval/duration: 90000}}
    users:
      - name: shop
        passwordRevision: "2"
        networksIp: [192.168.0.1]
        database: orders
        grants: ["GRANT INSERT ON orders.*"]
        roles: [writers]
        rowFilters: {events.log: tenant = 2}
        profile: batch
        settings: {max_threads: 8}
        quota: daily
        connectionSecret: {name: other, namespace: apps, prefix: DB_, layout: aiven}
      - {name: given_two, grants: [], password: second password}
      - {name: summed, grants: [], passwordSha256Hex: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}
      - {name: read, grants: [], passwordSecretRef: {name: beta, key: two, sha256: true}, passwordRevision: "2"}
    admin: {password: second of admin, networksIp: ["::2"], database: orders, profile: reports, settings: {max_threads: 5}, quota: hourly}

- name: cluster-hashed-admin
  kind: ClickHouseCluster
  a: {admin: {passwordSha256Hex: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
  b: {admin: {passwordSha256Hex: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}}

- name: cluster-mounted-admin
  kind: ClickHouseCluster
  a: {admin: {passwordSecretRef: {name: alpha, key: one}}}
  b: {admin: {passwordSecretRef: {name: beta, key: two}}}

- name: user
  kind: ClickHouseUser
  a:
    cluster: &ref-a cluster.v1.eyJuYW1lIjoiYWxwaGEiLCJuYW1lc3BhY2UiOiJub3J0aCIsImNsdXN0ZXJOYW1lIjoibWFpbiIsImNsdXN0ZXJEb21haW4iOiJjbHVzdGVyLmxvY2FsIiwiaWQiOiJhbHBoIiwiaW1hZ2UiOiJzZXJ2ZXI6MjYuNy4zIiwicHVsbFBvbGljeSI6IkFsd2F5cyIsImRhdGFiYXNlcyI6WyJldmVudHMiXX0
    name: app
    passwordRevision: "1"
    networksIp: [10.0.0.0/8, "::1"]
    database: events
    grants: ["GRANT SELECT ON events.*", "GRANT INSERT ON events.log"]
    roles: [readers]
    rowFilters: {events.log: tenant = 1}
    profile: reports
    settings: {max_threads: 4}
    quota: hourly
    connectionSecret: {name: login, namespace: shop, prefix: CH_, layout: standard}
    timeout: 4m
  b:
    cluster: &ref-b cluster.v1.eyJuYW1lIjoiYmV0YSIsIm5hbWVzcGFjZSI6InNvdXRoIiwiY2x1c3Rlck5hbWUiOiJtYWluIiwiY2x1c3RlckRvbWFpbiI6ImNsdXN0ZXIubG9jYWwiLCJpZCI6ImJldGEiLCJpbWFnZSI6InNlcnZlcjoyNS44LjQiLCJwdWxsUG9saWN5IjoiQWx3YXlzIiwiZGF0YWJhc2VzIjpbXX0
    name: shop
    passwordRevision: "2"
    networksIp: [192.168.0.1, "::2"]
    database: orders
    grants: ["GRANT INSERT ON orders.*", "GRANT SHOW ON *.*"]
    roles: [writers]
    rowFilters: {events.log: tenant = 2}
    profile: batch
    settings: {max_threads: 8}
    quota: daily
    connectionSecret: {name: other, namespace: apps, prefix: DB_, layout: aiven}
    timeout: 3m

- {name: user-given, kind: ClickHouseUser, a: {password: first password}, b: {password: second password}}

- name: user-hashed
  kind: ClickHouseUser
  a: {passwordSha256Hex: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
  b: {passwordSha256Hex: bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb}

- name: user-sourced
  kind: ClickHouseUser
  a: {passwordSource: {name: alpha, key: one, namespace: north}}
  b: {passwordSource: {name: beta, key: two, namespace: south}}

- name: schema
  kind: ClickHouseSchema
  a: {cluster: *ref-a, database: events, statements: ["CREATE TABLE a (n Int) ENGINE = Log", "DROP TABLE b"], timeout: 4m}
  b: {cluster: *ref-b, database: orders, statements: ["CREATE TABLE c (n Int) ENGINE = Log", "DROP TABLE d"], timeout: 3m}

- name: schema-folder
  kind: ClickHouseSchema
  a: {directory: $HARNESS/testdata/alpha}
  b: {directory: $HARNESS/testdata/bravo}

- name: restore
  kind: ClickHouseRestore
  a: {cluster: *ref-a, backup: 20260131020000-alpha, url: "https://alpha.example.com/backups", tables: [events.alpha, "north.*"], into: alpha, timeout: 4m}
  b: {cluster: *ref-b, backup: "2026-02-01T00:00:00Z", url: "https://bravo.example.com/backups", tables: [orders.bravo, "south.*"], into: bravo, timeout: 3m}

- name: cluster-pod
  kind: ClickHouseCluster
  a:
    keeper: {enabled: true}
    pod:
      labels: {tier: alpha}
      annotations: {example.com/owner: alpha}
      nodeSelector: {disk: alpha}
      tolerations: [{key: alpha, operator: Exists}]
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: alpha, operator: Exists}]}]}}}
      topologySpreadConstraints: [{maxSkew: 1, topologyKey: alpha, whenUnsatisfiable: ScheduleAnyway}]
      priorityClassName: alpha
      serviceAccountName: alpha
      securityContext: {fsGroup: 101}
      containerSecurityContext: {runAsUser: 101}
      env: [{name: TZ, value: UTC}]
      envFrom: [{secretRef: {name: alpha}}]
      volumes: [{name: scripts, configMap: {name: alpha}}]
      volumeMounts: [{name: scripts, mountPath: /alpha}]
      initContainers: [{name: fetch, image: alpha}]
  b:
    keeper: {enabled: true}
    pod:
      labels: {tier: beta}
      annotations: {example.com/owner: beta}
      nodeSelector: {disk: beta}
      tolerations: [{key: beta, operator: Exists}]
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: beta, operator: Exists}]}]}}}
      topologySpreadConstraints: [{maxSkew: 2, topologyKey: beta, whenUnsatisfiable: ScheduleAnyway}]
      priorityClassName: beta
      serviceAccountName: beta
      securityContext: {fsGroup: 102}
      containerSecurityContext: {runAsUser: 102}
      env: [{name: TZ, value: CET}]
      envFrom: [{secretRef: {name: beta}}]
      volumes: [{name: scripts, configMap: {name: beta}}]
      volumeMounts: [{name: scripts, mountPath: /beta}]
      initContainers: [{name: fetch, image: beta}]

- name: cluster-production
  kind: ClickHouseCluster
  a:
    replicas: 2
    zones: [zone-a]
    service: {name: alpha, type: LoadBalancer, headless: true, labels: {tier: alpha}, annotations: {scheme: alpha}, loadBalancerSourceRanges: [10.0.0.0/8], ipFamilyPolicy: PreferDualStack}
    tls: {secretName: alpha, required: true, issuerRef: {name: alpha, kind: Issuer}}
    networkPolicy: {enabled: true, allowFrom: [{namespace: alpha, podLabels: {app: alpha}}, {cidr: 10.0.0.0/8}]}
    monitoring:
      enabled: true
      scrapeNamespace: alpha
      serviceMonitor: {enabled: true, interval: 10s, labels: {release: alpha}}
      alerts: {enabled: true, labels: {release: alpha}}
    objectStore: {bucket: alpha, region: us-east-2, auth: {secretRef: {name: keys}}}
    backup: {schedule: 0 1 * * *}
    paused: false
    adoptExisting: false
    overrides:
      installation:
        metadata: {annotations: {owner: alpha}}
        spec:
          configuration: {settings: {max_connections: 100}}
          templates: {podTemplates: [{name: server, spec: {terminationGracePeriodSeconds: 100}}]}
      keeper: {spec: {configuration: {clusters: [{name: keeper, pdbMaxUnavailable: 1}]}}}
  b:
    replicas: 2
    zones: [zone-a]
    service: {name: beta, type: LoadBalancer, headless: false, labels: {tier: beta}, annotations: {scheme: beta}, loadBalancerSourceRanges: [192.168.0.0/16], ipFamilyPolicy: SingleStack}
    tls: {secretName: beta, required: false, issuerRef: {name: beta, kind: ClusterIssuer}}
    networkPolicy: {enabled: true, allowFrom: [{namespace: beta, podLabels: {app: beta}}, {cidr: 192.168.0.0/16}]}
    monitoring:
      enabled: true
      scrapeNamespace: beta
      serviceMonitor: {enabled: true, interval: 20s, labels: {release: beta}}
      alerts: {enabled: true, labels: {release: beta}}
    objectStore: {bucket: alpha, region: us-east-2, auth: {secretRef: {name: keys}}}
    backup: {schedule: 0 2 * * 1}
    paused: true
    adoptExisting: false
    overrides:
      installation:
        metadata: {annotations: {owner: beta}}
        spec:
          configuration: {settings: {max_connections: 200}}
          templates: {podTemplates: [{name: server, spec: {terminationGracePeriodSeconds: 200}}]}
      keeper: {spec: {configuration: {clusters: [{name: keeper, pdbMaxUnavailable: 2}]}}}

- name: cluster-platform
  kind: ClickHouseCluster
  a:
    keeper: {enabled: true}
    openShift: true
    jobs: {resources: {requests: {cpu: 250m}, limits: {memory: 2Gi}}, nodeSelector: {pool: alpha}, annotations: {example.com/owner: alpha}}
    monitoring: {serviceMonitor: {enabled: true}, dashboard: {enabled: true, labels: {board: alpha}}}
  b:
    keeper: {enabled: true}
    openShift: false
    jobs: {resources: {requests: {cpu: 500m}, limits: {memory: 3Gi}}, nodeSelector: {pool: beta}, annotations: {example.com/owner: beta}}
    monitoring: {serviceMonitor: {enabled: true}, dashboard: {enabled: true, labels: {board: beta}}}

- {name: keeper-openshift, kind: ClickHouseKeeper, a: {openShift: true}, b: {openShift: false}}

- {name: operator-openshift, kind: ClickHouseOperator, a: {openShift: true}, b: {openShift: false}}
