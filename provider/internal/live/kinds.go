package live

import (
	"path"
	"strings"
)

// Kind is a kind of object, as the API's paths name it.
type Kind struct {
	Group, Version, Resource string
	IsClusterWide            bool
}

// The kinds that the plugin reads or writes.
var (
	Namespaces      = Kind{Version: "v1", Resource: "namespaces", IsClusterWide: true}
	Pods            = Kind{Version: "v1", Resource: "pods"}
	Claims          = Kind{Version: "v1", Resource: "persistentvolumeclaims"}
	Volumes         = Kind{Version: "v1", Resource: "persistentvolumes", IsClusterWide: true}
	ConfigMaps      = Kind{Version: "v1", Resource: "configmaps"}
	Secrets         = Kind{Version: "v1", Resource: "secrets"}
	Events          = Kind{Version: "v1", Resource: "events"}
	Quotas          = Kind{Version: "v1", Resource: "resourcequotas"}
	StatefulSets    = Kind{Group: "apps", Version: "v1", Resource: "statefulsets"}
	NetworkPolicies = Kind{Group: "networking.k8s.io", Version: "v1", Resource: "networkpolicies"}
	Jobs            = Kind{Group: "batch", Version: "v1", Resource: "jobs"}
	CronJobs        = Kind{Group: "batch", Version: "v1", Resource: "cronjobs"}
	Leases          = Kind{Group: "coordination.k8s.io", Version: "v1", Resource: "leases"}
	StorageClasses  = Kind{Group: "storage.k8s.io", Version: "v1", Resource: "storageclasses", IsClusterWide: true}
	Installations   = Kind{Group: "clickhouse.altinity.com", Version: "v1", Resource: "clickhouseinstallations"}
	Keepers         = Kind{Group: "clickhouse-keeper.altinity.com", Version: "v1", Resource: "clickhousekeeperinstallations"}

	accessReviews = Kind{Group: "authorization.k8s.io", Version: "v1", Resource: "selfsubjectaccessreviews", IsClusterWide: true}
)

// String is the kind as kubectl takes it.
func (k Kind) String() string { return strings.TrimSuffix(k.Resource+"."+k.Group, ".") }

// Path is where the API has the objects of this kind in a namespace, or with an empty one in all.
func (k Kind) Path(namespace string) string {
	root := "/api"
	if k.Group != "" {
		root = "/apis/" + k.Group
	}
	if k.IsClusterWide || namespace == "" {
		return path.Join(root, k.Version, k.Resource)
	}
	return path.Join(root, k.Version, "namespaces", namespace, k.Resource)
}
