package model_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/model"
)

// twins takes each step in the model and on real servers.
type twins struct {
	t      *testing.T
	n      *loopback.Network
	model  *model.Cluster
	tokens []string
}

// Each version takes four stories of 50 steps. MODEL_SEED picks others.
func TestRealServersHaveTheRowsThatTheModelHas(t *testing.T) {
	loopback.Slow(t)
	from, err := strconv.ParseUint(cmp.Or(os.Getenv("MODEL_SEED"), "0"), 10, 64)
	require.NoError(t, err)
	for seed := from; seed < from+4; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				random, w := rand.New(rand.NewPCG(seed, 0)), &twins{t: t, n: n, model: model.New(1, 2+int(seed%2))}
				w.create()
				for range 50 {
					// A test cannot make minutes pass, or spare the time for a thousand inserts.
					s := w.model.Draw(random, model.Wait, model.Neglect)
					if s.Kind == model.Resize {
						// Going to one replica restarts the servers, which the model does not know.
						s.Number = max(s.Number, 2)
					}
					w.take(s)
					w.compare()
				}
				w.take(model.Step{Kind: model.Up})
				w.compare()
			})
		})
	}
}

func (w *twins) render(count int) {
	w.n.Cluster(loopback.PlainTables, fmt.Sprintf(`{replicas: %d, keeper: {enabled: true, replicas: 1, version: %q}, databases: [{name: events, engine: Replicated}],
		replicateSqlUsers: false, replicateTables: %t, allowChanges: [%s]}`, count, loopback.Default, w.model.Converts, strings.Join(w.tokens, ", ")))
}

func (w *twins) create() {
	w.render(w.model.Replicas)
	w.n.Restart()
	w.n.Update()
	for _, table := range model.Tables {
		engine, cluster := map[string]string{"t": "Replicated"}[table.Name], map[string]string{"default": " ON CLUSTER cluster"}[table.Database]
		w.n.Query("CREATE TABLE " + table.String() + cluster + " (n UInt64) ENGINE = " + engine + "MergeTree PARTITION BY n % 2 ORDER BY n SETTINGS max_bytes_to_merge_at_max_space_in_pool = 0")
	}
}

func (w *twins) take(s model.Step) {
	w.t.Log(s)
	if s.Kind == model.Up {
		w.up(s.Number)
		return
	}
	host := slices.Index(w.model.Running(), s.Host)
	before := w.model.Parts(s.Host)
	switch w.model.Take(s); s.Kind {
	case model.Insert:
		w.n.On(host, fmt.Sprintf("INSERT INTO %s SETTINGS insert_deduplicate = 0, insert_quorum = 0 VALUES (%d)", s.Table, s.Number))
	case model.Merge:
		for table, count := range w.model.Parts(s.Host) {
			if count < before[table] {
				w.n.On(host, "OPTIMIZE TABLE "+table.String()+" FINAL SETTINGS alter_sync = 1, optimize_skip_merged_partitions = 1")
			}
		}
	case model.Lag:
		w.n.On(host, "SYSTEM STOP FETCHES")
	case model.CatchUp:
		w.n.On(host, "SYSTEM START FETCHES")
	case model.Stop:
		w.n.Stop(s.Host)
	case model.Start:
		w.n.StartHosts(host)
	case model.LoseVolume:
		w.n.LoseVolume(host)
	case model.LoseKeeper:
		w.n.LoseKeeper()
	}
}

// up follows the remedies until both are green. A kill comes at another point in each, so the next update follows at once.
func (w *twins) up(killAfter int) {
	for options := []loopback.Option{loopback.KillAfter(cmp.Or(killAfter, 1e9))}; ; options = nil {
		expected := w.model.Up(0)
		var steps []model.Step
		token := ""
		if expected != nil {
			w.t.Log("  red: ", expected)
			if steps, token = w.model.Remedy(expected.Error(), false); token == "" {
				require.NotEmpty(w.t, steps, "it has no remedy")
				// It waits for what will not come.
				options = append(options, loopback.Within(6))
			}
		}
		w.render(w.model.Replicas)
		result := w.n.TryUpdate(options...)
		if strings.HasPrefix(result.Message, loopback.Killed) {
			result = w.n.TryUpdate(options[1:]...)
		}
		require.Equal(w.t, expected == nil, result.Passed, result.Log)
		w.render(len(w.model.Running()))
		if expected == nil {
			w.model.Allowed, w.tokens = nil, nil
			return
		}
		if token != "" {
			// The real one has other ids in it.
			_, offered := w.model.Remedy(result.Message, true)
			require.NotEmpty(w.t, offered, result.Log)
			w.model.Allowed, w.tokens = append(w.model.Allowed, token), append(w.tokens, strconv.Quote(offered))
		}
		for _, s := range steps {
			w.take(s)
		}
	}
}

func (w *twins) compare() {
	for host, name := range w.model.Running() {
		for _, table := range model.Tables {
			rows, isThere := w.model.Rows(name, table)
			if !isThere || !w.model.Answers(name) {
				continue
			}
			var values []string
			for _, row := range rows {
				values = append(values, strconv.Itoa(row.Value))
			}
			require.EventuallyWithT(w.t, func(t *assert.CollectT) {
				got, err := w.n.Ask(host, "SELECT arraySort(groupArray(n)) FROM "+table.String()+" SETTINGS select_sequential_consistency = 0")
				assert.NoError(t, err)
				assert.Equal(t, "["+strings.Join(values, ",")+"]", got, "%s on %s", table, name)
			}, time.Minute, 20*time.Millisecond)
		}
	}
}
