package upgrade_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

// breaking has definitions that the older version takes and the newer does not load, by their names.
var breaking = map[string]string{
	"summed":      summedKey,
	"lifetime":    "CREATE DICTIONARY lifetime (id UInt64, v String) PRIMARY KEY id SOURCE(HTTP(URL 'http://127.0.0.1:1/canary-source' FORMAT 'CSV')) LIFETIME(MIN 10 MAX 1) LAYOUT(FLAT())",
	"full_text":   "CREATE TABLE full_text (s String, INDEX i s TYPE full_text(0) GRANULARITY 1) ENGINE = MergeTree ORDER BY tuple()",
	"inverted":    "CREATE TABLE inverted (s String, INDEX i s TYPE inverted(0) GRANULARITY 1) ENGINE = MergeTree ORDER BY tuple()",
	"dynamic_key": "CREATE TABLE dynamic_key (d Dynamic) ENGINE = MergeTree ORDER BY d",
	"variant_key": "CREATE TABLE variant_key (v Variant(String, UInt64)) ENGINE = MergeTree ORDER BY v",
}

func TestWhatWouldNotLoadStopsTheUpgradeByName(t *testing.T) {
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		n.Up(permissive)
		n.Query("CREATE TABLE sound (n UInt8) ENGINE = MergeTree ORDER BY n")
		for _, definition := range breaking {
			n.Query(definition)
		}
		n.Propose(permissive, newer)
		log := n.Fails(loopback.Rehearse, `^version: after this edit, ClickHouse 25.8 would not load these, so no server has been touched`)
		for name := range breaking {
			assert.Regexp(t, `default\.`+name+`: Code: \d+\. \w`, log)
		}
		assert.NotContains(t, log, "sound")
		assert.NotContains(t, log, "canary")
		assert.Regexp(t, `^24\.8`, n.Query("SELECT version()"))
		for _, change := range n.Changes() {
			assert.Regexp(t, `/(jobs|networkpolicies)`, change)
		}
		assert.Len(t, n.Stored(live.Jobs), 1, "only the preflight is left")

		n.Propose(permissive, newer, `{allowChanges: ["rehearsal:24.8->25.8"]}`)
		assert.Contains(t, log, `allowChanges: ["rehearsal:24.8->25.8"]`)
		assert.Contains(t, n.Passes(loopback.Rehearse), "warning: This update is not rehearsed")

		for name, definition := range breaking {
			n.Query("DROP " + strings.Fields(definition)[1] + " " + name)
		}
		// The newer version has a built-in function of this name, and starts all the same.
		n.Query("CREATE FUNCTION arrayUnion AS x -> x")
		n.Propose(permissive, newer)
		assert.Regexp(t, `(?s)warning: .* cannot create the function arrayUnion.*: 1 in all`, n.Passes(loopback.Rehearse))
	})
}

// The real upgrade is the oracle. Each case has a volume of its own, as one that stops the server would hide the others.
func TestEachOfThoseBreaksTheRealUpgrade(t *testing.T) {
	loopback.Slow(t)
	t.Parallel()
	for name, definition := range breaking {
		t.Run(name, func(t *testing.T) {
			fromOlder(t, func(t *testing.T, n *loopback.Network) {
				n.Up(permissive)
				n.Query(definition)
				n.Cluster(permissive, newer)
				if err := n.TryRestart(); err != nil {
					assert.Contains(t, err.Error(), name+".sql")
					return
				}
				log := n.Fails("analytics-verify", `could not load table default\.`+name+`: Code: \d+`, loopback.Within(30))
				assert.NotContains(t, log, "canary")
			})
		})
	}
}

func TestRemovingRollbackToIsRehearsedToo(t *testing.T) {
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		const held = `{rollbackTo: "24.8"}`
		n.Up()
		n.On(0, summedKey, "INSERT INTO summed (k, v) VALUES (1, 2)")
		// The newer version loads this table for as long as it has the defaults of the older.
		n.Propose(newer, held)
		n.Passes(loopback.Rehearse)
		n.Cluster(newer, held)
		n.Restart()
		assert.Equal(t, "2", n.Query("SELECT v FROM summed"))

		n.Propose(newer)
		n.Fails(loopback.Rehearse, `(?s)^rollbackTo .*default\.summed: Code: 36`)
	})
}

func TestSchemasThatLoadRaiseNoAlarm(t *testing.T) {
	versions := []string{loopback.Older}
	if !testing.Short() {
		versions = append(versions, loopback.Default)
	}
	loopback.On(t, func(t *testing.T, n *loopback.Network) {
		inputs := []string{withKeeper, `{serverSettings: {custom_local_disks_base_directory: /var/lib/clickhouse/disks/}}`}
		n.Up(append(inputs, permissive)...)
		// Each definition may have come with settings of its own, so the new profile has none of them.
		if n.Version == loopback.Older {
			load(t, n, "observability.sql", "CoalescingMergeTree") // it does not have this engine
		} else {
			load(t, n, "observability.sql")
			inputs = append(inputs, `{rollbackTo: "25.8"}`) // there is no later server here, and this is rehearsed too
		}
		load(t, n, "outside.sql")
		count := n.Query("SELECT count() FROM system.tables WHERE" + loopback.UsersOwn)
		n.Propose(append(inputs, newer)...)
		log := n.Passes(loopback.Rehearse)
		assert.Contains(t, log, ": "+count+" in all")
		assert.NotContains(t, log, "warning")

		require.Len(t, n.Created(), 1)
		assert.NotContains(t, log+n.Created()[0].Log()+fmt.Sprint(n.Stored(live.Jobs), n.Stored(live.ConfigMaps)), "canary")
		policies := spec.As[[]networkingv1.NetworkPolicy](n.Stored(live.NetworkPolicies))
		require.Len(t, policies, 1)
		assert.Contains(t, policies[0].Spec.PolicyTypes, networkingv1.PolicyTypeEgress)
		assert.Empty(t, policies[0].Spec.Egress)

		if !testing.Short() {
			n.Cluster(append(inputs, newer)...)
			n.Restart()
			n.AwaitAnswer("0", "SELECT count() FROM system.asynchronous_loader WHERE status = 'PENDING'")
			assert.Empty(t, n.Query("SELECT job, exception FROM system.asynchronous_loader WHERE status != 'OK'"), "the real upgrade loads them too")
		}
	}, versions...)
}

