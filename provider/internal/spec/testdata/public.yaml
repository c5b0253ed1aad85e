# Ten public ClickHouseInstallations as ClickHouseCluster inputs, with our own names and values; `without` is what each does that these do not.

- after: Altinity/terraform-aws-eks-clickhouse, clickhouse-cluster/manifests/clickhouse-cluster.yaml.tpl
  with:
    name: fleet
    namespace: telemetry
    clusterName: fleet
    version: "24.8.14.10459.altinitystable"
    image: {repository: altinity/clickhouse-server}
    shards: 2
    replicas: 3
    storage: {size: 250Gi, storageClassName: sealed-ssd}
    keeper:
      external: {nodes: [{host: quorum.telemetry.svc}], root: /}
    admin: {password: heron-gravel-41, networksIp: [0.0.0.0/0]}
    pod:
      nodeSelector: {node.kubernetes.io/instance-type: r7i.2xlarge}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {clickhouse.altinity.com/chi: fleet}}
    service: {headless: false}
  without:
    - a release before 24.3

- after: kubevela/catalog, experimental/addons/clickhouse/definitions/clickhouse.cue
  with:
    namespace: addons
    clusterName: scratch
    version: "25.8.2"
    storage: {size: 6Gi, storageClassName: ""}
    serverSettings: {distributed_ddl/profile: default}
    service: {headless: false}
  without:
    - an image with no fixed release

