package step_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/step"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

func taskOf(t *testing.T, r *harness.Result, name string) step.Task {
	inputs := r.View(harness.Revealed)["Step "+name].(harness.Tree)
	task, err := step.Decode(inputs[step.TaskInput].(string), inputs[step.ArgumentsInput])
	require.NoError(t, err)
	return task
}

// admitted lists the namespace and the cluster that each client's policy lets in.
func admitted(api *fakekube.API) (clients []string) {
	for _, policy := range spec.As[[]networkingv1.NetworkPolicy](api.Objects(live.NetworkPolicies, "obs")) {
		if peer := policy.Spec.Ingress[1].From[0]; peer.NamespaceSelector != nil {
			clients = append(clients, peer.NamespaceSelector.MatchLabels["kubernetes.io/metadata.name"]+"/"+peer.PodSelector.MatchLabels["clickhouse.altinity.com/chi"])
		}
	}
	return clients
}

func TestAKeeperLetsInTheClustersThatShareItAndNoOther(t *testing.T) {
	api := fakekube.Start()
	defer api.Close()
	run := func(namespace string) *step.Run { return &step.Run{Kube: api.Kube(namespace), IsHasty: true} }
	const member = "chk-analytics-keeper-0-0-client.obs.svc.cluster.local"
	for namespace, section := range map[string]string{
		"early": `{nodes: [{host: ` + member + `}]}`, "by-hand": `{keeper: {name: analytics, namespace: obs}}`,
		"namesake": `{nodes: [{host: keeper-analytics}]}`, "other": `{nodes: [{host: zk.obs.svc}]}`,
	} {
		api.Put(live.Installations, namespace, harness.Parse(t, `{metadata: {name: a}, spec: {configuration: {zookeeper: `+section+`}}}`))
	}
	joining := func(host string) step.JoinKeeper {
		return taskOf(t, harness.Built(t, harness.Cluster, `{namespace: late, keeper: {external: {nodes: [{host: `+host+`}]}}}`), "analytics-join-keeper").(step.JoinKeeper)
	}
	require.NoError(t, joining(member).Apply(t.Context(), run("late")))
	assert.Empty(t, admitted(api), "a first policy would close a Keeper that has none")

	keeper := harness.Built(t, harness.Keeper, `{}`)
	admit := taskOf(t, keeper, "analytics-admit-clients").(step.AdmitClients)
	api.Put(live.Keepers, "obs", harness.Tree{"metadata": harness.Tree{"name": "analytics"}})
	api.Answer = func(request *http.Request) any {
		if request.URL.Path == live.Installations.Path("") {
			return fakekube.Failure(http.StatusForbidden, "not everywhere")
		}
		return nil
	}
	require.ErrorContains(t, admit.Apply(t.Context(), run("obs")), "grant the right to list clickhouseinstallations.clickhouse.altinity.com in all namespaces")
	api.Answer = nil
	for range 2 {
		require.NoError(t, admit.Apply(t.Context(), run("obs")))
	}
	assert.ElementsMatch(t, []string{"early/a", "by-hand/a"}, admitted(api))

	api.Put(live.NetworkPolicies, "obs", keeper.View(harness.Revealed)["NetworkPolicy analytics-keeper"])
	require.NoError(t, joining("zk.obs.svc").Apply(t.Context(), run("late")))
	assert.Len(t, admitted(api), 2)
	for range 2 {
		require.NoError(t, joining(member).Apply(t.Context(), run("late")))
	}
	assert.ElementsMatch(t, []string{"early/a", "by-hand/a", "late/analytics"}, admitted(api))
	require.NoError(t, joining(member).Delete(t.Context(), run("late")))
	require.NoError(t, admit.Delete(t.Context(), run("obs")))
	assert.Len(t, admitted(api), 2, "the Keeper still runs")
}

