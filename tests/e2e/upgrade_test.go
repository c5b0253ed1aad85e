package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

const replicatedTable = "CREATE TABLE default.events ON CLUSTER cluster (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n"

// keepInserting inserts 1, 2, 3 and so on through the Service, with no retry. The returned check ends that, and gives the last number.
func (s site) keepInserting() func() int {
	pod := s.client()
	var output strings.Builder
	loop := s.command("exec", pod, "--", "sh", "-c", `n=0
		until rm /tmp/stop 2>/dev/null; do clickhouse-client --query "INSERT INTO default.events SELECT $((n += 1))" 2>&1; sleep 0.3; done
		printf %s $n`)
	loop.Stdout = &output
	require.NoError(s.t, loop.Start())
	return func() int {
		s.t.Helper()
		s.kubectl("exec", pod, "--", "touch", "/tmp/stop")
		require.NoError(s.t, loop.Wait())
		last, err := strconv.Atoi(output.String())
		require.NoError(s.t, err, "an insert has failed")
		require.Greater(s.t, last, 10)
		return last
	}
}

// everyReplicaHas checks that each has the numbers from 1 to last, once each.
func (s site) everyReplicaHas(last int) {
	s.t.Helper()
	hosts := s.hosts()
	require.Len(s.t, hosts, 2)
	for _, host := range hosts {
		assert.Equal(s.t, fmt.Sprintf("%d\t%[1]d\t%[1]d", last),
			s.query("SYSTEM SYNC REPLICA default.events; SELECT count(), uniqExact(n), max(n) FROM default.events", "--host", host), host)
	}
}

func TestTwoReplicasUpgradeUnderAWriter(t *testing.T) {
	slow(t)
	p := newProgram(t, `{replicas: 2, version: "`+olderVersion+`", keeper: {replicas: 1, version: "`+olderKeeper+`"}, timeout: 15m}`)
	p.ready()
	placed := p.zonesOf()
	assert.NotEqual(t, placed[firstServer], placed["chi-analytics-cluster-0-1-0"], "replicas are spread by default")
	p.query(replicatedTable)
	const versions = "SELECT groupArray(v) FROM (SELECT substring(version(), 1, 6) AS v FROM clusterAllReplicas(cluster, system.one))"
	assert.Equal(t, "['24.8.4','24.8.4']", p.query(versions))
	stopInserting := p.keepInserting()

	manual := stack.Parse(t, p.fromManual("upgrading", "Upgrade ClickHouse"))["resources"].(stack.Tree)["analytics"].(stack.Tree)["properties"].(stack.Tree)
	p.restarts(1, fmt.Sprintf(`{version: %q, rollbackTo: %q}`, manual["version"], manual["rollbackTo"]))
	last := stopInserting()
	t.Log(last, "inserts")
	p.everyReplicaHas(last)
	assert.Equal(t, "['25.8.2','25.8.2']", p.query(versions))
	p.query("CREATE DATABASE later ON CLUSTER cluster", "--distributed_ddl_task_timeout", "45")

	p.cluster.Set(`{keeper: {replicas: 1, version: "` + version + `"}}`)
	p.ready()
	assert.Equal(t, "clickhouse/clickhouse-keeper:"+version, p.kubectl("get", "pod", "chk-analytics-keeper-0-0-0", "-o", "jsonpath={.spec.containers[0].image}"))
	p.query(fmt.Sprint("INSERT INTO default.events SELECT ", last+1))
	p.everyReplicaHas(last + 1)
}

// usePlugin installs one, and has each resource ask for its version, as an SDK does.
func (p *program) usePlugin(version, checkout string) {
	p.Run("plugin", "install", "resource", "kubernetes-clickhouse", version, "--file", checkout+"/bin/pulumi-resource-kubernetes-clickhouse")
	for _, resource := range p.Resources {
		resource.Options = stack.Tree{"version": version}
	}
}

