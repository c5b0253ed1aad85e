package child

import (
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// KubernetesVersion is the version of the default Kubernetes provider that children ask for. Before 4.29, a create takes over an existing object.
// Children are registered by token, as that provider's SDK would add half a million lines to the plugin.
const KubernetesVersion = "4.32.0"

// Object is a Kubernetes object in the stack.
type Object struct {
	pulumi.CustomResourceState
	Metadata pulumi.MapOutput `pulumi:"metadata"`
	// ResourceNames is what a Helm release holds.
	ResourceNames pulumi.MapOutput `pulumi:"resourceNames"`
	Status        pulumi.MapOutput `pulumi:"status"`
}

// Applied returns a digest that changes when the object is created, or when the manager of the given spec field applies a change.
// Unlike the taskID, it changes when an update repairs drift. Unlike the generation, it ignores what other field managers write.
func (o *Object) Applied(field ...string) pulumi.StringOutput {
	fieldPath := []string{"fieldsV1", "f:spec"}
	for _, name := range field {
		fieldPath = append(fieldPath, "f:"+name)
	}
	return o.Metadata.ApplyT(func(metadata map[string]any) string {
		stamps := []any{metadata["uid"]}
		managers, _ := metadata["managedFields"].([]any)
		for _, manager := range managers {
			entry, _ := manager.(map[string]any)
			if _, owns, _ := unstructured.NestedFieldNoCopy(entry, fieldPath...); owns {
				stamps = append(stamps, entry["time"])
			}
		}
		return kube.Sum(stamps...)
	}).(pulumi.StringOutput)
}

// Holder returns the installation's UID and field managers, which identify the resource that manages it. See step.Held.
func (s *Set) Holder(o *Object) pulumi.StringOutput {
	// A preview that would create the object has no ID. One that would update it may have no UID.
	return pulumi.All(o.ID(), o.Metadata).ApplyT(func(values []any) pulumi.StringOutput {
		metadata := spec.As[metav1.ObjectMeta](values[1])
		if metadata.UID == "" && s.Preview() && !s.Renders() {
			return s.UnknownText()
		}
		// This runs on another goroutine, so it must not use s.Text, which reads the placeholders while the component adds more.
		return pulumi.String(string(metadata.UID) + " " + strings.Join(catalog.Managers(metadata.ManagedFields), " ")).ToStringOutput()
	}).(pulumi.StringOutput)
}

// Name is the object's name in Kubernetes.
func (o *Object) Name() pulumi.StringOutput {
	return o.Metadata.ApplyT(func(metadata map[string]any) string {
		name, _ := metadata["name"].(string)
		return name
	}).(pulumi.StringOutput)
}

func token(o kube.Object) string {
	apiVersion := o.APIVersion
	if !strings.Contains(apiVersion, "/") {
		apiVersion = "core/" + apiVersion
	}
	return "kubernetes:" + apiVersion + ":" + o.Kind
}

// inputs converts an object to Pulumi inputs. Metadata becomes unknown field by field, as an unknown name or namespace would show as a replacement.
func (s *Set) inputs(name string, o kube.Object) pulumi.Map {
	object := o.Kind + " " + name
	if o.Kind == "Secret" {
		// Drop secret labels. The provider hides only a Secret's data, and would keep its labels in plain text.
		o.Labels.Value = maps.Clone(o.Labels.Value)
		maps.DeleteFunc(o.Labels.Value, func(key, _ string) bool { return s.Marks.Secret.Touches(rule.Path("labels").Key(key)) })
	}
	metadata := pulumi.Map{}
	for key, field := range map[string]rule.Derived[string]{"name": o.Name, "namespace": o.Namespace} {
		if field.Value != "" || len(field.Reads) > 0 {
			metadata[key] = inputIn(s, object, field)
		}
	}
	for key, field := range map[string]rule.Derived[map[string]string]{"labels": o.Labels, "annotations": o.Annotations} {
		if len(field.Value) > 0 {
			metadata[key] = inputIn(s, object, field)
		}
	}
	inputs := pulumi.Map{"apiVersion": pulumi.String(o.APIVersion), "kind": pulumi.String(o.Kind), "metadata": metadata}
	for key, value := range o.Content.Value {
		inputs[key] = inputIn(s, object, rule.Derived[any]{Value: value, Reads: o.Content.Reads})
	}
	return inputs
}

func (s *Set) kubernetes(token, name string, o kube.Object, options ...pulumi.ResourceOption) *Object {
	options = append(options, pulumi.Version(KubernetesVersion))
	if s.Marks.Secret.Touches(o.Reads()...) {
		// Kubernetes repeats keys in metadata.managedFields, and the operator repeats values in the status.
		options = append(options, pulumi.AdditionalSecretOutputs([]string{"metadata", "status"}))
	}
	var object Object
	s.register(token, name, s.inputs(name, o), &object, options...)
	return &object
}

// Object registers an object under its own name.
func (s *Set) Object(role string, o kube.Object, options ...pulumi.ResourceOption) *Object {
	return s.kubernetes(token(o), names.Child(s.name, role), o, options...)
}

// CreateIfMissing creates an object if it is missing, and never deletes it.
func (s *Set) CreateIfMissing(role string, o kube.Object) *Object {
	return s.kubernetes(token(o)+"Patch", names.Child(s.name, role), o, pulumi.RetainOnDelete(true), pulumi.Protect(false))
}

// Patch registers a server-side-apply patch, which owns some fields of an existing object. Its outputs hold the
// whole object, so they are secret.
func (s *Set) Patch(role string, o kube.Object, options ...pulumi.ResourceOption) *Object {
	return s.kubernetes(token(o)+"Patch", names.Child(s.name, role), o,
		append(options, pulumi.AdditionalSecretOutputs([]string{"metadata", "spec", "status"}))...)
}

// Disposable registers an object that is replaced under a new name at each change.
// The object holds no data, so it does not inherit Pulumi's protect option, which would forbid the replacement.
func (s *Set) Disposable(role string, o kube.Object, options ...pulumi.ResourceOption) *Object {
	name, aliases := s.autoNamed(role)
	return s.kubernetes(token(o), name, o, append(options, aliases, pulumi.Protect(false), pulumi.RetainOnDelete(false))...)
}

// Update registers the patch that brings an object's data up to date.
type Update func(after ...pulumi.Resource) pulumi.Resource

// InPlace creates a Secret or ConfigMap that is never absent.
// The provider would replace one whose data changes, so the object ignores changes to its data, and the returned Update patches them in.
func (s *Set) InPlace(role string, o kube.Object, options ...pulumi.ResourceOption) (*Object, Update) {
	// The object and its patch share one field manager, so that the patch can remove a key that the object was created with.
	o.Annotations.Value = maps.Clone(o.Annotations.Value)
	o.Annotations.Value["pulumi.com/patchFieldManager"] = "kubernetes-clickhouse"
	o.Annotations.Value["pulumi.com/patchForce"] = "true"
	object := s.Object(role, o, append(slices.Clone(options), pulumi.IgnoreChanges([]string{"data"}))...)
	return object, func(after ...pulumi.Resource) pulumi.Resource {
		return s.kubernetes(token(o)+"Patch", names.Child(s.name, role), o, append(options, After(append(after, object)...), pulumi.DeletedWith(object))...)
	}
}

// Release registers a Helm release. Unlike a v4 Chart it runs the chart's hooks, and never deletes the CRDs.
func (s *Set) Release(role string, release map[string]rule.Derived[any], options ...pulumi.ResourceOption) *Object {
	inputs := pulumi.Map{}
	for key, value := range release {
		inputs[key] = inputIn(s, "Release "+names.Child(s.name, role), value)
		if key != "values" && s.Marks.Secret.Touches(value.Reads...) {
			options = append(options, pulumi.AdditionalSecretOutputs([]string{"status", "resourceNames"}))
		}
	}
	var object Object
	s.register("kubernetes:helm.sh/v3:Release", names.Child(s.name, role), inputs, &object, append(options, pulumi.Version(KubernetesVersion))...)
	return &object
}

// Adopting returns the option that imports the existing object instead of creating it. The option does nothing unless isAsked is set.
func (s *Set) Adopting(isAsked bool, o kube.Object) pulumi.ResourceOption {
	if !isAsked {
		return pulumi.Composite()
	}
	location := s.Text(path.Join(o.Namespace.Value, o.Name.Value), slices.Concat(o.Namespace.Reads, o.Name.Reads)...)
	id := location.ApplyT(func(text string) pulumi.ID { return pulumi.ID(text) }).(pulumi.IDOutput)
	// These outputs are secret, because kubectl stores what it applied, passwords included, in an annotation.
	return pulumi.Composite(pulumi.Import(id), pulumi.AdditionalSecretOutputs([]string{"__inputs", "metadata"}))
}

// Timeout limits how long Pulumi waits for each operation on a child.
func Timeout(limit time.Duration) pulumi.ResourceOption {
	return pulumi.Timeouts(&pulumi.CustomTimeouts{Create: limit.String(), Update: limit.String(), Delete: limit.String()})
}
