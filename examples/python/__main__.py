"""Two replicas on EKS, with table data and nightly backups in a new bucket.

It needs the configuration that ../eks/Pulumi.yaml lists.
"""

import pulumi
from pulumi_kubernetes_clickhouse import ClickHouseCluster, ClickHouseOperator, DatabaseEngine, StorageMode

config = pulumi.Config()

operator = ClickHouseOperator("operator")

analytics = ClickHouseCluster(
    "analytics",
    operator=operator.ref,
    namespace="observability",
    create_namespace=True,
    version="25.8.2",
    replicas=2,
    zones=config.require("zones").split(","),
    storage={"mode": StorageMode.S3, "size": "100Gi", "storage_class_name": config.require("storageClassName"), "cache": {"size": "50Gi"}},
    object_store={
        "bucket": config.require("bucket"),
        "region": pulumi.Config("aws").require("region"),
        "create_bucket": True,
        "auth": {"irsa": {"oidc_provider_arn": config.require("oidcProviderArn")}},
    },
    backup={"schedule": "0 2 * * *", "retention": {"days": 14}},
    databases=[{"name": "events", "engine": DatabaseEngine.REPLICATED}],
    users=[{"name": "app", "database": "events", "grants": ["GRANT ALL ON events.*", "REVOKE CREATE DICTIONARY ON events.*"]}],
)

pulumi.export("clickhouse", analytics.connection)
