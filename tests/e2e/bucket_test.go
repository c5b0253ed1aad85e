package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// disksOf names a cached disk as the one under its cache. Versions differ in which they show.
func (s site) disksOf(condition string, flags ...string) string {
	return s.query("SELECT arraySort(groupUniqArray(replaceOne(disk_name, '_cache', ''))) FROM system.parts WHERE active AND "+condition, flags...)
}

func TestEachHostKeepsItsTablesInTheBucket(t *testing.T) {
	slow(t)
	s := newProgram(t, `{shards: 2, keeper: {enabled: false}, storage: {mode: s3, size: 1Gi, prefix: /a.b/c=d/, cache: {size: 500Mi}}}`).withBucket()
	s.ready()
	rowsAreKept, prefix := s.writeRows(), "a.b/c=d/"+s.namespace+"/analytics/"
	own := 0
	for shard, host := range s.hosts() {
		s.query("SYSTEM FLUSH LOGS", "--host", host)
		assert.Equal(t, "['s3']", s.disksOf("database = 'default'", "--host", host))
		assert.Equal(t, "['default']", s.disksOf("database = 'system'", "--host", host))
		assert.Equal(t, "1", s.query("SELECT count() > 0 FROM system.filesystem_cache", "--host", host), "inserts are cached")
		keys := s.objects(fmt.Sprintf("%s%d/%s/", prefix, shard, host))
		assert.NotEmpty(t, keys)
		own += len(keys)
	}
	assert.Len(t, s.objects(""), own+1, "the preflight leaves only the owner's mark")
	storage := s.Output("status").(stack.Tree)["storage"].(stack.Tree)
	delete(storage, "policyJson")
	assert.Equal(t, stack.Tree{"mode": "s3", "diskType": "s3", "policyName": "s3_main", "bucket": s.namespace, "selfDescribingBucket": false}, storage)

	t.Log("the policy denies another prefix")
	s.put("a.b/c=d/"+s.namespace+"/analytics2/theirs", "x")
	asUser := func(args ...string) error {
		command := exec.Command("mc", args...)
		command.Env = append(os.Environ(), "MC_HOST_user="+strings.Replace(os.Getenv("LAB_MINIO"), "//", "//"+s.keyID()+":"+s.secretKey+"@", 1))
		return command.Run()
	}
	require.NoError(t, asUser("ls", "user/"+s.namespace+"/"+prefix))
	for _, action := range []string{"ls", "cat", "rm"} {
		require.Error(t, asUser(action, "user/"+s.namespace+"/a.b/c=d/"+s.namespace+"/analytics2/theirs"), action)
	}

	t.Log("each mistake fails the preflight")
	starts, policy := s.starts(), s.renderedPolicy()
	s.cluster.Properties["objectStore"].(stack.Tree)["auth"] = stack.Parse(t, `{secretRef: {name: keys, revision: "2"}}`)
	s.setKeys("canary-wrong")
	s.fails("objectStore.auth: the store does not accept the keys")
	s.setKeys(s.secretKey + "\n")
	s.fails("a key holds a space or a line end")
	s.setKeys(s.secretKey)
	s.grant(strings.ReplaceAll(policy, `"s3:PutObject",`, ""))
	s.fails("the policy does not let this login write to the place for storage")
	s.grant(strings.ReplaceAll(policy, `"s3:DeleteObject",`, ""))
	s.fails("the policy does not let this login delete from the place for storage")
	s.useBucket("missing")
	s.grant(s.renderedPolicy())
	s.fails("objectStore: the bucket for storage does not exist")
	assert.Equal(t, starts, s.starts())
	rowsAreKept()
	s.requireNoKey()
}

func TestAClusterOnVolumesBecomesTiered(t *testing.T) {
	slow(t)
	s := newProgram(t, `{storage: {mode: tiered, size: 1Gi, moveFactor: 0, cache: {size: 200Mi}}}`).withBucket()
	tiered := s.cluster.Properties["storage"]
	s.cluster.Set(`{storage: {size: 1Gi}}`)
	s.ready()
	rowsAreKept := s.writeRows()

	s.cluster.Properties["storage"] = tiered
	s.ready()
	rowsAreKept()
	assert.Equal(t, "['default']", s.disksOf("table = 'kept'"))
	assert.Len(t, s.objects(""), 1, "the owner's mark alone")

	s.query("CREATE TABLE default.aged (day Date) ENGINE = MergeTree PARTITION BY day ORDER BY day TTL day + INTERVAL 7 DAY TO VOLUME 's3'")
	s.query("INSERT INTO default.aged SELECT today() - 30 * number FROM numbers(2)")
	assert.Equal(t, "['s3']", s.disksOf("table = 'aged' AND min_date < today()"))
	assert.Equal(t, "['default']", s.disksOf("table = 'aged' AND min_date >= today() - 1"))
	s.query("ALTER TABLE default.kept MOVE PARTITION tuple() TO VOLUME 's3'")
	assert.Equal(t, "['s3']", s.disksOf("table = 'kept'"))
	rowsAreKept()
}

func TestTheBucketAloneBringsTheTablesBack(t *testing.T) {
	slow(t)
	s := newProgram(t, `{storage: {mode: s3, diskType: s3_plain_rewritable, size: 1Gi, cache: {size: 200Mi}}}`).withBucket()
	s.ready()
	s.query("CREATE DATABASE shop")
	s.query("CREATE TABLE shop.orders ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(2000)")
	volumes := s.volumes()

	s.kubectl("delete", "pvc", "--all", "--wait=false")
	s.kubectl("delete", "pod", firstServer)
	require.Eventually(t, func() bool {
		rows, _ := s.try("exec", s.client(), "--", "clickhouse-client", "--query", "SELECT count() FROM shop.orders")
		return rows == "2000"
	}, 4*time.Minute, 2*time.Second)
	assert.NotEqual(t, volumes, s.volumes())

	volumes = s.volumes()
	s.Destroy()
	assert.Equal(t, volumes, s.volumes(), "Retain holds for a volume that the StatefulSet made")
}

func TestRevokedKeysAreGreenOnlyOnceTheServersHaveTheNewOnes(t *testing.T) {
	slow(t)
	s := newProgram(t, `{storage: {mode: s3, size: 1Gi, cache: {size: 200Mi}}}`).withBucket()
	s.ready()
	s.writeRows()

	const remedy = `does not accept the keys.*secretRef.revision a new value`
	s.mc("admin", "user", "add", "lab", s.keyID(), "canary-second")
	s.cluster.Set(`{serverSettings: {max_concurrent_queries: 77}}`)
	s.fails(remedy)
	s.setKeys("canary-second")
	s.fails("0-0 cannot use the bucket.*" + remedy)

	s.cluster.Properties["objectStore"].(stack.Tree)["auth"] = stack.Parse(t, `{secretRef: {name: keys, revision: "2"}}`)
	s.ready()
	s.query("INSERT INTO default.kept VALUES (1000)")
	assert.Equal(t, "1001", s.query("SELECT count() FROM default.kept"))
}
