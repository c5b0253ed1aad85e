package step_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

type tree = map[string]any

// site is a fake cluster with a witness in it, and the provider's way there.
type site struct {
	*fakekube.API
	t          *testing.T
	connection live.Connection
	witness    live.Witness
}

func newSite(t *testing.T) *site {
	s := &site{API: fakekube.Start(), t: t, witness: live.Witness{Namespace: "obs", Name: "w", UID: rand.Text()}}
	t.Cleanup(s.Close)
	s.connection = live.Connection{Provider: rand.Text(), Kubeconfig: s.Kubeconfig()}
	s.put(live.ConfigMaps, `{metadata: {name: w, uid: `+s.witness.UID+`}}`)
	return s
}

func (s *site) put(kind live.Kind, object string) { s.Put(kind, "obs", harness.Parse(s.t, object)) }

func (s *site) inputs(task step.Task) property.Map {
	text := func(value any) string {
		encoded, err := json.Marshal(value)
		require.NoError(s.t, err)
		return string(encoded)
	}
	return resource.FromResourcePropertyMap(resource.NewPropertyMapFromMap(tree{
		step.TaskInput: step.NameOf(task), step.ArgumentsInput: spec.As[tree](task), step.OwnerInput: "urn:owner",
		step.ConnectionInput: text(s.connection), step.WitnessInput: text(s.witness),
	}))
}

var urn = harness.URN("state:Step")

func (s *site) create(inputs property.Map) (property.Map, error) {
	created, err := harness.Serve(s.t.Context(), s.t).Create(p.CreateRequest{Urn: urn, Properties: inputs, Timeout: 30})
	return created.Properties, err
}

func (s *site) delete(task step.Task) error {
	return harness.Serve(s.t.Context(), s.t).Delete(p.DeleteRequest{Urn: urn, OldInputs: s.inputs(task), Timeout: 30})
}

func (s *site) diff(state, before, after property.Map) p.DiffResponse {
	diff, err := harness.Serve(s.t.Context(), s.t).Diff(p.DiffRequest{Urn: urn, State: state, OldInputs: before, Inputs: after})
	require.NoError(s.t, err)
	return diff
}

const succeeded = `{metadata: {name: j, uid: first}, status: {conditions: [{type: Complete, status: "True"}]}}`

var waitForJob = step.Job{Name: "j", Role: "preflight"}

func TestANewTokenIsNoChangeAndIsInNoOutput(t *testing.T) {
	s := newSite(t)
	s.put(live.Jobs, succeeded)
	before := s.inputs(waitForJob)
	state, err := s.create(before)
	require.NoError(t, err)
	assert.Equal(t, property.NewMap(map[string]property.Value{"notes": property.New("")}), state)

	s.connection.Kubeconfig += " # rotated"
	assert.False(t, s.diff(state, before, s.inputs(waitForJob)).HasChanges)
	assert.True(t, s.diff(state, before, s.inputs(step.Job{Name: "other"})).HasChanges)
	assert.True(t, s.diff(state, before, before.Set(step.ArgumentsInput, property.New(property.Computed))).HasChanges)
	assert.Equal(t, p.UpdateReplace, s.diff(state, before, before.Set(step.IdentityInput, property.New("new"))).DetailedDiff[step.IdentityInput].Kind)
}

func TestNoStepChangesAClusterThatIsNotTheProviders(t *testing.T) {
	s := newSite(t)
	s.witness.UID = "elsewhere"
	s.put(live.Jobs, `{metadata: {name: j}, status: {conditions: [{type: Failed, status: "True"}]}}`)
	_, err := s.create(s.inputs(waitForJob))
	require.ErrorContains(t, err, "cannot tell that the plugin has reached the Kubernetes provider's cluster")
	require.ErrorContains(t, s.delete(step.Purge{Cluster: "a", Job: &batchv1.Job{}}), "has not been deleted")
	assert.Empty(t, s.Changes())
}

func TestAStepThatWasSkippedRunsOnceTheClusterIsBack(t *testing.T) {
	s := newSite(t)
	s.Close()
	s.connection.SkipsUnreachable = true
	inputs := s.inputs(waitForJob)
	state, err := s.create(inputs)
	require.NoError(t, err)
	assert.True(t, s.diff(state, inputs, inputs).HasChanges)
}

