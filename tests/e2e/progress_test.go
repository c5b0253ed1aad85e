package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// upShowing runs an update that must show a line within 30 s of making a pod. The line's first group is that pod's name, or its Job's role.
// It then calls mend, and returns how the update has ended.
func (p *program) upShowing(line string, mend func()) error {
	_, err := p.upWatching(line, func(_ *os.Process, match []string) {
		pods := p.list("pods", "{.metadata.name}")
		pod := slices.IndexFunc(pods, func(name string) bool { return name == match[1] || strings.HasPrefix(name, "analytics-"+match[1]) })
		require.NotEqual(p.t, -1, pod, match[1])
		waited := time.Since(p.created("pod", pods[pod]))
		p.t.Logf("%.0f s after the pod was made: %s", waited.Seconds(), match[0])
		assert.Less(p.t, waited, 30*time.Second)
		mend()
	})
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
			require.NoError(t, p.upShowing(`(ch[ik]-\S+) waits for a node: .*node affinity`, func() {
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
		require.NoError(t, p.upShowing(`(chi-\S+) waits for an image: .*lab.test/missing:1`, func() {
			p.kubectl("set", "image", "pod/"+firstServer, "first=clickhouse/clickhouse-server:"+version)
		}))
	})
	for name, inputs := range map[string]string{"of the server": `{version: "25.8.999"}`, "of Keeper": `{keeper: {enabled: true, version: "25.8.999"}}`} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, inputs)
			p.cluster.Set(`{timeout: 40s}`)
			require.Error(t, p.upShowing(`The Job (\S+) waits for an image: .*:25\.8\.999`, func() {}))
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
	assert.NotContains(t, p.list("pods", "{.spec.containers[0].image}"), "clickhouse/clickhouse-server:"+olderKeeper)
	p.Up("--refresh", "--expect-no-changes")
	p.Destroy()
}
