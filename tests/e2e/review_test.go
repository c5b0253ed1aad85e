package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestARuleThatWouldTurnThePodAwayStopsTheUpdateBeforeTheServer(t *testing.T) {
	slow(t)
	resources := func(memory string) string {
		return `{podResources: {requests: {cpu: 10m, memory: 256Mi}, limits: {cpu: 2, memory: ` + memory + `}}}`
	}
	p := newProgram(t, resources("2Gi"))
	p.ready()
	starts := p.starts()
	p.kubectl("create", "quota", "team", "--hard", "limits.memory=4Gi")
	p.cluster.Set(resources("64Gi"))
	assert.Contains(t, p.Run("preview"), "the ResourceQuota team allows 4Gi of limits.memory")
	p.fails("podResources: the hosts would not fit: the ResourceQuota team allows 4Gi of limits.memory")

	p.apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: team}, spec: {limits: [{type: Container, max: {memory: 3Gi}}]}}`)
	p.cluster.Set(resources("3500Mi"))
	p.fails("Kubernetes would not admit the pod of .*maximum memory usage per Container is 3Gi")
	assert.Equal(t, starts, p.starts())

	t.Log("a pod that fits only once the old one has gone")
	p.restarts(1, resources("3Gi"))
}

func TestAShardNeedsATokenOnlyIfItHoldsRows(t *testing.T) {
	slow(t)
	p := newProgram(t, `{shards: 2, keeper: {enabled: false}}`)
	p.ready()
	p.writeRows()
	p.cluster.Set(`{shards: 1}`)
	refusal := p.Fail("preview")
	assert.Regexp(t, `ClickHouseCluster.* shards: going from 2 to 1 .* they hold 1000 rows of default.kept.*\["shards:2->1"\]`, refusal)
	assert.NotContains(t, refusal, "state:Revision")
	p.fails("they hold 1000 rows of default.kept")
	p.cluster.Set(`{allowChanges: ["shards:2->1"]}`)
	assert.Contains(t, p.Run("preview"), "they hold 1000 rows of default.kept")

	p.cluster.Set(`{allowChanges: null}`)
	second := []string{"--host", p.hosts()[1]}
	p.query("TRUNCATE TABLE default.kept", second...)

	t.Log("rows arrive after the guard has let the shard go")
	p.Up("--target", "**::analytics-revision")
	p.query("INSERT INTO default.kept SELECT * FROM generateRandom() LIMIT 7", second...)
	p.fails(`are not empty: they hold 7 rows of default.kept.*\["shards:2->1"\]`)
	p.query("TRUNCATE TABLE default.kept", second...)
	p.Run("up", "--yes")
	assert.Len(t, p.hosts(), 1)
	p.Run("preview", "--expect-no-changes")
}

func TestADestroyUnderDeleteEmptiesTheDataAndNothingElse(t *testing.T) {
	slow(t)
	s := newProgram(t, `{deletionPolicy: Delete, storage: {mode: s3, size: 1Gi, prefix: data, cache: {size: 100Mi}},
		serverSettings: {max_table_size_to_drop: 1}, backup: {`+rarely+`}}`).withBucket()
	s.ready()
	s.writeRows()
	theirs := s.namespace + "/analytics/0/chi-other-cluster-0-0/part"
	s.put("data/"+theirs, "theirs")
	succeeded, log := s.backUp()
	require.True(t, succeeded, log)
	backups := s.objects("backups/")
	assert.NotEmpty(t, backups)

	s.setKeys("revoked")
	assert.Contains(t, s.destroyFails(), "the data in the bucket has not been deleted")
	assert.Greater(t, len(s.objects("data/")), 2, "the operator could not drop the table")
	s.setKeys(s.secretKey)
	s.Destroy()
	assert.Equal(t, []string{theirs}, s.objects("data/"))
	assert.Equal(t, backups, s.objects("backups/"))
}
