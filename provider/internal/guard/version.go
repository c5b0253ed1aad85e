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

// keepsReadable says whether servers with these facts write only what a release reads.
func (fs Facts) keepsReadable(release spec.Series) bool {
	return !release.Before(fs[versionFact].series()) || fs[rollbackFact].Value != "" && !release.Before(fs[rollbackFact].series())
}

// downgrade is the harm of the servers' version and of Keeper's. rollbackTo does nothing for Keeper.
func downgrade(c change) string {
	if !c.to.series().Before(c.from.series()) || c.fact == versionFact && c.before.keepsReadable(c.to.series()) {
		return ""
	}
	return "is a downgrade, and data that the newer version has written may not load. Check the changelog, and take a backup first."
}

// lateRollback refuses to promise a way back that is closed already. If version goes back that far in the same edit, downgrade says so.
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