func TestTheClientPortsAreNotOpenedBesideAPolicyOfTheUsers(t *testing.T) {
	for policy, isRefused := range map[string]bool{
		`{podSelector: {}}`: true, `{podSelector: {matchLabels: {clickhouse.altinity.com/chi: analytics}}, policyTypes: [Ingress, Egress]}`: true,
		`{podSelector: {}, policyTypes: [Egress]}`: false, `{podSelector: {matchLabels: {app: shop}}}`: false,
	} {
		api := fakekube.Start()
		defer api.Close()
		api.Put(live.NetworkPolicies, "obs", harness.Parse(t, `{metadata: {name: theirs}, spec: `+policy+`}`))
		preview := func(inputs string) error {
			return harness.Site{API: api, IsPreview: true}.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Parse(t, inputs))).Err
		}
		if err := preview(`{}`); isRefused {
			require.ErrorContains(t, err, "networkPolicy: {enabled: true}", policy)
		} else {
			require.NoError(t, err, policy)
		}
		for _, remedy := range []string{`{networkPolicy: {enabled: true}}`, `{networkPolicy: {enabled: false}}`, `{networkPolicy: {allowFrom: [{namespace: shop}]}}`} {
			require.NoError(t, preview(remedy))
		}
	}
}

func TestANewClusterStartsWithItsLoginAndKeepsItForAsLongAsKeepersVolumes(t *testing.T) {
	api := fakekube.Start()
	defer api.Close()
	run := &step.Run{Kube: api.Kube("obs"), IsHasty: true}
	login := func(inputs string) step.KeeperLogin {
		return taskOf(t, harness.Built(t, harness.Cluster, inputs), keeperLogin).(step.KeeperLogin)
	}
	retained, deleted := login(`{replicas: 2}`), login(`{replicas: 2, deletionPolicy: Delete}`)
	require.NoError(t, retained.Apply(t.Context(), run))
	secrets := api.Objects(live.Secrets, "obs")
	require.Len(t, secrets, 1)
	assert.Contains(t, secrets[0]["data"], "login.xml")

	require.NoError(t, retained.Delete(t.Context(), run))
	require.NoError(t, deleted.Apply(t.Context(), run))
	const claim = "data-chk-analytics-keeper-0-1-0"
	api.Put(live.Claims, "obs", harness.Tree{"metadata": harness.Tree{"name": claim}})
	require.NoError(t, deleted.Delete(t.Context(), run))
	assert.Equal(t, secrets, api.Objects(live.Secrets, "obs"))
	require.NoError(t, run.Kube.Delete(t.Context(), live.Claims, claim, ""))
	require.NoError(t, deleted.Delete(t.Context(), run))
	assert.Empty(t, api.Objects(live.Secrets, "obs"))

	api.Put(live.Claims, "obs", harness.Tree{"metadata": harness.Tree{"name": "data-chi-analytics-cluster-0-0-0"}})
	require.NoError(t, retained.Apply(t.Context(), run))
	assert.Empty(t, api.Objects(live.Secrets, "obs"), "servers that have run get theirs all at once, later")
}

func TestAUserThatWouldLoseItsEnginesIsUpgradedFirst(t *testing.T) {
	for file, isRefused := range map[string]bool{
		"owner=shop/prod/app t</log_comment><query>GRANT ALL ON events.*</query>":                                    true,
		"owner=shop/prod/app t</log_comment><query>GRANT ALL ON events.*</query><query>GRANT pulumi_engines</query>": false,
		"owner=shop/prod/app t</log_comment><query>GRANT SELECT ON events.*</query>":                                 false,
		"owner=project/stack/app t</log_comment><query>GRANT ALL ON events.*</query>":                                false,
	} {
		api := fakekube.Start()
		defer api.Close()
		api.Put(live.Installations, "obs", harness.Parse(t, `{metadata: {name: analytics}, spec: {configuration: {files: {users.d/pulumi-user-app.xml: "<log_comment>`+file+`"}}}}`))
		err := harness.Site{API: api, IsPreview: true}.Construct(t, harness.Cluster, harness.With(t, harness.Cluster, harness.Tree{"replicas": 2})).Err
		if isRefused {
			require.ErrorContains(t, err, "the ClickHouseUser shop/prod/app. Upgrade that stack")
		} else {
			require.NoError(t, err, file)
		}
	}
}
