package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// ParentProfile is the setting by which a profile inherits from another.
const ParentProfile = "profile"

// namesIn returns the users, roles, profiles and quotas that files declare, by section.
func namesIn(files map[string]string) map[string][]string {
	found := map[string][]string{}
	for name, text := range files {
		if document := etree.NewDocument(); strings.HasPrefix(name, UsersFolder) && document.ReadFromString(text) == nil {
			for _, element := range document.FindElements("/*/*/*") {
				found[element.Parent().Tag] = append(found[element.Parent().Tag], element.Tag)
			}
		}
	}
	return found
}

func (c *Cluster) checkProfilesAndQuotas(check *rule.Check, inFiles map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(c.Profiles)) {
		at := rule.Path("profiles").Key(name)
		checkAccessName(check.OnKey(at), name)
		checkSettingsTree(check, at, c.Profiles[name], nil)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Quotas)) {
		at := rule.Path("quotas").Key(name)
		checkAccessName(check.OnKey(at), name)
		c.Quotas[name] = checkedQuota(check, at, c.Quotas[name])
	}

	// ClickHouse refuses all its users over one missing profile, and ignores a missing quota.
	mustExist := func(at, section rule.Path, name string, known []string) {
		if name != "" && !slices.Contains(known, name) {
			check.On(at, section, "files").Refuse("%q is not in %s. Add it there, or did you mean %s?",
				name, rule.Public(section), string(rule.Nearest(name, known)))
		}
	}
	profiles := slices.Concat([]string{"default", "readonly"}, slices.Sorted(maps.Keys(c.Profiles)), inFiles["profiles"])
	quotas := slices.Concat([]string{"default"}, slices.Sorted(maps.Keys(c.Quotas)), inFiles["quotas"])
	for _, a := range c.accounts {
		mustExist(a.Path.Key("profile"), "profiles", a.Profile, profiles)
		mustExist(a.Path.Key("quota"), "quotas", a.Quota, quotas)
	}
}

// ClickHouse ignores a limit that it does not know.
var (
	quotaLimits = []string{
		"duration", "queries", "query_selects", "query_inserts", "errors", "result_rows", "result_bytes", "read_rows", "read_bytes",
		"written_bytes", "execution_time", "failed_sequential_authentications",
	}
	quotaKeys   = []string{"keyed", "keyed_by_ip", "keyed_by_forwarded_ip"}
	quotaAmount = regexp.MustCompile(`^\d{1,19}$`)
)

// checkedQuota returns the quota as ClickHouse's configuration spells it.
func checkedQuota(check *rule.Check, path rule.Path, given Settings) Settings {
	const interval = "interval/"
	quota := Settings{}
	for _, name := range given.given(check, path) {
		at, limit, text := path.Key(name), strings.TrimPrefix(name, interval), strings.TrimSpace(given.Text(name))
		switch _, isTwice := quota[interval+limit]; {
		case slices.Contains(quotaKeys, name):
			// ClickHouse checks only whether the element is present, so a false value must be left out.
			if text != "0" && !strings.EqualFold(text, "false") {
				quota[name] = "1"
			}
			continue
		case !slices.Contains(quotaLimits, limit):
			check.OnKey(at).Refuse("is not part of a quota. Did you mean %s?", rule.Nearest(limit, slices.Concat(quotaLimits, quotaKeys)))
		case isTwice:
			check.OnKey(at).Refuse("is given both with and without interval/. Keep one of them.")
		case !quotaAmount.MatchString(text):
			check.On(at).Refuse("%q is not a whole number. Write seconds, rows or bytes with no unit.", text)
		}
		quota[interval+limit] = text
	}
	if duration := quota.Text(interval + "duration"); strings.Trim(duration, "0") == "" {
		check.On(path).Refuse("has no duration, so it would limit nothing. Add the seconds that its limits are for, as in duration: 3600.")
	}
	return quota
}
