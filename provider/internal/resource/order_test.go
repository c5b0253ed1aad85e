package resource_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func TestAnEditOfTheServersLeavesKeeperAlone(t *testing.T) {
	digest := func(keys string) any {
		return harness.Built(t, harness.Cluster, keys).At(t, "Revision analytics-keeper-revision", "digest")
	}
	assert.Equal(t, digest(`{replicas: 2}`), digest(`{replicas: 3, serverSettings: {mark_cache_size: 1}}`))
	assert.NotEqual(t, digest(`{replicas: 2}`), digest(`{replicas: 2, reconcileId: again}`))
}

func comesAfter(t *testing.T, r *harness.Result, later, earlier string) {
	require.Contains(t, r.Children, later)
	kind, name, _ := strings.Cut(earlier, " ")
	assert.Contains(t, strings.Join(r.Children[later].Request.GetDependencies(), " ")+" ", ":"+kind+"::"+name+" ")
}

// Before 4.29 the Kubernetes provider takes over an object that exists, so the lab cannot show the refusal itself.
func TestSomeoneElsesSecretIsMetBeforeAPasswordChanges(t *testing.T) {
	withUsers := harness.Built(t, harness.Cluster, `{users: [{name: app, grants: []}]}`)
	for _, c := range []struct {
		r                     *harness.Result
		secret, change, taken string
	}{
		{withUsers, "user-admin", harness.CHI, "Step analytics-logins"}, {withUsers, "user-app", harness.CHI, "Step analytics-logins"},
		{harness.Built(t, harness.User, `{}`), "connection", harness.UserPatch, "Step analytics-loaded"},
	} {
		comesAfter(t, c.r, c.change, "Secret analytics-"+c.secret)
		comesAfter(t, c.r, c.taken, c.change)
		comesAfter(t, c.r, "SecretPatch analytics-"+c.secret, c.taken)
		created := c.r.Children["Secret analytics-"+c.secret].Request
		assert.Equal(t, "4.32.0", created.GetVersion())
		assert.Equal(t, []string{"data"}, created.GetIgnoreChanges())
		assert.Empty(t, c.r.Children["SecretPatch analytics-"+c.secret].Request.GetIgnoreChanges())
	}
}

func TestAPasswordSourceIsCheckedBeforeAnythingChanges(t *testing.T) {
	assert.Equal(t, "password-of-source", harness.Built(t, harness.User, `{passwordSource: {name: s, key: one}}`).At(t, "outputs", "password"))
	for key, want := range map[string]string{
		"three": `passwordSource: Secret north/s has no key "three"`,
		"short": "passwordSource: the password in Secret north/s is too short",
	} {
		r := harness.Construct(t, harness.User, harness.With(t, harness.User, harness.Tree{"passwordSource": harness.Tree{"name": "s", "key": key}}))
		require.ErrorContains(t, r.Err, want)
		assert.NotContains(t, r.Children, harness.UserPatch)
	}
}

func TestResourceNameThatKubernetesCannotTake(t *testing.T) {
	require.ErrorContains(t, harness.Site{Name: "My_Cluster"}.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, nil)).Err, "name: defaults to the resource's name")

	r := harness.Site{Name: "My_Cluster " + strings.Repeat("x", 60)}.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{"name": "mine", "replicas": 2}))
	require.NoError(t, r.Err)
	jobs := 0
	for key := range r.Children {
		if name, isJob := strings.CutPrefix(key, "Job "); isJob {
			jobs++
			assert.Regexp(t, `^[a-z0-9][a-z0-9-]{0,62}$`, name+"-0123abcd")
		}
	}
	assert.GreaterOrEqual(t, jobs, 2)
}

func TestTheHostsOfANewClusterStartBesideKeeper(t *testing.T) {
	r := harness.Built(t, harness.Cluster, `{replicas: 2}`)
	comesAfter(t, r, harness.CHI, harness.CHK)
	comesAfter(t, r, "Step analytics-mend", "Step analytics-keeper")
	assert.NotContains(t, strings.Join(r.Children[harness.CHI].Request.GetDependencies(), " ")+" ", "Step::analytics-keeper ")
	for _, earlier := range []string{"Step analytics-keeper-login", "NetworkPolicy analytics-servers", "NetworkPolicy analytics-keeper"} {
		comesAfter(t, r, harness.CHI, earlier)
	}
}
