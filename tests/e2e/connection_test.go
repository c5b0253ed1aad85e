package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// link stands between a provider and the API server, so that a test can cut it.
type link struct {
	address string
	mutex   sync.Mutex
	isCut   bool
	open    []net.Conn
}

func (s site) newLink() *link {
	target := strings.TrimPrefix(s.kubectl("config", "view", "--minify", "-o", "jsonpath={.clusters[0].cluster.server}"), "https://")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	l := &link{address: listener.Addr().String()}
	s.t.Cleanup(func() {
		l.cut(true)
		require.NoError(s.t, listener.Close())
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go l.relay(near, target)
		}
	}()
	return l
}

// relay ends when either side does. The client sees any failure as a closed connection.
func (l *link) relay(near net.Conn, target string) {
	defer near.Close()
	l.mutex.Lock()
	isCut := l.isCut
	l.open = append(l.open, near)
	l.mutex.Unlock()
	far, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	defer far.Close()
	if !isCut {
		go func() { _, _ = io.Copy(far, near); _ = far.Close() }()
		_, _ = io.Copy(near, far)
	}
}

func (l *link) cut(isCut bool) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, conn := range l.open {
		_ = conn.Close() // it may have ended
	}
	l.isCut, l.open = isCut, nil
}

// deployer is an explicit provider, which logs in as a ServiceAccount that has rights in one namespace.
type deployer struct {
	*stack.Resource
	site
	*link
	token string
}

const bothRoutes = "pods/portforward, pods/exec"

// withDeployer gives the cluster such a provider.
func (p *program) withDeployer() *deployer {
	needsLab(p.t)
	d := &deployer{Resource: &stack.Resource{Type: "pulumi:providers:kubernetes", Properties: stack.Tree{}}, site: p.site, link: p.newLink()}
	d.allow(bothRoutes)
	d.kubectl("create", "rolebinding", "deployer", "--role", "deployer", "--serviceaccount", d.namespace+":deployer")
	d.renew()
	p.Resources["kubernetes"], p.cluster.Options = d.Resource, stack.Tree{"providers": []string{"${kubernetes}"}}
	return d
}

// allow gives the deployer the rights that the manual lists, with those routes to a pod.
func (d *deployer) allow(routes string) {
	d.apply(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: deployer}, rules: [
		{apiGroups: [""], resources: [pods, pods/log, podtemplates, configmaps, secrets, serviceaccounts, persistentvolumeclaims, resourcequotas, events, ` + routes + `], verbs: ["*"]},
		{apiGroups: [apps, batch, networking.k8s.io, coordination.k8s.io, clickhouse.altinity.com, clickhouse-keeper.altinity.com], resources: ["*"], verbs: ["*"]}]}`)
}

// renew ends the old token, and gives the provider a new one.
func (d *deployer) renew() {
	d.kubectl("delete", "serviceaccount", "deployer", "--ignore-not-found")
	d.kubectl("create", "serviceaccount", "deployer")
	d.token = d.kubectl("create", "token", "deployer")
	d.use("")
}

func (d *deployer) kubeconfig(more string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: lab, contexts: [{name: lab, context: {cluster: lab, user: lab}}],
		clusters: [{name: lab, cluster: {server: "https://%s", insecure-skip-tls-verify: true, %s}}], users: [{name: lab, user: {token: %s}}]}`, d.address, more, d.token)
}

// use adds to the kubeconfig's entry for the cluster.
func (d *deployer) use(more string) {
	d.Properties["kubeconfig"] = stack.Tree{"fn::secret": d.kubeconfig(more)}
}

// misdirect points the ambient kubeconfig at a mock. It returns a check that the mock was sent nothing but reads.
func (p *program) misdirect() func() {
	var mutex sync.Mutex
	var changes []string
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		mutex.Lock()
		defer mutex.Unlock()
		if request.Method != http.MethodGet || request.Header.Get("Upgrade") != "" {
			changes = append(changes, request.Method+" "+request.URL.Path)
		}
		http.NotFound(w, request)
	}))
	p.t.Cleanup(mock.Close)
	p.Env = append(p.Env, "KUBECONFIG="+p.writeFile(`{current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: "`+mock.URL+`"}}]}`))
	return func() {
		mutex.Lock()
		defer mutex.Unlock()
		assert.Empty(p.t, changes)
	}
}

