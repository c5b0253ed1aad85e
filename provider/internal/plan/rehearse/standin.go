package rehearse

import (
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

const (
	dictionary       = "DICTIONARY"
	view             = "VIEW"
	materializedView = "MATERIALIZED VIEW"
)

// inert engines connect to nothing, and open no file that the definition names, for as long as nobody reads or writes the table.
// The MergeTree family is inert too. Any other engine is taken to reach outside.
var inert = []string{"Log", "TinyLog", "StripeLog", "Memory", "Join", "Set", "Null", "Merge", "Buffer", "Distributed", "Dictionary", "GenerateRandom"}

func hasParts(d sqltext.Definition) bool { return strings.HasSuffix(d.Engine, "MergeTree") }

// standIn returns as much of a definition as can load with no Keeper, no users and nothing outside the server.
func standIn(d sqltext.Definition, has catalog.Abilities) sqltext.Definition {
	switch {
	case d.Kind == dictionary:
		d.Rest = withoutSource(d.Rest)
		return d
	case d.Kind != "TABLE":
		return asView(d)
	case !hasParts(d) && !slices.Contains(inert, d.Engine):
		return sqltext.Definition{Kind: d.Kind, Columns: onlyColumns(d), Engine: "Null"}
	}
	if plain, isReplicated := strings.CutPrefix(d.Engine, "Replicated"); isReplicated {
		// Use the unreplicated engine, and drop the path and the replica name. The path could name an auxiliary Keeper, in which the table
		// would register. The other arguments are checked in the same way by both engines.
		if d.Engine = plain; len(d.Arguments) >= 2 && strings.HasPrefix(d.Arguments[0], "'") {
			d.Arguments = d.Arguments[2:]
		}
	}
	const policyArgument = 4
	if d.Engine == "Distributed" && len(d.Arguments) > policyArgument && !slices.Contains(has.Policies, sqltext.Unquote(d.Arguments[policyArgument])) {
		d.Arguments = d.Arguments[:policyArgument]
	}
	return onLocalDisk(d, has)
}

// asView leaves out the schedule, which would run the query, and the inner table, which is rehearsed as a table.
func asView(d sqltext.Definition) sqltext.Definition {
	bare := sqltext.Definition{Kind: d.Kind, Columns: onlyColumns(d), Rest: d.Rest}
	if d.Schedule != "" {
		bare.Kind = view
	}
	// What comes before the query may name a DEFINER, and the server has none of the users that SQL has made.
	tokens := sqltext.Code(d.Rest)
	if at := slices.IndexFunc(tokens, func(t sqltext.Token) bool { return t.Is("AS") }); at >= 0 {
		bare.Rest = d.Rest[tokens[at].At:]
	}
	return bare
}

// onlyColumns leaves out indexes, projections and constraints. A server prints the name of each column in backquotes.
func onlyColumns(d sqltext.Definition) []string {
	if len(d.Columns) == 0 {
		// A parameterized view has no columns. Give it one, because ATTACH with none would look for a stored definition.
		return []string{"`unused` UInt8"}
	}
	return slices.DeleteFunc(slices.Clone(d.Columns), func(column string) bool { return !strings.HasPrefix(column, "`") })
}

// withoutSource gives the clauses of a dictionary a source that has no address and no login.
func withoutSource(clauses string) string {
	tokens, depth, start := sqltext.Code(clauses), 0, -1
	for i, token := range tokens {
		switch {
		case token.Is("("):
			if depth++; depth == 1 && i > 0 && tokens[i-1].Is("SOURCE") {
				start = token.End()
			}
		case token.Is(")"):
			if depth--; depth == 0 && start >= 0 {
				return clauses[:start] + "NULL()" + clauses[token.At:]
			}
		}
	}
	return clauses
}

// onLocalDisk moves a table that defines a disk of its own, or names storage that the server was started without.
func onLocalDisk(d sqltext.Definition, has catalog.Abilities) sqltext.Definition {
	lacks := func(setting string, known []string) bool {
		return d.Setting(setting) != "" && !slices.Contains(known, sqltext.Unquote(d.Setting(setting)))
	}
	if !lacks("disk", has.Disks) && !lacks("storage_policy", has.Policies) && d.Setting("table_disk") == "" {
		return d
	}
	d.Settings = slices.DeleteFunc(slices.Clone(d.Settings), func(setting string) bool {
		name, _, _ := strings.Cut(setting, " = ")
		return name == "disk" || name == "storage_policy" || name == "table_disk"
	})
	d.TTL = strings.Join(slices.DeleteFunc(sqltext.List(d.TTL), func(rule string) bool {
		return strings.Contains(rule, " TO VOLUME ") || strings.Contains(rule, " TO DISK ")
	}), ", ")
	return d
}
