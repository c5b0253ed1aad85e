package guard

import (
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	usersWithRoles      = "users.withRoles"
	usersWithEveryRight = "users.withEveryRight"
)

// ForUser returns the facts of a ClickHouseUser.
func ForUser(u *spec.AppUser) Inputs {
	g := newInputs(nil)
	g.addRights("roles", u.Account())
	return g
}

func (g Inputs) addRights(input rule.Path, accounts ...*spec.Account) {
	users, reads := map[string][]string{}, []rule.Path{}
	for _, a := range accounts {
		if a.Name == spec.AdminUser {
			continue
		}
		if reads = append(reads, a.Reads("roles", "grants")...); a.Roles != nil {
			users[usersWithRoles] = append(users[usersWithRoles], a.Name)
		} else if a.Grants == nil {
			users[usersWithEveryRight] = append(users[usersWithEveryRight], a.Name)
		}
	}
	for _, key := range []string{usersWithRoles, usersWithEveryRight} {
		g.Facts[key], g.Reads[key] = Fact{Value: strings.Join(slices.Sorted(slices.Values(users[key])), ","), Path: input}, reads
	}
}

// widenedRights refuses an edit that looks as if it took rights away, and gives them all. It has no token, as grants can say what is meant.
func widenedRights(before, after Facts) (refusals Refusals) {
	c := change{from: before[usersWithRoles], to: after[usersWithEveryRight]}
	for _, user := range c.from.list() {
		if slices.Contains(c.to.list(), user) {
			refusals = append(refusals, Refusal{Token{Path: c.to.Path}, "with neither roles nor grants, " + c.detail(user) +
				" would get every right on all data. Write roles: [] for no rights, or list those that it should have in grants."})
		}
	}
	return refusals
}