func TestAClusterOfEachReleaseTakesThisBuild(t *testing.T) {
	slow(t)
	t.Parallel()
	for release, commit := range map[string]string{"0.1.0": "05ba17c", "0.2.0": "439feec"} {
		t.Run(release, func(t *testing.T) { upgradeFrom(t, release, commit) })
	}
}

func upgradeFrom(t *testing.T, release, commit string) {
	s := newStored(t, `{replicas: 2, version: "`+olderVersion+`", keeper: {replicas: 1, version: "`+olderKeeper+`"}, timeout: 15m,
		users: [{name: own, grants: [GRANT ALL ON *.*]}], backup: {`+rarely+`}, deletionPolicy: Delete}`)
	s.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	s.Add("tables", "ClickHouseSchema", `{cluster: "${analytics.ref}", statements: ["`+replicatedTable+`", "INSERT INTO events SELECT number + 1 FROM numbers(1000)"]}`)
	s.Outputs["passwords"], s.Outputs["password"] = "${analytics.passwords}", "${app.password}"

	repository, err := filepath.Abs("../..")
	require.NoError(t, err)
	released := t.TempDir()
	run(t, released, "git", "clone", "--no-checkout", repository, ".")
	run(t, released, "git", "checkout", commit)
	run(t, released, "make", "build")
	s.startWithoutThePlugin()
	s.usePlugin(release, released)
	s.ready()
	succeeded, log := s.backUp()
	require.True(t, succeeded, log)

	lasting := func() []any {
		return []any{
			s.volumes(), s.Output("passwords"), s.Output("password"), s.backups(),
			// Those releases kept a ClickHouseSchema's statements in a Secret.
			slices.DeleteFunc(s.list("secrets", "{.metadata.name} {.metadata.uid} {.data}", "--field-selector", "type=Opaque,metadata.name!=analytics-clickhouse-keeper-login"),
				func(secret string) bool { return strings.HasPrefix(secret, "tables-statements-") }),
		}
	}
	before, startsBefore := lasting(), s.starts()
	require.Len(t, startsBefore, 3, "two servers and a member of Keeper")
	s.usePlugin(stack.Version(t), repository)
	s.Run("up", "--yes")
	assert.Equal(t, before, lasting())
	for pod, starts := range s.starts() {
		assert.LessOrEqual(t, starts-startsBefore[pod], 1, "restarts of %s", pod)
	}
	for _, host := range s.hosts() {
		digest := s.kubectl("exec", host+"-0", "--", "sh", "-c", "echo $PULUMI_POD_TEMPLATE_DIGEST")
		assert.Equal(t, digest, s.query("SELECT getMacro('pulumi_started_with')", "--host", host), "%s runs on this build's files", host)
	}
	s.everyReplicaHas(1000)
	s.treeIsClosed(firstMember, "")
	assert.False(t, anotherSite(t).visitor("stranger", "app=stranger")(s.addressOf(firstMember), 2181))
	s.from("analytics-user-app").answers("app", "SELECT currentUser()")
	s.Run("up", "--yes", "--refresh", "--expect-no-changes")

	t.Log("the old backup passes a drill, and is kept while another builds on it")
	old := s.backups()[0]
	s.restarts(0, `{backup: {`+rarely+`, fullEvery: 168h, retention: {keepLast: 1}, drill: {runId: a}}}`)
	succeeded, log = s.backUp()
	require.True(t, succeeded, log)
	assert.Contains(t, log, "It builds on "+old)

	t.Log("a destroy that retains the volumes, and a return")
	s.cluster.Set(`{deletionPolicy: Retain}`)
	s.ready()
	s.Destroy()
	s.cluster.Set(`{deletionPolicy: Delete}`)
	s.ready()
	s.everyReplicaHas(1000)
	s.treeIsClosed(firstMember, "")

	t.Log("the old backup restores")
	s.cluster.Set(fmt.Sprintf(`{restore: {url: %q, backup: %s}}`, s.backupURL(), old))
	s.Destroy()
	s.kubectl("wait", "pvc", "--all", "--for=delete", "--timeout=5m")
	s.ready()
	s.everyReplicaHas(1000)
}
