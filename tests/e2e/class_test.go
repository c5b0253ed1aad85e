package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	firstClaim = "data-" + firstServer
	noDefault  = `storage\.storageClassName: is not set, and Kubernetes has no default storage class`
	withClass  = `{storage: {size: 1Gi, storageClassName: standard}}`
)

func (s site) created(kind, name string) time.Time {
	at, err := time.Parse(time.RFC3339, s.kubectl("get", kind, name, "-o", "jsonpath={.metadata.creationTimestamp}"))
	require.NoError(s.t, err)
	return at
}

func (s site) claims() []string {
	return s.list("pvc", "{.metadata.name} {.metadata.uid} {.spec.storageClassName} {.spec.volumeName}")
}

func (p *program) failsForWantOfAClass(claim string) {
	p.fails(noDefault)
	waited := time.Since(p.created("pvc", claim))
	p.t.Logf("up ended %.0f s after the claim was made", waited.Seconds())
	assert.Less(p.t, waited, time.Minute)
}

// outrunOperator runs an update whose wait for Keeper begins while the status that ended the last update is still in place.
func (p *program) outrunOperator() {
	p.kubectl("scale", "deployment", p.namespace, "--replicas", "0")
	output, err := p.upWatching(`Step analytics-keeper (creating|updating)`, func(*os.Process, []string) {
		p.kubectl("scale", "deployment", p.namespace, "--replicas", "1")
	})
	require.NoError(p.t, err, output)
}

// The default class belongs to the whole lab. This test is not parallel, so the others wait until it has ended.
func TestWithNoDefaultStorageClass(t *testing.T) {
	slow(t)
	needsLab(t)
	requireKubernetes(t)
	setDefault := func(value string) {
		require.NoError(t, exec.Command("kubectl", "annotate", "--overwrite", "storageclass", "standard", "storageclass.kubernetes.io/is-default-class="+value).Run())
	}
	setDefault("false")
	t.Cleanup(func() { setDefault("true") })

	for name, c := range map[string]struct{ inputs, claim string }{
		"one host":                             {`{}`, firstClaim},
		"two replicas":                         {`{replicas: 2}`, firstClaim},
		"one host, which waits for its Keeper": {`{keeper: {enabled: true}}`, "data-chk-analytics-keeper-0-0-0"},
		"two replicas, and a class for Keeper alone": {`{replicas: 2, keeper: {replicas: 1, storage: {storageClassName: fixed}}}`, firstClaim},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProgram(t, c.inputs)
			p.failsForWantOfAClass(c.claim)
			p.cluster.Set(withClass)
			p.Run("up", "--yes")
			assert.Equal(t, "1", p.query("SELECT 1"))
			p.Run("preview", "--expect-no-changes")
		})
	}

	t.Run("a Keeper on its own", func(t *testing.T) {
		p := newProgram(t, `{}`)
		keeper := p.onlyKeeper(`{storage: {size: 1Gi}}`)
		p.failsForWantOfAClass("data-" + firstMember)
		keeper.Set(withClass)
		p.ready()
		assert.Equal(t, []string{"standard", "standard", "standard"}, p.list("pvc", "{.spec.storageClassName}"))
		assert.Contains(t, p.list("chk", "{.status.taskIDsStarted}")[0], p.list("chk", "{.spec.taskID}")[0], "the operator has not skipped the edit")
	})

	for name, isHeld := range map[string]bool{"a Keeper on its own, and then a default class": false, "the same, and the next update outruns the operator": true} {
		t.Run(name, func(t *testing.T) {
			p := newProgramWithOperator(t, `{}`)
			p.onlyKeeper(`{replicas: 1, storage: {size: 1Gi}}`)
			p.failsForWantOfAClass("data-" + firstMember)
			// Kubernetes does this to each such claim once it has a default class.
			p.kubectl("patch", "pvc", "data-"+firstMember, "--patch", `{"spec": {"storageClassName": "standard"}}`)
			if isHeld {
				p.outrunOperator()
			}
			p.ready()
			assert.Equal(t, []string{"Completed"}, p.list("chk", "{.status.status}"))
			p.Run("preview", "--expect-no-changes")
			p.ready("--refresh")
		})
	}

	t.Run("one of two hosts has a volume that was made by hand", func(t *testing.T) {
		p := newProgram(t, `{shards: 2, keeper: {enabled: false}}`)
		folder := os.Getenv("LAB_RUN") + "/volumes/" + p.namespace
		require.NoError(t, os.MkdirAll(folder, 0o755))
		p.apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: %[1]s}, spec: {capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce],
			claimRef: {namespace: %[1]s, name: %[2]s}, local: {path: %[3]q},
			nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node1]}]}]}}}}`,
			p.namespace, firstClaim, folder))
		p.failsForWantOfAClass("data-chi-analytics-cluster-1-0-0")
		before := p.claims()

		p.cluster.Set(withClass)
		p.fails(firstClaim + ` is bound with no class.*allowChanges: \["storage.storageClassName:none->standard"\]`)
		assert.Equal(t, before, p.claims())

		p.cluster.Set(`{allowChanges: ["storage.storageClassName:none->standard"]}`)
		p.ready()
		assert.Equal(t, []string{"standard", "standard"}, p.list("pvc", "{.spec.storageClassName}"))
		p.cluster.Set(`{allowChanges: null}`)
		p.ready()
	})
}

func TestBoundClaimsDecideWhetherAClassMayBeNamed(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{}`)
	p.ready()
	claims, starts := p.claims(), p.starts()

	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: fixed}}`)
	p.fails(firstClaim + ` is bound with the class standard.*allowChanges: \["storage.storageClassName:none->fixed"\]`)
	p.cluster.Set(`{storage: {size: 1Gi}}`)
	p.ready()
	p.cluster.Set(withClass)
	p.ready()

	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: fixed}}`)
	assert.Contains(t, p.Fail("preview"), `"storage.storageClassName:standard->fixed"`)
	assert.Equal(t, claims, p.claims())
	assert.Equal(t, starts, p.starts())
}

func TestAClaimOfAClassWithNoDriverIsMadeAnew(t *testing.T) {
	slow(t)
	needsLab(t)
	p := newProgram(t, `{}`)
	p.apply(`{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: ` + p.namespace + `}, provisioner: lab.test/absent}`)
	p.cluster.Set(`{storage: {size: 1Gi, storageClassName: ` + p.namespace + `}, timeout: 40s}`)
	p.fails("unbound immediate PersistentVolumeClaims")

	p.cluster.Set(withClass).Set(`{timeout: 8m}`)
	p.fails("storage.storageClassName:" + p.namespace + "->standard")
	p.cluster.Set(`{allowChanges: ["storage.storageClassName:` + p.namespace + `->standard"]}`)
	p.fails("has never bound.*kubectl delete pvc " + firstClaim + " --namespace " + p.namespace + ", and give reconcileId a new value")

	p.kubectl("delete", "pvc", firstClaim)
	p.cluster.Set(`{reconcileId: again}`)
	p.ready()
	assert.Equal(t, []string{"standard"}, p.list("pvc", "{.spec.storageClassName}"))
}
