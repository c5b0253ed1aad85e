package step_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

var purge = step.Purge{Cluster: "a", Job: &batchv1.Job{ObjectMeta: metav1.ObjectMeta{GenerateName: "purge-"}}}

func TestADestroyIsRefusedWhileAnotherStackHasAUser(t *testing.T) {
	s := newSite(t)
	require.NoError(t, s.delete(step.InUse{Cluster: "a"}))
	s.put(live.Installations, `{metadata: {name: a}, spec: {configuration: {files: {
		users.d/pulumi-user-app.xml: "<log_comment>owner=shop/prod/checkout task</log_comment>", users.d/own.xml: "<log_comment>owner=a/b/c task</log_comment>"}}}}`)
	err := s.delete(step.InUse{Cluster: "a"})
	require.ErrorContains(t, err, "another stack: app (the resource checkout of the stack shop/prod). Remove")
	assert.Contains(t, err.Error(), `--patch '{"spec":{"configuration":{"files":{"users.d/pulumi-user-app.xml":null}}}}'`)
}

func TestAnInstallationThatAnotherResourceHasTakenOverIsNotDeleted(t *testing.T) {
	s := newSite(t)
	s.put(live.Installations, `{metadata: {name: a, uid: u, managedFields: [
		{manager: pulumi-kubernetes-new, fieldsV1: {"f:spec": {"f:taskID": {}}}}]}}`)
	require.ErrorContains(t, s.delete(step.Held{Name: "a", Holder: "u pulumi-kubernetes-old"}), "--target-dependents 'urn:owner'")
	for _, holder := range []string{"u pulumi-kubernetes-new", "u pulumi-kubernetes-new pulumi-kubernetes-old", "earlier pulumi-kubernetes-old", "u "} {
		require.NoError(t, s.delete(step.Held{Name: "a", Holder: holder}), holder)
	}
}

func TestOnlyWhatGuardsOrDeletesDataHoldsUpADestroyThatCannotLook(t *testing.T) {
	for name, cut := range map[string]func(*site){
		"the cluster is gone":   func(s *site) { s.Close() },
		"the token has expired": func(s *site) { s.Answer = func(*http.Request) any { return http.StatusUnauthorized } },
		"the witness is gone":   func(s *site) { s.witness.Name = "deleted" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			cut(s)
			user := step.User{Cluster: "a", Name: "app"}
			for _, task := range []step.Task{step.Logout{User: user}, step.UserSettled{User: user}, step.Purge{}, step.Verify{}} {
				require.NoError(t, s.delete(task), task)
			}
			strict := []step.Task{purge, step.InUse{Cluster: "a"}, step.Held{Name: "a"}}
			if s.witness.Name == "deleted" {
				require.NoError(t, s.delete(strict[1]))
				s.put(live.Installations, `{metadata: {name: a}, spec: {configuration: {files: {users.d/pulumi-user-app.xml: "<log_comment>owner=a/b/c task</log_comment>"}}}}`)
				require.ErrorContains(t, s.delete(strict[1]), "another stack")
				strict = strict[:1]
			}
			for _, task := range strict {
				s.connection.DeletesUnreachable = false
				require.ErrorContains(t, s.delete(task), "run: pulumi state delete --yes '"+string(urn)+"'")
				s.connection.DeletesUnreachable = true
				require.NoError(t, s.delete(task))
			}
		})
	}
}

func TestADestroyThatRunsTheProgramUsesItsNewCredentials(t *testing.T) {
	s := newSite(t)
	s.put(live.Installations, `{metadata: {name: a}}`)
	step.Remember(s.connection)
	s.connection.Kubeconfig = "expired"
	require.NoError(t, s.delete(purge))
}

func TestTheBucketIsEmptiedOnlyOnceTheInstallationIsGone(t *testing.T) {
	s := newSite(t)
	s.put(live.Installations, `{metadata: {name: a}}`)
	require.NoError(t, s.delete(purge))
	assert.Empty(t, s.Changes())

	s = newSite(t)
	outcome := "Failed"
	s.Answer = func(request *http.Request) any {
		if request.Method == http.MethodGet && strings.Contains(request.URL.Path, "/jobs/") {
			return harness.Parse(t, `{status: {conditions: [{type: `+outcome+`, status: "True"}]}}`)
		}
		return nil
	}
	require.ErrorContains(t, s.delete(purge), "the data in the bucket has not been deleted")
	outcome = "Complete"
	require.NoError(t, s.delete(purge))
	assert.Regexp(t, `^\[POST \S+/jobs DELETE \S+ POST \S+/jobs DELETE \S+\]$`, s.Changes())
	assert.Empty(t, s.Objects(live.Jobs, "obs"))
}
