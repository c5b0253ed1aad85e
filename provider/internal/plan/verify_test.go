package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

var effect = plan.InEffect{Series: "25.8", ConfigDigest: "config", UsersDigest: "users"}

func twoReplicas() plan.Wanted {
	w := servers
	w.Replicas = 2
	return w
}

func checkup(host string, edit func(*plan.Checkup)) catalog.Answer[plan.Checkup] {
	shown := plan.Checkup{Loaded: catalog.Loaded{Version: "25.8.2.1", Users: "users", Config: "config", StartedWith: "now"}, Peers: 2}
	edit(&shown)
	return catalog.Answer[plan.Checkup]{Host: host, Value: shown}
}

func TestAHostPassesOnlyWithAllOfTheRevisionInEffect(t *testing.T) {
	w := twoReplicas()
	for want, edit := range map[string]func(*plan.Checkup){
		"^done":                                 func(*plan.Checkup) {},
		"runs ClickHouse 25.80.1":               func(c *plan.Checkup) { c.Version = "25.80.1" },
		"has not loaded the new users":          func(c *plan.Checkup) { c.Users = "old" },
		"has not loaded the new configuration":  func(c *plan.Checkup) { c.Config = "old" },
		"started with the files of another":     func(c *plan.Checkup) { c.StartedWith = "other" },
		"sees 1 of 2 hosts":                     func(c *plan.Checkup) { c.Peers = 1 },
		"has a read-only replicated table, d.t": func(c *plan.Checkup) { c.ReadOnly = "d.t" },
	} {
		assert.Regexp(t, want, outcome(plan.VerifyHost(w, effect, scene{}.workload(t, w), checkup("chi-a-c-0-0", edit))))
	}
}

func TestAHostThatNoRouteLeadsToIsAFaultOnlyIfItIsReady(t *testing.T) {
	silent := catalog.Answer[plan.Checkup]{Host: "chi-a-c-0-0", Err: &live.UnreachableError{}}
	assert.Regexp(t, "^fails after 30s: .*kubectl port-forward or kubectl exec", outcome(plan.VerifyHost(servers, effect, scene{}.workload(t, servers), silent)))
	assert.Regexp(t, "^waits: chi-a-c-0-0 does not answer", outcome(plan.VerifyHost(servers, effect, scene{pod: starting}.workload(t, servers), silent)))
}

func TestHostsThatStartedOnOtherFilesRestartOneAtATime(t *testing.T) {
	w, stale := twoReplicas(), func(c *plan.Checkup) { c.StartedWith = "other" }
	both := []catalog.Answer[plan.Checkup]{checkup("chi-a-c-0-0", stale), checkup("chi-a-c-0-1", stale)}
	found := scene{}.workload(t, w)
	assert.Equal(t, []plan.Action{plan.ReplacePod{Host: "chi-a-c-0-0", UID: "chi-a-c-0-0"}}, plan.Verify(w, effect, found, both).Actions)

	found.Pods["chi-a-c-0-0-0"] = scene{pod: starting}.workload(t, w).Pods["chi-a-c-0-0-0"]
	assert.Empty(t, plan.Verify(w, effect, found, both[1:]).Actions, "its peer is not back in the Service yet")
}

func TestAPasswordCountsAsTakenOnceEveryHostThatAnswersHasIt(t *testing.T) {
	w := twoReplicas()
	has, lacks := catalog.Answer[bool]{Host: "chi-a-c-0-0", Value: true}, catalog.Answer[bool]{Host: "chi-a-c-0-1"}
	down := catalog.Answer[bool]{Host: "chi-a-c-0-1", Err: &live.UnreachableError{}}
	logins := func(pod string, answers ...catalog.Answer[bool]) plan.Plan {
		return plan.Logins(scene{pod: pod}.workload(t, w), answers, "lacks it")
	}
	assert.Equal(t, "done", outcome(logins(running, has)))
	assert.Equal(t, "done", outcome(logins(starting, has, down)))
	assert.Regexp(t, "cannot reach it", outcome(logins(running, has, down)))
	assert.Regexp(t, "^waits: chi-a-c-0-1 lacks it", outcome(logins(running, has, lacks)))
	assert.Equal(t, []plan.Action{plan.DeliverFiles{Host: "chi-a-c-0-1"}}, logins(running, has, lacks).Actions)
	assert.Regexp(t, "^waits: chi-a-c-0-1 does not answer", outcome(logins(starting, down)))
	assert.Regexp(t, "^waits: No server", outcome(logins(absent)))
}

func TestADatabaseIsCreatedWhereItsOtherHostsHaveIt(t *testing.T) {
	wanted := []plan.Database{{Name: "plain", Engine: "Atomic"}, {Name: "restored", Engine: "Replicated"}, {Name: "fresh", Engine: "Replicated"}}
	answers := []catalog.Answer[[]catalog.Database]{
		{Host: "a", Value: []catalog.Database{{Name: "plain", Engine: "Atomic"}}},
		{Host: "b", Value: []catalog.Database{{Name: "restored", Engine: "Replicated", Path: "/elsewhere"}, {Name: "fresh", Engine: "Replicated", Path: "/ours/fresh"}}},
	}
	assert.Equal(t, []plan.Action{
		plan.CreateDatabase{Host: "a", Input: "databases[1]", Name: "restored", Path: "/elsewhere"},
		plan.CreateDatabase{Host: "a", Input: "databases[2]", Name: "fresh", Path: "/ours/fresh"},
		plan.CreateDatabase{Host: "b", Input: "databases[0]", Name: "plain"},
	}, plan.Databases(wanted, "/ours/", answers).Actions)

	answers[1].Err = &live.UnreachableError{}
	assert.Empty(t, plan.Databases(wanted, "/ours/", answers).Actions, "the host that does not answer may have another path")
}

func TestTheLossOfAShardIsThatOfItsFullestReplica(t *testing.T) {
	holds := func(contents ...catalog.Content) catalog.Answer[[]catalog.Content] {
		return catalog.Answer[[]catalog.Content]{Host: "h", Value: contents}
	}
	type shards = [][]catalog.Answer[[]catalog.Content]
	assert.True(t, plan.LossOf(shards{{holds(), holds()}}).IsNone)
	assert.Equal(t, plan.Loss{Text: "they hold 130 rows of d.big, 7 rows of d.a and the data of d.log"}, plan.LossOf(shards{
		{holds(catalog.Content{Table: "d.big", Rows: 100}, catalog.Content{Table: "d.log"}), holds(catalog.Content{Table: "d.big", Rows: 90})},
		{holds(catalog.Content{Table: "d.big", Rows: 30}, catalog.Content{Table: "d.a", Rows: 7})},
	}))
	assert.False(t, plan.LossOf(shards{{holds(), {Host: "down", Err: &live.UnreachableError{}}}}).IsNone, "a host that does not answer is not an empty one")
}
