package names

import (
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

func locationInputs(a *spec.Account) []rule.Path {
	at := a.Path.Key("connectionSecret")
	return append(a.Reads(), at.Key("name"), at.Key("namespace"))
}

// CheckSecrets refuses a connection Secret that another of the cluster's inputs has a use for.
func CheckSecrets(c *spec.Cluster, check *rule.Check) {
	type use struct {
		path  rule.Path
		reads []rule.Path
	}
	taken := map[spec.SecretLocation]use{}
	for _, a := range c.Accounts() {
		if at := a.Path.Key("passwordSecretRef"); a.SecretRef != nil {
			taken[spec.SecretLocation{Name: a.SecretRef.Name, Namespace: c.Namespace}] = use{at, []rule.Path{at}}
		}
	}
	for _, a := range c.Accounts() {
		at, location := a.Path.Key("connectionSecret"), ConnectionSecret(c, a)
		if other, isTaken := taken[location]; isTaken {
			check.On(at.Key("name"), slices.Concat(locationInputs(a), other.reads, []rule.Path{"name", "namespace"})...).Refuse(
				"%q is also the Secret of %s. Give it another name.", location.Name, rule.Public(other.path))
		}
		taken[location] = use{at, locationInputs(a)}
	}
}

// CheckSource refuses a password source that the user's own Secret would overwrite.
func CheckSource(u *spec.AppUser, check *rule.Check) {
	if u.PasswordSource != nil && PasswordSource(u) == ConnectionSecret(u.Target(), u.Account()) {
		check.On("passwordSource", append(locationInputs(u.Account()), "cluster")...).Refuse(
			"is also the connection Secret, which is only written. Give one of them another name.")
	}
}
