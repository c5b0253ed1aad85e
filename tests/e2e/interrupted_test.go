package e2e

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// upWatching runs an update, and calls do with the groups of the first line that matches pattern. It returns all that was printed.
func (p *program) upWatching(pattern string, do func(up *os.Process, groups []string)) (string, error) {
	up := p.Command(stack.Up()...)
	output, err := up.StdoutPipe()
	require.NoError(p.t, err)
	up.Stderr = up.Stdout
	require.NoError(p.t, up.Start())
	var all strings.Builder
	wanted, isShown := regexp.MustCompile(pattern), false
	for lines := bufio.NewScanner(output); lines.Scan(); {
		all.WriteString(lines.Text() + "\n")
		if groups := wanted.FindStringSubmatch(lines.Text()); groups != nil && !isShown && !strings.Contains(all.String(), "\nDiagnostics:") {
			isShown = true
			do(up.Process, groups)
		}
	}
	err = up.Wait()
	require.True(p.t, isShown, "the update has not shown %s:\n%s", pattern, all.String())
	return all.String(), err
}

// killDuring starts an update, and kills Pulumi when it reports the step.
func (p *program) killDuring(step string) {
	_, err := p.upWatching(step, func(up *os.Process, _ []string) { require.NoError(p.t, up.Kill()) })
	require.ErrorContains(p.t, err, "killed")
	p.Run("cancel", "--yes") // releases the stack's lock
}

func TestAKilledUpdateEndsWellWhenRunAgain(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, steps := range map[string][]string{
		"at the start":   {"Step analytics-preflight", "Revision analytics-revision", "Step analytics-mend"},
		"at Keeper":      {"Step analytics-keeper-idle", "KeeperInstallation analytics-keeper", "Step analytics-keeper", "Step analytics-logins"},
		"at the servers": {"ClickHouseInstallation analytics-installation", "SecretPatch analytics-user-admin", "Step analytics-verify"},
		"at the end":     {"Step analytics-databases", "Step analytics-health", `-- \S+:Job \S+`},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, `{keeper: {enabled: true, replicas: 1}}`)
			if name == "at the start" {
				// These run only in a first update.
				p.killDuring("Step analytics-reach creating")
				p.killDuring("Step analytics-keeper-preflight creating")
			}
			p.ready()
			rowsAreKept := p.writeRows()
			for i, step := range steps {
				p.cluster.Set(fmt.Sprintf(`{reconcileId: %[1]d, admin: {passwordRevision: %[1]d}, serverSettings: {keep_alive_timeout: %[1]d},
					databases: [{name: d%[1]d}]}`, 11+i))
				p.killDuring(step + " (creating|updating|deleting)")
				p.ready()
				assert.Equal(t, fmt.Sprint(11+i), p.setting("keep_alive_timeout", p.hosts()[0]), step)
				assert.Equal(t, "1", p.query(fmt.Sprint("EXISTS DATABASE d", 11+i)), step)
				rowsAreKept()
			}
			p.Run("up", "--yes", "--refresh", "--expect-no-changes")
		})
	}
}

// Without the patch that forces a reconcile, the operator would see the spec that it last completed, and stay InProgress for good.
// It may have restarted the server onto the edit by then, and would see no reason of its own to do so again.
func TestARefreshUndoesAHandEditThatIsStillBeingApplied(t *testing.T) {
	slow(t)
	p := newProgram(t, `{serverSettings: {keep_alive_timeout: 11}, timeout: 4m}`)
	p.ready()
	rowsAreKept := p.writeRows()
	for range 2 {
		p.kubectl("patch", "chi", "analytics", "--type", "merge", "--patch", `{"spec": {"configuration": {"settings": {"keep_alive_timeout": "22"}}}}`)
		p.kubectl("wait", "chi", "analytics", "--for=jsonpath={.status.status}=InProgress", "--timeout=4m")
		p.ready("--refresh")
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
