package convert_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const (
	job       = "analytics-convert"
	preflight = "analytics-convert-preflight"
	oneHost   = `{replicateTables: true, keeper: {enabled: true, replicas: 1, version: "` + loopback.Default + `"}}`
	two       = `{replicas: 2}`
	// shared makes each version accept the database of replicated.
	shared     = `{databases: [{name: shared, engine: Replicated}]}`
	replicated = "CREATE DATABASE shared ENGINE = Replicated('/shared', '{shard}', '{replica}')"
	patience   = time.Minute
	poll       = 100 * time.Millisecond
	// title is a table's name as ClickHouse quotes it.
	title = `extract(create_table_query, '(?:TABLE|VIEW) (.*?) (?:\\(|TO )')`
	users = " database NOT IN ('system', 'INFORMATION_SCHEMA', 'information_schema') "
)

// render renders the cluster as it is before Pulumi has recorded a conversion.
func render(n *loopback.Network, inputs ...string) {
	n.Cluster(append([]string{oneHost}, inputs...)...)
	n.Forget("ConfigMap analytics-clickhouse-converted")
}

func up(n *loopback.Network, inputs ...string) {
	n.Up(append([]string{oneHost}, inputs...)...)
	render(n, inputs...)
}

// on runs statements on one host, and returns the last answer.
func on(t *testing.T, n *loopback.Network, host int, statements ...string) (answer string) {
	t.Helper()
	for _, statement := range statements {
		var err error
		answer, err = n.Ask(host, statement)
		require.NoError(t, err, statement)
	}
	return answer
}

// synced asks a host once it has fetched the parts of each table.
func synced(t *testing.T, n *loopback.Network, host int, query string) string {
	t.Helper()
	syncs := on(t, n, host, `SELECT format('SYSTEM SYNC REPLICA {} LIGHTWEIGHT', if(startsWith(name, '.'), concat(database, '."', name, '"'), `+title+`))
		FROM system.tables WHERE engine LIKE 'Replicated%' FORMAT TSVRaw`)
	return on(t, n, host, append(strings.Split(syncs, "\n"), query)...)
}

// assertConverted checks that a host has no plain table, and nothing of the Job's.
func assertConverted(t *testing.T, n *loopback.Network, host int) {
	t.Helper()
	assert.Empty(t, on(t, n, host, `SELECT create_table_query FROM system.tables WHERE`+users+`AND match(create_table_query, 'pulumi|ENGINE = ([^R]|Repla)\\w*(ergeTree)')`))
	assert.Equal(t, "0", on(t, n, host, "EXISTS DATABASE pulumi_convert"))
}

// write inserts the numbers from 1000 on into each table, until stop is called. That returns the acknowledged ones, as SQL.
func write(n *loopback.Network, tables ...string) (stop func() map[string]string) {
	var group sync.WaitGroup
	done, acknowledged := make(chan struct{}), map[string]string{}
	group.Go(func() {
		for number := 1000; ; number++ {
			for _, table := range tables {
				if _, err := n.Ask(0, fmt.Sprintf("INSERT INTO %s (n) VALUES (%d)", table, number)); err == nil {
					acknowledged[table] += fmt.Sprint(number, ",")
				}
			}
			select {
			case <-done:
				return
			case <-time.After(poll):
			}
		}
	})
	return func() map[string]string {
		close(done)
		group.Wait()
		for _, table := range tables {
			acknowledged[table] = "[" + strings.TrimSuffix(acknowledged[table], ",") + "]"
		}
		return acknowledged
	}
}

func written(table string) string {
	return "SELECT arraySort(groupArray(n)) FROM " + table + " WHERE n >= 1000"
}
