package guard

import (
	"fmt"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	versionFact  = "version"
	rollbackFact = "rollbackTo"

	versionLimit  = "You can upgrade. You can downgrade to an older major.minor only as far as `rollbackTo`"
	rollbackLimit = "You cannot set or lower it after a newer release has already run"
)

// addVersion adds the facts about the servers' version.
func (g Inputs) addVersion(c *spec.Cluster) {
	g.addInput(versionFact, string(c.Version))
	g.addInput(rollbackFact, string(c.RollbackTo))
}

func (f Fact) series() spec.Series { return spec.Version(f.Value).Series() }

// keepsReadable says whether the given release can read all that servers with these facts write.
func (fs Facts) keepsReadable(release spec.Series) bool {
	return !release.Before(fs[versionFact].series()) || fs[rollbackFact].Value != "" && !release.Before(fs[rollbackFact].series())
}

// downgrade refuses an older major.minor, for the servers and for Keeper. rollbackTo allows one for the servers only.
func downgrade(c change) string {
	if !c.to.series().Before(c.from.series()) || c.fact == versionFact && c.before.keepsReadable(c.to.series()) {
		return ""
	}
	return "is a downgrade, and data that the newer version has written may not load. Check the changelog, and take a backup first."
}

// lateRollback refuses a rollbackTo that comes too late, because a newer release has already written data.
// If the same edit also lowers version that far, downgrade reports it instead.
func lateRollback(c change) string {
	if c.to.Value == "" || c.before.keepsReadable(c.to.series()) || !c.to.series().Before(c.after[versionFact].series()) {
		return ""
	}
	return "comes too late: a newer release has run, and may have written data that this one cannot load. " +
		"Leave it as it was. To go back, restore a backup from before the upgrade."
}

// upgradeWarnings is for a change of the servers' version.
func upgradeWarnings(c change) (warnings rule.Problems) {
	from, to := c.from.series(), c.to.series()
	warn := func(format string) {
		warnings = append(warnings, rule.Problem{Path: c.to.Path, Reason: fmt.Sprintf(format, c.from.shown(), c.to.shown())})
	}
	if _, isKnown := c.after[rollbackFact]; isKnown && !c.after.keepsReadable(from) {
		warn("there is no way back from %[2]s to %[1]s, as the newer release writes data that the older one may not load. " +
			"To keep one, add rollbackTo: %[1]q to this same update.")
	}
	if (to.Major-from.Major)*12+to.Minor-from.Minor > 12 {
		warn("%s to %s spans more than the twelve months that ClickHouse keeps replicas compatible for, and many defaults change. " +
			"Upgrade in steps. rollbackTo keeps the old defaults.")
	}
	return warnings
}
