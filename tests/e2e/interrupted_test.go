package e2e

import (
	"bufio"
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// killDuring starts an update, and kills Pulumi when it reports the step.
func (p *program) killDuring(step string) {
	t := p.t
	up := p.Command(stack.Up()...)
	output, err := up.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, up.Start())
	lines, pattern := bufio.NewScanner(output), regexp.MustCompile(step)
	for lines.Scan() {
		if pattern.MatchString(lines.Text()) {
			break
		}
	}
	require.NoError(t, up.Process.Kill())
	require.ErrorContains(t, up.Wait(), "killed")
	require.Regexp(t, pattern, lines.Text(), "the update ended without that step")
	p.Run("cancel", "--yes") // releases the stack's lock
}

func TestAKilledUpdateEndsWellWhenRunAgain(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, steps := range map[string][]string{
		"before the servers": {
			`Job analytics-preflight creating .*Waiting`, `Revision analytics-revision updat`,
			`KeeperInstallation analytics-keeper updating`, `Job analytics-keeper-verify creating .*Waiting`,
		},
		"from the servers on": {
			`ClickHouseInstallation analytics-installation updating`, `SecretPatch analytics-user-admin updat`,
			`Job analytics-verify creating .*to succeed`, `Job \S+ deleting`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, `{keeper: {enabled: true, replicas: 1}}`)
			p.ready()
			rowsAreKept := p.writeRows()
			for i, step := range steps {
				p.cluster.Set(fmt.Sprintf(`{reconcileId: %[1]d, admin: {passwordRevision: %[1]d}, serverSettings: {keep_alive_timeout: %[1]d}}`, 11+i))
				p.killDuring(step)
				p.ready()
				assert.Equal(t, fmt.Sprint(11+i), p.setting("keep_alive_timeout", p.hosts()[0]), step)
				rowsAreKept()
			}
			p.Run("up", "--yes", "--refresh", "--expect-no-changes")
		})
	}
}

// Without the patch that forces a reconcile, the operator would see the spec that it last completed, and stay InProgress for good.
// It may have restarted the server onto the edit by then, and sees no reason to do so again. That must never be green.
func TestARefreshUndoesAHandEditThatIsStillBeingApplied(t *testing.T) {
	slow(t)
	p := newProgram(t, `{serverSettings: {keep_alive_timeout: 11}, timeout: 4m}`)
	p.ready()
	rowsAreKept := p.writeRows()
	for range 2 {
		p.kubectl("patch", "chi", "analytics", "--type", "merge", "--patch", `{"spec": {"configuration": {"settings": {"keep_alive_timeout": "22"}}}}`)
		p.kubectl("wait", "chi", "analytics", "--for=jsonpath={.status.status}=InProgress", "--timeout=4m")
		if output, err := p.Command(stack.Up("--refresh")...).CombinedOutput(); err != nil {
			require.Regexp(t, "0-0 still has its old keep_alive_timeout.*Delete its pod, and run pulumi up", string(output))
			t.Log("the server had started on the edit")
			p.kubectl("delete", "pod", firstServer)
			p.ready()
		}
		assert.Equal(t, "11", p.setting("keep_alive_timeout", p.hosts()[0]))
		p.Run("up", "--yes", "--refresh", "--expect-no-changes")
	}
	p.restarts(1, `{serverSettings: {keep_alive_timeout: 33}}`)
	rowsAreKept()
}

func TestARefreshRepairsWhatWasDoneByHand(t *testing.T) {
	slow(t)
	p := newProgram(t, `{keeper: {enabled: true, replicas: 1}, serverSettings: {keep_alive_timeout: 11}}`)
	p.ready()
	rowsAreKept, volumes := p.writeRows(), p.volumes()
	patch := func(spec string) []string {
		return []string{"patch", "chi", "analytics", "--type", "merge", "--patch", `{"spec": ` + spec + `}`}
	}
	for _, byHand := range [][]string{
		{"delete", "jobs", "--all"},
		patch(`{"configuration": {"settings": {"keep_alive_timeout": "22"}}}`),
		patch(`{"stop": "yes"}`),
		{"delete", "chi", "analytics"},
		{"delete", "chk", "analytics"},
	} {
		p.kubectl(byHand...)
		t.Log(byHand)
		// The test above undoes an edit that is still being applied.
		if byHand[0] == "patch" {
			for _, status := range []string{"InProgress", "Completed"} {
				p.kubectl("wait", "chi", "analytics", "--for=jsonpath={.status.status}="+status, "--timeout=4m")
			}
		}
		p.ready("--refresh")
		assert.Equal(t, "11", p.setting("keep_alive_timeout", p.hosts()[0]))
		assert.Equal(t, volumes, p.volumes())
		rowsAreKept()
	}
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")
}
