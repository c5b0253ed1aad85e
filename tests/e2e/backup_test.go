package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// The schedule is once in four years. Tests start the CronJob's Job themselves.
const rarely = `schedule: "0 2 29 2 *"`

// backUp runs the CronJob's Job, and returns whether it succeeded and what it printed.
func (s site) backUp(meanwhile ...func()) (bool, string) {
	return s.runNow("analytics-backup", meanwhile...)
}

func (s site) runNow(cronJob string, meanwhile ...func()) (bool, string) {
	job := "job/by-hand-" + strings.ToLower(rand.Text()[:6])
	s.kubectl("create", "job", job[4:], "--from", "cronjob/"+cronJob)
	for _, step := range meanwhile {
		step()
	}
	var outcome string
	require.Eventually(s.t, func() bool {
		outcome = s.kubectl("get", job, "-o", "jsonpath={.status.conditions[*].type}")
		return outcome != ""
	}, 5*time.Minute, time.Second)
	var log string
	for container := range strings.FieldsSeq(s.kubectl("get", job, "-o", "jsonpath={.spec.template.spec['initContainers','containers'][*].name}")) {
		text, _ := s.try("logs", job, "--container", container) // none starts after a failure
		log += text + "\n"
	}
	return !strings.Contains(outcome, "Fail"), log
}

func (p *program) backupURL() string {
	return p.Output("status").(stack.Tree)["storage"].(stack.Tree)["backupUrl"].(string)
}

func (s stored) backupFolder() string { return "backups/" + s.namespace + "/analytics/" }

