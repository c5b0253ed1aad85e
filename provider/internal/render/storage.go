package render

import (
	"strconv"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// BucketDisk is the disk that tables in the bucket are on.
	BucketDisk = "s3_cache"
	// Not the AWS names, which would lend the keys to any user's s3() call.
	keyIDVariable     = "PULUMI_S3_ACCESS_KEY_ID"
	secretKeyVariable = "PULUMI_S3_SECRET_ACCESS_KEY"
)

// StoreInputs decide which places a cluster uses in the store, and how.
func StoreInputs(c *spec.Cluster) []rule.Path {
	if c.ObjectStore == nil {
		return []rule.Path{"storage.mode"}
	}
	return []rule.Path{
		"name", "namespace", "storage.mode", "storage.prefix", "storage.diskType", "storage.policyName", "storage.cache", "storage.moveFactor",
		"objectStore.bucket", "objectStore.region", "objectStore.endpoint", "backup.bucket", "backup.region", "backup.prefix", "restore.url",
	}
}

// Places returns where the cluster keeps or finds something, by the input that asks for it.
func Places(c *spec.Cluster) map[string]spec.Place {
	used := map[string]spec.Place{}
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
func PlaceURL(c *spec.Cluster, purpose string) string {
	if place, ok := Places(c)[purpose]; ok {
		return place.URL()
	}
	return ""
}

// StoreLogins is a configuration that lets statements reach each of Places.
func StoreLogins(c *spec.Cluster) string {
	return XMLFile(func(root *etree.Element) { addEndpoints(root, c, Places(c), "storage", "backup", "restore") })
}

func addStorage(config Config, c *spec.Cluster) {
	used := Places(c)
	if len(used) == 0 {
		return
	}
	config.Files[spec.ConfigFolder+"pulumi-storage.xml"] = XMLFile(func(root *etree.Element) {
		if data, ok := used["storage"]; ok {
			addDisks(root, c, data)
			// This is what puts a table in the bucket when it names no policy.
			config.Settings["merge_tree/storage_policy"] = c.Storage.PolicyName
		}
		addEndpoints(root, c, used, "backup", "restore")
	})
	if c.Storage.InBucket() {
		// Older servers read this as an integer, and do not load the disk with the `true` above. Changing that word would restart the
		// servers that take it. This file sorts after it, and is the same on every version, so an upgrade shows no old server the word.
		config.Files[spec.ConfigFolder+"pulumi-storage"+noRestartSuffix] = SettingsFile(map[string]string{
			"storage_configuration/disks/s3_cache/cache_on_write_operations": "1",
		})
	}
}

func addDisks(root *etree.Element, c *spec.Cluster, data spec.Place) {
	s, cache := &c.Storage, c.Storage.Cache.Size.Parsed()
	policy := "policies/" + s.PolicyName
	settings := map[string]string{
		"disks/s3/type":                            "s3",
		"disks/s3_cache/type":                      "cache",
		"disks/s3_cache/disk":                      "s3",
		"disks/s3_cache/path":                      s.Cache.Path,
		"disks/s3_cache/max_size":                  strconv.FormatInt(cache.Value(), 10),
		"disks/s3_cache/cache_on_write_operations": "true",
	}
	if *s.Mode == spec.ModeTiered {
		// Volumes fill in the order of these names. A table on the policy default can take this one only if the first is named so.
		settings[policy+"/volumes/default/disk"], settings[policy+"/volumes/s3/disk"] = "default", "s3_cache"
		settings[policy+"/move_factor"] = strconv.FormatFloat(s.MoveFactor, 'f', -1, 64)
	} else {
		settings[policy+"/volumes/main/disk"] = "s3_cache"
	}
	if s.SelfDescribing() {
		settings["disks/s3/type"], settings["disks/s3/object_storage_type"], settings["disks/s3/metadata_type"] = "object_storage", "s3", "plain_rewritable"
		// With table definitions on the volume, losing it would orphan the data.
		addSettings(root, map[string]string{"database_disk/disk": "s3"})
	}
	section := root.CreateElement("storage_configuration")
	addSettings(section, settings)
	// Hosts that shared a prefix would serve each other's rows.
	addLogin(section.FindElement("disks/s3"), c, data, "/{shard}/{replica}/")
}

// addEndpoints lets statements reach those places with no key in their text, and so none in system.query_log.
func addEndpoints(root *etree.Element, c *spec.Cluster, used map[string]spec.Place, purposes ...string) {
	var section *etree.Element
	for _, purpose := range purposes {
		if place, ok := used[purpose]; ok {
			if section == nil {
				section = root.CreateElement("s3")
			}
			addLogin(section.CreateElement("pulumi_"+purpose), c, place, "/")
		}
	}
}

func addLogin(element *etree.Element, c *spec.Cluster, place spec.Place, suffix string) {
	keys := c.ObjectStore.Auth.SecretRef != nil
	settings := map[string]string{"endpoint": place.URL() + suffix, "use_environment_credentials": strconv.FormatBool(!keys)}
	if place.Region != "" {
		settings["region"] = place.Region
	}
	addSettings(element, settings)
	if !keys {
		return
	}
	for _, key := range [][2]string{{"access_key_id", keyIDVariable}, {"secret_access_key", secretKeyVariable}} {
		value := element.CreateElement(key[0])
		value.CreateAttr("from_env", key[1])
		// The server saves its merged configuration on the volume.
		value.CreateAttr("hide_in_preprocessed", "true")
	}
}

// authInputs decide how a pod gets into the store.
var authInputs = []rule.Path{
	"objectStore.auth.secretRef", "objectStore.auth.irsa.serviceAccountName", "objectStore.auth.podIdentity.serviceAccountName",
}

// admitToStore gives a pod's first container the keys under those names, or gives the pod the role.
// A pod gets either only when it starts, so its environment also has whatever tells one from the next.
func admitToStore(pod *corev1.PodSpec, c *spec.Cluster, keyID, secretKey string) {
	if len(Places(c)) == 0 {
		return
	}
	container := &pod.Containers[0]
	if role := c.ObjectStore.Auth.Role(); role != nil {
		pod.ServiceAccountName = role.ServiceAccountName
		container.Env = append(container.Env, corev1.EnvVar{Name: "PULUMI_S3_ROLE", Value: RoleARN},
			corev1.EnvVar{Name: "PULUMI_S3_IRSA", Value: strconv.FormatBool(c.ObjectStore.Auth.IRSA != nil)})
		return
	}
	keys := c.ObjectStore.Auth.SecretRef
	container.Env = append(container.Env,
		envFromSecret(keyID, keys.Name, keys.AccessKeyIDKey), envFromSecret(secretKey, keys.Name, keys.SecretAccessKeyKey),
		corev1.EnvVar{Name: "PULUMI_S3_KEYS_REVISION", Value: Sum(keys.Revision)})
}

// AdmitLikeAServer gives a pod the servers' login to the store.
func AdmitLikeAServer(pod *corev1.PodSpec, c *spec.Cluster) {
	admitToStore(pod, c, keyIDVariable, secretKeyVariable)
}

// UsesRole reports whether the cluster's pods assume an IAM role.
func UsesRole(c *spec.Cluster) bool { return len(Places(c)) > 0 && c.ObjectStore.Auth.Role() != nil }

// StoreAccount is the ServiceAccount that assumes the role.
func StoreAccount(c *spec.Cluster) Object {
	o := object(&c.Home, "v1", "ServiceAccount", c.ObjectStore.Auth.Role().ServiceAccountName)
	o.Name.Reads = append(o.Name.Reads, authInputs...)
	if c.ObjectStore.Auth.IRSA != nil {
		o.Annotations = from(map[string]string{"eks.amazonaws.com/role-arn": RoleARN})
	}
	return o
}
