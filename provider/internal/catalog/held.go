package catalog

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// Held is a table, a view or a dictionary of one host. With no Name it is a database, and with no Database a function.
type Held struct {
	Table
	UUID, Engine string
	// Path is its path in Keeper, Replica is this host's replica name, and Members are the replica names that Keeper lists. All are
	// empty unless it is replicated.
	Path, Replica string
	Members       []string
	IsReadOnly    bool
	// Recorded has the tables that Keeper has for a Replicated database.
	Recorded []string
	// HasRows says whether the table holds data. It is set only for engines that have no parts.
	HasRows bool
	// Fence is the expiry time of the constraint that stops inserts during a conversion, as the definition spells it. It is empty
	// if there is no such constraint.
	Fence string

	// The remaining fields are read only with Sight.IsClose.

	// EngineFull and Definition may hold a password.
	EngineFull, Definition string
	Comment                string
	// SpareName is the name that its copy has during a conversion.
	SpareName string
	// ChangedAt is the second in which its definition last changed.
	ChangedAt int64
	// Views are the materialized views that its inserts feed.
	Views    []Table
	Parts    []Part
	Detached []DetachedPart
	// Queue has the entries of its replication queue, except merges.
	Queue                          []string
	IsMutating, HasFailingMutation bool
	IsRefreshing                   bool
	// RefreshError is the code of the error that its last refresh has ended with, as in Code: 497.
	RefreshError string
}

// IsOrphan says whether Keeper has no record of this replica, which can therefore take no writes.
func (h *Held) IsOrphan() bool { return h.Path != "" && !slices.Contains(h.Members, h.Replica) }

// HasParts says whether its engine is of the MergeTree family.
func (h *Held) HasParts() bool { return strings.HasSuffix(h.Engine, "MergeTree") }

// IsPlain says whether it is a MergeTree table that is not replicated.
func (h *Held) IsPlain() bool { return h.HasParts() && !strings.HasPrefix(h.Engine, "Replicated") }

// IsView says whether it is a materialized view.
func (h *Held) IsView() bool { return h.Engine == "MaterializedView" }

// IsInner says whether it belongs to a view.
func (h *Held) IsInner() bool {
	return strings.HasPrefix(h.Name, ".inner") || strings.HasPrefix(h.Name, ".tmp")
}

// Inner is the name that a view's inner table has.
func (h *Held) Inner() Table { return Table{h.Database, ".inner_id." + h.UUID} }

// Active returns the parts that queries read.
func (h *Held) Active() []Part {
	return slices.DeleteFunc(slices.Clone(h.Parts), func(p Part) bool { return !p.IsActive })
}

// Rows is the number of rows in those parts.
func (h *Held) Rows() (rows int64) {
	for _, p := range h.Active() {
		rows += p.Rows
	}
	return rows
}

// Partitions lists the ids of the partitions that have rows, in order.
func (h *Held) Partitions() (ids []string) {
	for _, p := range h.Active() {
		ids = append(ids, p.Partition)
	}
	return slices.Compact(slices.Sorted(slices.Values(ids)))
}

// fencePattern finds the fence: the constraint that stops inserts during a conversion. Its group is the Unix time at which the fence
// expires, or 0 if it never does.
const fencePattern = `, CONSTRAINT pulumi_fence CHECK (?:toUnixTimestamp\(now\(\)\) > )?(\d+)`

// FencedUntil is the last second in which its fence refuses inserts, or 0 if it has none.
func (h *Held) FencedUntil() int64 {
	if h.Fence == "0" {
		return math.MaxInt64
	}
	until, _ := strconv.ParseInt(h.Fence, 10, 64) // it is digits, or empty
	return until
}

const (
	quotedText = `'(?:[^'\\]|\\.)*'`
	quotedName = "`(?:[^`\\\\]|\\\\.)*`"
	// Word matches a name as a server prints it.
	Word = `(?:` + quotedName + `|\w+)`
)

