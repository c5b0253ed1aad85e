package loopback

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/altinity"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/fakekube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// Crowd is a cluster of mock hosts. Each answers a query after the delay, with what the first real host answered to it once.
func (n *Network) Crowd(l catalog.Layout, delay time.Duration) *live.Kube {
	first := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: n.installation().hosts()[0].address + ":8123"})
	first.Transport = &http.Transport{DialContext: n.dial}
	var answers sync.Map
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		query, _ := io.ReadAll(request.Body) // a query that is cut off gets the server's error
		ask, _ := answers.LoadOrStore(string(query), sync.OnceValue(func() *httptest.ResponseRecorder {
			answer := httptest.NewRecorder()
			request.Body = io.NopCloser(strings.NewReader(string(query)))
			first.ServeHTTP(answer, request)
			return answer
		}))
		answer := ask.(func() *httptest.ResponseRecorder)()
		time.Sleep(delay)
		w.WriteHeader(answer.Code)
		_, _ = w.Write(answer.Body.Bytes()) // the plugin sees it if this fails
	}))
	n.t.Cleanup(mock.Close)

	api := fakekube.Start()
	n.t.Cleanup(api.Close)
	api.Dial = func(string, string) (net.Conn, error) { return net.Dial("tcp", mock.Listener.Addr().String()) }
	api.Put(live.Installations, "obs", n.Object(harness.CHI))
	api.Put(live.Secrets, "obs", n.Object("Secret analytics-clickhouse-internal"))
	for _, host := range l.Hosts() {
		api.Put(live.Pods, "obs", corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: catalog.PodOf(host), Labels: map[string]string{altinity.ServerLabel: l.Name}},
			Spec:       corev1.PodSpec{NodeName: "node"}, Status: corev1.PodStatus{ContainerStatuses: []corev1.ContainerStatus{{Ready: true}}},
		})
	}
	return api.Kube("obs")
}
