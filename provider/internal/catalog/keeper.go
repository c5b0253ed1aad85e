package catalog

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// deepestQueue limits the search for other clusters. A cluster's DDL queue is at <root>/clickhouse/<name>/task_queue, and
// the default root has two levels.
const deepestQueue = 5

// FindOtherTenant returns a node which shows that another cluster uses the tree, or "". It looks for nodes that it may not read, and for
// other DDL queues, as every server creates one for ON CLUSTER statements.
//
// A single host that gets its first Keeper by a reload creates its queue at ClickHouse's default path. isPrivate is set for a tree that
// this package made for the cluster. There, a queue at the default path is taken to be the cluster's own.
func FindOtherTenant(tree *live.Tree, cluster string, isPrivate bool) (string, error) {
	var mutex sync.Mutex
	var found []string
	err := tree.Walk(func(node string) (bool, error) {
		own := "/clickhouse/" + cluster
		// These hold nothing but tables and databases, and there may be very many.
		if node == own || node == "/clickhouse/tables" || isPrivate && node == "/clickhouse/task_queue" {
			return false, nil
		}
		_, err := tree.Get(node)
		if errors.Is(err, live.ErrNoAuth) || path.Base(node) == "task_queue" {
			mutex.Lock()
			defer mutex.Unlock()
			found = append(found, node)
			return false, nil
		}
		return strings.Count(node, "/") < deepestQueue, err
	})
	if len(found) == 0 {
		return "", err
	}
	return slices.Min(found), err
}

// ReadKeptIdentity returns the credentials for Keeper from the first host that has a copy on its volume, or "".
func ReadKeptIdentity(ctx context.Context, k *live.Kube, hosts []string) (_ string, failed error) {
	for _, host := range hosts {
		text, err := k.Exec(ctx, PodOf(host), spec.ServerContainer, "", "cat", server.KeeperLoginCopy)
		if identity := server.IdentityIn(text); identity != "" {
			return identity, nil
		}
		failed = cmp.Or(failed, err)
	}
	return "", failed
}

// CanRead has a server reload, and says whether it may then read a node.
func CanRead(ctx context.Context, host live.SQL, node string) (bool, error) {
	if err := host.Exec(ctx, live.Query{Text: "SYSTEM RELOAD CONFIG"}); err != nil {
		return false, err
	}
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	row, err := live.Row[struct{ Nodes int }](ctx, host, live.Query{Text: "SELECT count() AS nodes FROM system.zookeeper WHERE path = " + live.Literal(node)})
	return row.Nodes > 0, err
}
