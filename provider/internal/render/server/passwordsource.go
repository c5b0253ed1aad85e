package server

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// PasswordSourceInputs decide which Secret a ClickHouseUser's password follows, and which key of it.
var PasswordSourceInputs = []rule.Path{"passwordSource", "connectionSecret.namespace", "cluster"}

// SourcedPassword finds a ClickHouseUser's password in its source, which is nil if there is no such Secret.
func SourcedPassword(u *spec.AppUser, marks *rule.Marks, secret *corev1.Secret) (string, error) {
	check, source := rule.Check{Marks: *marks}, contract.PasswordSource(u)
	on := check.On("passwordSource", PasswordSourceInputs...)
	if secret == nil {
		on.Refuse("there is no Secret %s/%s. Create it, or name another.", source.Namespace, source.Name)
		return "", check.Err()
	}
	text, isThere := secret.Data[u.PasswordSource.Key]
	password, err := spec.Password(text).Cleaned()
	switch {
	case !isThere:
		on.Refuse("Secret %s/%s has no key %q. Add it, or name one that it has.", source.Namespace, source.Name, u.PasswordSource.Key)
	case err != nil:
		on.Refuse("the password in Secret %s/%s %s. %s", source.Namespace, source.Name, rule.Public(err.Error()), spec.PasswordRemedy)
	}
	return string(password), check.Err()
}
