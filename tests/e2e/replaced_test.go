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
	assert.Regexp(t, refusal+"(?s).*clusterIdentifier", p.Fail("preview"))
	p.fails(refusal + "(?s).*Run pulumi up again")
	d.use("")
	p.fails(refusal + "(?s).*Run pulumi up again")

	t.Log("the remedy of an update")
	p.Run("up", "--yes")
	rowsAreKept()

	t.Log("the remedy of a preview")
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

	t.Log("a rename with no alias, which stops at the Secret of the passwords")
	p.rename("analytics", "renamed")
	p.fails("renamed-internal")
	p.rename("renamed", "analytics")
	p.ready("--refresh")
	assert.Equal(t, volumes, p.volumes())
	rowsAreKept()
}

// A Keeper has no Secret, so the resource of the new name takes the installation over.
func TestAKeeperThatIsRenamedWithNoAliasIsNotDeleted(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{}`)
	p.onlyKeeper(`{name: analytics, replicas: 1, storage: {size: 1Gi}, deletionPolicy: Delete}`)
	p.ready()
	volumes := p.volumes()
	p.rename("analytics", "renamed")
	follow(t, p.Stack, p.Fail(stack.Up()...), "After a rename, or a move to another stack, run")
	p.ready("--refresh")
	assert.Equal(t, volumes, p.volumes())
}

func (p *program) rename(from, to string) {
	p.Resources[to], p.Outputs["status"] = p.Resources[from], "${"+to+".status}"
	delete(p.Resources, from)
}