- after: openmeterio/openmeter, deploy/charts/openmeter/templates/clickhouse.yaml
  with:
    namespace: billing
    clusterName: usage
    version: "24.3"
    storage: {size: 12Gi}
    users:
      - {name: meter, grants: ["GRANT ALL ON default.*"], networksIp: ["::/0"]}
    service: {headless: false}
    overrides:
      installation:
        spec:
          defaults: {templates: {logVolumeClaimTemplate: server-logs}}
          templates:
            volumeClaimTemplates: [{name: server-logs, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]
  without:
    - logging in as default
    - a login with no password
    - a release before 24.3

- after: sentry-kubernetes/charts, README.md
  with:
    name: crashes
    namespace: errors
    clusterName: crashes
    version: "25.3.6.10034.altinitystable"
    image: {repository: altinity/clickhouse-server}
    replicas: 3
    storage: {size: 60Gi}
    users:
      - {name: ingest, grants: ["GRANT ALL ON default.*"], networksIp: [0.0.0.0/0]}
    pod:
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector: {matchLabels: {clickhouse.altinity.com/chi: crashes}}
    keeper:
      replicas: 3
      storage: {size: 4Gi}
      pod:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - topologyKey: kubernetes.io/hostname
                labelSelector: {matchLabels: {clickhouse-keeper.altinity.com/chk: crashes}}
  without:
    - logging in as default
    - a login with no password
    - a password and networks for the operator's user
    - fully qualified names for replicas

- after: datum-cloud/activity, config/components/clickhouse-database/clickhouse-installation.yaml
  with:
    namespace: trail
    clusterName: trail
    version: "25.8.2"
    storage: {size: 40Gi, mode: tiered, policyName: recent_then_archive, moveFactor: 0.15, cache: {size: 8Gi}}
    objectStore:
      bucket: trail-archive
      region: eu-west-1
      endpoint: http://objects.storage.svc:9000
      auth: {secretRef: {name: archive-keys}}
    serverSettings: {storage_configuration/disks/default/keep_free_space_bytes: 2000000000}
    databases: [{name: history}]
    users:
      - {name: recorder, grants: ["GRANT ALL ON history.*"], database: history, networksIp: [0.0.0.0/0]}
    profiles:
      default: {max_memory_usage: 5000000000}
    podResources:
      requests: {cpu: 500m, memory: 1Gi}
      limits: {cpu: "3", memory: 6Gi}
    pod:
      envFrom:
        - configMapRef: {name: archive-address, optional: true}
    service: {headless: false, name: trail-db, labels: {tier: store}}
  without:
    - logging in as default
    - a login with no password
    - an image with no fixed release
    - a tiered policy only for tables that name it, with volume names of its own
    - starting before the bucket's keys exist

- after: soallabs-huhi/test-argo, cluster2/staging/clickhouse/clickhouse-installation.yaml
  with:
    namespace: warehouse
    clusterName: warehouse
    version: "25.3.6.10034.altinitystable"
    image: {repository: altinity/clickhouse-server, pullPolicy: IfNotPresent}
    labels: {team: data, stage: trial}
    storage: {size: 30Gi, claimName: tables}
    deletionPolicy: Retain
    admin:
      passwordSecretRef: {name: warehouse-login, key: secret}
      networksIp: [0.0.0.0/0]
    users:
      - name: loader
        passwordSecretRef: {name: warehouse-login, key: secret}
        networksIp: [0.0.0.0/0]
        grants: ["GRANT ALL ON *.* WITH GRANT OPTION"]
    files:
      config.d/site.xml: <clickhouse/>
      users.d/site-access.xml: <clickhouse/>
    service: {headless: false}
  without:
    - logging in as default

- after: SigNoz/charts, charts/clickhouse/templates/clickhouse-instance/clickhouse-instance.yaml
  with:
    namespace: traces
    version: "24.8.14-alpine"
    labels: {part-of: tracing}
    storage: {size: 50Gi}
    deletionPolicy: Retain
    keeper:
      external: {nodes: [{host: quorum-0.quorum-peers, port: 2181}], root: /}
    users:
      - name: collector
        grants: ["GRANT ALL ON *.*"]
        password: lantern-moss-77
        profile: default
        quota: default
        networksIp: [10.32.0.0/12, 100.96.0.0/11, 172.20.0.0/16, 192.168.8.0/22]
    profiles:
      default: {allow_nondeterministic_mutations: true, allow_experimental_window_functions: true}
    serverSettings:
      format_schema_path: /etc/clickhouse-server/config.d/
      user_scripts_path: /var/lib/clickhouse/user_scripts/
      user_defined_executable_functions_config: /opt/udf/*.xml
    files:
      config.d/span.proto: |
        syntax = "proto3";
        message Span { fixed64 id = 1; int64 nanos = 2; }
    podResources:
      requests: {cpu: 250m, memory: 768Mi}
    service: {headless: false, name: traces-db}
    pod:
      serviceAccountName: traces-db
      securityContext: {runAsUser: 101, runAsGroup: 101, fsGroup: 101, fsGroupChangePolicy: OnRootMismatch}
      volumes:
        - {name: programs, emptyDir: {}}
        - {name: udf, configMap: {name: traces-udf}}
      volumeMounts:
        - {name: programs, mountPath: /var/lib/clickhouse/user_scripts}
        - {name: udf, mountPath: /opt/udf}
      initContainers:
        - name: get-programs
          image: busybox:1.37
          command: [sh, -ec, "cd /out; wget https://downloads.example.com/percentile; chmod 755 percentile"]
          volumeMounts: [{name: programs, mountPath: /out}]
  without:
    - a command of its own for the server
    - a release before 24.3

- after: PostHog/charts-clickhouse, charts/posthog/templates/clickhouse_instance.yaml
  with:
    namespace: product
    clusterName: funnels
    version: "24.8.14"
    storage: {size: 80Gi}
    keeper:
      external: {nodes: [{host: product-quorum, port: 2181}], root: /}
    users:
      - name: web
        grants: ["GRANT ALL ON funnels.*"]
        password: copper-finch-09
        database: funnels
        profile: default
        quota: default
        networksIp: [10.64.0.0/10, 172.24.0.0/14, 192.168.32.0/20]
    profiles:
      default: {allow_nondeterministic_mutations: true, allow_experimental_window_functions: true}
    serverSettings:
      default_database: funnels
      format_schema_path: /etc/clickhouse-server/config.d/
    files:
      config.d/click.proto: |
        syntax = "proto3";
        message Click { string page = 1; uint32 visitor = 2; }
    service: {headless: false, name: funnels-db}
    pod:
      securityContext: {runAsUser: 101, runAsGroup: 101, fsGroup: 101}
  without:
    - a command of its own for the server
    - a release before 24.3

- after: aenix-io/cozystack, packages/apps/clickhouse/templates/clickhouse.yaml
  with:
    namespace: tenant-blue
    clusterName: managed
    version: "25.8.2"
    replicas: 2
    storage: {size: 25Gi}
    profiles:
      viewer: {readonly: 1}
    users:
      - {name: archiver, grants: ["GRANT ALL ON *.*"], profile: default, networksIp: ["::/0"], connectionSecret: {name: blue-login}}
  without:
    - an image with no fixed release
    - replicas with no Keeper

- after: robomotionio/robomotion-charts, templates/clickhouse-installation.yaml
  with:
    namespace: automation
    clusterName: runs
    version: "25.8.2"
    storage: {size: 15Gi}
    users:
      - name: runner
        grants: ["GRANT ALL ON default.*"]
        passwordSecretRef: {name: runs-login, key: digest, sha256: true}
        networksIp: [127.0.0.1]
        profile: batched
        quota: default
    profiles:
      batched: {async_insert: true, wait_for_async_insert: true}
    serverSettings:
      disable_internal_dns_cache: true
      compression/case/method: zstd
    overrides:
      installation:
        spec:
          defaults: {templates: {logVolumeClaimTemplate: server-logs}}
          templates:
            volumeClaimTemplates: [{name: server-logs, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]
          configuration:
            users: {runner/networks/host_regexp: "^.+$"}
  without:
    - a password Secret in another namespace
    - an image with no fixed release
