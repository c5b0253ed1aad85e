// Package names derives every name that is not given. A released name never changes: data is found by it.
package names

import (
	"cmp"
	"fmt"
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

// FetchPort is where a replica serves its parts to the others.
const FetchPort = 9009

// MetricsPort is ClickHouse's usual one for Prometheus.
const MetricsPort = 9363

// TablesPort is where Prometheus lists a server's tables.
func TablesPort(c *spec.Cluster) int32 {
	if c.RequiresTLS() {
		return HTTPSPort
	}
	return HTTPPort
}

// Cluster is the inputs that a cluster's names are made from. A ref holds them too, so other stacks derive the same names.
type Cluster struct {
	Name, Namespace, ClusterName, ClusterDomain string
	// ServiceName is empty unless service.name is given.
	ServiceName string
}

// Of returns the names of a cluster.
func Of(c *spec.Cluster) Cluster {
	names := Cluster{Name: c.Name, Namespace: c.Namespace, ClusterName: c.ClusterName, ClusterDomain: c.ClusterDomain}
	if c.Service != nil {
		names.ServiceName = c.Service.Name
	}
	return names
}

// Service is the name of the Service in front of all hosts.
func (c Cluster) Service() string { return cmp.Or(c.ServiceName, "clickhouse-"+c.Name) }

func serviceHost(service, namespace, domain string) string {
	return fmt.Sprintf("%s.%s.svc.%s", service, namespace, domain)
}

// ConnectionSecret is the default name of the Secret with a user's login.
func (c Cluster) ConnectionSecret(user string) string {
	return strings.TrimRight(c.Name+"-user-"+strings.ToLower(strings.ReplaceAll(user, "_", "-")), "-")
}

// Metrics is the Service that is scraped. Unlike a cluster's name, a Service's starts with a letter.
func (c Cluster) Metrics() string { return "metrics-" + c.Name }

// TableMetrics is the Service, the ServiceMonitor and the Secret with which Prometheus lists tables.
func (c Cluster) TableMetrics() string { return c.Metrics() + "-tables" }

// ServiceHost is the DNS name of Service.
func (c Cluster) ServiceHost() string { return serviceHost(c.Service(), c.Namespace, c.ClusterDomain) }

// HostPrefix starts the name of a host's StatefulSet and Service, which ends in <shard>-<replica>.
func (c Cluster) HostPrefix() string {
	return fmt.Sprintf("chi-%s-%s-", c.Name, strings.TrimRight(c.ClusterName, "-"))
}

// Hosts lists each host's StatefulSet. Its one pod adds -0.
func Hosts(c *spec.Cluster) []string {
	hosts, prefix := make([]string, 0, c.Hosts()), Of(c).HostPrefix()
	for shard := range c.Shards {
		for replica := range c.Replicas {
			hosts = append(hosts, fmt.Sprintf("%s%d-%d", prefix, shard, replica))
		}
	}
	return hosts
}

// DNSNames lists every name by which a client, a Job or a peer reaches a server.
func DNSNames(c *spec.Cluster) []string {
	service := Of(c).Service()
	all := []string{Of(c).ServiceHost(), service, service + "." + c.Namespace, service + "." + c.Namespace + ".svc"}
	for _, host := range Hosts(c) {
		// The hosts of a Replicated database know each other by their pods' names.
		full := serviceHost(host, c.Namespace, c.ClusterDomain)
		all = append(all, host, full, host+"-0", host+"-0."+full)
	}
	return all
}

// Certificate is what cert-manager issues the servers' certificate from.
func (c Cluster) Certificate() string { return c.Name + "-clickhouse" }

// AccessPath is where Keeper holds the users that are made by SQL.
func (c Cluster) AccessPath() string { return "/clickhouse/" + c.Name + "/access/" }

// DatabasesPath is where Keeper holds the Replicated databases that this package makes. A database's name follows it.
func (c Cluster) DatabasesPath() string { return "/clickhouse/" + c.Name + "/databases/" }

// DDLHostsPath is where the hosts that take ON CLUSTER statements register in Keeper.
func (c Cluster) DDLHostsPath() string { return "/clickhouse/" + c.Name + "/task_queue/hosts" }

// Contract is the ConfigMap that holds the status contract.
func (c Cluster) Contract() string { return c.Name + "-clickhouse-contract" }

// InternalSecret is the Secret with the passwords of the Jobs and of the servers among themselves.
func (c Cluster) InternalSecret() string { return c.Name + spec.InternalSecretSuffix }

// KeeperLogin is the Secret with the servers' login to Keeper.
func (c Cluster) KeeperLogin() string { return c.Name + "-clickhouse-keeper-login" }

// KeeperLoginPath is the node in Keeper that only that login can read. It says whether the rest of the tree has been closed.
func (c Cluster) KeeperLoginPath() string { return "/clickhouse/" + c.Name + "/login" }

// ServerPolicy is the NetworkPolicy of the servers.
func (c Cluster) ServerPolicy() string { return c.Name + "-clickhouse" }

// Backup is the CronJob, and the ConfigMap that says whether the running cluster can be backed up.
func (c Cluster) Backup() string { return c.Name + "-backup" }

// The keys of the ConfigMaps about backups. Users' clusters have them, so they never change.
const (
	LastRunKey   = "LAST_RUN"
	CanBackUpKey = "CAN_BACK_UP"
)

// BackupRun is the ConfigMap that says which runId has had its backup.
func (c Cluster) BackupRun() string { return c.Name + "-backup-run" }

// Drill is the CronJob that checks the latest backup, and the ConfigMap that says which runId has had its drill.
func (c Cluster) Drill() string { return c.Name + "-backup-drill" }

// Lease is what an update holds while it changes tables.
func (c Cluster) Lease() string { return c.Name + "-clickhouse" }

// OperatorsRecord is the ConfigMap in which the operator keeps the spec that it last completed.
func (c Cluster) OperatorsRecord() string { return "chi-storage-" + c.Name }

// LiveUsers is the operator's ConfigMap with the servers' users.d.
func (c Cluster) LiveUsers() string { return "chi-" + c.Name + "-common-usersd" }

// LiveConfig is the operator's ConfigMap with the servers' config.d.
func (c Cluster) LiveConfig() string { return "chi-" + c.Name + "-common-configd" }

// SettingsProfile is the name of the profile that holds one user's own settings.
func SettingsProfile(user string) string {
	if user == spec.AdminUser {
		return spec.OwnPrefix + user
	}
	return spec.OwnPrefix + "user_" + user
}

// OwnerProfile names a profile that no user is given. It says which resource owns a ClickHouseUser, and which revision a server has loaded.
func OwnerProfile(user string) string { return spec.OwnPrefix + "mark_" + user }

// UserFile holds the whole of a ClickHouseUser.
func UserFile(user string) string { return spec.UsersFolder + "pulumi-user-" + user + ".xml" }
