// Package render turns checked inputs into Kubernetes objects and Helm values. It is pure.
//
// The same inputs must render the same installation in every release, or upgrading this package restarts production.
package render

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Placeholders stand for text that another resource produces. No input can spell one, as NUL is refused.
const (
	TaskID              = "\x00taskID"
	KeeperTaskID        = "\x00keeperTaskID"
	RoleARN             = "\x00roleARN"
	ClusterID           = "\x00clusterID"
	KeeperApplied       = "\x00keeperApplied"
	UsersDigest         = "\x00usersDigest"
	JobsPassword        = "\x00jobsPassword"
	JobsHash            = "\x00jobsHash"
	ClusterSecret       = "\x00clusterSecret"
	InterserverPassword = "\x00interserverPassword"
	MountedFiles        = "\x00mountedFiles"
	PinnedImage         = "\x00pinnedImage"
	Owner               = "\x00owner"
	UserFileText        = "\x00userFileText"
	Applied             = "\x00applied"
	LastPreflight       = "\x00lastPreflight"
	KeeperFailure       = "\x00keeperFailure"
	OperatorPassword    = "\x00operatorPassword"
	OperatorHash        = "\x00operatorHash"
)

// From is a rendered value with the inputs that it was made from. It is unknown or secret if one of those is.
type From[T any] struct {
	Value T
	Reads []rule.Path
}

func from[T any](value T, reads ...rule.Path) From[T] { return From[T]{value, reads} }

// Object is a Kubernetes object. Its name is empty if Pulumi is to choose one.
type Object struct {
	APIVersion, Kind string
	Name, Namespace  From[string]
	Labels           From[map[string]string]
	Annotations      From[map[string]string]
	// Content is every other top-level field.
	Content From[tree]
}

// Reads returns every input that the object was made from.
func (o Object) Reads() []rule.Path {
	return slices.Concat(o.Name.Reads, o.Namespace.Reads, o.Labels.Reads, o.Annotations.Reads, o.Content.Reads)
}

type (
	tree = map[string]any
	list = []any
)

// object starts an object that belongs to an installation.
func object(home *spec.Home, apiVersion, kind, name string) Object {
	return Object{
		APIVersion: apiVersion, Kind: kind,
		Name:      from(name, home.Via("name")...),
		Namespace: from(home.Namespace, home.Via("namespace")...),
		Labels:    from(labels(home), home.Via("name", "labels")...),
	}
}

func labels(home *spec.Home) map[string]string {
	all := map[string]string{"app.kubernetes.io/name": "clickhouse", "app.kubernetes.io/instance": home.Name}
	maps.Copy(all, home.Labels)
	return all
}

// Namespace is the installation's namespace. It has no labels, because others may share it.
func Namespace(home *spec.Home) Object {
	return Object{APIVersion: "v1", Kind: "Namespace", Name: from(home.Namespace, "namespace")}
}

// Digest sums up the objects, with their placeholders as they stand.
func Digest(objects ...Object) From[string] {
	var values []any
	var reads []rule.Path
	for _, o := range objects {
		values = append(values, o.Name.Value, o.Namespace.Value, o.Labels.Value, o.Annotations.Value, o.Content.Value)
		reads = append(reads, o.Reads()...)
	}
	return from(Sum(values...), reads...)
}

// Sum is a digest of values.
func Sum(values ...any) string {
	data, err := json.Marshal(values)
	if err != nil {
		panic(err) // only plain data is rendered
	}
	return Hash(string(data))[:32]
}

// Hash is what ClickHouse keeps of a password.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// untyped converts a pointer to one of Kubernetes' structs.
func untyped(value any) tree {
	converted, err := runtime.DefaultUnstructuredConverter.ToUnstructured(value)
	if err != nil {
		panic(err) // only a value that is not such a pointer fails
	}
	return converted
}

// Existing names an object that is only read.
func Existing(c *spec.Cluster, kind, name string) Object {
	return object(&c.Home, map[string]string{
		chiKind: chiVersion, chkKind: chkVersion, "StatefulSet": "apps/v1", "PersistentVolumeClaim": "v1",
	}[kind], kind, name)
}
