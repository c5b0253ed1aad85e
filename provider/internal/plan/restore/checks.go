package restore

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// claim is a place in Keeper that the restore would put a replica at.
type claim struct{ what, path string }

// Paths lists the nodes whose children Check needs.
func (b *Blueprint) Paths(hosts []Host) (paths []string) {
	for _, c := range b.claims(hosts) {
		if strings.HasPrefix(c.path, "/") {
			paths = append(paths, c.path+"/replicas")
		}
	}
	return paths
}

// claims lists the Keeper paths that the restore would use. It leaves out paths with {uuid}, as no other table can have those.
func (b *Blueprint) claims(hosts []Host) (claims []claim) {
	byName := hostsByName(hosts)
	for _, d := range b.databases {
		if d.Engine == "Replicated" && !slices.ContainsFunc(hosts, func(h Host) bool { return h.Value.Tables[catalog.Table{Database: d.name}] != nil }) {
			claims = append(claims, claim{d.name, b.pathOf(d)})
		}
	}
	for _, o := range b.objects {
		for _, p := range o.pieces {
			if path := strings.TrimPrefix(argument(p.Definition, 0), "default:"); hasPath(p.Definition) && !strings.Contains(path, "{uuid}") {
				claims = append(claims, claim{o.final.String(), catalog.Expand(path, byName[p.host].Value.Macros)})
			}
		}
	}
	return claims
}

// Check says why the restore may not begin, or is empty. nodes has the children of Paths.
func (b *Blueprint) Check(hosts []Host, nodes map[string][]string) string {
	check := b.checkBeside
	if b.IsWhole() {
		check = b.checkEmpty
	}
	own := map[string]bool{}
	for _, h := range hosts {
		if refusal := check(h); refusal != "" {
			return refusal
		}
		for _, t := range h.Value.Tables {
			own[t.Path+"/replicas/"+t.Replica] = true
		}
	}
	for _, c := range b.claims(hosts) {
		replicas := nodes[c.path+"/replicas"]
		if !strings.HasPrefix(c.path, "/") {
			// SQL cannot look into an auxiliary Keeper, so a path there counts as taken.
			replicas = []string{"*"}
		}
		for _, replica := range replicas {
			if path := c.path + "/replicas/" + replica; !own[path] {
				return fmt.Sprintf("%s: %s would join the replica %s in Keeper, which is not this cluster's, and write into it. "+
					"Use a cluster with a Keeper or a keeper.external.root of its own, or leave that database out", b.Input(""), c.what, path)
			}
		}
	}
	return ""
}

func (b *Blueprint) checkBeside(h Host) string {
	if found := h.Value.Tables[catalog.Table{Database: b.Into}]; b.Into != "" && found != nil && found.UUID != b.intoUUID() {
		return fmt.Sprintf("into: %s has a database %s, which this resource has not made. Give into another name", h.Host, b.Into)
	}
	for _, o := range b.objects {
		if h.Value.Tables[o.final] != nil {
			return b.nameIsTaken(o, h.Host)
		}
	}
	return ""
}

func (b *Blueprint) nameIsTaken(o *object, host string) string {
	if b.IsWhole() {
		return fmt.Sprintf("restore: %s has a table %s that is not from the backup. Rename or drop it, and run pulumi up", host, o.final)
	}
	return fmt.Sprintf("tables: %s has a table %s, and a restore changes no table that exists. Set into to a new database, rename that table, or take it off the list", host, o.final)
}

func (b *Blueprint) intoUUID() string { return uuid(b.Owner, b.Into) }

func (b *Blueprint) checkEmpty(h Host) string {
	var filled []string
	for name, t := range h.Value.Tables {
		if t.MayHaveRows && !slices.Contains(spec.NotUserDatabases, name.Database) && !isCopy(name) && !strings.HasPrefix(name.Name, ".") {
			filled = append(filled, name.String())
		}
	}
	if filled != nil {
		return fmt.Sprintf("restore: this cluster holds data, and only an empty one is filled: %s has rows in %s. Remove restore, use a new cluster, or bring tables back with a ClickHouseRestore",
			h.Host, plan.Some(slices.Sorted(slices.Values(filled))))
	}
	for _, d := range b.databases {
		if found := h.Value.Tables[catalog.Table{Database: d.name}]; found != nil && d.Engine == "Replicated" && found.Engine != d.Engine {
			return fmt.Sprintf("restore: on %s the database %s is not Replicated, as that of the backup is. Run DROP DATABASE %[2]s SYNC on each host, or leave it out of restore.databases", h.Host, d.name)
		}
	}
	for _, o := range b.objects {
		if found := h.Value.Tables[o.final]; found != nil && holdsRows(o.model) && found.Rows == nil {
			return b.nameIsTaken(o, h.Host)
		}
	}
	if absent := absentEntities(b.sourceOf(h.Host).Access, h.Value.Entities); absent != nil {
		return fmt.Sprintf("restore: a user, role or policy in backup %s refers to %s, which this cluster lacks. Declare that in its inputs", b.Backup.Name, plan.Some(absent))
	}
	return ""
}

// sourceOf is the host of the backup whose functions and users a host gets.
func (b *Blueprint) sourceOf(host string) *catalog.BackedUpHost {
	at := slices.Index(b.Hosts(), host)
	shard := b.shards[at/b.Replicas]
	return shard[at%b.Replicas%len(shard)]
}

var entityLine = regexp.MustCompile(`^([0-9a-f-]{36})\t([A-Z_ ]+)\t(.*)$`)

// absentEntities lists the users, roles and other access entities that the backup refers to, and that neither it nor the cluster has.
// ClickHouse's own error would name only an id. Each file has a line with the id, type and name of each entity in it.
// After the line DEPENDENCIES, it has such a line for each entity that those refer to.
func absentEntities(files, present []string) (absent []string) {
	held, needed := map[string]bool{}, map[string][]string{}
	for _, text := range files {
		section := ""
		for line := range strings.SplitSeq(text, "\n") {
			switch match := entityLine.FindStringSubmatch(line); {
			case line == "DEPENDENCIES", line == "DEPENDENTS":
				section = line
			case match != nil && section == "":
				held[match[1]] = true
			case match != nil && section == "DEPENDENCIES":
				needed[match[1]] = match[2:]
			}
		}
	}
	for _, id := range slices.Collect(maps.Keys(needed)) {
		kind, name := needed[id][0], sqltext.Unquote("'"+needed[id][1]+"'")
		if !held[id] && !slices.Contains(present, kind+" "+name) {
			absent = append(absent, "the "+strings.ToLower(kind)+" "+name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(absent)))
}
