package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
)

const aborted = `{taskID: new, status: Aborted, errors: [no healthy peer]}`

func TestARolloutSaysWhatItWaitsFor(t *testing.T) {
	for s, want := range map[scene]string{
		{}:                                `^done`,
		{status: absent}:                  `^fails: The installation a is gone`,
		{task: "newer"}:                   `^fails: A later update`,
		{status: `{status: Completed}`}:   `^waits: No operator has taken up .* watches namespace obs`,
		{status: inProgress}:              `^waits: The operator is at work. 1 of 1 hosts`,
		{status: inProgress, digest: "x"}: `^waits: The operator is at work. 0 of 1 hosts`,

		{status: inProgress, pod: starting}: `^waits: chi-a-c-0-0-0 is starting, or catching up`,
		{status: inProgress, pod: noNode}:   `^waits: chi-a-c-0-0-0 waits for a node: 0/3 nodes`,
		{status: inProgress, pod: noVolume}: `^waits: chi-a-c-0-0-0 waits for a volume: unbound`,
		{status: inProgress, pod: noImage}:  `^waits: chi-a-c-0-0-0 waits for an image: no such image`,
		{status: inProgress, pod: `{}`}:     `^waits: chi-a-c-0-0-0 waits for its volume to be mounted`,
		{pod: noSecret}:                     `^fails after 18m0s: chi-a-c-0-0-0 cannot start: secret not found`,

		{status: aborted}:              `^fails after 15s: The operator gave up: no healthy peer`,
		{status: aborted, pod: noNode}: `^fails after 15s: The operator gave up: chi-a-c-0-0-0 waits for a node: .*Insufficient cpu`,

		{pod: absent}:    `^waits: chi-a-c-0-0 has no pod of this update`,
		{digest: "old"}:  `^waits: chi-a-c-0-0 has no pod of this update`,
		{claim: absent}:  `^waits: chi-a-c-0-0 has no claim`,
		{capacity: "1G"}: `^waits: storage.size: storage class "standard" has not grown data-\S+ from 1G to 1Gi`,
		{claim: sized("500Mi"), capacity: "500Mi"}: `^fails: storage.size: .* did not grow data-\S+ from 500Mi to 1Gi Set allowVolumeExpansion`,
		{claim: sized("500Mi"), capacity: "2Gi"}:   `^done`,
	} {
		assert.Regexp(t, want, outcome(plan.Rollout(servers, s.workload(t, servers), plan.Circumstances{})), s)
	}
}

func TestAnAbortIsNoFailureWhileAStepFillsAHostThatRuns(t *testing.T) {
	mending := plan.Circumstances{IsMending: true}
	assert.Regexp(t, `^waits`, outcome(plan.Rollout(servers, scene{status: aborted, pod: starting}.workload(t, servers), mending)))
	assert.Regexp(t, `^fails after`, outcome(plan.Rollout(servers, scene{status: aborted, pod: noNode}.workload(t, servers), mending)))
}

func TestACrashEndsTheWait(t *testing.T) {
	found := scene{status: inProgress, pod: starting}.workload(t, servers)
	crashed := plan.Circumstances{Crash: &catalog.Crash{Pod: "p", Reason: &live.ServerError{Code: 76, Message: "Cannot open file"}}}
	assert.Regexp(t, `^fails: p cannot start: Code: 76. Cannot open file`, outcome(plan.Rollout(servers, found, crashed)))
	killed := plan.Circumstances{Crash: &catalog.Crash{Pod: "p", IsKilled: true}}
	assert.Regexp(t, `^fails: p is stopped as it starts.* Raise podResources`, outcome(plan.Rollout(servers, found, killed)))
}

func TestAHostThatWasScaledDownIsNotWaitedFor(t *testing.T) {
	found := scene{pod: absent}.workload(t, servers)
	found.Stopped = servers.Hosts()
	for _, p := range []plan.Plan{plan.Rollout(servers, found, plan.Circumstances{}), plan.Standing(servers, found, "")} {
		assert.Regexp(t, `^fails: .* kubectl scale statefulset chi-a-c-0-0 --namespace obs --replicas 1`, outcome(p))
	}
}

