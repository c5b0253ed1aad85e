// Command go is a Pulumi program that runs two replicas on EKS, with table data and nightly backups in a new bucket.
// It needs the configuration that ../eks/Pulumi.yaml lists.
package main

import (
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/config"

	clickhouse "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/sdk/go/kubernetesclickhouse"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	given := config.New(ctx, "")
	operator, err := clickhouse.NewClickHouseOperator(ctx, "operator", nil)
	if err != nil {
		return err
	}
	analytics, err := clickhouse.NewClickHouseCluster(ctx, "analytics", &clickhouse.ClickHouseClusterArgs{
		Operator:        operator.Ref,
		Namespace:       pulumi.String("observability"),
		CreateNamespace: pulumi.Bool(true),
		Version:         pulumi.String("25.8.2"),
		Replicas:        pulumi.Int(2),
		Zones:           pulumi.ToStringArray(strings.Split(given.Require("zones"), ",")),
		Storage: clickhouse.StorageArgs{
			Mode: clickhouse.StorageModeS3, Size: pulumi.String("100Gi"), Cache: clickhouse.CacheArgs{Size: pulumi.String("50Gi")},
			StorageClassName: pulumi.String(given.Require("storageClassName")),
		},
		ObjectStore: clickhouse.ObjectStoreArgs{
			Bucket:       pulumi.String(given.Require("bucket")),
			Region:       pulumi.String(config.Require(ctx, "aws:region")),
			CreateBucket: pulumi.Bool(true),
			Auth:         clickhouse.StoreAuthArgs{Irsa: clickhouse.IrsaArgs{OidcProviderArn: pulumi.String(given.Require("oidcProviderArn"))}},
		},
		Backup:    clickhouse.BackupArgs{Schedule: pulumi.String("0 2 * * *"), Retention: clickhouse.RetentionArgs{Days: pulumi.Int(14)}},
		Databases: clickhouse.DatabaseArray{clickhouse.DatabaseArgs{Name: pulumi.String("events"), Engine: clickhouse.DatabaseEngineReplicated}},
		Users: clickhouse.UserArray{clickhouse.UserArgs{
			Name:     pulumi.String("app"),
			Database: pulumi.String("events"),
			Grants:   pulumi.ToStringArray([]string{"GRANT ALL ON events.*", "REVOKE CREATE DICTIONARY ON events.*"}),
		}},
	})
	if err != nil {
		return err
	}
	ctx.Export("clickhouse", analytics.Connection)
	return nil
}
