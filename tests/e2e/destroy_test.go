package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestRowsOutliveADestroy(t *testing.T) {
	slow(t)
	t.Parallel()
	for _, shared := range []bool{true, false} {
		t.Run(fmt.Sprint("shared=", shared), func(t *testing.T) {
			p := newProgramWithOperator(t, `{createNamespace: true}`)
			p.operator.Properties["shared"] = shared
			p.ready()
			rowsAreKept, volumes := p.writeRows(), p.volumes()

			p.Destroy()
			assert.Empty(t, p.hosts())
			assert.Equal(t, shared, len(p.list("deployments", "{.metadata.name}")) == 1, "the operator is still there")

			p.ready()
			assert.Equal(t, volumes, p.volumes())
			rowsAreKept()

			if shared {
				p.operator.Set(`{name: another}`)
				assert.Contains(t, p.Fail("preview"), fmt.Sprintf(`allowChanges: ["name:%s->another"]`, p.namespace))
				p.fails("two would then fight")
				assert.Equal(t, []string{p.namespace}, p.list("deployments", "{.metadata.name}"))
			}
			if shared && realImages {
				p.operator.Set(fmt.Sprintf(`{name: %s, shared: false}`, p.namespace))
				p.Up()
			}
		})
	}
}

func TestDeleteLeavesNoVolume(t *testing.T) {
	slow(t)
	p := newProgram(t, `{keeper: {enabled: true, replicas: 1}}`)
	p.ready()
	p.writeRows()
	require.Len(t, p.volumes(), 2)
	starts := p.starts()

	p.cluster.Set(`{deletionPolicy: Delete, allowChanges: ["deletionPolicy:Retain->Delete"]}`)
	p.ready()
	assert.Equal(t, starts, p.starts())

	p.Destroy()
	p.kubectl("wait", "pvc", "--all", "--for=delete", "--timeout=2m")
	assert.Empty(t, p.volumes())
}

func TestAClusterUsesAKeeperOfItsOwnResource(t *testing.T) {
	slow(t)
	p := newProgram(t, `{keeper: {external: "${shared.connection}"}}`)
	p.add("shared", "ClickHouseKeeper", `{replicas: 1, clusterName: -9k-, storage: {size: 1Gi}, deletionPolicy: Delete}`)
	p.Outputs["keeper"] = "${shared.status}"
	p.Run("preview")
	p.ready()
	assert.Equal(t, stack.Tree{"ready": true, "phase": "Ready"}, p.Output("keeper"))
	assert.Equal(t, stack.Tree{"host": "chk-shared-9k-0-0-client." + p.namespace + ".svc.cluster.local", "port": 2181.0},
		p.Output("status").(stack.Tree)["keeper"])
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")

	p.Destroy()
	p.kubectl("wait", "pvc", "--selector", "clickhouse-keeper.altinity.com/chk=shared", "--for=delete", "--timeout=2m")
	assert.Equal(t, []string{"data-" + firstServer}, p.list("pvc", "{.metadata.name}"))
}
