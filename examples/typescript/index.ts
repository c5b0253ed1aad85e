// Two replicas on EKS, with table data and nightly backups in a new bucket.
// It needs the configuration that ../eks/Pulumi.yaml lists.
import * as pulumi from "@pulumi/pulumi";
import { ClickHouseCluster, ClickHouseOperator } from "pulumi-kubernetes-clickhouse";

const config = new pulumi.Config();

const operator = new ClickHouseOperator("operator");

const analytics = new ClickHouseCluster("analytics", {
    operator: operator.ref,
    namespace: "observability",
    createNamespace: true,
    version: "25.8.2",
    replicas: 2,
    zones: config.require("zones").split(","),
    storage: { mode: "s3", size: "100Gi", storageClassName: config.require("storageClassName"), cache: { size: "50Gi" } },
    objectStore: {
        bucket: config.require("bucket"),
        region: new pulumi.Config("aws").require("region"),
        createBucket: true,
        auth: { irsa: { oidcProviderArn: config.require("oidcProviderArn") } },
    },
    backup: { schedule: "0 2 * * *", retention: { days: 14 } },
    databases: [{ name: "events", engine: "Replicated" }],
    users: [{ name: "app", database: "events", grants: ["GRANT ALL ON events.*", "REVOKE CREATE DICTIONARY ON events.*"] }],
});

export const clickhouse = analytics.connection;
