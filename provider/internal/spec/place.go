package spec

import "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"

// StoreInputs decide which places a cluster uses in the store, and how.
func (c *Cluster) StoreInputs() []rule.Path {
	if c.ObjectStore == nil {
		return []rule.Path{"storage.mode"}
	}
	return []rule.Path{
		"name", "namespace", "storage.mode", "storage.prefix", "storage.diskType", "storage.policyName", "storage.cache", "storage.moveFactor",
		"objectStore.bucket", "objectStore.region", "objectStore.endpoint", "objectStore.addressing",
		"backup.bucket", "backup.region", "backup.prefix", "restore.url",
	}
}

// Places returns the bucket prefixes that the cluster uses, by purpose: storage, backup or restore.
func (c *Cluster) Places() map[string]Place {
	used := map[string]Place{}
	if c.ObjectStore == nil {
		return used
	}
	if c.Storage.InBucket() {
		used["storage"] = c.DataPlace()
	}
	if c.Backup != nil {
		used["backup"] = c.BackupPlace()
	}
	if c.Restore != nil {
		used["restore"] = c.RestorePlace()
	}
	return used
}

// PlaceURL is the address of one of Places, or empty if the cluster has none for that purpose.
func (c *Cluster) PlaceURL(purpose string) string {
	if place, ok := c.Places()[purpose]; ok {
		return place.URL()
	}
	return ""
}

// StoreAuthInputs decide how a pod gets into the store.
var StoreAuthInputs = []rule.Path{
	"objectStore.ca", "objectStore.auth.secretRef", "objectStore.auth.irsa.serviceAccountName", "objectStore.auth.podIdentity.serviceAccountName",
}

// UsesRole reports whether the cluster's pods assume an IAM role.
func (c *Cluster) UsesRole() bool { return len(c.Places()) > 0 && c.ObjectStore.Auth.Role() != nil }
