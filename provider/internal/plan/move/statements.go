package move

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
)

// Statement is one to run on a host. Those of a plan run in order.
type Statement struct{ Host, Text string }

func (s *Survey) hasSpare(kinds ...string) (names []string) {
	for _, c := range s.where(func(c *copies) bool { return slices.Contains(kinds, c.Kind) && c.total() > 1 }) {
		names = append(names, c.Name)
	}
	return names
}

// Fences returns the statements that make queries of a table fail during the move. A table is fenced if one of its policies moves, or if it
// has policies and some user or role is about to change its id. Declared users that none of its policies can apply to are let through.
func (s *Survey) Fences() (statements []Statement) {
	var tables []catalog.Table
	byTable := map[catalog.Table]*copies{}
	for _, p := range s.policies() {
		if byTable[p.On] == nil {
			tables, byTable[p.On] = append(tables, p.On), &copies{}
		}
		all := byTable[p.On]
		all.isForAll, all.grantees, all.disks = all.isForAll || p.isForAll, append(all.grantees, p.grantees...), append(all.disks, p.disks...)
	}
	for _, table := range tables {
		all := byTable[table]
		if all.disks == nil && s.hasSpare(user, role) == nil {
			continue
		}
		var others []string
		isForAnyone := all.isForAll || slices.ContainsFunc(all.grantees, func(name string) bool { return s.declared[catalog.EntityName{Kind: role, Name: name}] })
		for name := range s.declared {
			if name.Kind == user && !isForAnyone && !slices.Contains(all.grantees, name.Name) {
				others = append(others, name.Quoted())
			}
		}
		text := "CREATE ROW POLICY IF NOT EXISTS " + own + " ON " + table.Quoted() +
			" USING throwIf(1, 'This table is closed while its row policies move to Keeper. If that lasts, run pulumi up.') AS RESTRICTIVE TO ALL"
		if others != nil {
			text += " EXCEPT " + strings.Join(slices.Sorted(slices.Values(others)), ", ")
		}
		statements = append(statements, Statement{s.hosts[0], text})
	}
	return statements
}

// Moves returns the statements that move one copy of each entity to Keeper. MOVE keeps that copy's id and password.
func (s *Survey) Moves() (statements []Statement) {
	for _, c := range s.where(func(c *copies) bool { return !c.inKeeper }) {
		statements = append(statements, Statement{c.keptOn(), "MOVE " + c.String() + " TO " + catalog.InKeeper})
	}
	return statements
}

var (
	appliesTo = regexp.MustCompile(` (TO (?:ALL EXCEPT )?` + words + `)$`)
	// clauses captures the end of a definition, from the first of these keywords on. That part never has a password.
	clauses = regexp.MustCompile("^CREATE (?:USER|ROLE|SETTINGS PROFILE) " + catalog.Word +
		"(?:`(?:[^`\\\\]|\\\\.)*`|'(?:[^'\\\\]|\\\\.)*'|[^`'])*? ((?:DEFAULT ROLE|SETTINGS|GRANTEES|TO) .*)$")
)

// References returns the statements that repeat each grant or clause which may refer to a spare copy. Names now resolve to Keeper's copies,
// so repeating a clause points it at those.
func (s *Survey) References() []Statement {
	spare := s.hasSpare(user, role, "SETTINGS PROFILE")
	namesSpare := func(text string) bool {
		return slices.ContainsFunc(spare, func(name string) bool {
			return strings.Contains(text, name) || strings.Contains(text, live.Identifier(name))
		})
	}
	var grants, alters []Statement
	for _, c := range s.where(func(c *copies) bool { return c.inKeeper && !c.isFence() }) {
		create, granted := c.inFull()
		for _, l := range granted {
			if l.role != "" && namesSpare(l.text) {
				grants = append(grants, Statement{s.hosts[0], l.text})
			}
		}
		pattern := clauses
		if c.Kind == policy || c.Kind == "QUOTA" {
			pattern = appliesTo
		}
		if match := pattern.FindStringSubmatch(create.text); match != nil && namesSpare(match[1]) {
			alters = append(alters, Statement{s.hosts[0], "ALTER " + c.String() + " " + match[1]})
		}
	}
	// A default role must be granted already.
	return append(grants, alters...)
}

// Record returns the statement that creates the marker role which IsGathered looks for.
func (s *Survey) Record() []Statement { return []Statement{{s.hosts[0], "CREATE ROLE " + own}} }

// Drops returns the statements that drop the spare copies, and then the marker role.
func (s *Survey) Drops() (statements []Statement) {
	dropRenamed := "DROP USER " + own + " FROM " + catalog.OnDisk
	// 25.8 drops no user whose name is a view's DEFINER, so a spare user is renamed first. A killed update may have left one under that name.
	if renamed := s.byName[catalog.EntityName{Kind: user, Name: own}]; renamed != nil {
		for _, host := range renamed.disks {
			statements = append(statements, Statement{host, dropRenamed})
		}
	}
	for _, c := range slices.Backward(s.where(func(c *copies) bool { return c.inKeeper })) {
		for _, host := range c.disks {
			if c.Kind == user {
				statements = append(statements, Statement{host, "ALTER " + c.String() + " RENAME TO " + own + " IN " + catalog.OnDisk}, Statement{host, dropRenamed})
			} else {
				statements = append(statements, Statement{host, "DROP " + c.String() + " FROM " + catalog.OnDisk})
			}
		}
	}
	return append(statements, Statement{s.hosts[0], "DROP ROLE " + own})
}

// Unfences returns the statements that drop the fences, so that the tables can be queried again.
func (s *Survey) Unfences() (statements []Statement) {
	for _, c := range s.where((*copies).isFence) {
		statements = append(statements, Statement{s.hosts[0], "DROP " + c.String()})
	}
	return statements
}
