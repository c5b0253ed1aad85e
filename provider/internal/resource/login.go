package resource

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/child"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/contract"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/outputs"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ownPassword returns a user's password and its hash. The password is set only if it is generated or given in plain text. For a password
// that is mounted from a Secret, the hash is empty too.
func ownPassword(a *spec.Account, children *child.Set, role string) (password, hash pulumi.StringOutput) {
	secret := func(text string) pulumi.StringOutput {
		return pulumi.ToSecret(children.Text(text, a.Path.Key(string(a.Kind)))).(pulumi.StringOutput)
	}
	switch a.Kind {
	case spec.GeneratedPassword:
		revision := rule.Derived[string]{Value: a.PasswordRevision, Reads: []rule.Path{a.Path.Key("passwordRevision")}}
		password = children.Password(role, revision, unprotected)
	case spec.GivenPassword:
		password = secret(string(a.Password))
	default:
		return password, secret(a.PasswordSHA256Hex)
	}
	return password, child.Hash(password)
}

// connectionSecret creates a user's Secret early, so that a clash with someone else's Secret stops the update before a password changes.
// It returns the Secret, its location, and the function that brings its data up to date.
func connectionSecret(t contract.Target, a *spec.Account, children *child.Set, role string, after pulumi.Resource,
) (object pulumi.Resource, location pulumi.Map, publish child.Update) {
	secret := outputs.ConnectionSecret(t, a)
	object, publish = children.InPlace(role, secret, child.After(after), unprotected)
	return object, pulumi.Map{"name": child.Input(children, secret.Name), "namespace": child.Input(children, secret.Namespace)}, publish
}

// providePasswords makes a cluster's passwords. It returns those of its users, and a digest of all that decides who may log in.
func providePasswords(c *spec.Cluster, children *child.Set) (passwords pulumi.StringMap, digest, clusterID pulumi.StringOutput) {
	var never rule.Derived[string]
	children.Provide(kube.ClusterSecret, children.Password("cluster-secret", never))
	children.Provide(kube.InterserverPassword, children.Password("interserver", never))
	jobs := children.Password("jobs", never)
	children.Provide(kube.JobsPassword, jobs)
	children.Provide(kube.JobsHash, child.Hash(jobs))
	// The Jobs' password is generated once for each cluster, so its digest identifies the cluster. The digest does not reveal the password.
	clusterID = pulumi.Unsecret(jobs).ApplyT(func(password any) string { return kube.Sum("backup", password)[:8] }).(pulumi.StringOutput)
	children.Provide(kube.ClusterID, clusterID)

	passwords, hashes := pulumi.StringMap{}, pulumi.StringMap{}
	for _, a := range c.Accounts() {
		password, hash := ownPassword(a, children, "user-"+a.Name)
		if a.Kind.HasPlaintext() {
			children.Provide(kube.PasswordOf(a), password)
			passwords[a.Name] = password
		}
		children.Provide(kube.HashOf(a), hash)
		hashes[a.Name] = hash
	}
	if c.ScrapesTables() {
		metrics := children.Password("metrics", never, unprotected)
		hash := child.Hash(metrics)
		children.Provide(kube.MetricsPassword, metrics)
		children.Provide(kube.MetricsHash, hash)
		hashes[spec.MetricsUser] = hash
	}
	// The Jobs' password salts the digest, so that users' passwords cannot be guessed from it.
	digest = child.Sum(child.Input(children, server.UsersConfig(c)), jobs, hashes)
	children.Provide(kube.UsersDigest, digest)
	return passwords, digest, clusterID
}
