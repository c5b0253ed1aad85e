package spec

import (
	"maps"
	"regexp"
	"slices"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// LocalPolicy is the storage policy of the host's own volume.
const LocalPolicy = "default"

// SystemLogs is the retention and placement of the system.*_log tables.
type SystemLogs struct {
	RetentionDays   int                       `pulumi:"retentionDays,optional"`
	TTL             string                    `pulumi:"ttl,optional"`
	ManageRetention bool                      `pulumi:"manageRetention,optional"`
	StoragePolicy   string                    `pulumi:"storagePolicy,optional"`
	PinStorage      bool                      `pulumi:"pinStorage,optional"`
	Tables          map[string]SystemLogTable `pulumi:"tables,optional"`
}

// Annotate declares descriptions and defaults.
func (l *SystemLogs) Annotate(a infer.Annotator) {
	a.Describe(l, "Retention and storage policy of the `system.*_log` tables. After a change, ClickHouse renames each affected table to `<log>_0` and starts a new one. "+
		"The update gives the old table the log's retention.")
	a.Describe(&l.RetentionDays, "Days to keep rows for.")
	a.SetDefault(&l.RetentionDays, 14)
	a.Describe(&l.TTL, "A TTL expression over `event_date` or `event_time`, in place of `retentionDays`.")
	a.Describe(&l.ManageRetention, "Whether this package sets the TTL of the logs. "+
		"With `false`, each log keeps the TTL that ClickHouse or the operator gives it, and most have none.")
	a.SetDefault(&l.ManageRetention, true)
	a.Describe(&l.StoragePolicy, "The storage policy of the logs. The policy `default` keeps them on the host's PVC.")
	a.SetDefault(&l.StoragePolicy, LocalPolicy)
	a.Describe(&l.PinStorage, "Whether the logs use `storagePolicy`. With `false`, they get the same policy as other tables, which may put them in the bucket.")
	a.SetDefault(&l.PinStorage, true)
	a.Describe(&l.Tables, "Settings for individual logs, by name, such as `text_log`. Listing a log that is off by default, such as `session_log`, turns it on.")
}

// SystemLogTable is what differs for one system log.
type SystemLogTable struct {
	Enabled       bool     `pulumi:"enabled,optional" input:"known"`
	RetentionDays *int     `pulumi:"retentionDays,optional"`
	Settings      Settings `pulumi:"settings,optional"`
}

// Annotate declares descriptions and defaults.
func (t *SystemLogTable) Annotate(a infer.Annotator) {
	a.Describe(t, "Settings for one system log.")
	a.Describe(&t.Enabled, "`false` stops the server from writing this log.")
	a.SetDefault(&t.Enabled, true)
	a.Describe(&t.RetentionDays, "Days to keep this log's rows for. It overrides `systemLogs.retentionDays` and `systemLogs.ttl`.")
	a.Describe(&t.Settings, "MergeTree settings of this log's table. A value is text, a number or a boolean.")
}

// Each of these would cut off or swallow the storage policy, which follows the TTL in a table's definition.
var beyondTTL = regexp.MustCompile(`(?i);|--|/\*|#|//|\bSETTINGS\b|^TTL\b`)

func (l *SystemLogs) check(check *rule.Check, version Version, policies []string) {
	const days, ttl, policy = "systemLogs.retentionDays", "systemLogs.ttl", "systemLogs.storagePolicy"
	checkRetention(check, days, l.RetentionDays)
	checkXMLText(check, ttl, l.TTL)
	if check.Given.Has(ttl) && (l.TTL == "" || beyondTTL.MatchString(l.TTL)) {
		check.On(ttl).Refuse("%q is not a TTL expression alone. Write it as event_date + INTERVAL 1 MONTH DELETE.", l.TTL)
	}
	if check.Given.Has(ttl) && check.Given.Has(days) {
		check.On(ttl, days).Refuse("says what retentionDays says. Keep one of them.")
	}
	for _, path := range []rule.Path{days, ttl} {
		if check.Given.Has(path) && !l.ManageRetention {
			check.On(path, "systemLogs.manageRetention").Refuse("has no effect while manageRetention is false. Remove one of them.")
		}
	}
	if check.Given.Has(policy) && !l.PinStorage {
		check.On(policy, "systemLogs.pinStorage").Refuse("has no effect while pinStorage is false. Remove one of them.")
	}
	if l.StoragePolicy != LocalPolicy && (!slices.Contains(policies, l.StoragePolicy) || l.StoragePolicy == "") {
		check.On(policy, append([]rule.Path{"storage.policyName", "storage.mode"}, ConfiguredInputs...)...).Refuse("this cluster has no policy %q, so the logs would never be written. Use default.", l.StoragePolicy)
	}
	for _, name := range slices.Sorted(maps.Keys(l.Tables)) {
		at := rule.Path("systemLogs.tables").Key(name)
		table := l.Tables[name]
		checkLogName(check, at, name, table.Enabled, version)
		table.check(check, at)
	}
}

func (t *SystemLogTable) check(check *rule.Check, path rule.Path) {
	if t.RetentionDays != nil {
		checkRetention(check, path.Key("retentionDays"), *t.RetentionDays)
	}
	for _, name := range t.Settings.given(check, path.Key("settings")) {
		at := path.Key("settings").Key(name)
		checkSettingValue(check, at, t.Settings[name])
		switch {
		case !settingName.MatchString(name):
			check.OnKey(at).Refuse("is not a setting's name. Use letters, digits and underscores, with no digit first.")
		case name == "storage_policy" || name == "disk":
			check.OnKey(at).Refuse("decides where the log lives. Use systemLogs.storagePolicy.")
		}
	}
}

// A date past 2149 wraps round, and the TTL would delete every row at once.
const maxRetentionDays = 25 * 365

func checkRetention(check *rule.Check, path rule.Path, days int) {
	checkAtLeast(check, path, days, 1)
	if days > maxRetentionDays {
		check.On(path).Refuse("%d days is more than 25 years. Use fewer, or set manageRetention: false.", days)
	}
}
