package restore_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const weekly = `{backup: {schedule: "@daily", fullEvery: 168h, prefix: shards=9, retention: {keepLast: 1}}}`

func TestABackupAfterOnePercentMoreRowsIsSmallAndRestoresWhole(t *testing.T) {
	for name, c := range map[string]struct {
		layout, create string
		writers        []int
	}{
		"one host": {`{}`, "CREATE TABLE events (n UInt64, text String) ENGINE = MergeTree", []int{0}},
		"two shards of two replicas": {
			`{shards: 2, replicas: 2, keeper: {replicas: 1, version: "25.8.2"}}`,
			"CREATE TABLE events ON CLUSTER cluster (n UInt64, text String) ENGINE = ReplicatedMergeTree", []int{0, 2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if len(c.writers) > 1 {
				loopback.Slow(t)
			}
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				n.StartStore()
				n.Up(loopback.Store, c.layout, weekly)
				n.Query(c.create + " ORDER BY n SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0")
				insert := func(rows int) {
					for _, host := range c.writers {
						ask(t, n, host, fmt.Sprintf("INSERT INTO events SELECT number, randomString(500) FROM numbers(%d)", rows))
					}
					n.AwaitReplicas()
				}
				insert(10000)
				n.BackUp()
				full := n.BucketSize()
				insert(100)
				// The new definition starts with the old one, so the backup holds only its end.
				n.Query("ALTER TABLE events MODIFY SETTING old_parts_lifetime = 77")
				n.BackUp()
				assert.Less(t, n.BucketSize()/full, 1.05)
				const contents = "SELECT count(), sum(cityHash64(*)) FROM events"
				var want []string
				for _, host := range c.writers {
					want = append(want, ask(t, n, host, contents))
				}

				// The new cluster has other keys, and another name for the store.
				n.Wipe()
				n.RotateKeys("canary-second")
				n.UseKeys("canary-second")
				respell := strings.NewReplacer("10.0.0.1", "store.test").Replace
				n.Up(respell(loopback.Store), c.layout, respell(restoring("latest")))
				n.Passes(job)
				for shard, first := range c.writers {
					for host := first; host < first+len(c.writers); host++ {
						assert.Equal(t, want[shard], ask(t, n, host, contents))
					}
				}
			})
		})
	}
}

func TestBackupsOfEarlierReleasesAreRestoredDrilledBuiltOnAndPruned(t *testing.T) {
	// These are the statements of each release's Job.
	const all = "ALL EXCEPT DATABASES `system`, `information_schema`, `INFORMATION_SCHEMA`, `pulumi_internal`"
	for release, scope := range map[string]string{
		"0.1.0": all,
		"0.2.0": "TABLE system.functions, TABLE system.users, TABLE system.roles, TABLE system.row_policies, TABLE system.quotas, TABLE system.settings_profiles, " + all,
	} {
		t.Run(release, func(t *testing.T) { testBackupsOf(t, release, scope) })
	}
}

func testBackupsOf(t *testing.T, release, scope string) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		const drilled = `{backup: {schedule: "@daily", fullEvery: 168h, prefix: shards=9, retention: {keepLast: 2}, drill: {schedule: "@weekly"}}}`
		n.StartStore()
		n.Up(loopback.Store, drilled)
		n.On(0, "CREATE TABLE events ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n", "CREATE TABLE lines ENGINE = TinyLog AS SELECT 5 AS n")
		var released []string
		for _, age := range []time.Duration{200 * time.Hour, time.Hour} {
			name := time.Now().UTC().Add(-age).Format("20060102150405-") + n.Variable("analytics-backup", "ID")
			folder := loopback.BucketURL + "/shards=9/obs/analytics/" + name
			n.Query("INSERT INTO FUNCTION s3('" + folder + "/.shards', 'TSV', 'shards UInt32') SETTINGS use_hive_partitioning = 0 SELECT 1")
			n.Query("BACKUP " + scope + " TO S3('" + folder + "')")
			released = append(released, name)
		}
		if release == "0.2.0" {
			// That release also took incremental backups, and marked some as partial.
			name := time.Now().UTC().Add(-time.Minute).Format("20060102150405-") + n.Variable("analytics-backup", "ID")
			for _, mark := range []string{".shards", ".partial", ".base-" + released[1]} {
				n.PutObject("shards=9/obs/analytics/"+name+"/"+mark, "1\n")
			}
			n.Query(fmt.Sprintf("BACKUP %s TO S3('%s/%s') SETTINGS base_backup = S3('%[2]s/%[4]s')", scope, loopback.BucketURL+"/shards=9/obs/analytics", name, released[1]))
			assert.Contains(t, n.Passes("analytics-drill"), name+" is intact")
			n.Attached(harness.Restore, "back", `{tables: [default.events], into: old, backup: `+name+`}`)
			assert.Contains(t, n.Passes("back-restore"), "is partial")
			assert.Equal(t, "1", n.Query("SELECT sum(n) FROM old.events"))
		} else {
			assert.Contains(t, n.Passes("analytics-drill"), released[1]+" is intact")
		}
		n.Query("INSERT INTO events VALUES (10)")
		assert.Contains(t, n.Passes("analytics-backup"), "It builds on "+released[1])
		n.BackUp()
		n.Passes("analytics-backup")
		kept := n.Backups()
		require.Len(t, kept, 3, "the last two, and their base")
		assert.Equal(t, released[1], kept[0])
		assert.NotContains(t, n.Passes("analytics-backup", loopback.With("FULL_EVERY", "1800")), "It builds on")

		for backup, want := range map[string]string{released[1]: "1", kept[2]: "11"} {
			n.Wipe()
			n.Up(loopback.Store, restoring(backup))
			n.Passes(job)
			assert.Equal(t, want+"\t5", n.Query("SELECT sum(n), (SELECT sum(n) FROM lines) FROM events"))
		}
		n.Wipe()
		n.MC("rm", "store/bucket/shards=9/obs/analytics/"+released[1]+"/.backup")
		n.Up(loopback.Store, restoring(kept[2]))
		n.Fails(job, "the full backup that .* builds on is gone")
	})
}
