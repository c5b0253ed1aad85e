name: migrations
description: An application's tables, from its folder of migrations.
runtime: yaml
config:
  platformStack: {type: string, default: organization/platform/production}
resources:
  platform:
    type: pulumi:pulumi:StackReference
    properties:
      name: ${platformStack}
  tables:
    type: kubernetes-clickhouse:index:ClickHouseSchema
    properties:
      cluster: ${platform.outputs["clickhouse"]}
      database: events
      directory: migrations
outputs:
  applied: ${tables.applied}
