package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// NamedCollection is the address and login of something outside the cluster.
type NamedCollection struct {
	Values     Settings             `pulumi:"values,optional"`
	SecretRefs map[string]SecretKey `pulumi:"secretRefs,optional"`
	Revision   string               `pulumi:"revision,optional"`
}

// Annotate declares descriptions.
func (n *NamedCollection) Annotate(a infer.Annotator) {
	a.Describe(n, "The address and credentials of an outside system, which SQL refers to by name. A query can add keys, but cannot override these.")
	a.Describe(&n.Values, "The collection's keys and values. A value is text, a number or a boolean. Write a nested key as a path, as in `kafka/sasl_username`. "+
		"Put credentials in `secretRefs`.")
	a.Describe(&n.SecretRefs, "Keys whose values come from Secrets in the cluster's namespace. Adding or removing one restarts the servers.")
	a.Describe(&n.Revision, "Any text. Change it after you have changed a Secret in `secretRefs`. That restarts the servers, which read the Secrets only at startup.")
}

// SecretKey is one key of a Secret.
type SecretKey struct {
	Name string `pulumi:"name"`
	Key  string `pulumi:"key"`
}

// Annotate declares descriptions.
func (s *SecretKey) Annotate(a infer.Annotator) {
	a.Describe(s, "One key of a Secret in the cluster's namespace. Its value is never stored in the stack: each server reads it at startup.")
	a.Describe(&s.Name, "The Secret's name.")
	a.Describe(&s.Key, "The key in the Secret.")
}

// CollectionPath is a collection's key as a path. ClickHouse's manual and its system tables write a dot between levels.
func CollectionPath(key string) string { return strings.ReplaceAll(key, ".", "/") }

var (
	addressKey  = regexp.MustCompile(`^(.*_)?(url|uri|host|hostname|endpoint|addresses_expr|broker_list|address|host_port|server_list|connection_string|datasource)$`)
	passwordKey = regexp.MustCompile(`(password|secret_access_key|account_key|token)$`)
)

func (c *Cluster) checkCollections(check *rule.Check) {
	elsewhere := c.Configured(ConfigFolder).Names("named_collections")
	for _, name := range slices.Sorted(maps.Keys(c.NamedCollections)) {
		at, collection := rule.Path("namedCollections").Key(name), c.NamedCollections[name]
		checkAccessName(check.OnKey(at), name)
		if slices.Contains(elsewhere, name) {
			check.OnKey(at, ConfiguredInputs...).Refuse("is also declared in files or serverSettings, and the two would be merged. Keep one of them.")
		}
		collection.check(check, at)
	}
}

func (n *NamedCollection) check(check *rule.Check, path rule.Path) {
	var taken []string
	checkKey := func(at rule.Path, key string) {
		key = CollectionPath(key)
		if !isSettingPath(key) {
			check.OnKey(at).Refuse("is not a key that a collection can have. Use letters, digits and underscores, with one / between levels.")
		} else if slices.ContainsFunc(taken, func(other string) bool { return overlap(key, other) }) {
			check.OnKey(at).Refuse("is given twice, or lies inside a key that has a value. Keep one of them.")
		}
		taken = append(taken, key)
	}
	for _, key := range n.Values.given(check, path.Key("values")) {
		at := path.Key("values").Key(key)
		checkKey(at, key)
		checkSettingValue(check, at, n.Values[key])
		if text, isText := n.Values[key].(string); isText {
			// A space may be meant, as in a password or a delimiter, but not in an address.
			if n.Values[key] = strings.TrimRight(plainLines(text), "\n"); addressKey.MatchString(key) {
				n.Values[key] = strings.TrimSpace(plainLines(text))
			}
		}
		if passwordKey.MatchString(key) && n.Values.Text(key) != "" {
			check.On(at).Warn("can be read in the installation and in a ConfigMap. Put it in a Secret, and name that in secretRefs.")
		}
	}
	for _, key := range slices.Sorted(maps.Keys(n.SecretRefs)) {
		at := path.Key("secretRefs").Key(key)
		checkKey(at, key)
		checkSecretKey(check, at, n.SecretRefs[key].Name, n.SecretRefs[key].Key)
	}
	switch on := check.On(path); {
	case len(taken) == 0:
		on.Refuse("has no keys. Add values or secretRefs.")
	case len(n.SecretRefs) > 0 && !slices.ContainsFunc(taken, addressKey.MatchString):
		on.Warn("has no address, so a query can have its secrets sent anywhere. Add url or host to values.")
	case len(n.SecretRefs) == 0 && n.Revision != "":
		on.Refuse("has a revision, which has no effect without secretRefs. Remove it.")
	}
}
