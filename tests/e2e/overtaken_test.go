package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const firstMember = "chk-analytics-keeper-0-0-0"

// overtake kills an update that restarts Keeper, and keeps the operator at that work until the next update has changed Keeper again.
func (p *program) overtake(keeper string) {
	task := func() string {
		text, _ := exec.Command("kubectl", "get", "chk", "analytics", "--namespace", p.namespace, "-o", "jsonpath={.spec.taskID}").Output()
		return string(text)
	}
	p.kubectl("patch", "pod", firstMember, "--type", "merge", "--patch", `{"metadata": {"finalizers": ["lab.test/hold"]}}`)
	p.cluster.Set(keeper)
	p.killDuring(`Job analytics-keeper-wait creating .*Waiting`)
	p.kubectl("delete", "jobs", "--field-selector", "status.successful=0") // the killed update's, which would fail in the next
	p.kubectl("wait", "pod", firstMember, "--for=jsonpath={.metadata.deletionTimestamp}", "--timeout=2m")
	first := task()
	go func() {
		for now := first; (now == first || now == "") && p.t.Context().Err() == nil; now = task() {
			time.Sleep(time.Second)
		}
		_ = exec.Command("kubectl", "patch", "pod", firstMember, "--namespace", p.namespace, "--type", "merge", "--patch", `{"metadata": {"finalizers": null}}`).Run()
	}()
}

// When the operator ends its work on a Keeper, it reports the newest revision as Completed, and not the one that it has worked on.
func TestAnEditOfAKeeperThatTheOperatorIsAtWorkOnIsGreenOnlyOnceApplied(t *testing.T) {
	slow(t)
	keeper := func(env, settings string) string {
		return `{keeper: {enabled: true, replicas: 1, pod: {env: [{name: EDIT, value: ` + env + `}]}, settings: {` + settings + `}}}`
	}
	p := newProgram(t, keeper("a", ""))
	p.ready()

	t.Log("an edit of the pod, which the operator then finds by itself")
	p.overtake(keeper("b", ""))
	p.cluster.Set(keeper("c", ""))
	p.ready()
	assert.Equal(t, "c", p.kubectl("get", "pod", firstMember, "-o", `jsonpath={.spec.containers[0].env[?(@.name=="EDIT")].value}`))
	checks := slices.DeleteFunc(p.list("jobs", "{.metadata.name}"), func(job string) bool { return !strings.Contains(job, "keeper-verify") })
	require.Len(t, checks, 1)
	assert.False(t, p.created("pod", firstMember).After(p.created("job", checks[0])), "the member was restarted after it had been checked")

	t.Log("an edit of a setting, which it does not")
	const setting = "keeper_server/coordination_settings/snapshot_distance: 54321"
	p.overtake(keeper("d", ""))
	p.cluster.Set(keeper("d", setting))
	p.fails("has not applied this change of Keeper.*Undo the edit of Keeper, run pulumi up, and then make the edit again")
	for _, settings := range []string{"", setting} {
		p.cluster.Set(keeper("d", settings))
		p.ready()
	}
	assert.Contains(t, p.kubectl("get", "configmaps", "--selector", "clickhouse-keeper.altinity.com/chk", "-o", "yaml"), "54321")
}