func TestATableOfOneReplicaIsRehearsedUnderRequiredTLS(t *testing.T) {
	loopback.Slow(t)
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		inputs := []string{loopback.TwoReplicas, loopback.PlainTables, `{tls: {secretName: tls, required: true}}`}
		n.Secret("tls", loopback.NewCertificate(t, hosts...))
		n.Up(inputs...)
		n.On(0, "CREATE TABLE summed (k UInt8, v UInt8) ENGINE = SummingMergeTree(v) ORDER BY k")
		n.On(1, summedKey)
		n.Propose(append(inputs, newer)...)
		n.Fails(loopback.Rehearse, `default\.summed: Code`)

		n.Stop("chi-analytics-cluster-0-1")
		assert.Contains(t, n.Passes(loopback.Rehearse), "leaves out any table that is only on chi-analytics-cluster-0-1")
		n.Stop("chi-analytics-cluster-0-0")
		assert.Contains(t, n.Passes(loopback.Rehearse), "not rehearsed against the tables, as no server can list them")
	})
}

func TestAConfigurationThatNeedsAServersFileIsRehearsedWithoutIt(t *testing.T) {
	loopback.Slow(t)
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		n.Query(summedKey)
		n.Propose(newer, `{serverSettings: {top_level_domains_lists/own: own.dat, top_level_domains_path: /var/lib/clickhouse/domains/}}`)
		require.Contains(t, n.Passes("analytics-preflight"), "needs a file that only a server has")
		n.Fails(loopback.Rehearse, `default\.summed: Code`)
	})
}

func TestARehearsalThatIsCutOffBeginsAgain(t *testing.T) {
	loopback.Slow(t)
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		n.Query(summedKey)
		n.Query("CREATE TABLE sound (n UInt8) ENGINE = MergeTree ORDER BY n")
		n.Propose(newer)
		n.Fails(loopback.Rehearse, loopback.Killed+"DETACH", loopback.KillBefore("DETACH"))

		log := n.Fails(loopback.Rehearse, `default\.summed: Code`, loopback.Before("ATTACH", func() {
			for _, container := range n.Created() {
				container.Kill()
			}
		}))
		assert.NotRegexp(t, "(?s)would not load these.*sound", log)
		assert.Len(t, n.Created(), 3, "the server that was lost has been replaced")
		assert.Len(t, n.Stored(live.Jobs), 1)
	})
}

// silence takes what a Step says.
type silence struct{}

func (silence) Status(string) {}
func (silence) Warn(string)   {}
func (silence) Inform(string) {}

func TestARehearsalOverExecRemovesTheJobOfAKilledUpdate(t *testing.T) {
	loopback.Slow(t)
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		n.Query(summedKey)
		n.Propose(newer)
		k, left := n.Kube(), spec.As[*batchv1.Job](n.Stored(live.Jobs)[0])
		left.GenerateName, left.Labels = "left-", map[string]string{spec.LabelPrefix + "rehearsal-of": "analytics"}
		require.NoError(t, k.Create(t.Context(), live.Jobs, left))
		require.Len(t, n.Stored(live.Jobs), 2)

		k.Routes = k.Routes[1:]
		err := step.Apply(t.Context(), n.Task(loopback.Rehearse), &step.Run{Kube: k, Log: silence{}, IsDiscreet: true})
		require.ErrorContains(t, err, "default.summed: Code: 36 (the rest is hidden")
		assert.Len(t, n.Stored(live.Jobs), 1)
	})
}

func TestNothingIsStartedUnlessThereAreTablesToRead(t *testing.T) {
	fromOlder(t, func(t *testing.T, n *loopback.Network) {
		n.Cluster(`{paused: true}`)
		n.Propose(`{serverSettings: {mark_cache_size: 1}}`)
		assert.Empty(t, n.Passes(loopback.Rehearse), "the image is the same")

		n.Propose(newer)
		n.Fails(loopback.Rehearse, "the cluster is paused.* Resume it as it is first")
		n.Propose(`{version: "24.8.14"}`)
		assert.Contains(t, n.Passes(loopback.Rehearse), "as the cluster is paused")

		n.Propose(newer)
		n.API.Answer("analytics", func(*http.Request) any { return map[string]any{} })
		assert.Contains(t, n.Passes(loopback.Rehearse), "no login to the servers that it adopts")
		n.API.Answer("analytics", func(*http.Request) any { return http.StatusNotFound })
		assert.Empty(t, n.Passes(loopback.Rehearse), "the cluster is new")
		assert.Empty(t, n.Changes())
	})
}
