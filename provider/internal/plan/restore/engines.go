package restore

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

const (
	timeSeries = "TimeSeries"
	keeperMap  = "KeeperMap"
	view       = "MATERIALIZED VIEW"
)

var (
	ownDatabaseEngines = []string{"Atomic", "Ordinary", "Replicated", "Memory", "Lazy"}
	// keepers are the engines outside the MergeTree family that store rows. They have nothing to do with Keeper.
	keepers = []string{"Log", "TinyLog", "StripeLog", "Memory", "Join", "Set", "File", "EmbeddedRocksDB", keeperMap, timeSeries}
	// passive engines and table functions reach nothing outside the cluster. One that is not listed is taken to do so.
	passive = []string{"Null", "Merge", "Buffer", "Dictionary", "GenerateRandom", "FuzzJSON", "FuzzQuery", "Loop", "Alias",
		"numbers", "numbers_mt", "zeros", "zeros_mt", "generateRandom", "generateSeries", "generate_series", "view", "values", "merge", "null", "dictionary", "format"}
	// The operator defines these for every installation.
	ownClusters = []string{"{cluster}", "all-sharded", "all-replicated", "all-clusters"}

	copyName = regexp.MustCompile(`^pulumi_(convert_[0-9A-F]{32}|restore_[0-9a-f_]+)$`)
)

func isCopy(name catalog.Table) bool { return copyName.MatchString(name.Name) }

func hasParts(d sqltext.Definition) bool { return strings.HasSuffix(d.Engine, "MergeTree") }

func isReplicated(d sqltext.Definition) bool {
	return hasParts(d) && strings.HasPrefix(d.Engine, "Replicated")
}

// holdsRows is also true for a materialized view with an inner table.
func holdsRows(d sqltext.Definition) bool { return hasParts(d) || slices.Contains(keepers, d.Engine) }

func appends(d sqltext.Definition) bool { return strings.HasSuffix(d.Schedule, " APPEND") }

// hasOwnDisk says whether a table defines a disk in some bucket, which its source may still write to.
func hasOwnDisk(d sqltext.Definition) bool {
	return strings.HasPrefix(d.Setting("disk"), "disk(") && strings.Contains(d.Setting("disk"), "endpoint")
}

func argument(d sqltext.Definition, index int) string {
	if index >= len(d.Arguments) {
		return ""
	}
	return sqltext.Unquote(d.Arguments[index])
}

func (b *Blueprint) reachesOutside(d sqltext.Definition) bool {
	switch {
	case d.Engine == "Distributed":
		cluster := argument(d, 0)
		isDatabase := slices.ContainsFunc(b.databases, func(each *database) bool { return each.name == cluster && each.Engine == "Replicated" })
		return cluster != b.Cluster && !slices.Contains(ownClusters, cluster) && !isDatabase
	case d.Engine != "":
		return hasOwnDisk(d) || !holdsRows(d) && !slices.Contains(passive, d.Engine)
	case d.Kind == "TABLE":
		function, _, _ := strings.Cut(strings.TrimPrefix(d.Rest, "AS "), "(")
		return !slices.Contains(passive, sqltext.Unquote(function))
	}
	return false
}

// markActive marks the objects that must not run in a copy of a cluster, and every object that passes rows on to one of them.
func (b *Blueprint) markActive(isOutsideDatabase map[string]bool) {
	feeders := map[catalog.Table][]*object{}
	var found []*object
	for _, o := range b.objects {
		var target catalog.Table
		if o.model.Target != nil {
			target = catalog.Table{Database: o.model.Target[0], Name: o.model.Target[1]}
		} else if o.model.Engine == "Buffer" {
			target = catalog.Table{Database: argument(o.model, 0), Name: argument(o.model, 1)}
		}
		feeders[target] = append(feeders[target], o)
		if o.isActive = o.model.Schedule != "" || b.reachesOutside(o.model) || isOutsideDatabase[target.Database]; o.isActive {
			found = append(found, o)
		}
	}
	for ; len(found) > 0; found = found[1:] {
		for _, feeder := range feeders[found[0].source] {
			if !feeder.isActive {
				feeder.isActive, found = true, append(found, feeder)
			}
		}
	}
}

