package server

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/kube"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// addJobsUser declares the users that the Jobs and the plugin log in as. The profile default applies to everyone, and the quota default to
// every user with no other quota. So these users get a profile that lifts the limits, and a quota with no limits.
func (all access) addJobsUser(c *spec.Cluster, hash, digest string) {
	for _, user := range []string{spec.JobsUser, spec.SchemaUser} {
		addSection(all.users, user, spec.Settings{"password_sha256_hex": hash, "profile": spec.JobsUser, "quota": spec.JobsUser})
		all.users[user+"/networks/ip"] = kube.List{"::/0"}
	}
	// The Jobs restore and copy tables of any engine. A ClickHouseSchema makes new ones, so it has the engines that admin has.
	addRights(all.users, spec.JobsUser)
	all.addAdminRights(c, spec.SchemaUser)

	// Only a profile can set max_sessions_for_user.
	profile := spec.Settings{"log_comment": digest, "max_sessions_for_user": "0"}
	for name, value := range spec.JobsProfileSettings() {
		profile[name] = value
	}
	// A constraint in the profile default could refuse a setting that we send with a query. So this profile has a permissive constraint
	// on each, which takes its place.
	sent := perQuerySettings()
	maps.Copy(sent, spec.StatementSettings(c.Version))
	for name, value := range sent {
		if _, err := strconv.ParseUint(value, 10, 64); err == nil {
			profile["constraints/"+name+"/min"] = "0"
		}
	}
	// Where settings_constraints_replace_previous is off, the earlier constraint keeps each bound that the later one lacks.
	profile["constraints/max_memory_usage/max"] = strconv.FormatInt(math.MaxInt64, 10)
	addSection(all.profiles, spec.JobsUser, profile)
	addSection(all.profiles, spec.JobsUser, useServerCredentials(c))
	addSection(all.quotas, spec.JobsUser, spec.Settings{"interval/duration": "3600"})
}

// perQuerySettings is the part of spec.OwnQuerySettings that the profile of the Jobs' user lacks.
func perQuerySettings() map[string]string {
	settings, profile := spec.OwnQuerySettings(), spec.JobsProfileSettings()
	maps.DeleteFunc(settings, func(name, value string) bool {
		inProfile, isThere := profile[name]
		return isThere && inProfile == value
	})
	return settings
}

// setByJobs are the settings that a Job passes to clickhouse-client itself where it needs them. with_own_settings leaves them out, because
// the client refuses a setting that is given twice.
var setByJobs = []string{"format_display_secrets_in_show_and_select", "show_table_uuid_in_table_create_query_if_not_nil", "skip_unavailable_shards"}

// OwnSettingsScript defines the shell function with_own_settings. It runs its arguments, which are a command line of clickhouse-client,
// with the flags that a query of ours needs.
func OwnSettingsScript() string {
	script, settings := `with_own_settings() { "$@"`, perQuerySettings()
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.Contains(setByJobs, name) {
			script += " --" + strings.ReplaceAll(name, "_", "-") + " '" + settings[name] + "'"
		}
	}
	return script + "; }\n"
}
