package adopt

import (
	"cmp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// zookeeper is how an installation names its Keeper.
type zookeeper struct {
	Nodes          []spec.KeeperNode
	Root, Identity string
	Keeper         struct{ Name, Namespace string }
}

// keeper is the cluster's own section. One that names no Keeper is filled from the installation's.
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

func (z zookeeper) String() string {
	var nodes []string
	for _, node := range z.Nodes {
		nodes = append(nodes, spec.KeeperNode{Host: strings.ToLower(strings.TrimSuffix(node.Host, ".")), Port: cmp.Or(node.Port, spec.KeeperPort)}.String())
	}
	return cmp.Or(strings.Join(nodes, ","), z.Keeper.Name)
}

// isOwn reports whether it is the ClickHouseKeeperInstallation of the cluster's own name and namespace.
func (z zookeeper) isOwn(c *spec.Cluster) bool {
	if len(z.Nodes) == 0 {
		return z.Keeper.Name == c.Name && cmp.Or(z.Keeper.Namespace, c.Namespace) == c.Namespace
	}
	service, rest, _ := strings.Cut(z.Nodes[0].Host, ".")
	namespace, _, _ := strings.Cut(rest, ".")
	return (service == "keeper-"+c.Name || strings.HasPrefix(service, "chk-"+c.Name+"-")) && cmp.Or(namespace, c.Namespace) == c.Namespace
}
