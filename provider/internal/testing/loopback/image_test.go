package loopback

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// The servers come from chDB, which is compiled with other values for each of these. tests/lab/images.sh sets them back.
func TestTheLabsServersHaveClickHousesOwnDefaults(t *testing.T) {
	defaults := map[string]map[string]string{
		"settings": {"mutations_sync": "0"},
		"merge_tree_settings": {
			"old_parts_lifetime": "480",

			"number_of_free_entries_in_pool_to_lower_max_size_of_merge":           "8",
			"number_of_free_entries_in_pool_to_execute_mutation":                  "20",
			"number_of_free_entries_in_pool_to_execute_optimize_entire_partition": "25",
		},
		"server_settings": {
			"background_pool_size": "16", "background_fetches_pool_size": "16", "background_move_pool_size": "8", "background_common_pool_size": "8",
			"background_buffer_flush_schedule_pool_size": "16", "background_message_broker_schedule_pool_size": "16",
			"background_distributed_schedule_pool_size": "16",
		},
	}
	Engines(t, func(t *testing.T, n *Network) {
		n.Up(`{profiles: {small: {max_threads: 1}}, users: [{name: app, profile: small, grants: [GRANT ALL ON *.*]}]}`)
		for table, wanted := range defaults {
			if table == "server_settings" && n.Version == Newest {
				continue // it shows 0 for a pool that it has not needed yet
			}
			found := map[string]string{}
			for line := range strings.Lines(n.Query("SELECT name, value FROM system." + table)) {
				if name, value, _ := strings.Cut(strings.TrimSpace(line), "\t"); wanted[name] != "" {
					found[name] = value
				}
			}
			assert.Equal(t, wanted, found, table)
		}

		// With chDB's default, an ALTER fails if its mutation does. A user with a profile of its own must not get that back.
		n.Query("CREATE TABLE events ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(10)")
		n.Query("ALTER TABLE events DELETE WHERE throwIf(number = 5)")
		assert.Equal(t, "0", n.Query("SELECT is_done FROM system.mutations"))
		answer, err := n.AskAs("app", "password-of-analytics-user-app", 0, "SELECT getSetting('mutations_sync')")
		require.NoError(t, err)
		assert.Equal(t, "0", answer)
	})
}

// The official image can, and that is a way to a server's port through exec.
func TestTheServersImageCanRelayTCPWithBashAndCat(t *testing.T) {
	Servers(t, func(t *testing.T, n *Network) {
		n.Up()
		const relay = `exec 3<>/dev/tcp/chi-analytics-cluster-0-0/8123 && printf 'GET /ping HTTP/1.0\r\n\r\n' | cat >&3 && cat <&3`
		result := n.startJob("relay", corev1.PodSpec{}, corev1.Container{Image: "clickhouse-server:" + n.Version, Command: []string{"bash", "-c", relay}}, nil).Wait()
		require.True(t, result.Passed, result.Log)
		assert.Contains(t, result.Log, "\r\n\r\nOk.\n")
	})
}
