package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASizeThatTheClassCannotGrantFailsTheUpdate(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{storage: {size: 1Gi, storageClassName: fixed}, keeper: {enabled: true, replicas: 1}}`)
	p.ready()
	starts := p.starts()

	p.cluster.Set(`{storage: {size: 2G, storageClassName: fixed}}`)
	p.fails(`storage\.size: storage class "fixed" did not grow .* go back to the old size`)

	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: fixed}, keeper: {enabled: true, replicas: 1, storage: {size: 20Gi}}}`)
	p.fails(`keeper\.storage\.size: storage class "fixed" did not grow .* allowChanges: \["keeper.storage.size:20Gi->10Gi"\]`)

	p.cluster.Set(`{keeper: {enabled: true, replicas: 1}, allowChanges: ["keeper.storage.size:20Gi->10Gi"]}`)
	p.ready()
	assert.Equal(t, starts, p.starts())
}

func TestAResizeThatNeverEndsFailsTheUpdate(t *testing.T) {
	slow(t)
	needsLab(t) // whose volumes accept a tebibyte, and never reach it
	p := newProgram(t, `{}`)
	p.ready()
	p.cluster.Set(`{storage: {size: 1Ti}, timeout: 1m}`)
	p.fails(`storage\.size: storage class "standard" has not grown \S+ from 1Gi to 1Ti yet`)
}

func TestAVolumeWhoseRecordDisagreesStopsItsServer(t *testing.T) {
	slow(t)
	const record = "/var/lib/clickhouse/pulumi-storage.txt"
	p := newProgram(t, `{}`)
	p.ready()
	rowsAreKept := p.writeRows()

	p.kubectl("exec", firstServer, "--", "sed", "-i", "s/=pvc/=s3/", record)
	p.kubectl("delete", "pod", firstServer)
	p.cluster.Set(`{reconcileId: again}`)
	p.fails(`cannot start: This volume was written with storage.mode s3, but the inputs say pvc.*allowChanges: \["storage.mode:s3->pvc"\]`)

	p.cluster.Set(`{allowChanges: ["storage.mode:s3->pvc"]}`)
	p.ready()
	assert.Equal(t, "storage.mode=pvc", p.kubectl("exec", firstServer, "--", "cat", record))
	rowsAreKept()
}
