// Two replicas on EKS, with table data and nightly backups in a new bucket.
import * as pulumi from "@pulumi/pulumi";
import { ClickHouseCluster, ClickHouseOperator } from "pulumi-kubernetes-clickhouse";

const operator = new ClickHouseOperator("operator");

const analytics = new ClickHouseCluster("analytics", {
    operator: operator.ref,
    namespace: "observability",
    createNamespace: true,
    version: "25.8.2",
    replicas: 2,
    zones: ["us-east-2a", "us-east-2b", "us-east-2c"],
    storage: { mode: "s3", size: "100Gi", cache: { size: "50Gi" } },
    objectStore: {
        bucket: "acme-analytics",
        region: "us-east-2",
        createBucket: true,
        auth: { irsa: { oidcProviderArn: new pulumi.Config().require("oidcProviderArn") } },
    },
    backup: { schedule: "0 2 * * *", retention: { days: 14 } },
    databases: [{ name: "events", engine: "Replicated" }],
    users: [{ name: "app", database: "events", grants: ["GRANT ALL ON events.*", "GRANT REMOTE ON *.*"], connectionSecret: { namespace: "shop" } }],
});

export const clickhouse = analytics.connection;
