package catalog

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// MissesUsers says whether a host's readiness probe has found that Keeper has lost the users made by SQL.
func MissesUsers(ctx context.Context, host live.SQL) (bool, error) {
	// A pattern may match no file, where a plain name would be an error.
	row, err := live.Row[struct{ Marks int }](ctx, host, live.Query{Text: "SELECT count() AS marks FROM file('.pulumi/users-lost.tx*', 'One')"})
	return row.Marks > 0, err
}

// UsersCopy is a host's copy of the users, roles, row policies, quotas and settings profiles that Keeper had.
type UsersCopy struct {
	// TreeMadeAt is when their root node was created in that Keeper. LastChange is the number of the last change below that node.
	TreeMadeAt, LastChange int64
	// Nodes has the value of each path.
	Nodes map[string]string
}

// ReadUsersCopy reads a host's copy by exec. The file holds password hashes, so it is kept where SQL cannot read it. A host
// with no file gives an empty copy.
func ReadUsersCopy(ctx context.Context, k *live.Kube, host string) (kept UsersCopy, _ error) {
	text, err := k.Exec(ctx, PodOf(host), spec.ServerContainer, "", "sh", "-c", `if [ -e "$0" ]; then cat "$0"; else echo none; fi`, server.SQLUsersCopy)
	if err != nil || text == "none\n" {
		return kept, err
	}
	lines := strings.Split(strings.TrimSpace(text), "\n")
	var unused int64
	var nodes [][2]string
	_, err = fmt.Sscanf(lines[0], "%d-%d %d %d %d", &kept.TreeMadeAt, &unused, &unused, &unused, &kept.LastChange)
	if err = errors.Join(err, json.Unmarshal([]byte(lines[len(lines)-1]), &nodes)); err != nil {
		return kept, errors.New("its copy is cut short")
	}
	kept.Nodes = map[string]string{}
	for _, node := range nodes {
		value, err := hex.DecodeString(node[1])
		if err != nil {
			return kept, errors.New("its copy is damaged")
		}
		kept.Nodes[node[0]] = string(value)
	}
	return kept, nil
}
