// Package kube has what every renderer builds on: Kubernetes objects, pods, digests and placeholders.
package kube

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Object is a Kubernetes object. Its name is empty if Pulumi is to choose one.
type Object struct {
	APIVersion, Kind string
	Name, Namespace  rule.Derived[string]
	Labels           rule.Derived[map[string]string]
	Annotations      rule.Derived[map[string]string]
	// Content is every other top-level field.
	Content rule.Derived[Tree]
}

// Reads returns every input that the object was made from.
func (o Object) Reads() []rule.Path {
	return slices.Concat(o.Name.Reads, o.Namespace.Reads, o.Labels.Reads, o.Annotations.Reads, o.Content.Reads)
}

// Untyped converts a pointer to one of Kubernetes' structs into a Tree.
func Untyped(value any) Tree {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(value)
	if err != nil {
		panic(err) // only a value that is not such a pointer fails
	}
	return converted
}

// Tree is a block of an object, as JSON has it.
type Tree = map[string]any

// List is a list in an object, as JSON has it.
type List = []any

// File is text that a provider takes as an asset.
type File string

// Owner is the cluster or Keeper that objects belong to. They get its namespace and labels.
type Owner struct {
	Name, Namespace string
	labels          map[string]string
	// Reads maps inputs of the owner to inputs of the resource being built. See contract.Target.Reads.
	Reads func(inputs ...rule.Path) []rule.Path
}

// Of is the owner that a resource's own inputs describe.
func Of(i *spec.Installation) Owner {
	return Owner{i.Name, i.Namespace, i.Labels, func(inputs ...rule.Path) []rule.Path { return inputs }}
}

// OfTarget is the owner that a Target describes, which may be a cluster of another stack.
func OfTarget(t contract.Target) Owner { return Owner{t.Name, t.Namespace, t.Labels, t.Reads} }

// Labels returns a new map of the labels that each of its objects has.
func (o Owner) Labels() map[string]string {
	all := map[string]string{"app.kubernetes.io/name": "clickhouse", "app.kubernetes.io/instance": o.Name}
	maps.Copy(all, o.labels)
	return all
}

// Object starts an object whose name is made from the owner's.
func (o Owner) Object(apiVersion, kind, name string) Object {
	object := o.AutoNamed(apiVersion, kind)
	object.Name = rule.Derive(name, o.Reads("name")...)
	return object
}

// AutoNamed starts an object whose name Pulumi chooses.
func (o Owner) AutoNamed(apiVersion, kind string) Object {
	return Object{
		APIVersion: apiVersion, Kind: kind,
		Namespace: rule.Derive(o.Namespace, o.Reads("namespace")...),
		Labels:    rule.Derive(o.Labels(), o.Reads("name", "labels")...),
	}
}

// Namespace is the installation's namespace. It has no labels, because others may share it.
func Namespace(i *spec.Installation) Object {
	return Object{APIVersion: "v1", Kind: "Namespace", Name: rule.Derive(i.Namespace, "namespace")}
}

// Selector selects objects by their labels.
func Selector(labels map[string]string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: maps.Clone(labels)}
}

// ServicePort passes a port of a Service to the same port of its pods.
func ServicePort(name string, port int32) corev1.ServicePort {
	return corev1.ServicePort{Name: name, Port: port, TargetPort: intstr.FromInt32(port)}
}
