package drill_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job     = "analytics-drill"
	drilled = `{backup: {schedule: "@daily", fullEvery: 168h, prefix: shards=9, drill: {schedule: "@weekly"}}}`
)

// object returns the one key in the bucket that matches.
func object(t *testing.T, n *loopback.Network, pattern string) string {
	t.Helper()
	keys := regexp.MustCompile(`(?m)^.*`+pattern+`$`).FindAllString(strings.Join(n.Objects(), "\n"), -1)
	require.Len(t, keys, 1, pattern)
	return keys[0]
}

func TestJob_TheDrillNamesWhatIsMissingOrCorrupt(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, drilled)
		n.Fails(job, "found no complete backup")
		for _, statement := range []string{
			"CREATE TABLE `wide one` (n UInt64, text String, tags Map(String, Nullable(Int)), INDEX i text TYPE bloom_filter, PROJECTION by_text (SELECT n, text ORDER BY text)) " +
				"ENGINE = ReplacingMergeTree PARTITION BY n % 2 ORDER BY n TTL toDate('2100-01-01') + n * 0 " +
				"SETTINGS min_bytes_for_wide_part = 0, deduplicate_merge_projection_mode = 'drop'",
			"INSERT INTO `wide one` SELECT number, randomString(50), map('a', number) FROM numbers(1000)",
			"CREATE TABLE compact ENGINE = MergeTree ORDER BY number AS SELECT number, randomString(50) AS text FROM numbers(100)",
			"CREATE TABLE lines ENGINE = TinyLog AS SELECT randomString(50) AS line",
			// The drill would fail if it tried to load this.
			"CREATE DICTIONARY outside (n UInt64) PRIMARY KEY n SOURCE(HTTP(url 'http://10.0.0.1:1' format 'TSV')) LIFETIME(1) LAYOUT(FLAT())",
			"SYSTEM STOP MERGES",
		} {
			n.Query(statement)
		}
		full := n.BackUp()
		n.Query("INSERT INTO compact SELECT number, randomString(50) FROM numbers(100)")
		n.Query("INSERT INTO lines SELECT randomString(50)")
		latest := n.BackUp()

		n.Stop("chi-analytics-cluster-0-0")
		n.AllowOnlyReading()
		assert.Contains(t, n.Passes(job, loopback.With("BATCH", "3")), latest+" is intact: every file is there, and 4 part(s)")
		n.BreakEachCheck(job, nil)
		assert.Empty(t, n.Unbroken(job))

		flip := func(text string) string {
			return text[:len(text)/2] + string([]byte{^text[len(text)/2]}) + text[len(text)/2+1:]
		}
		for _, c := range []struct {
			key, says string
			damage    func(string) string
		}{
			{full + `/.*wide%20one/0_\w+/text.bin`, `the file data/default/wide%20one/0_\w+/text.bin is missing`, nil},
			{full + `/.*wide%20one/1_\w+/text.bin`, `the part data/default/wide%20one/1_\w+ is corrupt`, flip},
			{full + `/.*wide%20one/1_\w+/by_text.proj/text.bin`, `the part data/default/wide%20one/1_\w+ is corrupt`, flip},
			{latest + `/.*compact/\w+/data.bin`, `the part data/default/compact/all_2_2_0 is corrupt`, flip},
			{full + `/.*compact/\w+/columns.txt`, `the part data/default/compact/\w+ is corrupt`, func(text string) string { return "x" + text[1:] }},
			{full + `/.*lines/line.bin`, `the file data/default/lines/line.bin has \d+ bytes, not`, func(text string) string { return text[1:] }},
			{latest + `/rows/.*zst`, "", flip},
			{full + `/.backup`, "the full backup that it builds on, " + full + ", is gone", nil},
		} {
			key := object(t, n, c.key)
			text := n.MC("cat", "store/bucket/"+key)
			if n.MC("rm", "store/bucket/"+key); c.damage != nil {
				n.PutObject(key, c.damage(text))
			}
			if c.says == "" {
				n.Fails(job, "could not count the rows of backup "+latest)
			} else {
				n.Fails(job, "Backup "+latest+" cannot be restored: "+c.says)
			}
			n.PutObject(key, text)
		}
	})
}

func TestAFullBackupIsTheRemedy(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, `{backup: {schedule: "@daily", drill: {runId: a}}}`)
		assert.Contains(t, n.Passes(job, loopback.With("MAY_BE_EMPTY", "true")), "no backup to check yet")

		n.On(0, "CREATE DATABASE shop", "CREATE TABLE shop.events ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
		n.MC("rm", "store/bucket/"+object(t, n, n.BackUp()+"/.*/data.bin"))
		n.Fails(job, "is missing.*Take a full backup")
		n.BackUp()
		assert.Contains(t, n.Passes(job), "is intact")
	})
}

func TestPartsThatReplicasShareAreReadOnce(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, loopback.TwoReplicas, drilled)
		n.Query("CREATE TABLE clicks ON CLUSTER cluster (n Int) ENGINE = ReplicatedMergeTree ORDER BY n")
		n.Query("INSERT INTO clicks VALUES (1)")
		n.AwaitReplicas()
		n.BackUp()
		n.BackUp()
		assert.Contains(t, n.Passes(job), "and 1 part(s)")
	})
}

func TestWhatRestoresRaisesNoAlarm(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.StartStore()
		n.Up(loopback.Store, drilled, `{serverSettings: {encryption_codecs/aes_128_gcm_siv/key_hex: "000102030405060708090a0b0c0d0e0f"}}`)
		const rows, fixed = " AS SELECT number, toString(number) FROM numbers(20000)", " SETTINGS min_bytes_for_wide_part = 0, index_granularity_bytes = 0"
		for i, definition := range []string{
			"(n UInt64, s String CODEC(AES_128_GCM_SIV)) ENGINE = MergeTree ORDER BY n SETTINGS min_bytes_for_wide_part = 0",
			"(n UInt64, s String, PROJECTION `by s` (SELECT * ORDER BY s), PROJECTION `it's \\`odd\\`` (SELECT s, count() GROUP BY s)) ENGINE = MergeTree ORDER BY n",
			"(n UInt64, s String, INDEX `länge & s` length(s) TYPE minmax) ENGINE = MergeTree ORDER BY n",
			"(n UInt64, s String) ENGINE = MergeTree ORDER BY n" + fixed, "(n UInt64, s String) ENGINE = MergeTree ORDER BY n" + fixed + ", index_granularity = 256",
		} {
			n.Query(fmt.Sprint("CREATE TABLE t", i, " ", definition, rows))
		}
		n.BackUp()
		assert.Contains(t, n.Passes(job), "and 5 part(s) match")

		key := object(t, n, "/t0/.*/s.bin")
		text := n.MC("cat", "store/bucket/"+key)
		n.PutObject(key, text[:len(text)-1]+string([]byte{^text[len(text)-1]}))
		n.Fails(job, "the part data/default/t0/.* is corrupt")
	})
}