func TestAProblemFailsAnUpdateAndNoPreview(t *testing.T) {
	s := newSite(t)
	inputs := s.inputs(step.Health{}).Set(step.ProblemInput, property.New("a host is down"))
	_, err := s.create(inputs)
	require.ErrorContains(t, err, "a host is down")
	_, err = harness.Serve(t.Context(), t).Create(p.CreateRequest{Urn: urn, Properties: inputs, DryRun: true})
	require.NoError(t, err)
}

func TestAJobThatFailedInAnEarlierUpdateRunsAgainOnce(t *testing.T) {
	s := newSite(t)
	s.put(live.Jobs, `{metadata: {name: j, uid: first}, status: {conditions: [{type: Failed, status: "True"}]},
		spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {ours: kept, job-name: j, batch.kubernetes.io/controller-uid: first}}}}}`)
	// The first run is cut off while the copy is at work.
	for range 2 {
		require.ErrorContains(t, step.Apply(t.Context(), waitForJob, &step.Run{Kube: s.Kube("obs"), IsHasty: true}), "is running")
	}
	jobs := spec.As[[]batchv1.Job](s.Objects(live.Jobs, "obs"))
	require.Len(t, jobs, 2)
	assert.Equal(t, map[string]string{"ours": "kept"}, jobs[1].Spec.Template.Labels)
	assert.Nil(t, jobs[1].Spec.Selector)
	assert.EqualValues(t, "first", jobs[1].OwnerReferences[0].UID)
}

func TestTheFirstStepThatFailsStopsThoseBesideIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put(live.Jobs, `{metadata: {name: j, uid: first}}`)
	s.put(live.Pods, `{metadata: {name: p, labels: {batch.kubernetes.io/controller-uid: first}}}`)
	isWaiting := make(chan bool, 100)
	s.Answer = func(request *http.Request) any {
		if strings.HasSuffix(request.URL.Path, "/pods") && request.URL.RawQuery != "" {
			isWaiting <- true
		}
		return nil
	}
	stopped := make(chan error)
	go func() {
		_, err := s.create(s.inputs(step.Job{Name: "j", Role: "backup"}))
		stopped <- err
	}()
	<-isWaiting
	<-isWaiting
	_, err := s.create(s.inputs(step.Verify{Wanted: plan.Wanted{Layout: catalog.Layout{Name: "gone"}}}))
	require.ErrorContains(t, err, "The installation gone is gone")
	require.ErrorContains(t, <-stopped, "Stopped waiting, as r has failed: The Job backup is running")
}

type lines []string

func (l *lines) Status(line string) { *l = append(*l, line) }
func (l *lines) Inform(line string) { *l = append(*l, line) }
func (l *lines) Warn(line string)   { *l = append(*l, "warning: "+line) }

func TestAWaitOutlastsALinkThatIsCutAndShowsOneLine(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put(live.Jobs, succeeded)
	back := time.Now().Add(2 * time.Second)
	s.Answer = func(*http.Request) any {
		if time.Now().Before(back) {
			return http.StatusBadGateway
		}
		return nil
	}
	var shown lines
	require.NoError(t, step.Apply(t.Context(), waitForJob, &step.Run{Kube: s.Kube("obs"), Log: &shown}))
	assert.Equal(t, lines{"The plugin cannot use the Kubernetes API: Bad Gateway.", ""}, shown)
}

func TestAWaitThatTimesOutSaysWhatForAndHidesWhatCouldBeSecret(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put(live.Jobs, `{metadata: {name: j, uid: first}}`)
	s.put(live.Pods, `{metadata: {name: p, labels: {batch.kubernetes.io/controller-uid: first}}, spec: {nodeName: n},
		status: {containerStatuses: [{state: {waiting: {reason: ErrImagePull, message: no image canary}}}]}}`)
	for isDiscreet, want := range map[bool]string{false: "waits for an image: no image canary.$", true: `waits for an image \(the rest is hidden`} {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		err := step.Apply(ctx, waitForJob, &step.Run{Kube: s.Kube("obs"), Log: &lines{}, IsDiscreet: isDiscreet})
		cancel()
		require.Error(t, err)
		assert.Regexp(t, `^Not ready after \d+ s: The Job preflight `+want, err.Error())
	}

	err := step.Apply(lateToEnd{t.Context(), time.Now().Add(2 * time.Second)}, waitForJob, &step.Run{Kube: s.Kube("obs"), Log: &lines{}})
	assert.ErrorContains(t, err, "waits for an image")
}

// lateToEnd is a context on a busy machine: its deadline passes before it ends.
type lateToEnd struct {
	context.Context
	deadline time.Time
}

func (c lateToEnd) Deadline() (time.Time, bool) { return c.deadline, true }

