package loopback

import (
	"crypto/tls"
	"encoding/json"
	"io"
	"maps"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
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
	var pods []string
	for _, h := range a.n.installation().hosts() {
		pods = append(pods, h.name+"-0")
	}
	installation := maps.Clone(a.n.objects["ClickHouseInstallation analytics-installation"])
	installation["status"] = tree{"taskID": a.n.installation().TaskID, "status": status, "errors": errors, "pods": pods}
	return installation
}

// Pods lists the servers' pods, whose containers have that status.
func (a *API) Pods(status corev1.ContainerStatus) any {
	pod := a.pod
	status.Name, pod.NodeName = "clickhouse", "node"
	return a.list(func(h host) tree {
		return tree{"metadata": tree{"name": h.name + "-0", "uid": "uid-" + h.name}, "spec": pod, "status": tree{"containerStatuses": []any{status}}}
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

// takeWarnings returns those that Jobs have left since the last call.
func (a *API) takeWarnings() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	data, _ := a.warnings["data"].(tree)
	text, _ := data["pending"].(string)
	delete(a.warnings, "data")
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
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
	case selector == "kubernetes-clickhouse/changes-data=analytics":
		if a.answers["turns"] != nil {
			return a.answers["turns"](request)
		}
		return tree{"items": []any{}}
	case !slices.Contains([]string{"", "clickhouse.altinity.com/chi=analytics", "clickhouse-keeper.altinity.com/chk=analytics"}, selector):
		return http.StatusBadRequest
	case a.answers[last] != nil:
		return a.answers[last](request)
	case last == "analytics":
		return a.Installation("Completed")
	case last == "pods" && strings.Contains(selector, "/chk="):
		member := corev1.ContainerStatus{Name: spec.KeeperContainer, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}}
		return tree{"items": []any{tree{
			"metadata": tree{"name": "chk-analytics-keeper-0-0-0"}, "spec": tree{"nodeName": "node"}, "status": tree{"containerStatuses": []any{member}},
		}}}
	case last == "pods":
		return a.Pods(corev1.ContainerStatus{Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}})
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
	if request.Header.Get("Authorization") != "Bearer "+apiToken {
		w.WriteHeader(http.StatusUnauthorized)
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
