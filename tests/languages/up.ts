// Runs the example through the Automation API, beside a cluster with a nested Output and a nested secret.
import * as pulumi from "@pulumi/pulumi";
import { ClickHouseCluster, ClickHouseKeeper } from "pulumi-kubernetes-clickhouse";

async function program(): Promise<pulumi.Inputs> {
    // A Helm release cannot be rendered, so it goes to the stand-in plugin.
    pulumi.runtime.registerResourceTransform(({ type, props, opts }) =>
        type === "kubernetes:helm.sh/v3:Release" ? { props, opts: { ...opts, version: "0.0.1" } } : undefined);
    const first = new ClickHouseKeeper("first", { namespace: "nested", version: "26.7.3" });
    const settings = { log_comment: first.connection.nodes[0].host, format_csv_null_representation: pulumi.secret("canary") };
    new ClickHouseCluster("second", { namespace: "nested", version: "26.7.3", storage: { size: "1Gi" }, users: [{ name: "app", grants: [], settings }] });
    return { clickhouse: (await import("./index.js")).clickhouse };
}

pulumi.automation.LocalWorkspace
    .selectStack({ stackName: "test", projectName: "unused", program }, { workDir: process.env.STACK_DIR })
    .then((stack) => stack.up());
