package render

import (
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	jobsPasswordKey        = "jobsPassword"
	clusterSecretKey       = "clusterSecret"
	interserverPasswordKey = "interserverPassword"
)

// InternalSecret holds the passwords that no user needs. They never change.
func InternalSecret(c *spec.Cluster) Object {
	o := object(&c.Home, "v1", "Secret", names.InternalSecret(c))
	o.Content = from(secretData(map[string]string{
		jobsPasswordKey: JobsPassword, clusterSecretKey: ClusterSecret, interserverPasswordKey: InterserverPassword,
	}))
	return o
}

// ConnectionSecret is a user's login.
func ConnectionSecret(c *spec.Cluster, a *spec.Account) Object {
	path, given, connection := a.Path.Key("connectionSecret"), a.ConnectionSecret, ConnectionAs(c, a)
	to := connection.Value
	values, prefixes := map[string]string{"HOST": to.Host, "PORT": strconv.Itoa(to.Port)}, []string{given.Prefix}
	if a.Kind.IsKnown() {
		values["PASSWORD"] = PasswordOf(a)
	}
	if *given.Layout == spec.AivenLayout {
		values["USERNAME"], prefixes = a.Name, append(prefixes, "")
	} else {
		maps.Copy(values, map[string]string{
			"HTTP_PORT": strconv.Itoa(to.HTTPPort), "URL": to.HTTPURL, "NATIVE_URL": to.NativeURL, "USER": a.Name, "DB": to.Database, "CLUSTER": to.ClusterName,
		})
	}
	data := map[string]string{}
	for _, prefix := range prefixes {
		for key, value := range values {
			data[prefix+key] = value
		}
	}

	o, location := object(&c.Home, "v1", "Secret", ""), names.ConnectionSecret(c, a)
	o.Name = from(location.Name, slices.Concat(o.Name.Reads, a.Reads(), []rule.Path{path.Key("name")})...)
	o.Namespace = from(location.Namespace, append(o.Namespace.Reads, path.Key("namespace"))...)
	o.Annotations = keysAnnotation(data, path.Key("prefix"), path.Key("layout"))
	o.Content = from(secretData(data), slices.Concat(connection.Reads, o.Annotations.Reads)...)
	return o
}

// SourcedPassword finds a ClickHouseUser's password in the data of its source.
func SourcedPassword(u *spec.AppUser, marks *rule.Marks, data map[string]any) (string, error) {
	check, source := rule.Check{Marks: *marks}, names.PasswordSource(u)
	encoded, isThere := data[u.PasswordSource.Key].(string)
	text, _ := base64.StdEncoding.DecodeString(encoded) // Kubernetes has checked it
	password, err := spec.Password(text).Cleaned()
	switch on := check.On("passwordSource", "connectionSecret.namespace", "cluster"); {
	case !isThere:
		on.Refuse("Secret %s/%s has no key %q. Add it, or name one that it has.", source.Namespace, source.Name, u.PasswordSource.Key)
	case err != nil:
		on.Refuse("the password in Secret %s/%s %s. %s", source.Namespace, source.Name, rule.Public(err.Error()), spec.PasswordRemedy)
	}
	return string(password), check.Err()
}

// keysAnnotation changes whenever the set of keys does, in an object that changes in place.
func keysAnnotation(data map[string]string, reads ...rule.Path) From[map[string]string] {
	return from(map[string]string{spec.LabelPrefix + "keys": Sum(slices.Sorted(maps.Keys(data)))}, reads...)
}

// secretData uses data, because server-side apply cannot remove a key that was written as stringData.
func secretData(values map[string]string) tree {
	data := tree{}
	for key, value := range values {
		if strings.HasPrefix(value, "\x00") {
			data[key] = Encoded(value)
		} else {
			data[key] = Base64(value)
		}
	}
	return tree{"data": data}
}

// Encoded is the placeholder for another one's text in base64.
func Encoded(placeholder string) string { return placeholder + ".base64" }

// Base64 is text as a Secret holds it.
func Base64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