var (
	fence     = regexp.MustCompile(fencePattern)
	head      = regexp.MustCompile(`^CREATE [A-Z ]+? ` + Word + `\.` + Word + `(?: UUID '[^']*')?(?: TO INNER UUID '[^']*')?`)
	target    = regexp.MustCompile(`^[^(]*? TO (` + Word + `)\.(` + Word + `)`)
	appends   = regexp.MustCompile(`^ REFRESH [^(]*? APPEND\b`)
	viewQuery = regexp.MustCompile(`(?s)^(?:` + quotedText + `|` + quotedName + "|[^'`])*?" + `( (?:DEFINER = |SQL SECURITY |AS \(*(?:SELECT|WITH) ).*)$`)
	arguments = regexp.MustCompile(`^Replicated(\w*)\((` + quotedText + `), (` + quotedText + `)(?:, )?`)
	lastOfAll = regexp.MustCompile(`^` + quotedText)
)

// Body is its definition after its name and its UUIDs.
func (h *Held) Body() string { return h.Definition[len(head.FindString(h.Definition)):] }

// Columns returns the bracketed column list of a table's definition, without the fence, and the text that follows the engine clause.
func (h *Held) Columns() (columns, ending string) {
	columns, ending, _ = strings.Cut(h.Body(), ") ENGINE = "+h.EngineFull)
	return fence.ReplaceAllString(columns, "") + ")", ending
}

// Query is the end of a view's definition, from its definer on.
func (h *Held) Query() string {
	if match := viewQuery.FindStringSubmatch(h.Body()); match != nil {
		return match[1]
	}
	return ""
}

// Target is the table that a materialized view writes to.
func (h *Held) Target() Table {
	if match := target.FindStringSubmatch(h.Body()); match != nil {
		return Table{sqltext.Unquote(match[1]), sqltext.Unquote(match[2])}
	}
	return h.Inner()
}

// Refreshes says whether it is a refreshable view that appends to its target, or one that replaces its target.
// Both are false for anything else.
func (h *Held) Refreshes() (adds, replaces bool) {
	isScheduled := h.IsView() && strings.HasPrefix(h.Body(), " REFRESH ")
	adds = isScheduled && appends.MatchString(h.Body())
	return adds, isScheduled && !adds
}

// PlainEngine is EngineFull without replication.
func (h *Held) PlainEngine() string { return arguments.ReplaceAllString(h.EngineFull, "${1}(") }

var macro = regexp.MustCompile(`\{[^{}]+\}`)

// PlaceOn returns the path in Keeper and the replica name that it would have on a host with the given macros. Both are empty unless it is
// replicated in the default Keeper.
func (h *Held) PlaceOn(macros map[string]string) (path, replica string) {
	match := arguments.FindStringSubmatch(h.EngineFull)
	if match == nil || !strings.HasPrefix(match[2], "'/") {
		return "", ""
	}
	path, replica = sqltext.Unquote(match[2]), sqltext.Unquote(match[3])
	if h.Name == "" {
		// A Replicated database names its replicas shard|replica.
		replica += "|" + sqltext.Unquote(lastOfAll.FindString(h.EngineFull[len(match[0]):]))
	}
	known := map[string]string{"uuid": h.UUID, "database": h.Database, "table": h.Name}
	return Expand(path, known, macros), Expand(replica, known, macros)
}

// Expand fills in the macros of a path in Keeper, each from the first map that has it.
func Expand(text string, macros ...map[string]string) string {
	// Expand twice, because the value of a macro may contain another macro.
	for range 2 {
		text = macro.ReplaceAllStringFunc(text, func(name string) string {
			for _, known := range macros {
				if value, isKnown := known[strings.Trim(name, "{}")]; isKnown {
					return value
				}
			}
			return ""
		})
	}
	return strings.TrimRight(text, "/")
}

// PathLiteral is the first argument of a replicated engine, as SQL. It is empty for any other engine.
func PathLiteral(engineFull string) string {
	if match := arguments.FindStringSubmatch(engineFull); match != nil {
		return match[2]
	}
	return ""
}
