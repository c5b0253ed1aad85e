"""Runs the example through the Automation API, beside a cluster with a nested Output and a nested secret."""

import os
import runpy

import pulumi
from pulumi import automation
from pulumi_kubernetes_clickhouse import ClickHouseCluster, ClickHouseKeeper


def to_stand_in(args: pulumi.ResourceTransformArgs) -> pulumi.ResourceTransformResult | None:
    """A Helm release cannot be rendered."""
    if args.type_ != "kubernetes:helm.sh/v3:Release":
        return None
    args.opts.version = "0.0.1"
    return pulumi.ResourceTransformResult(args.props, args.opts)


def program() -> None:
    pulumi.runtime.register_resource_transform(to_stand_in)
    first = ClickHouseKeeper("first", namespace="nested", version="26.7.3")
    settings = {"log_comment": first.connection.nodes[0].host, "format_csv_null_representation": pulumi.Output.secret("canary")}
    ClickHouseCluster("second", namespace="nested", version="26.7.3", storage={"size": "1Gi"}, users=[{"name": "app", "grants": [], "settings": settings}])
    runpy.run_path(os.path.join(os.path.dirname(__file__), "__main__.py"))


automation.select_stack("test", project_name="unused", program=program, opts=automation.LocalWorkspaceOptions(work_dir=os.environ["STACK_DIR"])).up()
