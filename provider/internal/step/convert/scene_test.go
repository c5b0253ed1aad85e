// Package convert_test has real servers' tables converted by the Step mend.
package convert_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	mend      = loopback.Mend
	hasKeeper = `{keeper: {enabled: true, replicas: 1, version: "` + loopback.Default + `"}}`
	converts  = `{replicateTables: true}`
	two       = `{replicas: 2, allowUnreplicatedTables: true}`
	shared    = `{databases: [{name: shared, engine: Replicated}]}`

	events = "CREATE TABLE events (n UInt64) ENGINE = MergeTree ORDER BY n"
	totals = "CREATE MATERIALIZED VIEW totals ENGINE = SummingMergeTree ORDER BY n AS SELECT n, count() AS c FROM events GROUP BY n"
	fill   = "INSERT INTO events SELECT * FROM numbers(100)"
	counts = "SELECT count(), (SELECT sum(c) FROM totals) FROM events"
	// ours counts the copies and the fences.
	ours = "SELECT count() FROM system.tables WHERE" + loopback.UsersOwn + "AND match(create_table_query, 'pulumi_(convert|fence)')"
)

var inShared = strings.NewReplacer("events", "shared.events", "totals", "shared.totals").Replace

// create makes a cluster whose next update converts its tables.
func create(n *loopback.Network, inputs ...string) {
	n.Create(append([]string{hasKeeper, converts}, inputs...)...)
}

// assertConverted checks that a host has no plain table, and nothing that a conversion makes on its way.
func assertConverted(t *testing.T, n *loopback.Network, host int) {
	t.Helper()
	assert.Empty(t, n.Tables(host, `match(create_table_query, 'pulumi_(convert|fence)|ENGINE = ([^R]|Repla)\\w*(ergeTree)')`))
	assert.Equal(t, "0\t0", n.On(host, "SELECT count(), (SELECT count() FROM system.row_policies WHERE short_name = 'pulumi_copy' AND table != '') "+
		"FROM system.databases WHERE name IN ('pulumi_convert', 'pulumi_aside')"))
}

// meddle runs statements on the first host, once, before the Step's first statement with some text.
func meddle(t *testing.T, n *loopback.Network, text string, statements ...string) loopback.Option {
	return loopback.Before(text, func() {
		for _, statement := range statements {
			_, err := n.Ask(0, statement)
			assert.NoError(t, err, statement)
		}
	})
}

// refuses requires that a preview tells why the update will stop, and that it does stop there with nothing changed.
func refuses(t *testing.T, n *loopback.Network, reason string) {
	t.Helper()
	require.Regexp(t, "It will stop at the following. replicateTables: "+reason, n.Preview())
	n.Fails(mend, "^replicateTables: "+reason)
	assert.Equal(t, "0", n.Query(ours))
}
