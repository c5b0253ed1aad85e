package adopt

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// zookeeper is how an installation names its Keeper.
type zookeeper struct {
	Nodes []struct {
		spec.KeeperNode
		Secure any
	}
	Root, Identity string
	Keeper         struct{ Name, Namespace string }
}

// keeper returns the zookeeper section in effect. A cluster's own section wins, and is filled from the installation's if it names no Keeper.
func (i *installation) keeper() zookeeper {
	z := i.Spec.Configuration.Zookeeper
	for _, cluster := range i.Spec.Configuration.Clusters {
		if own := cluster.Zookeeper; own.String() != "" {
			z = own
		} else {
			z.Root, z.Identity = cmp.Or(own.Root, z.Root), cmp.Or(own.Identity, z.Identity)
		}
	}
	return z
}

// check refuses inputs under which the servers would lose their login to Keeper, or TLS to it.
func (z zookeeper) check(c *spec.Cluster) error {
	if external := c.ExternalKeeper(); z.Identity != "" && (external == nil || external.IdentitySecretRef == nil) {
		return refuse("the installation logs in to Keeper with an identity, without which it could not read its tables' metadata. " +
			"Point keeper.external at that Keeper, put the identity in a Secret, and name that in keeper.external.identitySecretRef.")
	}
	for _, node := range z.Nodes {
		if node.Secure != nil && !isFalse(fmt.Sprint(node.Secure)) {
			return refuse("the installation reaches Keeper over TLS, which no input keeps, so its replicated tables would become read-only. " +
				"Point it at Keeper's plain port first.")
		}
	}
	return nil
}

func (z zookeeper) String() string {
	var nodes []string
	for _, node := range z.Nodes {
		nodes = append(nodes, spec.KeeperNode{Host: strings.ToLower(strings.TrimSuffix(node.Host, ".")), Port: cmp.Or(node.Port, spec.KeeperPort)}.String())
	}
	return cmp.Or(strings.Join(nodes, ","), z.Keeper.Name)
}

// isOwn reports whether z points at the ClickHouseKeeperInstallation with the cluster's own name and namespace.
func (z zookeeper) isOwn(c *spec.Cluster) bool {
	if len(z.Nodes) == 0 {
		return z.Keeper.Name == c.Name && cmp.Or(z.Keeper.Namespace, c.Namespace) == c.Namespace
	}
	service, rest, _ := strings.Cut(z.Nodes[0].Host, ".")
	namespace, _, _ := strings.Cut(rest, ".")
	return (service == "keeper-"+c.Name || strings.HasPrefix(service, names.KeeperPrefix(c.ManagedKeeper()))) && cmp.Or(namespace, c.Namespace) == c.Namespace
}
