package server

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/beevik/etree"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// addParents writes each profile's parent ahead of its other settings.
// ClickHouse applies settings in order and the operator sorts them, so the parent would otherwise undo the settings that sort before it.
func (all access) addParents(root *etree.Element) {
	parents := maps.Clone(all.profiles)
	maps.DeleteFunc(parents, func(name string, _ any) bool {
		return strings.Count(name, "/") != 1 || path.Base(name) != spec.ParentProfile
	})
	AddPaths(root, "profiles/", parents)
}

// file returns the users file that the operator would generate from the three sections.
func (all access) file() string { return XMLFile(all.write) }

func (all access) write(root *etree.Element) {
	all.addParents(root)
	AddPaths(root, "profiles/", all.profiles)
	AddPaths(root, "quotas/", all.quotas)
	AddPaths(root, "users/", all.users)
}

// addFirstUsersFile adds a file that is merged before the operator's users file, if profile parents or mounted passwords need one.
//
// A mounted password is included as a second hash, ahead of lockedHash. A server that started without the password skips the include.
// It then still loads its users, and nobody can log in as that one.
func addFirstUsersFile(config Config, c *spec.Cluster) {
	isNeeded := false
	text := XMLFile(func(root *etree.Element) {
		declaredAccess(c, kube.HashOf).addParents(root)
		for _, a := range mountedAccounts(c) {
			include := ElementAt(root, "users/"+a.Name+"/include")
			include.CreateAttr("from_env", "PULUMI_HASH_"+a.VariableID())
			include.CreateAttr("optional", "true")
		}
		isNeeded = len(root.Child) > 0
	})
	if isNeeded {
		config.Files[spec.UsersFolder+"02-pulumi-users.xml"] = text
	}
}

func mountedAccounts(c *spec.Cluster) []*spec.Account {
	var mounted []*spec.Account
	for _, a := range c.Accounts() {
		if a.Kind == spec.MountedPassword {
			mounted = append(mounted, a)
		}
	}
	// Reordering users must restart nothing.
	slices.SortFunc(mounted, func(a, b *spec.Account) int { return strings.Compare(a.Name, b.Name) })
	return mounted
}

// MountPasswords gives a container the environment variables that passwords.sh reads. The Secrets are optional: a missing one locks its
// user out, and the server still starts.
func MountPasswords(container *corev1.Container, c *spec.Cluster) {
	var entries []string
	for _, a := range mountedAccounts(c) {
		password := kube.EnvFromSecret("PULUMI_PASSWORD_"+a.VariableID(), a.SecretRef.Name, a.SecretRef.Key)
		password.ValueFrom.SecretKeyRef.Optional = new(true)
		container.Env = append(container.Env, password)
		entries = append(entries, fmt.Sprintf("%s:%s:%t:%.8s", a.VariableID(), a.Name, a.SecretRef.SHA256, kube.Sum(a.PasswordRevision)))
	}
	if entries != nil {
		container.Env = append(container.Env, corev1.EnvVar{Name: "PULUMI_PASSWORDS", Value: strings.Join(entries, " ")})
	}
}

// MountedInputs decide what MountPasswords gives a container.
func MountedInputs(c *spec.Cluster) []rule.Path {
	var reads []rule.Path
	for _, a := range mountedAccounts(c) {
		reads = append(reads, a.Reads("passwordSecretRef", "passwordRevision")...)
	}
	return reads
}
