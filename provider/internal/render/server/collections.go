package server

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const collectionsFile = spec.ConfigFolder + "pulumi-collections" + noRestartSuffix

// addCollections adds the named collections, in a file that servers reload without a restart. No key is overridable, because a query could
// otherwise send a collection's password to an address of its choice.
func addCollections(config Config, c *spec.Cluster) {
	if len(c.NamedCollections) == 0 {
		return
	}
	config.Files[collectionsFile] = XMLFile(func(root *etree.Element) {
		for _, name := range slices.Sorted(maps.Keys(c.NamedCollections)) {
			collection, section := c.NamedCollections[name], ElementAt(root, "named_collections/"+name)
			fixed := func(key string) *etree.Element {
				element := ElementAt(section, spec.CollectionPath(key))
				element.CreateAttr("overridable", "false")
				return element
			}
			for _, key := range collection.Values.Names() {
				fixed(key).SetText(literal(root, "macros", collection.Values.Text(key)))
			}
			for _, key := range slices.Sorted(maps.Keys(collection.SecretRefs)) {
				element := fixed(key)
				element.CreateAttr("from_env", collectionVariable+valueID(name, key))
				element.CreateAttr("hide_in_preprocessed", "true")
			}
			if len(collection.SecretRefs) > 0 {
				closeOtherAddresses(section)
				ElementAt(root, "macros/"+emptyElement) // collections.sh refers to it
			}
		}
	})
}

// closeOtherAddresses also defines the alternative keys for a collection's address, as not overridable. On 24.8 and 25.8 a query could
// otherwise add such a key, and it would win over the collection's own address.
func closeOtherAddresses(section *etree.Element) {
	has := func(key string) bool { return section.FindElement(key) != nil }
	repeat := func(from, to string) {
		if has(from) && !has(to) {
			original := section.FindElement(from)
			element := ElementAt(section, to)
			element.Attr = slices.Clone(original.Attr)
			element.SetText(original.Text())
		}
	}
	// A table's SETTINGS can replace kafka_broker_list. librdkafka's own setting is applied after them, so repeat the brokers there.
	if !has("kafka/bootstrap_servers") {
		repeat("kafka_broker_list", "kafka/metadata_broker_list")
	}
	// These keys mark a collection for Redis or MongoDB, which would refuse addresses_expr as unknown. Such a collection does not need it,
	// because PostgreSQL and MySQL in turn refuse these keys.
	if slices.ContainsFunc([]string{"db_index", "pool_size", "collection", "options"}, has) {
		return
	}
	if repeat("hostname", "host"); has("host") && !has("addresses_expr") {
		section.CreateElement("addresses_expr").CreateAttr("overridable", "false")
	}
}

const collectionVariable = "PULUMI_COLLECTION_"

func valueID(collection, key string) string {
	return strings.ToUpper(kube.Sum(collection, spec.CollectionPath(key))[:12])
}

// MountCollections gives a container the environment variables that escape_collections reads. The Secrets are optional: a missing one
// leaves its value empty, and the server still starts.
func MountCollections(container *corev1.Container, c *spec.Cluster) {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(c.NamedCollections)) {
		collection := c.NamedCollections[name]
		for _, key := range slices.Sorted(maps.Keys(collection.SecretRefs)) {
			id, ref := valueID(name, key), collection.SecretRefs[key]
			value := kube.EnvFromSecret(collectionVariable+id, ref.Name, ref.Key)
			value.ValueFrom.SecretKeyRef.Optional = new(true)
			container.Env = append(container.Env, value)
			entries = append(entries, fmt.Sprintf("%s:%s.secretRefs.%s:%.8s", id, name, spec.CollectionPath(key), kube.Sum(collection.Revision)))
		}
	}
	if entries != nil {
		container.Env = append(container.Env, corev1.EnvVar{Name: "PULUMI_COLLECTIONS", Value: strings.Join(entries, " ")})
	}
}
