package e2e

import (
	"bufio"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// upShowing runs an update that must show a line within 30 s of making a pod. The line's first group is that pod's name, or its Job's role.
// It then calls mend, and returns how the update has ended.
func (p *program) upShowing(line string, mend func()) error {
	up := p.Command(stack.Up()...)
	output, err := up.StdoutPipe()
	require.NoError(p.t, err)
	require.NoError(p.t, up.Start())
	var all strings.Builder
	pattern, isShown := regexp.MustCompile(line), false
	for lines := bufio.NewScanner(output); lines.Scan(); {
		all.WriteString(lines.Text() + "\n")
		if match := pattern.FindStringSubmatch(lines.Text()); match != nil && !isShown && !strings.Contains(all.String(), "\nDiagnostics:") {
			isShown = true
			pods := p.list("pods", "{.metadata.name}")
			pod := slices.IndexFunc(pods, func(name string) bool { return name == match[1] || strings.HasPrefix(name, "analytics-"+match[1]) })
			require.NotEqual(p.t, -1, pod, match[1])
			waited := time.Since(p.created("pod", pods[pod]))
			p.t.Logf("%.0f s after the pod was made: %s", waited.Seconds(), lines.Text())
			assert.Less(p.t, waited, 30*time.Second)
			mend()
		}
	}
	err = up.Wait()
	require.True(p.t, isShown, all.String())
	return err
}

// onNodesLabelled is the input pod for nodes that have a label. The preflight's pod does not copy an affinity.
func onNodesLabelled(label string) string {
	return `pod: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: ` + label + `, operator: Exists}]}]}}}}`
}

func TestAPodWithNoNodeIsNamedWhileTheWaitGoesOn(t *testing.T) {
	slow(t)
	needsLab(t) // it labels nodes
	t.Parallel()
	for name, set := range map[string]func(p *program, pod string){
		"a server":            func(p *program, pod string) { p.cluster.Set(`{` + pod + `}`) },
		"a replica":           func(p *program, pod string) { p.cluster.Set(`{replicas: 2, keeper: {replicas: 1}, ` + pod + `}`) },
		"a Keeper on its own": func(p *program, pod string) { p.onlyKeeper(`{replicas: 1, storage: {size: 1Gi}, ` + pod + `}`) },
		"a Keeper that is changed": func(p *program, pod string) {
			p.cluster.Set(`{keeper: {enabled: true, replicas: 1}}`)
			p.ready()
			p.cluster.Set(`{keeper: {enabled: true, replicas: 1, ` + pod + `}}`)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, `{}`)
			set(p, onNodesLabelled(p.namespace))
			require.NoError(t, p.upShowing(`Waiting: (ch[ik]-\S+) waits for a node: .*node affinity`, func() {
				p.kubectl("label", "nodes", "--all", p.namespace+"=true")
			}))
		})
	}
}

func TestAnImageThatCannotBePulledIsNamedWhileTheWaitGoesOn(t *testing.T) {
	slow(t)
	t.Parallel()
	t.Run("of an init container", func(t *testing.T) {
		p := newProgram(t, `{pod: {initContainers: [{name: first, image: "lab.test/missing:1", command: ["true"],
			securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`)
		require.NoError(t, p.upShowing(`Waiting: (\S+) waits for an image: .*lab.test/missing:1`, func() {
			p.kubectl("set", "image", "pod/"+firstServer, "first=clickhouse/clickhouse-server:"+version)
		}))
	})
	for name, inputs := range map[string]string{"of the server": `{version: "25.8.999"}`, "of Keeper": `{keeper: {enabled: true, version: "25.8.999"}}`} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, inputs)
			p.cluster.Set(`{timeout: 40s}`)
			require.Error(t, p.upShowing(`Waiting: the Job (\S+) has not ended.* image \S+:25\.8\.999`, func() {}))
		})
	}
}

// The lab has no server of this version.
func TestAKeeperOnItsOwnDoesWithoutTheServersImage(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{}`)
	p.onlyKeeper(`{replicas: 1, storage: {size: 1Gi}, version: "` + olderKeeper + `"}`)
	p.ready()
	assert.Contains(t, strings.Join(p.list("pods", "{.status.phase} {.spec.containers[0].image}"), "\n"), "Pending clickhouse/clickhouse-server:"+olderKeeper)
	p.Up("--refresh", "--expect-no-changes")
	p.Destroy()
}
