// Package fakekube is a Kubernetes API on loopback, for tests of the plugin's own work. It stores objects, and runs no controller.
package fakekube

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

type tree = map[string]any

// API is one fake cluster. Set its fields before the first request.
type API struct {
	// Answer, unless it is nil or returns nil, answers a request in place of the store. A number is a status, text is sent as it is, and anything else is JSON.
	Answer func(*http.Request) any
	// Denied are the rights that the caller lacks, as live.Right spells them.
	Denied []string
	// Dial is where a port-forward leads. Without it, the API refuses every one.
	Dial func(pod, port string) (net.Conn, error)

	// Exec returns the process that a command in a pod is. Without it, the API refuses every one.
	Exec func(pod string, command []string) *exec.Cmd

	server   *httptest.Server
	mutex    sync.Mutex
	objects  map[string]tree
	requests []string
	patches  int
}

// Start starts an empty API. Close it.
func Start() *API {
	a := &API{objects: map[string]tree{}}
	a.server = httptest.NewServer(a)
	return a
}

// Close stops it, and cuts its connections.
func (a *API) Close() {
	a.server.CloseClientConnections()
	a.server.Close()
}

// Kubeconfig is the text of one that leads here.
func (a *API) Kubeconfig() string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: fake, contexts: [{name: fake, context: {cluster: fake}}], clusters: [{name: fake, cluster: {server: %q}}]}`, a.server.URL)
}

// Kube is a connection to a namespace.
func (a *API) Kube(namespace string) *live.Kube {
	k, err := live.Connection{Kubeconfig: a.Kubeconfig()}.Open(namespace)
	if err != nil {
		panic(err) // the kubeconfig is our own
	}
	return k
}

// Put stores an object, which is anything that JSON can hold.
func (a *API) Put(kind live.Kind, namespace string, object any) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	stored := unstructured.Unstructured{Object: spec.As[tree](object)}
	stored.SetNamespace(namespace)
	a.objects[path.Join(kind.Path(namespace), stored.GetName())] = stored.Object
}

// Remove deletes an object, as a garbage collector would.
func (a *API) Remove(kind live.Kind, namespace, name string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	delete(a.objects, path.Join(kind.Path(namespace), name))
}

// Objects returns the objects of a kind, in the order of their names.
func (a *API) Objects(kind live.Kind, namespace string) []map[string]any {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.list(kind.Path(namespace), labels.Everything())
}

// Changes lists each request that could have changed something, as its method and its path.
func (a *API) Changes() []string {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return slices.Clone(a.requests)
}

func (a *API) list(folder string, selector labels.Selector) []tree {
	items := []tree{}
	for _, key := range slices.Sorted(maps.Keys(a.objects)) {
		if object := (unstructured.Unstructured{Object: a.objects[key]}); isIn(key, folder) && selector.Matches(labels.Set(object.GetLabels())) {
			items = append(items, spec.As[tree](object.Object))
		}
	}
	return items
}

func (a *API) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if strings.HasSuffix(request.URL.Path, "/portforward") && a.Dial != nil {
		a.forward(w, request)
		return
	}
	if strings.HasSuffix(request.URL.Path, "/exec") && a.Exec != nil {
		a.exec(w, request)
		return
	}
	if request.Method != http.MethodGet {
		a.mutex.Lock()
		a.requests = append(a.requests, request.Method+" "+request.URL.Path)
		a.mutex.Unlock()
	}
	var answer any
	if a.Answer != nil {
		answer = a.Answer(request)
	}
	if answer == nil {
		answer = a.store(request)
	}
	w.Header().Set("Content-Type", "application/json")
	if code, isCode := answer.(int); isCode {
		answer = Failure(code, http.StatusText(code))
	}
	if status, isStatus := answer.(metav1.Status); isStatus {
		w.WriteHeader(int(status.Code))
	}
	// The client sees it if an answer is cut off.
	if text, isText := answer.(string); isText {
		_, _ = fmt.Fprint(w, text)
	} else {
		_ = json.NewEncoder(w).Encode(answer)
	}
}

// Failure is an answer that refuses a request, with a message.
func Failure(code int, message string) metav1.Status {
	return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: int32(code), Message: message}
}

func (a *API) store(request *http.Request) any {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	key, query := request.URL.Path, request.URL.Query()
	var body unstructured.Unstructured
	_ = json.NewDecoder(request.Body).Decode(&body.Object) // a read has none
	stored := a.objects[key]
	switch {
	case strings.HasSuffix(key, "/selfsubjectaccessreviews"):
		asked, _, _ := unstructured.NestedStringMap(body.Object, "spec", "resourceAttributes")
		right := live.Right{Verb: asked["verb"], Kind: live.Kind{Group: asked["group"], Resource: asked["resource"]}, Part: asked["subresource"]}
		return tree{"status": tree{"allowed": !slices.Contains(a.Denied, right.String())}}
	case request.Method == http.MethodPost && isCollection(key):
		body.SetName(cmp.Or(body.GetName(), fmt.Sprint(body.GetGenerateName(), len(a.requests))))
		if a.objects[path.Join(key, body.GetName())] != nil {
			return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: http.StatusConflict, Reason: metav1.StatusReasonAlreadyExists}
		}
		body.Object["metadata"].(tree)["uid"] = "uid-" + body.GetName()
		if body.SetResourceVersion(fmt.Sprint(len(a.requests))); !query.Has("dryRun") {
			a.objects[path.Join(key, body.GetName())] = spec.As[tree](body.Object)
		}
		return body.Object
	case request.Method == http.MethodGet && isCollection(key):
		selector, err := labels.Parse(query.Get("labelSelector"))
		if err != nil {
			return http.StatusBadRequest
		}
		return tree{"items": a.list(key, selector)}
	case stored == nil:
		return http.StatusNotFound
	case request.Method == http.MethodDelete:
		delete(a.objects, key)
	case request.Method == http.MethodPatch:
		if version := body.GetResourceVersion(); version != "" && version != (&unstructured.Unstructured{Object: stored}).GetResourceVersion() {
			return metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: metav1.StatusFailure, Code: http.StatusConflict, Reason: metav1.StatusReasonConflict}
		}
		a.patches++
		body.SetResourceVersion(fmt.Sprint("patch-", a.patches))
		stored = kube.Merge(stored, body.Object)
		a.objects[key] = stored
	}
	return spec.As[tree](stored)
}

func isCollection(key string) bool {
	return path.Base(path.Dir(path.Dir(key))) == "namespaces" || key == live.Installations.Path("")
}

var namespacePart = regexp.MustCompile(`/namespaces/[^/]+`)

// isIn says whether an object is in a collection, which may be that of all namespaces.
func isIn(key, collection string) bool {
	return path.Dir(key) == collection || namespacePart.ReplaceAllString(path.Dir(key), "") == collection
}