// adapt changes a definition so that the new table shares nothing with its source.
func (b *Blueprint) adapt(o *object, d sqltext.Definition, converts bool) sqltext.Definition {
	// 24.8 adds these two columns itself, and then refuses its own definition for having them twice.
	if d.Engine == timeSeries {
		d.Columns = slices.DeleteFunc(slices.Clone(d.Columns), func(column string) bool {
			return column == "`min_time` Nullable(DateTime64(3))" || column == "`max_time` Nullable(DateTime64(3))"
		})
	}
	// A backup that was taken during a conversion can hold its fence.
	d.Columns = slices.DeleteFunc(slices.Clone(d.Columns), func(column string) bool { return strings.HasPrefix(column, "CONSTRAINT pulumi_fence ") })
	d.Arguments = slices.Clone(d.Arguments)
	switch path := argument(d, 0); {
	case converts && !isReplicated(d):
		d.Engine, d.Arguments = "Replicated"+d.Engine, append([]string{"'/clickhouse/tables/{uuid}/{shard}'", "'{replica}'"}, d.Arguments...)
	case hasPath(d):
		// The server would fill these two in from the working name.
		path = strings.NewReplacer("{database}", o.source.Database, "{table}", o.source.Name).Replace(path)
		if keeper, rest, isAuxiliary := strings.Cut(path, ":/"); !b.IsWhole() && !strings.Contains(path, "{uuid}") {
			// The original may still have that path, also for some minutes after it is dropped.
			if path = "/clickhouse/restored/{uuid}/" + strings.TrimLeft(path, "/"); isAuxiliary {
				path = keeper + ":/clickhouse/restored/{uuid}/" + rest
			}
		}
		if d.Arguments[0] = live.Literal(path); !strings.Contains(d.Arguments[1], "{") {
			d.Arguments[1] = "'{replica}'"
		}
	case d.Engine == keeperMap && path != "":
		d.Arguments[0] = live.Literal(strings.TrimRight(path, "/") + "_" + b.storeUUID(o)[:8])
	case d.Engine == "File" && len(d.Arguments) > 1, d.Engine == "EmbeddedRocksDB" && len(d.Arguments) > 1:
		// The second argument names a file or a folder, which another table may use.
		d.Arguments = d.Arguments[:1]
		b.note("%s has its rows in its own folder now, and no longer at the path that its engine named.", o.final)
	}
	if !b.IsWhole() {
		d = b.withoutTTL(o, asTable(d))
	}
	return d
}

func hasPath(d sqltext.Definition) bool {
	return isReplicated(d) && len(d.Arguments) >= 2 && strings.HasPrefix(d.Arguments[0], "'") && strings.HasPrefix(d.Arguments[1], "'")
}

// asTable turns a view into its inner table.
func asTable(d sqltext.Definition) sqltext.Definition {
	if d.Kind == view {
		d.Kind, d.Schedule, d.Rest = "TABLE", "", ""
	}
	return d
}

// withoutTTL removes a table's TTL, so that it does not delete the restored rows.
// A table that is restored under its own name keeps its TTL, unless some of its data has already expired.
func (b *Blueprint) withoutTTL(o *object, d sqltext.Definition) sqltext.Definition {
	hasExpired := slices.ContainsFunc(b.Backup.Hosts, func(h *catalog.BackedUpHost) bool {
		t := h.Tables[o.source]
		return t != nil && t.ExpiresAt != 0 && t.ExpiresAt <= b.At
	})
	bare, commands := d.WithoutTTL()
	switch {
	case b.Into != "":
		return bare
	case !hasExpired || commands == nil:
		return d
	}
	b.note("%s is back with no TTL, as that would have deleted restored data at once. To bring it back, run on the whole cluster: ALTER TABLE %s %s",
		o.final, o.final.Quoted(), strings.Join(commands, ", "))
	return bare
}