func TestAReplacedProviderIsRefusedWhileTheOldClusterIsThere(t *testing.T) {
	s := newSite(t)
	before, original := s.inputs(step.Reach{}), s.connection.Kubeconfig
	var state property.Map
	update := func(kubeconfig, witness string, isPreview bool) error {
		after := *s
		after.connection, after.witness.UID = live.Connection{Provider: rand.Text(), Kubeconfig: kubeconfig}, witness
		response, err := step.Resource{}.Update(t.Context(), p.UpdateRequest{Urn: urn, OldInputs: before, State: state, Inputs: after.inputs(step.Reach{}), DryRun: isPreview})
		if response.PartialState != nil {
			state = response.Properties
		}
		return err
	}
	edited, elsewhere := strings.Replace(original, "server:", "disable-compression: true, server:", 1), newSite(t).Kubeconfig()
	require.NoError(t, update(original, "", true), "another provider with the same configuration")
	require.ErrorContains(t, update(edited, "", true), "clusterIdentifier")
	require.ErrorContains(t, update(edited, "second", false), "Run pulumi up again")
	require.NoError(t, update(edited, "second", true))
	require.ErrorContains(t, update(original, "third", false), "Run pulumi up again", "the way back is a replacement too")
	for range 2 {
		require.ErrorContains(t, update(elsewhere, "fourth", false), "It is another cluster")
	}
	s.Close()
	require.NoError(t, update(elsewhere, "fourth", true))
}

func TestAMissingRightOrRouteIsNamed(t *testing.T) {
	s, access := newSite(t), step.InstallationAccess(catalog.Layout{Name: "a"}, step.NoKeeper)
	s.Denied = []string{"create pods/exec"}
	require.NoError(t, access.Check(t.Context(), s.Kube("obs")))
	s.Denied = []string{"create pods/exec", "create pods/portforward", "list statefulsets.apps"}
	require.ErrorContains(t, access.Check(t.Context(), s.Kube("obs")), "in namespace obs: list statefulsets.apps, create pods/portforward or create pods/exec.")

	s.Denied = nil
	s.put(live.Pods, `{metadata: {name: server, labels: {clickhouse.altinity.com/chi: a}}, spec: {nodeName: n}, status: {containerStatuses: [{ready: true}]}}`)
	require.ErrorContains(t, access.Check(t.Context(), s.Kube("obs")), "server is ready, but the plugin cannot reach it")
}

func TestTheWarningsOfARepairOutliveAStepThatIsKilled(t *testing.T) {
	s := newSite(t)
	s.put(live.Leases, `{metadata: {name: held, annotations: {kubernetes-clickhouse/pending-warnings: "a\nb"}}}`)
	for _, c := range [][2]string{{"1", "a\nb"}, {"1", "a\nb"}, {"2", ""}} {
		state, err := s.create(s.inputs(step.Health{Lease: "held", Update: c[0]}))
		require.NoError(t, err)
		assert.Equal(t, c[1], state.Get("notes").AsString())
	}
}

func TestAnEditOfKeeperWaitsForTheOperatorAndGivesItsLateClaimsTheClass(t *testing.T) {
	s := newSite(t)
	s.put(live.Keepers, `{metadata: {name: a}, spec: {taskID: old}, status: {taskID: old, status: InProgress}}`)
	s.put(live.Claims, `{metadata: {name: data-chk-a-k-0-2-0, resourceVersion: "7"}, spec: {}}`)
	s.put(live.Claims, `{metadata: {name: data-chk-a-k-two-0-2-0}, spec: {}}`)
	idle := step.KeeperIdle{Wanted: plan.Wanted{Layout: catalog.Layout{Name: "a", IsKeeper: true, Prefix: "chk-a-k-", ClaimName: "data"}, TaskID: "new", Class: new("gp3")}}
	require.ErrorContains(t, step.Apply(t.Context(), idle, &step.Run{Kube: s.Kube("obs"), IsHasty: true}), "still at work on an earlier change")
	claims := s.Objects(live.Claims, "obs")
	assert.Equal(t, []any{tree{"storageClassName": "gp3"}, tree{}}, []any{claims[0]["spec"], claims[1]["spec"]})

	s.put(live.Keepers, `{metadata: {name: a}, spec: {taskID: old}, status: {taskID: old, status: Completed, taskIDsCompleted: [old]}}`)
	require.NoError(t, step.Apply(t.Context(), idle, &step.Run{Kube: s.Kube("obs"), IsHasty: true}))
}
