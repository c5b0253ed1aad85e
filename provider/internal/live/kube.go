package live

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// requestLimit is the timeout of each request, because a connection that has gone silent never fails by itself.
const requestLimit = 20 * time.Second

// Kube is one namespace of one cluster. It uses client-go's REST client alone, as the typed one would add 26 MB to the plugin.
type Kube struct {
	Namespace string
	// Routes are the ways to a pod's port, in the order in which they are tried.
	Routes []Route

	config *rest.Config
	client *rest.RESTClient
}

// NewKube sends nothing.
func NewKube(config *rest.Config, namespace string) (*Kube, error) {
	// The client needs to know only one type, which is the Status that explains an error.
	scheme := runtime.NewScheme()
	metav1.AddToGroupVersion(scheme, schema.GroupVersion{Version: "v1"})
	config = withDefaults(config)
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.UnversionedRESTClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("the Kubernetes provider's kubeconfig cannot be used: %w", err)
	}
	k := &Kube{Namespace: namespace, config: config, client: client}
	k.Routes = []Route{k.Forward, k.relay}
	return k, nil
}

// In returns the same cluster with another namespace. Its routes still lead to the pods of the first.
func (k *Kube) In(namespace string) *Kube {
	other := *k
	other.Namespace = namespace
	return &other
}

func (k *Kube) request(method string, kind Kind, rest ...string) *rest.Request {
	return k.client.Verb(method).AbsPath(append([]string{kind.Path(k.Namespace)}, rest...)...).MaxRetries(2)
}

func send(ctx context.Context, request *rest.Request, into any) error {
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	result := request.Do(ctx)
	if err := result.Error(); err != nil || into == nil {
		return err
	}
	body, _ := result.Raw() // its error is the one above
	if text, isText := into.(*string); isText {
		*text = string(body)
		return nil
	}
	return json.Unmarshal(body, into)
}

func withBody(request *rest.Request, contentType string, body any) *rest.Request {
	text, _ := json.Marshal(body) // only plain data
	return request.SetHeader("Content-Type", contentType).Body(text)
}

// Find reads one object. It returns nil if there is none, or if Kubernetes does not know that kind.
func Find[T any](ctx context.Context, k *Kube, kind Kind, name string) (*T, error) {
	found := new(T)
	err := send(ctx, k.request(http.MethodGet, kind, name), found)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return found, nil
}

// Selector chooses objects by their labels, their fields or both.
type Selector struct{ Labels, Fields string }

// List reads the objects that a selector chooses.
func List[T any](ctx context.Context, k *Kube, kind Kind, selector Selector) ([]T, error) {
	request := k.request(http.MethodGet, kind)
	for key, value := range map[string]string{"labelSelector": selector.Labels, "fieldSelector": selector.Fields} {
		if value != "" {
			request.Param(key, value)
		}
	}
	var list struct{ Items []T }
	err := send(ctx, request, &list)
	return list.Items, err
}

// Create makes an object, and reads the result into it.
func (k *Kube) Create(ctx context.Context, kind Kind, object any) error {
	return send(ctx, withBody(k.request(http.MethodPost, kind), runtime.ContentTypeJSON, object), object)
}

// TryCreate is Create without the effect: the object passes admission, and is not stored.
func (k *Kube) TryCreate(ctx context.Context, kind Kind, object any) error {
	return send(ctx, withBody(k.request(http.MethodPost, kind).Param("dryRun", metav1.DryRunAll), runtime.ContentTypeJSON, object), object)
}

// Patch applies a JSON merge patch.
func (k *Kube) Patch(ctx context.Context, kind Kind, name string, patch any) error {
	return k.PatchInto(ctx, kind, name, patch, nil)
}

// PatchInto is Patch, and reads the result.
func (k *Kube) PatchInto(ctx context.Context, kind Kind, name string, patch, into any) error {
	return send(ctx, withBody(k.request(http.MethodPatch, kind, name), string(types.MergePatchType), patch), into)
}

// Put makes an object unless there is one of that name, and then patches it.
func (k *Kube) Put(ctx context.Context, kind Kind, name string, object, patch any) error {
	if err := k.Create(ctx, kind, object); err != nil && !apierrors.IsAlreadyExists(err) {
		return err
	}
	return k.Patch(ctx, kind, name, patch)
}

// Delete deletes an object and what it owns. It leaves a newer object of the same name alone.
func (k *Kube) Delete(ctx context.Context, kind Kind, name string, uid types.UID) error {
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &uid}, PropagationPolicy: new(metav1.DeletePropagationBackground)}
	err := send(ctx, withBody(k.request(http.MethodDelete, kind, name), runtime.ContentTypeJSON, options), nil)
	if apierrors.IsNotFound(err) || apierrors.IsConflict(err) {
		return nil
	}
	return err
}

// Log reads part of a pod's log. The options are those of the API, such as container and tailLines.
func (k *Kube) Log(ctx context.Context, pod string, options url.Values) (text string, err error) {
	request := k.request(http.MethodGet, Pods, pod, "log")
	for key := range options {
		request.Param(key, options.Get(key))
	}
	err = send(ctx, request, &text)
	return text, err
}
