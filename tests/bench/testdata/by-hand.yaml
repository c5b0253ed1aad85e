# The least hand-written program for an operator, one server, and a login in a Secret. NS, CHART and TASK are filled in.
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
              # MORE
            clusters: [{name: cluster}]
          templates:
            podTemplates:
              - name: server
                spec:
                  containers: [{name: clickhouse, image: "clickhouse/clickhouse-server:25.8.2"}]
            volumeClaimTemplates:
              - name: data
                spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
