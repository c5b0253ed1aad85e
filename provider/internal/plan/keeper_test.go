package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

func members() plan.Wanted {
	w := servers
	w.IsKeeper, w.Prefix, w.ClassInput = true, "chk-a-k-", "keeper.storage.storageClassName"
	return w
}

func TestAWaitForKeeperEndsOnceItIsOfNoUse(t *testing.T) {
	const retried = `{taskID: new, status: InProgress, taskIDsCompleted: [new]}`
	for s, want := range map[scene]string{
		{}:              `^done`,
		{task: "newer"}: `^fails: A later update`,
		{status: `{taskID: old, status: Completed}`}:                          `^waits: No operator has taken up`,
		{status: `{taskID: new, status: Completed, taskIDsStarted: [older]}`}: `^fails after 1m0s: The operator has not applied this change of Keeper`,
		{status: inProgress}:              `^waits: The operator is at work on Keeper`,
		{status: inProgress, pod: noNode}: `^waits: Keeper member chk-a-k-0-0-0 waits for a node`,
		{status: retried}:                 `^waits: The operator is at work on Keeper`,
		{status: retried, pod: noNode}:    `^fails after 15s: The operator gave up: Keeper member chk-a-k-0-0-0 waits for a node`,
		{status: retried, pod: starting}:  `^fails after 5m0s: The operator gave up: Keeper member \S+ is starting`,
		{pod: noNode}:                     `^fails after 5m0s: Keeper member chk-a-k-0-0-0 waits for a node`,
		{pod: absent}:                     `^waits: chk-a-k-0-0 has no pod`,

		{status: inProgress, pod: noVolume, claim: `{}`}: `^fails after 20s: keeper.storage.storageClassName: is not set`,
		{claim: sized("500Mi"), capacity: "500Mi"}:       `^fails: .* did not grow .* allowChanges: \["\S*storage.size:1Gi->500Mi"\]`,
		{capacity: "500Mi"}:                              `^done`,
	} {
		assert.Regexp(t, want, outcome(plan.KeeperRollout(members(), s.workload(t, members()))), s)
	}
}

func TestEachMemberMustHaveARole(t *testing.T) {
	serving := catalog.Answer[string]{Host: "m0", Value: "Version: 1\nMode: leader\n"}
	assert.Equal(t, "done", outcome(plan.Members([]catalog.Answer[string]{serving})))
	assert.Regexp(t, `Keeper member m1 is not serving`, outcome(plan.Members([]catalog.Answer[string]{serving, {Host: "m1", Value: "This instance is not currently serving requests"}})))
	assert.Regexp(t, `^fails after 30s: Keeper member m1 is ready, but the plugin cannot reach it`, outcome(plan.Members([]catalog.Answer[string]{{Host: "m1", Err: &live.UnreachableError{}}})))
}

func TestTheServersThatStartBesideKeeperAreLookedAtToo(t *testing.T) {
	beside := func(keeper, server scene) string {
		return outcome(plan.BesideKeeper(plan.KeeperRollout(members(), keeper.workload(t, members())), servers, server.workload(t, servers)))
	}
	atWork := scene{status: inProgress}
	assert.Regexp(t, `^fails after 20s: storage.storageClassName: is not set.* data-chi-a-c-0-0-0`, beside(atWork, scene{pod: noVolume, claim: `{}`}))
	assert.Regexp(t, `chi-a-c-0-0-0 waits for a node`, beside(atWork, scene{pod: noNode}))
	assert.Regexp(t, `at work on Keeper`, beside(atWork, scene{pod: starting}))
	assert.Regexp(t, `Keeper member \S+ waits for an image`, beside(scene{status: inProgress, pod: noImage}, scene{pod: noNode}))
	assert.Equal(t, "done", beside(scene{}, scene{pod: noNode}))
}
