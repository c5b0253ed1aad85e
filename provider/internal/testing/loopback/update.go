package loopback

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// The Steps that change tables.
const (
	Mend   = "analytics-mend"
	Retire = "analytics-retire"
	Access = "analytics-access"
)

// Create makes a cluster as its first update would, so the Lease has a record of the volumes.
func (n *Network) Create(inputs ...string) {
	n.t.Helper()
	n.Cluster(inputs...)
	n.Restart()
	n.Passes(Mend)
	if n.objects["Step analytics-databases"] != nil {
		n.Passes("analytics-databases")
	}
}

// Operate does what the operator would for the inputs that were rendered last. It stops the hosts that go, and starts each that is new, has no volume, or needs another pod.
func (n *Network) Operate() {
	n.t.Helper()
	wanted := n.installation().hosts()
	for _, h := range n.installation().hostsWith(3, 3) {
		if n.servers[h.name] != nil && !slices.Contains(wanted, h) {
			n.Stop(h.name)
			delete(n.servers, h.name)
			n.API.change(func() { delete(n.API.pods, h.name) })
		}
	}
	n.Deliver()
	require.NoError(n.t, n.startHosts(slices.DeleteFunc(wanted, func(h host) bool {
		_, err := os.Stat(filepath.Join(n.folder, "volume-"+h.name))
		if err != nil || n.servers[h.name] == nil {
			return false
		}
		isCurrent := reflect.DeepEqual(n.API.pods[h.name].spec, n.ServerPod())
		if !isCurrent {
			n.Stop(h.name)
		}
		return isCurrent
	})))
}

// TryUpdate runs the Steps of an update that bear on tables, in their order, until one fails. The options are for Retire and Mend.
func (n *Network) TryUpdate(options ...Option) (result Result) {
	n.t.Helper()
	if n.objects["Step "+Retire] != nil {
		if result = n.Run(Retire, options...); !result.Passed {
			return result
		}
	}
	n.Operate()
	result = n.Run(Mend, options...)
	for _, step := range []string{"analytics-verify", "analytics-databases", Access} {
		if result.Passed && n.objects["Step "+step] != nil {
			result = n.Run(step)
		}
	}
	return result
}

// Update renders some inputs, unless there are none, and requires a green update. It returns the warnings.
func (n *Network) Update(inputs ...string) []string {
	n.t.Helper()
	if inputs != nil {
		n.Cluster(inputs...)
	}
	result := n.TryUpdate()
	require.True(n.t, result.Passed, result.Log)
	return n.IsHealthy()
}

// Preview returns what the preview of some inputs says, or of no edit if there are none. The cluster keeps its own inputs.
func (n *Network) Preview(inputs ...string) string {
	properties := n.inputs
	if inputs != nil {
		properties = n.properties(n.withLeast(inputs))
	}
	r := harness.Site{API: n.kubernetes(), IsPreview: true}.Construct(n.t, harness.Cluster, properties)
	if r.Err != nil {
		return "error: " + r.Err.Error()
	}
	return r.Notes + r.Warnings
}
