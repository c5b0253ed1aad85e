// Package names derives every name that is not given. A released name never changes: data is found by it.
package names

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// The ports that the operator gives a server.
const (
	NativePort       = 9000
	HTTPPort         = 8123
	SecureNativePort = 9440
	HTTPSPort        = 8443
)

// MetricsPort is ClickHouse's usual one for Prometheus.
const MetricsPort = 9363

// Service is the one in front of all hosts.
func Service(c *spec.Cluster) string {
	if c.Service != nil && c.Service.Name != "" {
		return c.Service.Name
	}
	return "clickhouse-" + c.Name
}

// Metrics is the Service that is scraped. Unlike a cluster's name, a Service's starts with a letter.
func Metrics(c *spec.Cluster) string { return "metrics-" + c.Name }

// ServiceHost is the DNS name of Service.
func ServiceHost(c *spec.Cluster) string { return serviceHost(&c.Home, Service(c)) }

func serviceHost(home *spec.Home, service string) string {
	return fmt.Sprintf("%s.%s.svc.%s", service, home.Namespace, home.ClusterDomain)
}

// HostPrefix starts the name of a host's StatefulSet and Service, which ends in <shard>-<replica>.
func HostPrefix(c *spec.Cluster) string {
	return fmt.Sprintf("chi-%s-%s-", c.Name, strings.TrimRight(c.ClusterName, "-"))
}

// Hosts lists each host's StatefulSet. Its one pod adds -0.
func Hosts(c *spec.Cluster) []string {
	hosts, prefix := make([]string, 0, c.Hosts()), HostPrefix(c)
	for shard := range c.Shards {
		for replica := range c.Replicas {
			hosts = append(hosts, fmt.Sprintf("%s%d-%d", prefix, shard, replica))
		}
	}
	return hosts
}

// AccessPath is where Keeper holds the users that are made by SQL.
func AccessPath(c *spec.Cluster) string { return "/clickhouse/" + c.Name + "/access/" }

// DDLHostsPath is where the hosts that take ON CLUSTER statements register in Keeper.
func DDLHostsPath(c *spec.Cluster) string { return "/clickhouse/" + c.Name + "/task_queue/hosts" }

// KeeperPrefix starts the name of a member's StatefulSet, which ends in its number.
func KeeperPrefix(k *spec.KeeperInstallation) string {
	return fmt.Sprintf("chk-%s-%s-0-", k.Name, strings.Trim(k.ClusterName, "-"))
}

func keeperMember(k *spec.KeeperInstallation, member int) string {
	return fmt.Sprint(KeeperPrefix(k), member)
}

// KeeperClaim is a member's PersistentVolumeClaim.
func KeeperClaim(k *spec.KeeperInstallation, member int) string {
	return spec.KeeperClaimName + "-" + keeperMember(k, member) + "-0"
}

// KeeperNodes lists each member's client Service, whose name resolves only while that member is ready.
func KeeperNodes(k *spec.KeeperInstallation) []spec.KeeperNode {
	var nodes []spec.KeeperNode
	for member := range k.Replicas {
		nodes = append(nodes, spec.KeeperNode{Host: serviceHost(&k.Home, keeperMember(k, member)+"-client"), Port: spec.KeeperPort})
	}
	return nodes
}

// KeeperHost is the DNS name of the Service in front of all members.
func KeeperHost(k *spec.KeeperInstallation) string { return serviceHost(&k.Home, "keeper-"+k.Name) }

// Contract is the ConfigMap that holds the status contract.
func Contract(c *spec.Cluster) string { return c.Name + "-clickhouse-contract" }

// InternalSecret is the Secret with the passwords of the Jobs and of the servers among themselves.
func InternalSecret(c *spec.Cluster) string { return c.Name + spec.InternalSecretSuffix }

// Backup is the CronJob, and the ConfigMap that says how the running cluster is backed up.
func Backup(c *spec.Cluster) string { return c.Name + "-backup" }

// BackupRun is the ConfigMap that says which runId has had its backup.
func BackupRun(c *spec.Cluster) string { return c.Name + "-backup-run" }

// Verifier is the ServiceAccount, Role and RoleBinding of the verify Job.
func Verifier(c *spec.Cluster) string { return c.Name + "-clickhouse-verify" }

// LiveUsers is the operator's ConfigMap with the servers' users.d.
func LiveUsers(c *spec.Cluster) string { return "chi-" + c.Name + "-common-usersd" }

// LiveConfig is the one with their config.d.
func LiveConfig(c *spec.Cluster) string { return "chi-" + c.Name + "-common-configd" }

// ConnectionSecret is where a user's login is published.
func ConnectionSecret(c *spec.Cluster, a *spec.Account) spec.SecretLocation {
	user := strings.ToLower(strings.ReplaceAll(a.Name, "_", "-"))
	return spec.SecretLocation{
		Name:      cmp.Or(a.ConnectionSecret.Name, strings.TrimRight(c.Name+"-user-"+user, "-")),
		Namespace: cmp.Or(a.ConnectionSecret.Namespace, c.Namespace),
	}
}

// PasswordSource is where a ClickHouseUser's password is read.
func PasswordSource(u *spec.AppUser) spec.SecretLocation {
	return spec.SecretLocation{
		Name:      u.PasswordSource.Name,
		Namespace: cmp.Or(u.PasswordSource.Namespace, ConnectionSecret(u.Target(), u.Account()).Namespace),
	}
}

// OwnProfile holds the settings of one user.
func OwnProfile(user string) string {
	if user == spec.AdminUser {
		return spec.OwnPrefix + user
	}
	return spec.OwnPrefix + "user_" + user
}

// Mark is a profile that nobody has. It says which resource owns a ClickHouseUser, and which revision of it a server has loaded.
func Mark(user string) string { return spec.OwnPrefix + "mark_" + user }

// UserFile holds the whole of a ClickHouseUser.
func UserFile(user string) string { return spec.UsersFolder + "pulumi-user-" + user + ".xml" }

// Child is a child's name in Pulumi. It starts with its parent's, so that it follows an alias.
func Child(parent, role string) string { return parent + "-" + role }

var outsideDNS = regexp.MustCompile(`[^a-z0-9]+`)

// A Job's name is at most 63 characters, with its role and the random suffix that Pulumi adds.
const maxAutoNamedParent = 36

// AutoNamedChild is Child for an object that Pulumi names after it, so it must suit Kubernetes.
func AutoNamedChild(parent, role string) string {
	safe := strings.Trim(outsideDNS.ReplaceAllString(strings.ToLower(parent), "-"), "-")
	if safe == parent && len(parent) <= maxAutoNamedParent {
		return Child(parent, role)
	}
	digest := sha256.Sum256([]byte(parent))
	return Child(fmt.Sprintf("%.28s%x", safe, digest[:4]), role)
}
