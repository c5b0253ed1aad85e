package plan

import (
	"cmp"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// NewestCopy picks the host's copy of the users made by SQL that should be restored to Keeper. Every host must have answered, because a
// host that was down for long has a stale copy, and the silent one may have the newest.
func NewestCopy(copies []catalog.Answer[catalog.UsersCopy]) (catalog.UsersCopy, *Obstacle) {
	for _, answer := range copies {
		if answer.Err != nil {
			return catalog.UsersCopy{}, &Obstacle{
				What: "Keeper has lost the users and row policies that SQL made, and the copy on " + answer.Host + " cannot be read", Err: answer.Err,
				Remedy: "That takes a running server, and the right to create pods/exec.",
			}
		}
	}
	// Ignore empty copies. A host on a new volume has a copy of the empty Keeper, which would count as the newest.
	copies = slices.DeleteFunc(slices.Clone(copies), func(answer catalog.Answer[catalog.UsersCopy]) bool { return len(answer.Value.Nodes) == 0 })
	if len(copies) == 0 {
		return catalog.UsersCopy{}, nil
	}
	return slices.MaxFunc(copies, func(a, b catalog.Answer[catalog.UsersCopy]) int {
		return cmp.Or(cmp.Compare(a.Value.TreeMadeAt, b.Value.TreeMadeAt), cmp.Compare(a.Value.LastChange, b.Value.LastChange))
	}).Value, nil
}

// DropFences returns the statements that drop the row policies with which a host closed its tables when Keeper lost the real ones. They are
// for a cluster that no longer stores users in Keeper.
func DropFences(found catalog.Filtering) (statements []string) {
	for _, p := range found.Policies {
		if p.Storage == server.OwnDirectory && p.ShortName == spec.OwnPrefix+"lost" {
			table := quotedTable(p.Table)
			if p.Name == "" {
				table = live.Identifier(p.Database) + ".*"
			}
			statements = append(statements, "DROP ROW POLICY IF EXISTS "+p.ShortName+" ON "+table+" FROM "+server.OwnDirectory, "SYSTEM RELOAD USERS")
		}
	}
	return statements
}
