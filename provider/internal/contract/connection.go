package contract

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Connection is how to reach a cluster.
type Connection struct {
	Host        string  `pulumi:"host"`
	Port        int     `pulumi:"port"`
	HTTPPort    int     `pulumi:"httpPort"`
	Secure      bool    `pulumi:"secure"`
	NativeURL   string  `pulumi:"nativeUrl"`
	HTTPURL     string  `pulumi:"httpUrl"`
	ClusterName string  `pulumi:"clusterName"`
	Database    string  `pulumi:"database"`
	User        *string `pulumi:"user,optional"`
}

// Annotate declares descriptions.
func (c *Connection) Annotate(a infer.Annotator) {
	a.Describe(c, "How to reach a cluster from inside Kubernetes. It holds no password.")
	a.Describe(&c.Host, "The DNS name of the Service.")
	a.Describe(&c.Port, "The port of the native protocol.")
	a.Describe(&c.HTTPPort, "The port of the HTTP interface.")
	a.Describe(&c.Secure, "Whether those ports use TLS.")
	a.Describe(&c.NativeURL, "The URL of the native protocol: `clickhouse://host:port`.")
	a.Describe(&c.HTTPURL, "The URL of the HTTP interface: `http://host:httpPort`, or `https://…` with `tls`.")
	a.Describe(&c.ClusterName, "The cluster's name in SQL, as in `ON CLUSTER`.")
	a.Describe(&c.Database, "The user's database.")
	a.Describe(&c.User, "The user to log in as. Absent if there is none.")
}

// ConnectionOf is how to reach the cluster as its first user, from its inputs alone.
func ConnectionOf(c *spec.Cluster) rule.Derived[Connection] {
	target := TargetOf(c)
	connection := target.address()
	if accounts := c.Accounts(); len(accounts) > 0 {
		connection = target.ConnectionAs(accounts[0])
	}
	return rule.Derive(connection.Value, append(connection.Reads, "admin.enabled")...)
}

// ConnectionAs is how to reach the cluster as one user.
func (t Target) ConnectionAs(a *spec.Account) rule.Derived[Connection] {
	connection := t.address()
	connection.Value.User, connection.Value.Database = &a.Name, a.Database
	return rule.Derive(connection.Value, slices.Concat(connection.Reads, a.Reads("database"))...)
}

func (t Target) address() rule.Derived[Connection] {
	to, scheme := Connection{Port: names.NativePort, HTTPPort: names.HTTPPort}, "http"
	if t.TLSSecret != "" {
		to, scheme = Connection{Port: names.SecureNativePort, HTTPPort: names.HTTPSPort, Secure: true}, "https"
	}
	to.Host, to.ClusterName, to.Database = t.Names().ServiceHost(), t.ClusterName, spec.DefaultDatabase
	to.NativeURL, to.HTTPURL = fmt.Sprintf("clickhouse://%s:%d", to.Host, to.Port), fmt.Sprintf("%s://%s:%d", scheme, to.Host, to.HTTPPort)
	return rule.Derive(to, t.Reads("name", "namespace", "clusterName", "clusterDomain", "service.name", "tls")...)
}
