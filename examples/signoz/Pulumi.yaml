# It needs this configuration, with your own values. The bucket must not exist, in any account.
#   pulumi config set aws:region us-east-2
#   pulumi config set bucket acme-signoz
#   pulumi config set oidcProviderArn arn:aws:iam::123456789012:oidc-provider/oidc.eks.us-east-2.amazonaws.com/id/ABC
#   pulumi config set storageClassName gp2
name: clickhouse-signoz
description: ClickHouse for SigNoz, with cold storage in S3.
runtime: yaml
config:
  bucket: {type: string}
  oidcProviderArn: {type: string}
  storageClassName: {type: string}
  appNamespace: {type: string, default: default} # where SigNoz runs
resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  analytics:
    type: kubernetes-clickhouse:index:ClickHouseCluster
    properties:
      operator: ${operator.ref}
      namespace: observability
      createNamespace: true
      version: "26.7.3" # its chart ships with 25.12.5
      replicas: 2 # in its chart, set telemetryStoreMigrator.enableReplication: true
      keeper: {enabled: true} # its DDL says ON CLUSTER even for one host
      # This gives the policy tiered and the volume s3 that it expects.
      storage: {mode: tiered, size: 100Gi, storageClassName: "${storageClassName}", cache: {size: 10Gi}, moveFactor: 0}
      objectStore:
        bucket: ${bucket}
        region: ${aws:region}
        createBucket: true
        auth: {irsa: {oidcProviderArn: "${oidcProviderArn}"}}
      backup: {schedule: "0 2 * * *", retention: {days: 14}}
      # Its migrator connects to each pod, and makes its six databases itself.
      networkPolicy: {allowFrom: [{namespace: "${appNamespace}"}]}
      users:
        - name: signoz
          grants: ["GRANT ALL ON *.*"] # it publishes no shorter list
          connectionSecret: {name: clickhouse, namespace: "${appNamespace}"}
          settings:
            allow_experimental_window_functions: 1
            allow_nondeterministic_mutations: 1
            secondary_indices_enable_bulk_filtering: 0
            query_plan_max_limit_for_lazy_materialization: 0

      # Its percentile panels call a program of its own.
      serverSettings: {user_scripts_path: /scripts/, user_defined_executable_functions_config: config.d/*_function.xml}
      files:
        config.d/quantile_function.xml: |
          <clickhouse><function>
            <type>executable</type><name>histogramQuantile</name><command>histogramQuantile</command><format>CSV</format>
            <argument><type>Array(Float64)</type></argument>
            <argument><type>Array(Float64)</type></argument>
            <argument><type>Float64</type></argument>
            <return_type>Float64</return_type>
          </function></clickhouse>
      pod:
        volumes: [{name: scripts, emptyDir: {}}]
        volumeMounts: [{name: scripts, mountPath: /scripts}]
        initContainers:
          # SigNoz publishes no checksum. For production, copy the program into an image of your own.
          - name: histogram-quantile
            image: clickhouse/clickhouse-server:26.7.3
            volumeMounts: [{name: scripts, mountPath: /scripts}]
            command:
              - sh
              - -ec
              - |
                case $(uname -m) in aarch64) arch=arm64 ;; *) arch=amd64 ;; esac
                wget -O - "https://github.com/SigNoz/signoz/releases/download/histogram-quantile%2Fv0.0.1/histogram-quantile_linux_$arch.tar.gz" |
                  tar -xzO histogram-quantile >/scripts/histogramQuantile
                chmod +x /scripts/histogramQuantile
outputs:
  clickhouse: ${analytics.connection}
