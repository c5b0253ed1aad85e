# It needs this configuration, with your own values. The bucket must not exist, in any account.
#   pulumi config set aws:region us-east-2
#   pulumi config set bucket acme-analytics
#   pulumi config set oidcProviderArn arn:aws:iam::123456789012:oidc-provider/oidc.eks.us-east-2.amazonaws.com/id/ABC
#   pulumi config set storageClassName gp2
#   pulumi config set zones us-east-2a,us-east-2b,us-east-2c
name: clickhouse-eks
description: Two replicas on EKS, with table data and nightly backups in a new bucket, reached through a new IRSA role.
runtime: yaml
config:
  bucket: {type: string}
  oidcProviderArn: {type: string}
  storageClassName: {type: string}
  zones: {type: string}
variables:
  zoneList: {"fn::split": [",", "${zones}"]}
resources:
  operator:
    type: kubernetes-clickhouse:index:ClickHouseOperator
  analytics:
    type: kubernetes-clickhouse:index:ClickHouseCluster
    properties:
      operator: ${operator.ref}
      namespace: observability
      createNamespace: true
      version: "25.8.2"
      replicas: 2
      zones: ${zoneList}
      storage: {mode: s3, size: 100Gi, storageClassName: "${storageClassName}", cache: {size: 50Gi}}
      objectStore:
        bucket: ${bucket}
        region: ${aws:region}
        createBucket: true
        auth: {irsa: {oidcProviderArn: "${oidcProviderArn}"}}
      backup: {schedule: "0 2 * * *", retention: {days: 14}}
      databases: [{name: events, engine: Replicated}]
      users:
        - name: app
          database: events
          grants: ["GRANT ALL ON events.*", "REVOKE CREATE DICTIONARY ON events.*"]
outputs:
  clickhouse: ${analytics.connection}
  backups: ${analytics.status.storage.backupUrl}
