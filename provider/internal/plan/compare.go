package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Comparison is how the replicas of one shard differ.
type Comparison struct {
	// Faults mean that a host lacks rows of a replicated table, or will.
	Faults []string
	// Warnings are about differences in objects that are not replicated.
	Warnings []string
}

// copies is one database, table or function, on each host that has it.
type copies struct {
	hosts   []string
	entries []catalog.Entry
}

// Compare takes the inventories of one shard, each of which must have been read. Its work grows with hosts times tables, and no faster.
// converts is the input replicateTables, on which the remedy for a plain table depends.
func Compare(converts bool, shard []catalog.Answer[catalog.Inventory]) (result Comparison) {
	c := comparer{converts: converts, views: map[[2]string]string{}}
	all := map[[3]string]*copies{}
	for _, answer := range shard {
		c.hosts = append(c.hosts, answer.Host)
		for _, table := range answer.Value.Absent {
			result.Faults = append(result.Faults, fmt.Sprintf("%s lacks %s, which Keeper has for its Replicated database. Its log says why.", answer.Host, table))
		}
		var aside []string
		for _, entry := range answer.Value.Entries {
			if entry.Database == spec.AsideDatabase && entry.Kind == catalog.TableEntry {
				aside = append(aside, entry.Name)
			}
			if spec.IsOwnDatabase(entry.Database) {
				continue
			}
			key := [3]string{entry.Kind, entry.Database, entry.Name}
			all[key] = cmp.Or(all[key], &copies{})
			all[key].hosts, all[key].entries = append(all[key].hosts, answer.Host), append(all[key].entries, entry)
			if entry.Engine == "MaterializedView" {
				c.views[[2]string{entry.Database, ".inner_id." + entry.UUID}] = entry.Name
			}
		}
		if aside != nil {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s has set rows aside that it could not prove to be elsewhere, in the tables %s of its database %s: "+
				"insert those that you miss into their tables, and then drop that database there.", answer.Host, Some(slices.Sorted(slices.Values(aside))), spec.AsideDatabase))
		}
	}
	for _, object := range all {
		if fault := c.fault(object); fault != "" {
			result.Faults = append(result.Faults, c.subject(object)+" "+fault)
		} else if difference := c.difference(object); difference != "" && len(shard) > 1 {
			result.Warnings = append(result.Warnings, c.subject(object)+" "+difference)
		}
	}
	slices.Sort(result.Faults)
	slices.Sort(result.Warnings)
	return result
}

type comparer struct {
	converts bool
	hosts    []string
	// views maps the database and the name of an inner table to the name of its view.
	views map[[2]string]string
}

// remake is the remedy for a missing or wrong table. It does not tell the user to drop a table, which may hold the only copy of some rows.
const remake = "create it there as SHOW CREATE prints it on another replica, with show_table_uuid_in_table_create_query_if_not_nil = 1."

func (c comparer) subject(object *copies) string {
	entry := object.entries[0]
	switch view := c.views[[2]string{entry.Database, entry.Name}]; {
	case entry.Kind == catalog.DatabaseEntry:
		return "The database " + entry.Database
	case entry.Kind == catalog.FunctionEntry:
		return "The function " + entry.Name
	case view != "":
		return "The view " + entry.Database + "." + view
	}
	return "The table " + entry.Database + "." + entry.Name
}

func (c comparer) lacking(object *copies) []string {
	return slices.DeleteFunc(slices.Clone(c.hosts), func(host string) bool { return slices.Contains(object.hosts, host) })
}

// where lists the hosts whose copy meets a condition.
func (object *copies) where(meets func(catalog.Entry) bool) (hosts []string) {
	for i, entry := range object.entries {
		if meets(entry) {
			hosts = append(hosts, object.hosts[i])
		}
	}
	return hosts
}

// hostInName finds the host's name in a replica name. The user chooses replica names, but any that uses the macro
// replica contains the host's name.
var hostInName = regexp.MustCompile(`(?:^|[^a-z0-9-])(chi-[a-z0-9-]*\d)`)

func (object *copies) isListed(host string) bool {
	return len(object.where(func(entry catalog.Entry) bool {
		return slices.ContainsFunc(entry.Members, func(member string) bool {
			match := hostInName.FindStringSubmatch(member)
			return match != nil && (match[1] == host || strings.HasPrefix(match[1], host+"-"))
		})
	})) > 0
}

func (c comparer) fault(object *copies) string {
	for _, host := range c.lacking(object) {
		if object.isListed(host) {
			return fmt.Sprintf("is missing on %s, though Keeper lists that replica. If it is detached there, attach it. "+
				"If not, run SYSTEM DROP REPLICA for it on another replica, and %s", host, remake)
		}
	}
	if len(object.where(func(entry catalog.Entry) bool { return entry.Path != object.entries[0].Path })) > 0 {
		var places []string
		for i, entry := range object.entries {
			place := "is at " + entry.Path
			if entry.Path == "" {
				place = "is not replicated"
			}
			places = append(places, place+" on "+object.hosts[i])
		}
		slices.Sort(places)
		return Some(places) + ", so they share no rows. On the host that has the wrong one, rename that and " + remake + " Then copy the rows into the new one."
	}
	if hosts := object.where(func(entry catalog.Entry) bool { return entry.IsReadOnly }); hosts != nil {
		return "is read-only on " + Some(hosts) + ". Check Keeper, and run pulumi up."
	}
	return ""
}

func (c comparer) difference(object *copies) string {
	first := object.entries[0]
	if strings.HasSuffix(first.Engine, "MergeTree") && first.Path == "" {
		remedy := "set replicateTables: true to convert it"
		if c.converts {
			remedy = "run pulumi up, which converts it unless a view refreshes it or its database is Ordinary"
		}
		return fmt.Sprintf("is a plain %s, so its rows stay on the host that takes them: %s, and have whatever makes it use Replicated%[1]s.", first.Engine, remedy)
	}
	if first.AddsOnASchedule && len(object.hosts) == 1 {
		return "adds rows on a schedule, and runs on " + object.hosts[0] + " alone, as each copy would add the same rows: make it in a Replicated database, where replicas take turns."
	}
	if hosts := object.where(func(entry catalog.Entry) bool {
		return entry.HasRows && (IsUnreplicated(entry.Engine) || entry.Engine == "Memory")
	}); hosts != nil {
		return fmt.Sprintf("has the engine %s, so its rows on %s are on no other host: copy them into a ReplicatedMergeTree table.", first.Engine, Some(hosts))
	}
	// An inner table is named after the UUID of its view, and that view is compared.
	if strings.HasPrefix(first.Name, ".inner") {
		return ""
	}
	if lacking := c.lacking(object); len(lacking) > 0 {
		return fmt.Sprintf("is missing on %s: create it there as %s has it, or drop it.", Some(lacking), object.hosts[0])
	}
	if object.where(func(entry catalog.Entry) bool { return entry.Definition != first.Definition }) != nil {
		return fmt.Sprintf("is not defined alike on %s: compare SHOW CREATE on each, and alter the one that is wrong.", Some(object.hosts))
	}
	return ""
}
