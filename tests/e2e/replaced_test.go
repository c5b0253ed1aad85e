package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestAReplacedProviderDeletesNothing(t *testing.T) {
	slow(t)
	p := newProgram(t, `{deletionPolicy: Delete}`)
	d := p.withDeployer()
	p.ready()
	rowsAreKept, volumes := p.writeRows(), p.volumes()

	const edit, refusal = "disable-compression: true", "the Kubernetes provider is being replaced"
	d.use(edit)
	assert.Contains(t, p.Fail("preview"), refusal)
	p.fails(refusal)
	p.fails(refusal)

	t.Log("the remedy")
	d.use("")
	d.Properties["clusterIdentifier"] = "lab"
	p.Run("up", "--yes")
	d.use(edit)
	p.Run("up", "--yes")
	p.Run("up", "--yes", "--refresh", "--expect-no-changes")
	assert.Equal(t, volumes, p.volumes())
	rowsAreKept()
}

// The lab's provider takes over an object that exists. A newer one fails to create it, which loses nothing either.
func TestAnInstallationThatIsTakenOverIsNotDeletedAsTheOldOne(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{name: analytics, deletionPolicy: Delete}`)
	p.ready()
	rowsAreKept, volumes := p.writeRows(), p.volumes()

	follow(t, p.Stack, p.Fail(stack.Up("--replace", "**::analytics-installation")...), "After --replace, run")
	p.ready("--refresh")
	rowsAreKept()

	t.Log("a rename with no alias")
	delete(p.Resources, "analytics")
	p.Resources["renamed"], p.Outputs["status"] = p.cluster, "${renamed.status}"
	follow(t, p.Stack, p.Fail(stack.Up()...), "After a rename, or a move to another stack, run")
	p.ready("--refresh")
	assert.Equal(t, volumes, p.volumes())
	rowsAreKept()
}
