"""Two replicas on EKS, with table data and nightly backups in a new bucket."""

import pulumi
from pulumi_kubernetes_clickhouse import ClickHouseCluster, ClickHouseOperator, DatabaseEngine, StorageMode

operator = ClickHouseOperator("operator")

analytics = ClickHouseCluster(
    "analytics",
    operator=operator.ref,
    namespace="observability",
    create_namespace=True,
    version="25.8.2",
    replicas=2,
    zones=["us-east-2a", "us-east-2b", "us-east-2c"],
    storage={"mode": StorageMode.S3, "size": "100Gi", "cache": {"size": "50Gi"}},
    object_store={
        "bucket": "acme-analytics",
        "region": "us-east-2",
        "create_bucket": True,
        "auth": {"irsa": {"oidc_provider_arn": pulumi.Config().require("oidcProviderArn")}},
    },
    backup={"schedule": "0 2 * * *", "retention": {"days": 14}},
    databases=[{"name": "events", "engine": DatabaseEngine.REPLICATED}],
    users=[{"name": "app", "database": "events", "grants": ["GRANT ALL ON events.*", "GRANT REMOTE ON *.*"], "connection_secret": {"namespace": "shop"}}],
)

pulumi.export("clickhouse", analytics.connection)