func TestWhatOnlyTheOperatorCanMendIsARepair(t *testing.T) {
	const listed = `{taskID: new, status: Completed, pods: [chi-a-c-0-0-0]}`
	for s, want := range map[scene]string{
		{status: listed}:                `^\[\]$`,
		{status: absent}:                `^\[\]$`,
		{status: aborted}:               `^\[has the operator go over a again`,
		{status: listed, claim: absent}: `^\[gives a new volume to chi-a-c-0-0\]`,
		{status: listed, pod: absent}:   `^\[has the operator make chi-a-c-0-0 again\]`,
	} {
		assert.Regexp(t, want, plan.OperatorsRepairs(servers, s.workload(t, servers)), s)
	}
}

func TestAPausedClusterHasNoPodLeft(t *testing.T) {
	paused := servers
	paused.IsPaused = true
	assert.Regexp(t, `^waits: chi-a-c-0-0-0 is still running`, outcome(plan.Rollout(paused, scene{}.workload(t, paused), plan.Circumstances{})))
	assert.Equal(t, "done", outcome(plan.Rollout(paused, scene{pod: absent}.workload(t, paused), plan.Circumstances{})))
	assert.Equal(t, "done", outcome(plan.Standing(paused, scene{pod: absent}.workload(t, paused), "")))
}

func TestARevisionThatWasVerifiedCanFallShortLater(t *testing.T) {
	for s, want := range map[scene]string{
		{}:                   `^done`,
		{status: inProgress}: `^done`,
		{status: aborted}:    `given up on a since it was last verified: no healthy peer Mend it`,
		{pod: starting}:      `A host is not ready, .*: chi-a-c-0-0-0 is starting.* Mend it`,
		{pod: absent}:        `A host is not ready, .*: chi-a-c-0-0 has no pod`,
		{status: absent}:     `^fails: The installation a is gone`,
	} {
		assert.Regexp(t, want, outcome(plan.Standing(servers, s.workload(t, servers), "Mend it")), s)
	}
}

func TestOnlyAClaimThatWillNotBindEndsTheWait(t *testing.T) {
	const goesOn = `^waits: \S+ waits for a volume`
	for _, c := range []struct {
		class       *string
		claim, want string
	}{
		{nil, `{}`, `^fails after 20s: storage.storageClassName: is not set`},
		{nil, `{volumeName: by-hand}`, goesOn},
		{nil, `{storageClassName: gp2}`, goesOn},
		{new(""), `{storageClassName: ""}`, goesOn},
		{new("gp3"), `{storageClassName: gp2}`, `^fails after 20s: .*made with \(gp2\). Run: kubectl delete pvc data-chi-a-c-0-0-0 --namespace obs`},
		{new("gp3"), `{}`, `^fails after 20s: .*made with \(none\)`},
	} {
		w := servers
		w.Class = c.class
		assert.Regexp(t, c.want, outcome(plan.Rollout(w, scene{status: inProgress, pod: noVolume, claim: c.claim}.workload(t, w), plan.Circumstances{})), c.claim)
	}
}

func TestOnlyAClaimWithNoClassThatNeverBoundGetsOne(t *testing.T) {
	w := servers
	w.Class = new("gp3")
	assert.Equal(t, []plan.Action{plan.GiveClass{Claim: "data-chi-a-c-0-0-0", ResourceVersion: "7", Class: "gp3"}},
		plan.Rollout(w, scene{claim: `{}`}.workload(t, w), plan.Circumstances{}).Actions)
	for claim, bound := range map[string]string{
		`{volumeName: by-hand}`: "the claim data-chi-a-c-0-0-0 is bound with no class", sized("1Gi"): "the claim data-chi-a-c-0-0-0 is bound with the class standard",
		`{storageClassName: ""}`: "", `{storageClassName: gp2}`: "", `{storageClassName: gp3, volumeName: v}`: "",
	} {
		found := scene{claim: claim}.workload(t, w)
		assert.Empty(t, plan.GiveClasses(w, found), claim)
		assert.Equal(t, bound, plan.BoundOtherwise(w, found))
	}
	assert.Empty(t, plan.GiveClasses(servers, scene{claim: `{}`}.workload(t, w)))
}
