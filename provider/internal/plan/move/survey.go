// Package move plans the move of users, roles, row policies, quotas and settings profiles from each host's disk to Keeper.
//
// Such entities refer to each other by id, and each host gave its copy of a name another id. Keeper's copy is kept, or else the first
// host's. What refers to another copy is pointed at the kept one, and only then are the others dropped.
// Until that is done a row policy could miss its user, so a fence, itself a row policy, makes queries of its table fail.
package move

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// own is the name of the fences, and of the role and the user that exist only during the move.
const own = spec.OwnPrefix + "moving"

const (
	user   = "USER"
	role   = "ROLE"
	policy = "ROW POLICY"
)

// kinds is the order in which entities move. Policies, quotas and profiles move before the roles and users that they
// restrict, and are dropped after them.
var kinds = []string{policy, "QUOTA", "SETTINGS PROFILE", role, user}

// Survey is what all hosts have.
type Survey struct {
	hosts []string
	// made has each name that SQL has made, in the order in which they move.
	made     []*copies
	byName   map[catalog.EntityName]*copies
	declared map[catalog.EntityName]bool
}

// copies is all the copies of one entity made by SQL: on the hosts' disks, and in Keeper.
type copies struct {
	catalog.EntityName
	disks    []string
	inKeeper bool
	// seenOn and the rest are for a row policy.
	seenOn, grantees       []string
	isPermissive, isForAll bool
	// onDisk has what each host prints for its own copy, and ofKeeper what it prints for Keeper's. A host leaves out any reference
	// to an id that it does not have.
	onDisk, ofKeeper map[string][]line
}

func (c *copies) total() int {
	if c.inKeeper {
		return len(c.disks) + 1
	}
	return len(c.disks)
}

// keptOn is the host whose copy moves. It is empty once Keeper has one.
func (c *copies) keptOn() string {
	if c.inKeeper {
		return ""
	}
	return c.disks[0]
}

func (c *copies) isFence() bool { return c.Kind == policy && c.Name == own }

// line is one statement of a definition. A grant of several roles is one line for each.
type line struct {
	text     string
	isCreate bool
	role     string
}

const words = catalog.Word + `(?:, ` + catalog.Word + `)*`

var (
	word      = regexp.MustCompile(catalog.Word)
	creation  = regexp.MustCompile(`^CREATE (USER|ROLE|QUOTA|SETTINGS PROFILE|ROW POLICY) (` + catalog.Word + `)(?: ON (` + catalog.Word + `)\.(` + catalog.Word + `|\*))?`)
	roleGrant = regexp.MustCompile(`^GRANT (` + words + `)( TO ` + catalog.Word + `(?: WITH ADMIN OPTION)?)$`)
	grantee   = regexp.MustCompile(` (?:TO|FROM) (` + catalog.Word + `)(?: WITH \w+ OPTION)?$`)
)

// parse returns the lines of a statement, and whom they may belong to. A grant does not say whether it is to a user or to a role.
func parse(text string) (owners []catalog.EntityName, lines []line) {
	name := ""
	if match := creation.FindStringSubmatch(text); match != nil {
		lines, name = []line{{text: text, isCreate: true}}, sqltext.Unquote(match[2])
		if match[1] != user && match[1] != role {
			return []catalog.EntityName{{Kind: match[1], Name: name, On: catalog.Table{Database: sqltext.Unquote(match[3]), Name: sqltext.Unquote(strings.TrimPrefix(match[4], "*"))}}}, lines
		}
	} else if match := grantee.FindStringSubmatch(text); match != nil {
		lines, name = []line{{text: text}}, sqltext.Unquote(match[1])
	}
	if match := roleGrant.FindStringSubmatch(text); match != nil {
		lines = nil
		for _, granted := range word.FindAllString(match[1], -1) {
			lines = append(lines, line{text: "GRANT " + granted + match[2], role: sqltext.Unquote(granted)})
		}
	}
	return []catalog.EntityName{{Kind: user, Name: name}, {Kind: role, Name: name}}, lines
}

