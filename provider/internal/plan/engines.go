package plan

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// IsUnreplicated says whether an engine keeps its rows on the host that takes them. It also knows a MergeTree that is newer than this package.
func IsUnreplicated(engine string) bool {
	return slices.Contains(spec.UnreplicatedEngines, engine) || strings.HasSuffix(engine, "MergeTree") && !strings.HasPrefix(engine, "Replicated")
}

// GrantEngines returns the statements that give users and roles made by SQL the same table engines as declared ones have. engines lists the
// server's engines, and is nil unless the cluster withholds the unreplicated ones.
func GrantEngines(grantees []catalog.Grantee, engines []string) (statements []string) {
	withheld := slices.DeleteFunc(slices.Clone(engines), func(engine string) bool { return !IsUnreplicated(engine) })
	for _, g := range grantees {
		name, rights := live.Identifier(g.Name), spec.EngineRightsOf(g.Grants)
		// Grant the role after the engines. Having the role marks a grantee as done, so a killed update repeats both.
		if !g.HasEngines && !rights.HasAll && len(rights.Engines) > 0 {
			statements = append(statements, "GRANT "+spec.OnEngines(slices.Sorted(maps.Keys(rights.Engines)))+" TO "+name)
		}
		if !g.HasEngines {
			statements = append(statements, "GRANT "+spec.EnginesRole+" TO "+name)
		}
		if !g.HasEngines && g.ListsDefaultRoles {
			roles := []string{spec.EnginesRole}
			for _, role := range g.DefaultRoles {
				roles = append(roles, live.Identifier(role))
			}
			statements = append(statements, "ALTER USER "+name+" DEFAULT ROLE "+strings.Join(roles, ", "))
		}
		// Revoke the unreplicated engines in one statement, so that a killed update never leaves a user without the other engines. If they
		// are allowed again later, the role grants them.
		if len(withheld) > 0 && rights.HasAll {
			statements = append(statements, "REVOKE "+spec.OnEngines(withheld)+" FROM "+name)
		}
	}
	return statements
}

// UnreplicatedInUse refuses to withhold engines from a cluster whose tables show that its applications make such tables.
func UnreplicatedInUse(answers []catalog.Answer[catalog.Inventory], converts bool) string {
	tables := map[string]bool{}
	for _, answer := range answers {
		if answer.Err != nil {
			return fmt.Sprintf("allowUnreplicatedTables: %s does not answer, so it is not known whether an application makes tables that live on one replica. "+
				"Add allowUnreplicatedTables: true if one does, and false if none does.", answer.Host)
		}
		for _, entry := range answer.Value.Entries {
			if IsUnreplicated(entry.Engine) && !spec.IsOwnDatabase(entry.Database) && (!converts || !strings.HasSuffix(entry.Engine, "MergeTree")) {
				tables[entry.Database+"."+entry.Name] = true
			}
		}
	}
	if len(tables) == 0 {
		return ""
	}
	return "allowUnreplicatedTables: by default nobody can now make a table that lives on one replica, and this cluster has some: " + Some(slices.Sorted(maps.Keys(tables))) +
		". If an application makes such tables, add\n    allowUnreplicatedTables: true\n  If none does, add allowUnreplicatedTables: false. Those that exist go on working."
}

// EnginesInUse refuses to start requiring grants for table engines while a table uses one of the engines in lacking. No
// declared user would be granted those.
func EnginesInUse(answers []catalog.Answer[catalog.Inventory], lacking []string) string {
	for _, answer := range answers {
		for _, entry := range answer.Value.Entries {
			if slices.Contains(lacking, entry.Engine) {
				return fmt.Sprintf("users: with several hosts, the engine %s now takes a right of its own, and %s.%s has that engine. "+
					"Add this line to the grants of the user or role that makes such tables:\n    - GRANT TABLE ENGINE ON %[1]s", entry.Engine, entry.Database, entry.Name)
			}
		}
	}
	return ""
}

var grantQuery = regexp.MustCompile(`(?s)<query>(.*?)</query>`)

// UsersWithoutEngines refuses to start requiring grants for table engines while a ClickHouseUser of another stack may create tables, but
// has no such grant. ownStack is project/stack/.
func UsersWithoutEngines(running *catalog.Installation, ownStack string) string {
	var owners []string
	for user, owner := range running.UserOwners() {
		var grants []string
		for _, match := range grantQuery.FindAllStringSubmatch(running.UserFile(user), -1) {
			grants = append(grants, match[1])
		}
		rights := spec.EngineRightsOf(grants)
		if rights.CreatesTables && !rights.HasAll && !slices.Contains(grants, "GRANT "+spec.EnginesRole) && !strings.HasPrefix(owner, ownStack) {
			owners = append(owners, owner)
		}
	}
	if owners == nil {
		return ""
	}
	slices.Sort(owners)
	return "With several hosts, a user needs a right to each table engine, which an earlier release of this package did not give to the ClickHouseUser " + Some(owners) +
		". Upgrade that stack to this release and run pulumi up there first."
}
