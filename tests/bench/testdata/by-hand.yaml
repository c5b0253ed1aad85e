# The least hand-written program for an operator, one server, and a login in a Secret. The words in capitals are filled in.
# The comments that start a line with "user" or "replicated" are switched on for a second user, or for two shards of two replicas.
operator:
  type: kubernetes:helm.sh/v3:Release
  properties:
    name: NS
    namespace: NS
    chart: CHART
    values: {fullnameOverride: NS}
# A ConfigGroup fails on a kind that was missing when its provider started. This provider starts late.
afterOperator:
  type: pulumi:providers:kubernetes
  properties:
    namespace: ${operator.status.namespace}
login:
  type: kubernetes:core/v1:Secret
  properties:
    metadata: {name: analytics-user-admin, namespace: NS}
    stringData: {CLICKHOUSE_PASSWORD: first password}
#user:second:
#user:  type: kubernetes:core/v1:Secret
#user:  properties:
#user:    metadata: {name: analytics-user-app, namespace: NS}
#user:    stringData: {CLICKHOUSE_PASSWORD: APP_PASSWORD}
analytics:
  type: kubernetes:yaml/v2:ConfigGroup # Pulumi YAML cannot declare a custom resource directly
  options:
    provider: ${afterOperator}
    dependsOn: ["${login}"]
  properties:
    objs:
      - apiVersion: clickhouse.altinity.com/v1
        kind: ClickHouseInstallation
        metadata:
          name: analytics
          namespace: NS
          annotations:
            pulumi.com/waitFor: "jsonpath={$[?(@.taskID==$.spec.taskID && (@.status=='Completed' || @.status=='Aborted'))].status}"
        spec:
          taskID: TASK
          defaults:
            storageManagement: {provisioner: Operator, reclaimPolicy: Retain}
            templates: {podTemplate: server, dataVolumeClaimTemplate: data}
          configuration:
            users:
              admin/password: {valueFrom: {secretKeyRef: {name: analytics-user-admin, key: CLICKHOUSE_PASSWORD}}}
              admin/networks/ip: ["::/0"]
#user:              app/password_sha256_hex: "HASH"
#user:              app/networks/ip: ["::/0"]
#replicated:            zookeeper: {nodes: [{host: keeper-analytics}]}
            clusters:
              - name: cluster
#replicated:                layout: {shardsCount: 2, replicasCount: 2}
          templates:
            podTemplates:
              - name: server
                spec:
                  containers: [{name: clickhouse, image: "clickhouse/clickhouse-server:25.8.2"}]
            volumeClaimTemplates:
              - name: data
                spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
#replicated:      - apiVersion: clickhouse-keeper.altinity.com/v1
#replicated:        kind: ClickHouseKeeperInstallation
#replicated:        metadata:
#replicated:          name: analytics
#replicated:          namespace: NS
#replicated:          annotations: {pulumi.com/waitFor: "jsonpath={.status.status}=Completed"}
#replicated:        spec:
#replicated:          defaults:
#replicated:            templates: {podTemplate: keeper, dataVolumeClaimTemplate: data}
#replicated:          configuration:
#replicated:            clusters: [{name: keeper, layout: {replicasCount: 3}}]
#replicated:          templates:
#replicated:            podTemplates:
#replicated:              - name: keeper
#replicated:                spec:
#replicated:                  containers: [{name: clickhouse-keeper, image: "clickhouse/clickhouse-keeper:25.8.2"}]
#replicated:            volumeClaimTemplates:
#replicated:              - name: data
#replicated:                spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
