package guard

import "github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"

func downgrade(c change) string {
	if !spec.Version(c.to.Value).Series().Before(spec.Version(c.from.Value).Series()) {
		return ""
	}
	return "is a downgrade, and data that the newer version has written may not load. Check the changelog, and take a backup first."
}

const (
	versionLimit  = "Not to an older major.minor"
	rollbackLimit = "Yes"
)

// addVersion adds the facts about the servers' version.
func (g Inputs) addVersion(c *spec.Cluster) { g.addInput("version", string(c.Version)) }

func lateRollback(change) string { return "" }
