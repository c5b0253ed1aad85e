package main

import (
	"context"
	"os"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	clickhouse "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/sdk/go/kubernetesclickhouse"
)

// TestUp is the Go counterpart of the runners in tests/languages. The engine suite calls it, and checks what it leaves.
func TestUp(t *testing.T) {
	if os.Getenv("STACK_DIR") == "" {
		t.Skip("run this with make test")
	}
	stack, err := auto.SelectStackInlineSource(t.Context(), "test", "unused", withNested, auto.WorkDir(os.Getenv("STACK_DIR")))
	if err == nil {
		_, err = stack.Up(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
}

func withNested(ctx *pulumi.Context) error {
	err := ctx.RegisterResourceTransform(func(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		if args.Type != "kubernetes:helm.sh/v3:Release" {
			return nil
		}
		args.Opts.Version = "0.0.1"
		return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
	})
	if err != nil {
		return err
	}
	first, err := clickhouse.NewClickHouseKeeper(ctx, "first", &clickhouse.ClickHouseKeeperArgs{Namespace: pulumi.String("nested"), Version: pulumi.String("25.8.2")})
	if err != nil {
		return err
	}
	_, err = clickhouse.NewClickHouseCluster(ctx, "second", &clickhouse.ClickHouseClusterArgs{
		Namespace: pulumi.String("nested"), Version: pulumi.String("25.8.2"), Storage: clickhouse.StorageArgs{Size: pulumi.String("1Gi")},
		Users: clickhouse.UserArray{clickhouse.UserArgs{Name: pulumi.String("app"), Grants: pulumi.StringArray{}, Settings: pulumi.Map{
			"log_comment": first.Connection.Nodes().Index(pulumi.Int(0)).Host(), "format_csv_null_representation": pulumi.ToSecret("canary"),
		}}},
	})
	if err != nil {
		return err
	}
	return program(ctx)
}
