package move

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Conflict says why the copies cannot become one, or is empty.
func (s *Survey) Conflict() string {
	for _, find := range []func(*copies) string{s.hidden, s.ambiguous, s.unlike, s.unreadable, s.widened, s.strayRole} {
		for _, c := range s.made {
			if conflict := find(c); conflict != "" {
				return conflict
			}
		}
	}
	return ""
}

// hidden finds an entity that is both declared in a file and made by SQL. The declared one hides the other, which then cannot be moved.
func (s *Survey) hidden(c *copies) string {
	if !s.declared[c.EntityName] || c.disks == nil {
		return ""
	}
	return fmt.Sprintf("%s is declared, and SQL made it too on %s. Run DROP %[1]s FROM local_directory there", c.EntityName, c.disks[0])
}

func (s *Survey) ambiguous(c *copies) string {
	twin := s.byName[catalog.EntityName{Kind: role, Name: c.Name}]
	if c.Kind != user || twin == nil || max(c.total(), twin.total()) == 1 {
		return ""
	}
	return c.Quoted() + " is both a user and a role, and one of them has several copies, so their grants cannot be compared. Rename the role with ALTER ROLE on each host"
}

func textOf(lines []line) string {
	var texts []string
	for _, l := range lines {
		texts = append(texts, l.text)
	}
	return strings.Join(slices.Sorted(slices.Values(texts)), "\n")
}

func (s *Survey) unlike(c *copies) string {
	var places, definitions []string
	if c.inKeeper {
		create, grants := c.inFull()
		places, definitions = []string{"Keeper"}, []string{textOf(append(grants, create))}
	}
	for _, host := range c.disks {
		if c.onDisk[host] != nil {
			places, definitions = append(places, host), append(definitions, textOf(c.onDisk[host]))
		}
	}
	if len(slices.Compact(definitions)) < 2 {
		return ""
	}
	return fmt.Sprintf("%s is not the same on %s. Make its definition and grants alike, or run DROP %[1]s FROM local_directory on each host where it is wrong",
		c.EntityName, strings.Join(places, " and "))
}

func (s *Survey) unreadable(c *copies) string {
	for _, host := range c.disks {
		if !slices.ContainsFunc(c.onDisk[host], func(l line) bool { return l.isCreate }) {
			return fmt.Sprintf("the definition of %s on %s cannot be read. Drop it there, and make it again after pulumi up", c.EntityName, host)
		}
	}
	return ""
}

func meet(a, b []string) bool {
	return slices.ContainsFunc(a, func(each string) bool { return slices.Contains(b, each) })
}

// widened finds two permissive policies on one table that no host has together. Permissive policies add up, so in Keeper they could show a
// user more rows than any host does now. A policy for a role is assumed to apply to any user.
func (s *Survey) widened(a *copies) string {
	if a.Kind != policy || a.isFence() || !a.isPermissive {
		return ""
	}
	for _, b := range s.made {
		isSameTable := a.On.Database == b.On.Database && (a.On.Name == b.On.Name || a.On.Name == "" || b.On.Name == "")
		if b.isPermissive && isSameTable && !meet(a.seenOn, b.seenOn) &&
			(a.isForAll || b.isForAll || meet(a.grantees, b.grantees) || slices.ContainsFunc(slices.Concat(a.grantees, b.grantees), s.isRole)) {
			return fmt.Sprintf("no host has both %s and %s, and together they could show a user more rows. Run DROP ROW POLICY for one of them on %s or %s, "+
				"and make it again after pulumi up if you want both", a.EntityName, b.Quoted(), a.seenOn[0], b.seenOn[0])
		}
	}
	return ""
}

// strayRole finds a user who has a copy of a role that is about to be dropped. A connection keeps the role ids that its user had at login,
// so it would lose that role's row policies.
func (s *Survey) strayRole(c *copies) string {
	if c.Kind != user {
		return ""
	}
	shown := c.ofKeeper
	if !c.inKeeper {
		shown = map[string][]line{c.keptOn(): c.onDisk[c.keptOn()]}
	}
	// A role is stray if each host that shows it to be granted has a copy of its own, which is not the one to keep.
	isKept, strayOn := map[string]bool{}, map[string]string{}
	for _, host := range s.hosts {
		for _, l := range shown[host] {
			if held := s.byName[catalog.EntityName{Kind: role, Name: l.role}]; held != nil && slices.Contains(held.disks, host) && host != held.keptOn() {
				strayOn[l.role] = cmp.Or(strayOn[l.role], host)
			} else {
				isKept[l.role] = true
			}
		}
	}
	isMadeRole := func(name string) bool { return s.byName[catalog.EntityName{Kind: role, Name: name}] != nil }
	for stray, host := range strayOn {
		if !isKept[stray] && slices.ContainsFunc(s.policies(), func(p *copies) bool { return slices.ContainsFunc(p.grantees, isMadeRole) }) {
			return fmt.Sprintf("%s has the copy of ROLE %s on %s, which is not the one to keep, so its open connections would lose their row policies. "+
				"Run DROP %[1]s there, and make it again after pulumi up", c.EntityName, live.Identifier(stray), host)
		}
	}
	return ""
}

// Uneven finds an entity in Keeper that the hosts print differently. Such an entity still refers to a spare copy on one host's disk, and
// dropping that copy would remove the reference.
func (s *Survey) Uneven() string {
	for _, c := range s.where(func(c *copies) bool { return c.inKeeper }) {
		if slices.ContainsFunc(s.hosts, func(host string) bool { return textOf(c.ofKeeper[host]) != textOf(c.ofKeeper[s.hosts[0]]) }) {
			return fmt.Sprintf("%s refers to something that only some hosts have. Set its roles, settings and TO again with ALTER %s, and run pulumi up", c.EntityName, c.Kind)
		}
	}
	return ""
}
