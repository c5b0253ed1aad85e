package spec

import (
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// KeeperPort is where Keeper and ZooKeeper listen for clients.
const KeeperPort = 2181

// ExternalKeeper is a Keeper that the cluster does not own.
type ExternalKeeper struct {
	Nodes             []KeeperNode `pulumi:"nodes"`
	Root              *string      `pulumi:"root,optional"`
	IdentitySecretRef *SecretKey   `pulumi:"identitySecretRef,optional"`
}

// Annotate declares descriptions.
func (e *ExternalKeeper) Annotate(a infer.Annotator) {
	a.Describe(e, "How to reach a Keeper or ZooKeeper that may be shared.")
	a.Describe(&e.Nodes, "The members of that Keeper.")
	a.Describe(&e.Root, "The path in Keeper under which this cluster keeps its data. Use `/` for the top of the tree. Default: `/<namespace>/<name>`.")
	a.Describe(&e.IdentitySecretRef, "A key of a Secret in the cluster's namespace that holds the `user:password` with which the servers authenticate to Keeper. "+
		"Default: generated credentials.")
}

// KeeperNode is one member of a Keeper.
type KeeperNode struct {
	Host string `pulumi:"host"`
	Port int    `pulumi:"port,optional"`
}

// Annotate declares descriptions and defaults.
func (n *KeeperNode) Annotate(a infer.Annotator) {
	a.Describe(n, "One member of a Keeper.")
	a.Describe(&n.Host, "The member's DNS name or IP address.")
	a.Describe(&n.Port, "The member's client port.")
	a.SetDefault(&n.Port, KeeperPort)
}

func (n KeeperNode) String() string { return n.Host + ":" + strconv.Itoa(n.Port) }

// The operator writes the root and the hosts into XML unescaped.
var keeperRoot = regexp.MustCompile(`^(/[\w-][\w.-]*)*$`)

func (e *ExternalKeeper) check(check *rule.Check, cluster *Installation) {
	const nodes, root = rule.Path("keeper.external.nodes"), rule.Path("keeper.external.root")
	if len(e.Nodes) == 0 {
		check.On(nodes).Refuse("is empty. List the members, as in [{host: keeper.example.com}].")
	}
	for i := range e.Nodes {
		e.Nodes[i].check(check, nodes.Index(i))
	}
	// ClickHouse picks a member at random, so their order means nothing.
	slices.SortFunc(e.Nodes, func(a, b KeeperNode) int { return strings.Compare(a.String(), b.String()) })
	e.Nodes = slices.Compact(e.Nodes)

	if ref := e.IdentitySecretRef; ref != nil {
		checkSecretKey(check, "keeper.external.identitySecretRef", ref.Name, ref.Key)
	}
	if e.Root == nil {
		e.Root = new(cluster.DefaultKeeperRoot())
		return
	}
	if e.Root = new(strings.TrimRight(*e.Root, "/")); !keeperRoot.MatchString(*e.Root) {
		check.On(root).Refuse("%q is not a path in Keeper. Write it as /team/analytics, with letters, digits, dashes, dots and underscores.", *e.Root)
	}
}

// DefaultKeeperRoot is a path in an external Keeper that no other cluster has by default.
func (i *Installation) DefaultKeeperRoot() string { return "/" + i.Namespace + "/" + i.Name }

// SetsKeeperIdentity reports whether the user's own settings or files give the servers a login to Keeper.
func (c *Cluster) SetsKeeperIdentity() bool {
	return c.Configured(ConfigFolder)["zookeeper/identity"] != nil
}

func (n *KeeperNode) check(check *rule.Check, path rule.Path) {
	n.Host = strings.ToLower(n.Host)
	if address, err := netip.ParseAddr(strings.Trim(n.Host, "[]")); err == nil && address.Zone() == "" {
		// ClickHouse joins host and port with a colon.
		if n.Host = address.String(); address.Is6() {
			n.Host = "[" + n.Host + "]"
		}
	} else if len(content.IsDNS1123Subdomain(strings.TrimSuffix(n.Host, "."))) > 0 {
		check.On(path.Key("host")).Refuse("%q is not a DNS name or an IP address. Write one host, with no scheme, and its port in port.", n.Host)
	}
	if n.Port < 1 || n.Port > 65535 {
		check.On(path.Key("port")).Refuse("%d is not a port. Use 1 to 65535; the usual one is 2181.", n.Port)
	}
}