// backups lists the complete ones, oldest first.
func (s stored) backups() []string {
	var names []string
	for _, key := range s.objects(s.backupFolder()) {
		if name, isMarker := strings.CutSuffix(key, "/.backup"); isMarker {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// fill makes tables in two databases, and returns their checksums.
func (s site) fill() func() string {
	s.query("CREATE DATABASE `my-shop`")
	s.query("CREATE TABLE `my-shop`.orders ENGINE = MergeTree PARTITION BY number % 3 ORDER BY number AS SELECT number, randomString(40) AS text FROM numbers(5000)")
	// Large enough for a multipart upload.
	s.query("CREATE TABLE default.blobs ENGINE = MergeTree ORDER BY number AS SELECT number, randomString(1000) AS text FROM numbers(40000)")
	return func() string {
		return s.query("SELECT (SELECT (count(), sum(cityHash64(*))) FROM `my-shop`.orders), (SELECT (count(), sum(cityHash64(*))) FROM default.blobs)")
	}
}

func TestABackupRestoresIntoANewCluster(t *testing.T) {
	s := newProgram(t, `{deletionPolicy: Delete, storage: {mode: s3, size: 1Gi, cache: {size: 200Mi}}, 
		backup: {`+rarely+`, fullEvery: 168h, drill: {`+rarely+`, runId: a}}}`).withBucket()
	s.ready()
	succeeded, log := s.backUp()
	assert.False(t, succeeded)
	assert.Contains(t, log, "The backup would be empty")
	assert.Empty(t, s.objects("backups"))

	checksums := s.fill()
	succeeded, log = s.backUp()
	require.True(t, succeeded, log)
	s.query("INSERT INTO `my-shop`.orders VALUES (1, 'later')")
	want := checksums()
	succeeded, log = s.backUp()
	require.True(t, succeeded, log)
	backups := s.backups()
	require.Len(t, backups, 2)
	assert.Contains(t, log, "It builds on "+backups[0])
	succeeded, log = s.runNow("analytics-backup-drill")
	require.True(t, succeeded, log)
	assert.Contains(t, log, backups[1]+" is intact")

	t.Log("I dropped a table")
	s.query("DROP TABLE default.blobs")
	s.addFromManual(s.fromManual("backups", "I dropped a table", "events.orders", "default.blobs", "orders", "blobs"))
	s.Outputs["backupName"], s.Outputs["rows"] = "${blobs.backupName}", "${blobs.rows}"
	s.ready()
	assert.Equal(t, want, checksums())
	assert.Equal(t, backups[1], s.Output("backupName"))
	assert.Equal(t, stack.Tree{"default.blobs": 40000.0}, s.Output("rows"))
	assert.Equal(t, backups[1], s.Output("status").(stack.Tree)["backup"].(stack.Tree)["name"])
	delete(s.Resources, "blobs")
	delete(s.Outputs, "backupName")
	delete(s.Outputs, "rows")
	url := s.backupURL()
	s.requireNoKey()

	s.Destroy()
	s.kubectl("wait", "pvc", "--all", "--for=delete", "--timeout=2m")
	assert.Empty(t, s.objects("clickhouse/"), "Delete drops the tables")
	assert.Equal(t, backups, s.backups())

	t.Log("a later backup that was killed is passed over")
	s.put(s.backupFolder()+"29990101000000-killed00/.shards", "1\n")
	s.put(s.backupFolder()+"29990101000000-killed00/.lock", "x")
	s.cluster.Set(fmt.Sprintf(`{storage: {size: 1Gi}, backup: null, restore: {url: "%s/", backup: 29990101000000-killed00}}`, url))
	s.grant(s.renderedPolicy())
	s.fails("restore.backup: there is no complete backup")

	s.cluster.Set(s.fromManual("backups", "Make a staging copy", "https://acme-analytics.s3.us-east-2.amazonaws.com/backups/observability/analytics", url))
	s.query("CREATE TABLE default.mine ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
	s.fails("restore: this cluster holds data")
	s.query("DROP TABLE default.mine")
	s.ready()
	assert.Equal(t, want, checksums())

	t.Log("it never runs twice, even on a cluster that is empty again")
	s.query("DROP DATABASE `my-shop`")
	s.query("DROP TABLE default.blobs")
	s.kubectl("delete", "jobs", "--all")
	s.kubectl("delete", "pod", firstServer)
	s.ready("--refresh")
	assert.Equal(t, "0", s.query("EXISTS DATABASE `my-shop`"))
	s.requireNoKey()
}

func TestPruningTouchesOnlyItsOwnOldBackups(t *testing.T) {
	slow(t)
	s := newProgram(t, `{storage: {mode: s3, size: 1Gi, cache: {size: 200Mi}}, backup: {`+rarely+`, retention: {days: 14, keepLast: 3}}}`).withBucket()
	s.ready()
	rowsAreKept, folder := s.writeRows(), s.backupFolder()
	id := s.kubectl("get", "cronjob", "analytics-backup", "-o", `jsonpath={..containers[0].env[?(@.name=="ID")].value}`)
	daysAgo := func(days int) string {
		return time.Now().UTC().AddDate(0, 0, -days).Format("20060102150405") + "-" + id
	}
	ancient, old, older, killed, running := daysAgo(900), daysAgo(100), daysAgo(200), daysAgo(2), daysAgo(-1)
	for _, key := range []string{
		ancient + "/.backup", ancient + "/data/a", older + "/.backup", old + "/.backup", killed + "/.lock", killed + "/data/.backup", running + "/.lock",
		"20200101000000-another0/.backup", "20200101000000-another1/.lock", ancient + "x/.backup", "notes/" + ancient + "/.backup", "README",
		"../analytics2/" + ancient + "/.backup",
	} {
		s.put(path.Clean(folder+key), "x")
	}
	before := s.objects("")

	succeeded, log := s.backUp()
	require.True(t, succeeded, log)
	after := s.objects("")
	assert.ElementsMatch(t, []string{folder + ancient + "/.backup", folder + ancient + "/data/a", folder + killed + "/.lock", folder + killed + "/data/.backup"},
		slices.DeleteFunc(before, func(key string) bool { return slices.Contains(after, key) }), log)
	rowsAreKept()

	t.Log("a young backup is kept beyond keepLast")
	young := daysAgo(13)
	s.put(folder+young+"/.backup", "x")
	for range 2 {
		succeeded, log = s.backUp()
		require.True(t, succeeded, log)
	}
	assert.Contains(t, s.backups(), young)
	assert.NotContains(t, s.backups(), old)
}

func TestANewRunIDBacksUpBeforeTheUpdate(t *testing.T) {
	slow(t)
	s := newProgram(t, `{backup: {runId: first}}`).withBucket()
	s.ready()
	require.Empty(t, s.backups(), "a new cluster has nothing to back up")
	s.writeRows()
	s.cluster.Set(`{backup: null}`)
	s.ready()

	s.cluster.Set(`{backup: {runId: first, databases: [default, absent]}}`)
	s.fails("backup.databases: there is no database `absent`")
	s.cluster.Set(`{backup: {runId: first}}`)
	s.ready()
	require.Len(t, s.backups(), 1, "the first is taken last, once the servers can")

	s.kubectl("delete", "jobs", "--all")
	s.ready("--refresh")
	require.Len(t, s.backups(), 1, "the same runId takes none")

	s.cluster.Set(`{backup: {runId: second}, serverSettings: {mark_cache_size: 1000000}}`)
	printed := s.Run(stack.Up()...)
	backups := s.backups()
	require.Len(t, backups, 2)
	assert.Contains(t, printed, "Backup "+backups[1]+" is complete")
	assert.Equal(t, backups[1], s.Output("status").(stack.Tree)["backup"].(stack.Tree)["name"])
	taken, err := time.Parse("20060102150405", backups[1][:14])
	require.NoError(t, err)
	restarted, err := time.Parse(time.RFC3339, s.kubectl("get", "pod", firstServer, "-o", "jsonpath={.metadata.creationTimestamp}"))
	require.NoError(t, err)
	assert.True(t, taken.Before(restarted))

	t.Log("the update that mends a risky edit needs no second backup")
	s.cluster.Set(`{backup: {runId: third}, podResources: {requests: {cpu: 4000}}, timeout: 40s}`)
	s.fails("Insufficient cpu")
	s.cluster.Set(`{podResources: null, timeout: 8m}`)
	s.ready()
	require.Len(t, s.backups(), 3)

	t.Log("a drill fails the update, and a new backup is the remedy")
	for _, key := range s.objects(s.backupFolder()) {
		if strings.HasSuffix(key, "/data.bin") && strings.HasPrefix(key, s.backups()[2]) {
			s.put(s.backupFolder()+key, "x")
		}
	}
	s.cluster.Set(`{backup: {runId: third, drill: {runId: a}}}`)
	s.fails(`cannot be restored: the file data/default/kept/\w+/data.bin has 1 bytes`)
	s.restarts(0, `{backup: {runId: fourth, drill: {runId: a}}}`)
	assert.NotEmpty(t, s.Output("status").(stack.Tree)["backup"].(stack.Tree)["lastDrillTime"])

	t.Log("a runId that would take no backup is refused")
	s.cluster.Set(`{name: events, allowChanges: ["name:analytics->events"], backup: {runId: fifth}}`)
	assert.Contains(t, s.Fail("preview"), "Apply the runId alone first")
	s.cluster.Set(`{name: null, allowChanges: null}`)
	s.ready()
	require.Len(t, s.backups(), 5)
}

func TestAKilledBackupIsTriedAgainAndPruned(t *testing.T) {
	slow(t)
	s := newProgram(t, `{backup: {`+rarely+`}, files: {users.d/slow.xml:
		"<clickhouse><profiles><default><max_backup_bandwidth>300000</max_backup_bandwidth></default></profiles></clickhouse>"}}`).withBucket()
	s.ready()
	s.fill()
	succeeded, log := s.backUp(func() {
		require.Eventually(t, func() bool { return strings.Contains(fmt.Sprint(s.objects("backups")), "/.lock") }, time.Minute, time.Second)
		s.kubectl("delete", "pod", firstServer, "--now")
		s.kubectl("wait", "pod", firstServer, "--for=create", "--timeout=3m")
		s.kubectl("wait", "pod", firstServer, "--for=condition=Ready", "--timeout=3m")
		s.query("DROP TABLE default.blobs", "--host", s.hosts()[0])
	})
	require.True(t, succeeded, log)
	assert.Regexp(t, "(?s)(The backup was lost|stopped answering).*Trying again.*never finished", log)
	backups := s.backups()
	require.Len(t, backups, 1)
	assert.Len(t, s.objects(s.backupFolder()), len(s.objects(s.backupFolder()+backups[0])))
}

const twoShardsInABucket = `{shards: 2, keeper: {replicas: 1}, timeout: 20m, deletionPolicy: Delete,
	storage: {mode: s3, size: 5Gi, cache: {size: 1Gi}}, backup: {` + rarely + `}}`

// restoresItsBackup destroys the cluster, and makes it again from a backup.
func (p *program) restoresItsBackup() {
	p.ready()
	rowsAreKept := p.writeRows()
	succeeded, log := p.backUp()
	require.True(p.t, succeeded, log)
	url := p.backupURL()

	p.Destroy()
	p.kubectl("wait", "pvc", "--all", "--for=delete", "--timeout=5m")
	p.cluster.Set(fmt.Sprintf(`{restore: {url: %q}}`, url))
	p.ready()
	rowsAreKept()
}

func TestABackupOfTwoShardsRestores(t *testing.T) {
	slow(t)
	newProgram(t, twoShardsInABucket).withBucket().restoresItsBackup()
}

func TestABackupOfTwoShardsRestoresOnAWS(t *testing.T) {
	needsRealCluster(t, "AWS")
	store := os.Getenv("E2E_OBJECT_STORE")
	if store == "" {
		t.Skip("set E2E_OBJECT_STORE")
	}
	p := newProgram(t, twoShardsInABucket)
	p.cluster.Set(`{objectStore: ` + store + `}`)
	p.restoresItsBackup()
}
