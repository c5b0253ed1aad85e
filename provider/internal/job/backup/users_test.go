package backup_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestNoLimitOnUsersBindsAJob(t *testing.T) {
	const limited = `{backup: {schedule: "@daily"}, quotas: {default: {duration: 3600, queries: 1}}, profiles: {default: {
		max_execution_time: 1, constraints/max_execution_time/max: 1, max_memory_usage: 1000000, max_rows_to_read: 5, limit: 1, force_primary_key: 1,
		max_result_rows: 1, result_overflow_mode: break, max_backup_bandwidth: 1000000}}}`
	for name, layout := range map[string]string{"one host": `{}`, "on cluster": loopback.TwoReplicas} {
		t.Run(name, func(t *testing.T) {
			if layout != `{}` {
				loopback.Slow(t)
			}
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				n.StartStore()
				n.Up(loopback.Store, layout, loopback.PlainTables, limited)
				n.Attached("ClickHouseSchema", "tables", `{statements: [
					"CREATE TABLE blobs ENGINE = MergeTree ORDER BY n AS SELECT number AS n, randomString(100000) AS text FROM numbers(40)",
					"SELECT sleep(1.5), throwIf((SELECT count() FROM blobs WHERE NOT ignore(text)) != 40)"]}`)
				n.Passes("tables-schema")
				n.BackUp()
				_, err := n.Ask(0, "SELECT sum(number) FROM numbers(9)")
				assert.ErrorContains(t, err, "max_rows_to_read", "the limits still bind users")
			})
		})
	}
}

func TestOnlyAdminAndTheJobsCanUseTheKeysForBackups(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, `{backup: {schedule: "@daily", fullEvery: 24h}, restore: {url: "`+loopback.BucketURL+`/older"},
			users: [{name: everything, grants: [GRANT ALL ON *.*]}, {name: loader, grants: ["GRANT S3, CREATE TEMPORARY TABLE ON *.*", "GRANT ALL ON default.*"]}]}`)
		n.Query("CREATE TABLE secrets ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		folder := loopback.BucketURL + "/backups/obs/analytics/" + n.BackUp()
		incremental := n.BackUp()
		n.PutObject("older/a", "x")
		before := n.Objects()
		statements := []string{
			"SELECT count() FROM s3('%[1]s/.backup', 'RawBLOB')",
			"SELECT count() FROM s3('" + loopback.BucketURL + "/older/a', 'RawBLOB') -- %[1]s",
			"RESTORE TABLE secrets AS %[2]s_copy FROM S3('%[1]s')",
			"INSERT INTO FUNCTION s3('%[1]s/%[2]s', 'TSV') SELECT 1",
			"BACKUP TABLE secrets TO S3('%[1]s-%[2]s')",
		}
		for _, user := range []string{"everything", "loader"} {
			for _, statement := range statements {
				_, err := n.AskAs(user, "password-of-analytics-user-"+user, 0, fmt.Sprintf(statement, folder, user))
				require.Error(t, err, statement)
				assert.Regexp(t, "S3_ERROR", err.Error(), statement)
			}
		}
		assert.Equal(t, before, n.Objects())
		for _, statement := range statements {
			n.Query(fmt.Sprintf(statement, folder, "admin"))
		}

		require.NoError(t, n.FlushLogs())
		assert.NotContains(t, n.Query("SELECT * FROM system.query_log")+n.Query("SELECT * FROM system.backups")+n.ServerLog(), "canary")
		assert.NotContains(t, n.MC("cat", "store/bucket/backups/obs/analytics/"+incremental+"/.backup"), "canary")
	})
}
