package catalog

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// ReadNodes returns the names below each of some paths in Keeper, as a host sees them. A path that does not exist has none.
func ReadNodes(ctx context.Context, host live.SQL, paths []string) (map[string][]string, error) {
	below := map[string][]string{}
	if len(paths) == 0 {
		return below, nil
	}
	ctx, cancel := context.WithTimeout(ctx, contactLimit+time.Duration(len(paths))*time.Millisecond)
	defer cancel()
	nodes, err := live.Rows[struct{ Path, Name string }](ctx, host, live.Query{
		Text: "SELECT path, name FROM system.zookeeper WHERE path IN " + inList(paths) + " ORDER BY path, name", Settings: map[string]string{"insert_keeper_max_retries": "0"},
	})
	for _, node := range nodes {
		below[node.Path] = append(below[node.Path], node.Name)
	}
	return below, err
}

// isPastTheQueue says whether a server's last ON CLUSTER entry has a number that Keeper has not given out yet, as happens after Keeper is
// replaced. A node's cversion counts both creations and deletions of children, so the number created is half of cversion plus numChildren.
func isPastTheQueue(ctx context.Context, host live.SQL, installation string, number int64) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	queues, err := live.Rows[struct{ Made int64 }](ctx, host, live.Query{
		Text: "SELECT intDiv(cversion + numChildren, 2) AS made FROM system.zookeeper WHERE name = 'ddl' AND path IN " + inList([]string{"/clickhouse/" + installation + "/task_queue"}),
	})
	return len(queues) > 0 && queues[0].Made <= number, err
}

var recordedEngine = regexp.MustCompile(`(?s)^ATTACH TABLE \S+ UUID '([^']*)'.*\nENGINE = (Replicated.*)`)

// ReadRecorded returns the replicated tables that Keeper has for a Replicated database. They have only a name, a UUID and an engine.
func ReadRecorded(ctx context.Context, host live.SQL, database, path string) (tables []*Held, _ error) {
	ctx, cancel := context.WithTimeout(ctx, contactLimit)
	defer cancel()
	nodes, err := live.Rows[struct{ Name, Value string }](ctx, host, live.Query{Text: "SELECT name, value FROM system.zookeeper WHERE path IN " + inList([]string{path + "/metadata"})})
	for _, node := range nodes {
		if match := recordedEngine.FindStringSubmatch(node.Value); match != nil {
			tables = append(tables, &Held{Table: Table{database, tableOfNode(node.Name)}, UUID: match[1], EngineFull: match[2]})
		}
	}
	return tables, err
}

// inList returns the paths as an SQL list, with a dummy path added. A query of system.zookeeper for a single path
// fails if that path does not exist.
func inList(paths []string) string {
	return "(" + strings.Trim(live.Literals(append(slices.Compact(slices.Sorted(slices.Values(paths))), "/pulumi-none")), "[]") + ")"
}
