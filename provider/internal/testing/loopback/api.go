package loopback

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/job/compare"
)

const apiToken = "canary.token"

// API is a stub of the Kubernetes API. By default it says that the operator is done, and that each host has its pod and volume.
type API struct {
	n         *Network
	authority string
	// pod is the one that the servers were started with.
	pod corev1.PodSpec

	mutex    sync.Mutex
	answers  map[string]func(*http.Request) any
	warnings tree
}

func newAPI(n *Network) *API {
	issued := NewCertificate(n.t, "kubernetes.default.svc")
	pair, err := tls.X509KeyPair([]byte(issued["tls.crt"]), []byte(issued["tls.key"]))
	require.NoError(n.t, err)
	api := &API{n: n, authority: issued["ca.crt"], answers: map[string]func(*http.Request) any{}}
	api.warnings = tree{"metadata": tree{"name": "analytics-clickhouse-warnings", "resourceVersion": "1"}}

	var listener net.Listener
	require.NoError(n.t, n.namespace.do(func() error {
		listener, err = tls.Listen("tcp", gateway+":443", &tls.Config{Certificates: []tls.Certificate{pair}})
		return err
	}))
	server := &http.Server{Handler: api}
	go func() { _ = server.Serve(listener) }() // it ends with the test
	n.t.Cleanup(func() { require.NoError(n.t, server.Close()) })
	return api
}

// Answer replaces the answer to each request whose path ends in last, such as pods, log or analytics.
// The pods that a Job waits its turn behind are turns.
// Text is sent as it is, a number is a status with no body, and anything else is JSON. A nil function brings the default back.
func (a *API) Answer(last string, answer func(*http.Request) any) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.answers[last] = answer
}

// Installation is the ClickHouseInstallation, with a status for the current revision.
func (a *API) Installation(status string, errors ...string) any {
	var hosts []string
	for _, h := range a.n.installation().hosts() {
		hosts = append(hosts, h.name)
	}
	return tree{"status": tree{"taskID": a.n.installation().TaskID, "status": status, "errors": errors, "fqdns": hosts}}
}

// Pods lists the servers' pods, whose containers have that status.
func (a *API) Pods(status corev1.ContainerStatus) any {
	status.Name = "clickhouse"
	return a.list(func(h host) tree {
		return tree{"metadata": tree{"name": h.name + "-0", "uid": "uid-" + h.name}, "spec": a.pod, "status": tree{"containerStatuses": []any{status}}}
	})
}

// Claims lists the servers' claims.
func (a *API) Claims(request, capacity string) any {
	return a.list(func(h host) tree {
		return tree{
			"metadata": tree{"name": "data-" + h.name + "-0"}, "status": tree{"capacity": tree{"storage": capacity}},
			"spec": tree{"storageClassName": "standard", "resources": tree{"requests": tree{"storage": request}}},
		}
	})
}

// Warnings is what an update would show now.
func (a *API) Warnings() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	data, _ := a.warnings["data"].(tree)
	return compare.Found(data)
}

func (a *API) list(item func(host) tree) any {
	items := []any{}
	for _, h := range a.n.installation().hosts() {
		items = append(items, item(h))
	}
	return tree{"items": items}
}

func (a *API) answer(request *http.Request) any {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	last, selector := path.Base(request.URL.Path), request.URL.Query().Get("labelSelector")
	switch {
	case request.Header.Get("Authorization") != "Bearer "+apiToken:
		return http.StatusUnauthorized
	case selector == "kubernetes-clickhouse/changes-data=analytics":
		if a.answers["turns"] != nil {
			return a.answers["turns"](request)
		}
		return tree{"items": []any{}}
	case !slices.Contains([]string{"", "clickhouse.altinity.com/chi=analytics", "clickhouse-keeper.altinity.com/chk=analytics", "kubernetes-clickhouse/job-of=analytics"}, selector):
		return http.StatusBadRequest
	case a.answers[last] != nil:
		return a.answers[last](request)
	case last == "analytics":
		return a.Installation("Completed")
	case last == "pods":
		return a.Pods(corev1.ContainerStatus{Ready: true})
	case last == "persistentvolumeclaims":
		return a.Claims("1Gi", "1Gi")
	case strings.HasPrefix(last, "analytics-clickhouse-warnings"):
		if request.Method == http.MethodPut {
			// The real one takes nothing else.
			if !strings.HasPrefix(request.Header.Get("Content-Type"), "application/json") || json.NewDecoder(request.Body).Decode(&a.warnings) != nil {
				return http.StatusUnsupportedMediaType
			}
		}
		return a.warnings
	case last == "events", last == "statefulsets":
		return tree{"items": []any{}}
	}
	return http.StatusNotFound
}

func (a *API) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	// As the real one does. ClickHouse tries that first.
	if request.Method == http.MethodHead {
		w.WriteHeader(http.StatusMethodNotAllowed)
		return
	}
	switch answer := a.answer(request).(type) {
	case int:
		w.WriteHeader(answer)
	case string:
		_, _ = io.WriteString(w, answer)
	default:
		_ = json.NewEncoder(w).Encode(answer)
	}
}
