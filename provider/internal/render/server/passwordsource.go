package server

import (
	"encoding/base64"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// PasswordSource names the Secret that a ClickHouseUser's password follows. It is only read.
func PasswordSource(u *spec.AppUser) kube.Object {
	source := contract.PasswordSource(u)
	return kube.Object{
		APIVersion: "v1", Kind: "Secret", Name: rule.Derive(source.Name, "passwordSource.name", "passwordSource.key"),
		Namespace: rule.Derive(source.Namespace, "passwordSource.namespace", "connectionSecret.namespace", "cluster"),
	}
}

// SourcedPassword finds a ClickHouseUser's password in the data of its source.
func SourcedPassword(u *spec.AppUser, marks *rule.Marks, data map[string]any) (string, error) {
	check, source := rule.Check{Marks: *marks}, contract.PasswordSource(u)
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
