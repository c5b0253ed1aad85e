package server_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

func TestEveryAcceptedVersionKnowsTheSettingsOfOurQueries(t *testing.T) {
	loopback.Engines(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		names := "['" + strings.Join(slices.Sorted(maps.Keys(spec.OwnQuerySettings())), "', '") + "']"
		assert.Empty(t, n.Query("SELECT arrayJoin("+names+") AS ours WHERE ours NOT IN (SELECT name FROM system.settings)"))
		// A request that undoes compatibility loses a setting whose value was the default once, and is not now. The profile must hold those.
		var sent []string
		for name, value := range spec.OwnQuerySettings() {
			if spec.JobsProfileSettings()[name] != value {
				sent = append(sent, "('"+name+"', '"+value+"')")
			}
		}
		pairs := "[" + strings.Join(sent, ", ") + "]"
		assert.Empty(t, n.Query(`SELECT name FROM system.settings WHERE NOT has(`+pairs+`, (name, default)) AND name IN (
			SELECT change.1 FROM system.settings_changes ARRAY JOIN changes AS change WHERE has(`+pairs+`, (change.1, change.2)))`))
		if n.Version == loopback.Older {
			// 24.3 cannot run here. But ClickHouse lists each setting that it has added since.
			assert.Empty(t, n.Query(`SELECT version, change.1 FROM system.settings_changes ARRAY JOIN changes AS change
				WHERE arrayMap(part -> toUInt32(part), splitByChar('.', version)) > [24, 3] AND has(`+names+`, change.1)`))
		}
	})
}