// Take needs every host to have answered.
func Take(answers []catalog.Answer[catalog.Entities]) *Survey {
	s := &Survey{byName: map[catalog.EntityName]*copies{}, declared: map[catalog.EntityName]bool{}}
	for _, answer := range answers {
		s.hosts = append(s.hosts, answer.Host)
		for _, entity := range answer.Value.All {
			s.add(answer.Host, entity)
		}
	}
	for _, answer := range answers {
		s.addLines(answer.Host, answer.Value)
	}
	s.made = slices.SortedFunc(maps.Values(s.byName), func(a, b *copies) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), cmp.Compare(a.Quoted(), b.Quoted()))
	})
	return s
}

func (s *Survey) add(host string, entity catalog.Entity) {
	if entity.Storage != catalog.OnDisk && entity.Storage != catalog.InKeeper {
		s.declared[entity.EntityName] = true
		return
	}
	c := cmp.Or(s.byName[entity.EntityName], &copies{EntityName: entity.EntityName, onDisk: map[string][]line{}, ofKeeper: map[string][]line{}})
	if s.byName[entity.EntityName] = c; entity.Storage == catalog.OnDisk {
		c.disks = append(c.disks, host)
	} else {
		c.inKeeper = true
	}
	c.seenOn, c.grantees = append(c.seenOn, host), append(c.grantees, entity.Grantees...)
	c.isPermissive, c.isForAll = c.isPermissive || entity.IsPermissive, c.isForAll || entity.IsForAll
}

func (s *Survey) addLines(host string, found catalog.Entities) {
	type owned struct {
		*copies
		line
	}
	count := func(statements []string) map[owned]int {
		counts := map[owned]int{}
		for _, text := range statements {
			owners, lines := parse(text)
			for _, owner := range owners {
				for _, l := range lines {
					if c := s.byName[owner]; c != nil {
						counts[owned{c, l}]++
					}
				}
			}
		}
		return counts
	}
	ofKeeper := count(found.ShownOfKeeper)
	for each := range ofKeeper {
		each.ofKeeper[host] = append(each.ofKeeper[host], each.line)
	}
	for each, times := range count(found.Shown) {
		if times > ofKeeper[each] {
			each.onDisk[host] = append(each.onDisk[host], each.line)
		}
	}
}

// inFull is Keeper's copy: the CREATE of the host that knows most of its references, and the grants that any host shows.
func (c *copies) inFull() (create line, grants []line) {
	known := func(l line) int { return len(strings.ReplaceAll(l.text, " NONE", "")) }
	for _, host := range slices.Sorted(maps.Keys(c.ofKeeper)) {
		for _, l := range c.ofKeeper[host] {
			if l.isCreate && known(l) > known(create) {
				create = l
			} else if !l.isCreate && !slices.Contains(grants, l) {
				grants = append(grants, l)
			}
		}
	}
	slices.SortFunc(grants, func(a, b line) int { return cmp.Compare(a.text, b.text) })
	return create, grants
}

func (s *Survey) where(meets func(*copies) bool) []*copies {
	return slices.DeleteFunc(slices.Clone(s.made), func(c *copies) bool { return !meets(c) })
}

func (s *Survey) policies() []*copies {
	return s.where(func(c *copies) bool { return c.Kind == policy && !c.isFence() })
}

func (s *Survey) isRole(name string) bool {
	key := catalog.EntityName{Kind: role, Name: name}
	return s.byName[key] != nil || s.declared[key]
}

// IsOnDisks says whether a host has something on its disk.
func (s *Survey) IsOnDisks() bool {
	return slices.ContainsFunc(s.made, func(c *copies) bool { return c.disks != nil })
}

// IsGathered says whether Keeper has a copy of each entity, and none of those refers to a spare copy. A marker role in Keeper records this.
// It cannot be worked out again later, because dropping a spare copy changes the copies that refer to it.
func (s *Survey) IsGathered() bool { return s.isRole(own) }
