package contract

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// SecretLocation is where a Secret is.
type SecretLocation struct {
	Name      string `pulumi:"name"`
	Namespace string `pulumi:"namespace"`
}

// Annotate declares descriptions.
func (l *SecretLocation) Annotate(a infer.Annotator) {
	a.Describe(l, "Where a Secret is.")
	a.Describe(&l.Name, "The Secret's name.")
	a.Describe(&l.Namespace, "The Secret's namespace.")
}

// SecretOf is where a user's login is published.
func (t Target) SecretOf(a *spec.Account) SecretLocation {
	return SecretLocation{
		Name:      cmp.Or(a.ConnectionSecret.Name, t.Names().ConnectionSecret(a.Name)),
		Namespace: cmp.Or(a.ConnectionSecret.Namespace, t.Namespace),
	}
}

// SecretValues is the content of a user's connection Secret. The password is left out if this package has only its hash or a reference to it.
func SecretValues(to Connection, a *spec.Account, password string) map[string]string {
	values, prefixes := map[string]string{"HOST": to.Host, "PORT": strconv.Itoa(to.Port)}, []string{a.ConnectionSecret.Prefix}
	if a.Kind.HasPlaintext() {
		values["PASSWORD"] = password
	}
	if *a.ConnectionSecret.Layout == spec.AivenLayout {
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
	return data
}

// PasswordSource is where a ClickHouseUser's password is read.
func PasswordSource(u *spec.AppUser) SecretLocation {
	return SecretLocation{
		Name:      u.PasswordSource.Name,
		Namespace: cmp.Or(u.PasswordSource.Namespace, TargetOfRef(u.Cluster).SecretOf(u.Account()).Namespace),
	}
}

func locationInputs(a *spec.Account) []rule.Path {
	at := a.Path.Key("connectionSecret")
	return append(a.Reads(), at.Key("name"), at.Key("namespace"))
}

// CheckSecrets refuses a connection Secret that is also another user's connection Secret, or the Secret of a passwordSecretRef.
func CheckSecrets(check *rule.Check, c *spec.Cluster) {
	type use struct {
		path  rule.Path
		reads []rule.Path
	}
	target, taken := TargetOf(c), map[SecretLocation]use{}
	for _, a := range c.Accounts() {
		if at := a.Path.Key("passwordSecretRef"); a.SecretRef != nil {
			taken[SecretLocation{Name: a.SecretRef.Name, Namespace: c.Namespace}] = use{at, []rule.Path{at}}
		}
	}
	for _, a := range c.Accounts() {
		at, location := a.Path.Key("connectionSecret"), target.SecretOf(a)
		if other, isTaken := taken[location]; isTaken {
			check.On(at.Key("name"), slices.Concat(locationInputs(a), other.reads, []rule.Path{"name", "namespace"})...).Refuse(
				"%q is also the Secret of %s. Give it another name.", location.Name, rule.Public(other.path))
		}
		taken[location] = use{at, locationInputs(a)}
	}
}

// CheckPasswordSource refuses a password source that the user's own Secret would overwrite.
func CheckPasswordSource(check *rule.Check, u *spec.AppUser) {
	if u.PasswordSource != nil && PasswordSource(u) == TargetOfRef(u.Cluster).SecretOf(u.Account()) {
		check.On("passwordSource", append(locationInputs(u.Account()), "cluster")...).Refuse(
			"is also the connection Secret, which is only written. Give one of them another name.")
	}
}
