package live_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
)

type tree = map[string]any

var witness = live.Witness{Namespace: "obs", Name: "w", UID: "ours"}

func clusterWith(t *testing.T, uid string) *fakekube.API {
	api := fakekube.Start()
	t.Cleanup(api.Close)
	api.Put(live.ConfigMaps, "obs", tree{"metadata": tree{"name": "w", "uid": uid}})
	return api
}

func TestAConnectionIsFoundWhereTheProviderFindsIt(t *testing.T) {
	ours, other := clusterWith(t, "ours"), clusterWith(t, "theirs")
	home := t.TempDir()
	for name, api := range map[string]*fakekube.API{"ours": ours, "other": other} {
		require.NoError(t, os.WriteFile(filepath.Join(home, name), []byte(api.Kubeconfig()), 0o600))
	}
	t.Setenv("HOME", home)
	t.Setenv("KUBECONFIG", filepath.Join(home, "other"))
	onWindows := "\ufeff" + strings.ReplaceAll(ours.Kubeconfig(), ", ", ",\r\n ")
	for _, kubeconfig := range []string{ours.Kubeconfig(), onWindows, filepath.Join(home, "ours"), "~/ours"} {
		_, err := live.ConnectionOf("p", tree{"kubeconfig": kubeconfig}).Prove(t.Context(), witness)
		require.NoError(t, err, kubeconfig)
	}
	_, err := live.ConnectionOf("p", tree{}).Prove(t.Context(), witness)
	require.ErrorContains(t, err, "cannot tell that the plugin has reached the Kubernetes provider's cluster")
	assert.Empty(t, other.Changes())

	t.Setenv("KUBECONFIG", filepath.Join(home, "ours"))
	_, err = live.ConnectionOf("p", tree{}).Prove(t.Context(), witness)
	require.NoError(t, err)
	_, err = live.ConnectionOf("p", tree{"context": "missing"}).Prove(t.Context(), witness)
	require.ErrorContains(t, err, "missing")
}

func TestAKubeconfigThatDoesNotParseIsNotQuoted(t *testing.T) {
	_, err := live.Connection{Kubeconfig: "users: canary-token"}.Prove(t.Context(), witness)
	require.Error(t, err)
	assert.NotContains(t, err.Error(), "canary")
}

func TestOnlyAnotherEntryForTheClusterReplacesAProvider(t *testing.T) {
	with := func(cluster, token, identifier string) live.Connection {
		return live.Connection{Identifier: identifier, Kubeconfig: `{current-context: c, contexts: [{name: c, context: {cluster: c, user: u}}],
			clusters: [{name: c, cluster: {server: "https://127.0.0.1:1", ` + cluster + `}}], users: [{name: u, user: {token: ` + token + `}}]}`}
	}
	const edit = "disable-compression: true"
	assert.True(t, with("", "a", "").IsInterchangeable(with("", "b", "")))
	assert.True(t, with("", "a", "").IsInterchangeable(with("", "a", "id")))
	assert.True(t, with("", "a", "id").IsInterchangeable(with(edit, "a", "id")))
	assert.False(t, with("", "a", "").IsInterchangeable(with(edit, "a", "id")))
	assert.False(t, with("", "a", "id").IsInterchangeable(with("", "a", "other")))
}

// behindForward serves a pod's port, through the fake's port-forward.
func behindForward(t *testing.T, handler http.HandlerFunc) (*live.Kube, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	api := clusterWith(t, "ours")
	api.Dial = func(_, _ string) (net.Conn, error) { return net.Dial("tcp", server.Listener.Addr().String()) }
	return api.Kube("obs"), server
}

var login = live.Login{User: "u", Password: "canary"}

func TestAQueryCarriesItsOwnSettingsAndItsParametersAsText(t *testing.T) {
	k, _ := behindForward(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/ping" {
			assert.Equal(t, []string{`a\tb\\n\'&c`, "1", "0"}, []string{r.FormValue("param_name"), r.FormValue("wait_end_of_query"), r.FormValue("use_query_cache")})
			_, _ = io.WriteString(w, `{"data": [{"n": 7}]}`)
		}
	})
	server := k.Server("p", login)
	defer server.Close()
	row, err := live.Row[struct{ N int }](t.Context(), server, live.Query{Params: map[string]string{"name": "a\tb\\n'&c"}})
	require.NoError(t, err)
	assert.Equal(t, 7, row.N)
}

func TestAnAnswerThatIsEmptyOrCutShortIsAnError(t *testing.T) {
	for answer, want := range map[string]string{"": "cannot be read", `{"data": [{"n": 1}`: "cannot be read", `{"data": []}`: "has 0 rows"} {
		k, _ := behindForward(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, answer) })
		server := k.Server("p", login)
		_, err := live.Row[struct{}](t.Context(), server, live.Query{})
		require.ErrorContains(t, err, want)
		server.Close()
	}
}

func TestAServersErrorIsOneLineWithoutThePassword(t *testing.T) {
	k, _ := behindForward(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Code: 62. DB::Exception: Syntax error at\n'canary'. Expected one of: a, b. (version 25.8.2.1)", http.StatusBadRequest)
	})
	server := k.Server("p", login)
	defer server.Close()
	assert.Equal(t, &live.ServerError{Code: 62, Message: "Syntax error at '[secret]'."}, server.Exec(t.Context(), live.Query{}))
}

func TestTheSecondRouteIsTakenIfTheFirstLeadsNowhere(t *testing.T) {
	var statements atomic.Int32
	k, direct := behindForward(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			statements.Add(1)
		}
	})
	// Under gVisor a port-forward gets as far as the pod, and finds nobody there.
	sandboxed := clusterWith(t, "ours")
	sandboxed.Dial = func(_, _ string) (net.Conn, error) { return nil, errors.New("connection refused") }
	k.Routes = []live.Route{sandboxed.Kube("obs").Routes[0], func(context.Context, live.Port) (net.Conn, error) {
		return net.Dial("tcp", direct.Listener.Addr().String())
	}}
	server := k.Server("p", login)
	defer server.Close()
	require.NoError(t, server.Exec(t.Context(), live.Query{}))
	assert.Equal(t, int32(1), statements.Load())
}

func TestAServerThatIsDownIsToldFromARouteThatIsClosed(t *testing.T) {
	down := clusterWith(t, "ours")
	down.Dial = func(_, _ string) (net.Conn, error) { return nil, errors.New("connection refused") }
	for api, isClosed := range map[*fakekube.API]bool{down: false, clusterWith(t, "ours"): true} {
		unreachable, isThat := errors.AsType[*live.UnreachableError](api.Kube("obs").Server("p", login).Greet(t.Context()))
		require.True(t, isThat)
		assert.Equal(t, isClosed, unreachable.IsClosed, unreachable)
		assert.Regexp(t, "port-forward: .*exec: ", unreachable.Error())
	}
}
