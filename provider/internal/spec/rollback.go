package spec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Compatibility is the setting by which a server keeps the defaults of an older release, among them the formats that it writes.
const Compatibility = "compatibility"

// HoldsFormatsBack says whether rollbackTo makes the servers differ from those of a cluster that has none.
func (c *Cluster) HoldsFormatsBack() bool {
	return c.RollbackTo != "" && c.RollbackTo.Series().Before(c.Version.Series())
}

// checkRollback brings rollbackTo into the form major.minor, as all patches of a release read the same formats.
func (c *Cluster) checkRollback(check *rule.Check) {
	const path = rule.Path("rollbackTo")
	if c.RollbackTo == "" {
		return
	}
	series := Version(strings.TrimPrefix(string(c.RollbackTo), "v")).Series()
	switch {
	case series == Series{}:
		check.On(path).Refuse(`%q does not start with major.minor. Name the release that runs before the upgrade, such as "24.8".`, c.RollbackTo)
		return
	case series.Before(oldestSeries):
		check.On(path).Refuse("%q is too old to go back to. Use %s or later.", c.RollbackTo, rule.Public(oldestSeries.String()))
	case c.Version.Series() != Series{} && c.Version.Series().Before(series):
		check.On(path, "version").Refuse("%q is newer than version %q. Name the release that runs before the upgrade, or remove it.", c.RollbackTo, c.Version)
	}
	c.RollbackTo = Version(series.String())

	if c.ManagedKeeper() != nil && !check.Given.Has("keeper.version") {
		check.OnKey("keeper.version", slices.Concat(KeeperInputs, []rule.Path{path})...).Refuse("is required with rollbackTo, as Keeper cannot go back, " +
			"and would otherwise follow version. Set it to the version that Keeper runs now.")
	}
	const overriddenProfiles = "overrides.installation.spec.configuration.profiles"
	on := check.On(path, slices.Concat(ConfiguredInputs, []rule.Path{"profiles", overriddenProfiles})...)
	if slices.ContainsFunc(c.ownCompatibility(), func(given string) bool { return Version(given).Series() != series }) {
		on.Refuse("sets compatibility in the profile default, and profiles, files or overrides give it another value. Remove that setting, or rollbackTo.")
	}
	configured := c.Configured(ConfigFolder)
	for _, setting := range []string{"default_profile", "system_profile"} {
		if profile := configured.Text(setting); profile != "" && profile != "default" {
			on.Refuse("works through the profile default, but the servers would take their own settings from another. Remove %s from serverSettings and files.", rule.Public(setting))
		}
	}
}

// ownCompatibility lists the values that other inputs give that setting in the profile default.
func (c *Cluster) ownCompatibility() (values []string) {
	const inDefault = "default/" + Compatibility
	overridden := As[struct {
		Spec struct{ Configuration struct{ Profiles Settings } }
	}](c.Overrides.Installation).Spec.Configuration.Profiles
	for _, value := range []any{c.Profiles["default"][Compatibility], overridden[inDefault]} {
		if value != nil {
			values = append(values, fmt.Sprint(value))
		}
	}
	if element := c.Configured(UsersFolder)["profiles/"+inDefault]; element != nil {
		values = append(values, strings.TrimSpace(element.Text()))
	}
	return values
}
