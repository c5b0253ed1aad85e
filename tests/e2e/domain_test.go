package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAWrongClusterDomainFailsThePreflight(t *testing.T) {
	slow(t)
	p := newProgram(t, `{clusterDomain: wrong.test}`)
	const reason = "clusterDomain: no Service resolves under it.* Set clusterDomain: cluster.local"
	p.fails(reason)
	p.Destroy()
	p.onlyKeeper(`{replicas: 1, clusterDomain: wrong.test}`)
	p.fails(reason)
	assert.Empty(t, p.volumes())
}
