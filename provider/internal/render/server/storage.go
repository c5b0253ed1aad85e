package server

import (
	"strconv"
	"strings"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/aws"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// BucketDisk is the disk that tables in the bucket are on.
	BucketDisk  = "s3_cache"
	storageFile = spec.ConfigFolder + "pulumi-storage.xml"
	// These are not AWS's usual variable names, because with those any user's s3() call could use the keys.
	keyIDVariable     = "PULUMI_S3_ACCESS_KEY_ID"
	secretKeyVariable = "PULUMI_S3_SECRET_ACCESS_KEY"
)

// StoreLogins is a configuration file that lets SQL statements reach each of the cluster's Places.
func StoreLogins(c *spec.Cluster) string {
	return XMLFile(func(root *etree.Element) { addEndpoints(root, c, c.Places(), "storage", "backup", "restore") })
}

func addStorage(config Config, c *spec.Cluster) {
	used := c.Places()
	if len(used) == 0 {
		return
	}
	config.Files[storageFile] = XMLFile(func(root *etree.Element) {
		if data, ok := used["storage"]; ok {
			addDisks(root, c, data)
			// This is what puts a table in the bucket when it names no policy.
			config.Settings["merge_tree/storage_policy"] = c.Storage.PolicyName
		}
		addEndpoints(root, c, used, "backup", "restore")
		if c.KeepsBackupsPrivate() {
			// Only admin and the Jobs may use the keys for backups.
			for _, endpoint := range root.FindElements("s3/*") {
				AddPaths(endpoint, "", kube.Tree{"user": []string{spec.AdminUser, spec.JobsUser}})
			}
		}
	})
}

// BackupReader is a configuration file for an engine that reads backups where they are. Its disk `backups` is their prefix.
// The policy of that name has a local disk first, so that whatever a table writes goes there.
func BackupReader(c *spec.Cluster) string {
	return XMLFile(func(root *etree.Element) {
		addEndpoints(root, c, c.Places(), "backup")
		section := root.CreateElement("storage_configuration")
		addSettings(section, map[string]string{
			"disks/backups/type": "s3", "disks/backups/metadata_path": "/tmp/batch/backups/", "disks/backups/skip_access_check": "true",
			"policies/backups/volumes/a/disk": "default", "policies/backups/volumes/b/disk": "backups",
		})
		addLogin(section.FindElement("disks/backups"), c, c.BackupPlace(), "/")
		// Checking an encrypted column takes its key.
		for _, codecs := range c.Sections("encryption_codecs") {
			root.AddChild(codecs)
		}
	})
}

func addDisks(root *etree.Element, c *spec.Cluster, data spec.Place) {
	s, cache := &c.Storage, c.Storage.Cache.Size.Parsed()
	policy := "policies/" + s.PolicyName
	settings := map[string]string{
		"disks/s3/type":           "s3",
		"disks/s3_cache/type":     "cache",
		"disks/s3_cache/disk":     "s3",
		"disks/s3_cache/path":     s.Cache.Path,
		"disks/s3_cache/max_size": strconv.FormatInt(cache.Value(), 10),
		// Older servers read this as an integer, and refuse true.
		"disks/s3_cache/cache_on_write_operations": "1",
	}
	if *s.Mode == spec.ModeTiered {
		// Volumes fill in the order of their names. A table can move from the policy default to this policy only if the first volume is named default.
		settings[policy+"/volumes/default/disk"], settings[policy+"/volumes/s3/disk"] = "default", "s3_cache"
		settings[policy+"/move_factor"] = strconv.FormatFloat(s.MoveFactor, 'f', -1, 64)
	} else {
		settings[policy+"/volumes/main/disk"] = "s3_cache"
	}
	if s.SelfDescribing() {
		settings["disks/s3/type"], settings["disks/s3/object_storage_type"], settings["disks/s3/metadata_type"] = "object_storage", "s3", "plain_rewritable"
		// Keep table definitions in the bucket too. If they were on the volume, losing the volume would orphan the data.
		addSettings(root, map[string]string{"database_disk/disk": "s3"})
	}
	section := root.CreateElement("storage_configuration")
	addSettings(section, settings)
	// Hosts that shared a prefix would serve each other's rows.
	addLogin(section.FindElement("disks/s3"), c, data, "/{shard}/{replica}/")
}

// addEndpoints configures a login for the place of each purpose. Statements then need no key in their text, so none reaches system.query_log.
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
		// The server saves its merged configuration on the volume, so keep the keys out of that copy.
		value.CreateAttr("hide_in_preprocessed", "true")
	}
}

// AddStoreLogin gives a pod the servers' credentials for the object store.
func AddStoreLogin(pod *corev1.PodSpec, c *spec.Cluster) {
	aws.AddLogin(pod, c, keyIDVariable, secretKeyVariable)
}

// PlacesIn reads the URL for each purpose back from the files of an installation. It has backup and restore, if the servers have a login for them.
func PlacesIn(files map[string]any) map[string]string {
	places, document := map[string]string{}, etree.NewDocument()
	if text, _ := files[storageFile].(string); document.ReadFromString(text) == nil {
		for _, endpoint := range document.FindElements("/*/s3/*/endpoint") {
			places[strings.TrimPrefix(endpoint.Parent().Tag, "pulumi_")] = strings.TrimSuffix(endpoint.Text(), "/")
		}
	}
	return places
}

// StoreKeysIn says where a server's pod takes the id and the secret key from, if it has keys.
func StoreKeysIn(pod corev1.PodSpec) (keys []corev1.SecretKeySelector) {
	for _, name := range []string{keyIDVariable, secretKeyVariable} {
		for _, container := range pod.Containers {
			for _, variable := range container.Env {
				if container.Name == spec.ServerContainer && variable.Name == name && variable.ValueFrom != nil && variable.ValueFrom.SecretKeyRef != nil {
					keys = append(keys, *variable.ValueFrom.SecretKeyRef)
				}
			}
		}
	}
	return keys
}