func (s site) writeFile(text string) string {
	path := filepath.Join(s.t.TempDir(), "file")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// The other tests use the default provider.
func TestThePluginReachesTheClusterOfAnExplicitProviderAndNoOther(t *testing.T) {
	p := newProgram(t, `{}`)
	d, mockIsUntouched := p.withDeployer(), p.misdirect()
	// The ID of a resource is unknown until it has been created, and so is a kubeconfig that has it in a comment.
	p.Resources["bootstrap"] = &stack.Resource{Type: d.Type, Properties: stack.Tree{"kubeconfig": os.Getenv("KUBECONFIG")}}
	p.Resources["first"] = &stack.Resource{
		Type: "kubernetes:core/v1:ConfigMap", Properties: stack.Parse(t, `{metadata: {namespace: `+p.namespace+`}}`), Options: stack.Tree{"provider": "${bootstrap}"},
	}
	d.Properties["kubeconfig"] = stack.Tree{"fn::secret": d.kubeconfig("") + " # ${first.id}"}
	p.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`).Options = stack.Tree{"parent": "${analytics}"}
	// Without the right to a port-forward, every query goes through exec.
	d.allow("pods/exec")
	printed := p.Run("up", "--yes", "--diff")
	assert.Contains(t, printed, "the Kubernetes provider's configuration is not known yet")
	assert.Equal(t, "Ready", p.Output("status").(stack.Tree)["phase"])
	p.from("analytics-user-app").answers("app", "SELECT currentUser()")

	t.Log("a new token")
	first := d.token
	d.renew()
	rotated := p.Up()
	assert.Regexp(t, `Resources:\n\s+~ 1 updated\n\s+\d+ unchanged`, rotated, "only the provider itself")
	for _, text := range []string{printed, rotated, p.Run("stack", "export"), p.Run("stack", "output", "--show-secrets")} {
		assert.False(t, strings.Contains(text, first) || strings.Contains(text, d.token), "a token is shown")
	}

	t.Log("no route")
	generation := p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.metadata.generation}")
	d.allow("")
	p.cluster.Set(`{serverSettings: {max_connections: 77}}`)
	p.fails("lacks these rights in namespace " + p.namespace + ": create pods/portforward or create pods/exec")

	t.Log("a provider whose kubeconfig the plugin cannot see")
	d.allow(bothRoutes)
	p.Env, d.Properties["kubeconfig"] = append(p.Env, "HIDDEN="+p.writeFile(d.kubeconfig(""))), ""
	d.Options = stack.Tree{"envVarMappings": stack.Tree{"HIDDEN": "KUBECONFIG"}}
	p.fails("cannot tell that the plugin has reached the Kubernetes provider's cluster")
	assert.Equal(t, generation, p.kubectl("get", "chi", "analytics", "-o", "jsonpath={.metadata.generation}"))
	mockIsUntouched()
}

func TestAnUpdateWhoseLinkIsCutEndsWellWhenRunAgain(t *testing.T) {
	slow(t)
	p := newProgram(t, `{}`)
	d := p.withDeployer()
	p.ready()
	rowsAreKept := p.writeRows()
	p.cluster.Set(`{serverSettings: {keep_alive_timeout: 11}}`)
	output, err := p.upWatching(`Step analytics-verify updating`, func(*os.Process, []string) { d.cut(true) })
	require.Error(t, err)
	assert.Regexp(t, "The plugin cannot use the Kubernetes API|cannot reach the Kubernetes API", output)
	assert.Contains(t, p.Run("preview"), "This preview cannot look at the cluster")

	d.cut(false)
	p.ready()
	assert.Equal(t, "11", p.setting("keep_alive_timeout", p.hosts()[0]))
	rowsAreKept()
}
