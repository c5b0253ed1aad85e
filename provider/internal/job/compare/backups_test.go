package compare_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestWhatBackupsLeaveOutOrCannotHideGetsAWarning(t *testing.T) {
	const inputs = `{backup: {runId: a}, files: {config.d/c.xml: "<clickhouse><named_collections><in_a_file><a>1</a></in_a_file></named_collections></clickhouse>"},
		users: [{name: everything}, {name: loader, grants: ["GRANT S3 ON *.*"]}, {name: owner, grants: ["GRANT ALL ON shop.*"]}, {name: reader, grants: ["GRANT SELECT ON *.*"]}]}`
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.UseKeys("unused")
		n.Up(loopback.Store, inputs)
		n.Passes(job)
		assert.Empty(t, n.API.Warnings())

		n.Query("CREATE NAMED COLLECTION orders_db AS password = 'canary'")
		n.Query("CREATE ROLE archivists")
		n.Query("GRANT BACKUP ON shop.* TO archivists")
		n.Cluster(`{objectStore: {bucket: acme, region: us-east-2, auth: {irsa: {roleArn: "arn:aws:iam::123456789012:role/a"}}}}`, inputs)
		n.BreakEachCheck(job, []string{"put.sql"})
		require.Len(t, n.API.Warnings(), 2)
		assert.Contains(t, n.API.Warnings()[0], "The named collection orders_db was made by SQL")
		assert.Contains(t, n.API.Warnings()[1], "With an IAM role, or before version 24.8, everything, loader, owner, the role archivists can reach the backups")
	})
}
