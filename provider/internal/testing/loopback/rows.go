package loopback

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// UsersOwn is a condition for the rows of a system table that are about a database which is not the server's.
const UsersOwn = " database NOT IN ('system', 'INFORMATION_SCHEMA', 'information_schema') "

// On runs statements on one host, and returns the last answer.
func (n *Network) On(host int, statements ...string) (answer string) {
	n.t.Helper()
	for _, statement := range statements {
		var err error
		answer, err = n.Ask(host, statement)
		require.NoError(n.t, err, statement)
	}
	return answer
}

// OnEach requires that every host gives the same answer, once it has fetched its parts.
func (n *Network) OnEach(want, query string) {
	n.t.Helper()
	n.AwaitReplicas()
	for host := range n.installation().hosts() {
		require.Equal(n.t, want, n.On(host, query), "on host %d: %s", host, query)
	}
}

// Tables lists a host's tables that meet a condition, as SQL names them.
func (n *Network) Tables(host int, condition string) (names []string) {
	n.t.Helper()
	for line := range strings.Lines(n.On(host, "SELECT database, name FROM system.tables WHERE"+UsersOwn+"AND "+condition+" ORDER BY ALL FORMAT JSONEachRow")) {
		var table catalog.Table
		require.NoError(n.t, json.Unmarshal([]byte(line), &table))
		names = append(names, table.Quoted())
	}
	return names
}

// Contents has the count and a digest of the rows of each of a host's tables. A merge changes neither.
func (n *Network) Contents(host int) map[string]string {
	n.t.Helper()
	contents := map[string]string{}
	for _, table := range n.Tables(host, "(engine LIKE '%MergeTree' OR engine = 'MaterializedView') AND NOT startsWith(name, '.') AND NOT startsWith(database, 'pulumi_')") {
		contents[table] = n.On(host, "SELECT count(), sum(cityHash64(toString(tuple(*)))) FROM "+table+" SETTINGS final = 1")
	}
	return contents
}

// Written is what a writer has done to one table.
type Written struct {
	// Acknowledged is an array in SQL.
	Acknowledged string
	// LongestRefusal is the most time that has passed from a refused insert to the next that was taken.
	LongestRefusal time.Duration

	refusedAt time.Time
}

// Write inserts the numbers from 1000 on into the column n of each table in turn, on the first host, until stop is called.
func (n *Network) Write(pause time.Duration, tables ...string) (stop func() map[string]*Written) {
	var group sync.WaitGroup
	done, all := make(chan struct{}), map[string]*Written{}
	for _, table := range tables {
		all[table] = &Written{}
	}
	group.Go(func() {
		for number, isLast := 1000, false; !isLast; number++ {
			select {
			case <-done:
				isLast = true
			case <-n.t.Context().Done():
				return
			default:
			}
			for _, table := range tables {
				w := all[table]
				_, err := n.Ask(0, fmt.Sprintf("INSERT INTO %s (n) VALUES (%d)", table, number))
				if !w.refusedAt.IsZero() {
					w.LongestRefusal = max(w.LongestRefusal, time.Since(w.refusedAt))
				}
				if err == nil {
					w.Acknowledged, w.refusedAt = w.Acknowledged+fmt.Sprint(number, ","), time.Time{}
				} else if w.refusedAt.IsZero() {
					w.refusedAt = time.Now()
				}
				time.Sleep(pause)
			}
		}
	})
	return func() map[string]*Written {
		close(done)
		group.Wait()
		for _, w := range all {
			w.Acknowledged = "[" + strings.TrimSuffix(w.Acknowledged, ",") + "]"
		}
		return all
	}
}

// WrittenTo is a query that answers with Written.Acknowledged if a table has each of those rows once.
func WrittenTo(table string) string {
	return "SELECT arraySort(groupArray(n)) FROM " + table + " WHERE n >= 1000"
}
