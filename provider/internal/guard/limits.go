package guard

import (
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Limits says, by resource and input, how far an input that the guard watches can change.
func Limits() map[string]map[string]string {
	// The guard does not watch these. The update refuses the change instead.
	cluster := map[string]string{"databases[].engine": "No, and no token permits it"}
	for _, input := range []string{"url", "backup", "databases"} {
		cluster["restore."+input] = "Not after the restore has run"
	}
	keeper, operator := map[string]string{}, map[string]string{}
	for _, h := range harms {
		switch section, input, _ := strings.Cut(h.fact, "."); {
		case section == "operator":
			operator[input] = h.limit
		case h.fact == "macros" || h.fact == "disks":
			cluster["serverSettings"], cluster["files"] = h.limit, h.limit
		case h.fact == "keeper":
			cluster["keeper.enabled"], cluster["keeper.external.nodes"] = h.limit, h.limit
		case section == "keeper" && input != "external.root":
			cluster[h.fact], keeper[input] = h.limit, h.limit
		default:
			cluster[h.fact] = h.limit
		}
	}
	for fact := range forInstallation(&spec.Installation{DeletionPolicy: new(spec.Retain)}).Facts {
		keeper[fact] = cluster[fact]
	}
	return map[string]map[string]string{"ClickHouseCluster": cluster, "ClickHouseKeeper": keeper, "ClickHouseOperator": operator}
}
