package spec

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/beevik/etree"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// EnginesRole holds the rights to table engines for everyone who may create tables. The cluster decides which engines those are,
// so a user from another stack needs no update when that changes.
const EnginesRole = OwnPrefix + "engines"

// From this version on, a table engine is something that a user can be granted.
var oldestEngineGrants = Series{24, 4}

// HasEngineGrants reports whether the version knows GRANT TABLE ENGINE. An older server would not load a user who has one.
func (v Version) HasEngineGrants() bool { return !v.Series().Before(oldestEngineGrants) }

// GrantsEngines reports whether a user needs a right to each table engine. That is so with any several hosts,
// so that a change of allowUnreplicatedTables restarts nothing.
func (c *Cluster) GrantsEngines() bool { return c.Hosts() > 1 && c.Version.HasEngineGrants() }

// WithholdsUnreplicatedEngines reports whether nobody may make a table that lives on one replica.
func (c *Cluster) WithholdsUnreplicatedEngines() bool {
	return c.Replicas > 1 && c.GrantsEngines() && !c.AllowUnreplicatedTables
}

// EngineInputs are those that GrantsEngines and WithholdsUnreplicatedEngines read.
var EngineInputs = []rule.Path{"shards", "replicas", "version", "allowUnreplicatedTables"}

func mergeTrees(prefix string) (engines []string) {
	for _, kind := range []string{"", "Aggregating", "Coalescing", "Collapsing", "Graphite", "Replacing", "Summing", "VersionedCollapsing"} {
		engines = append(engines, prefix+kind+"MergeTree")
	}
	return engines
}

// A server takes a grant of an engine that it does not have, so these lists serve every version. The engine of a database needs the same kind of right.
var (
	// commonEngines give the same answer on every replica, and reach nothing outside the cluster.
	// Memory does not, but a temporary table needs the same right as a lasting one.
	commonEngines = append(mergeTrees("Replicated"), strings.Fields(`Alias Buffer Dictionary Distributed FuzzJSON FuzzQuery GenerateRandom KeeperMap
		LiveView Loop MaterializedView Memory Merge Null View WindowView
		Atomic Lazy Ordinary Replicated`)...)
	// UnreplicatedEngines keep their rows on the host that takes them.
	UnreplicatedEngines = append(mergeTrees(""), strings.Fields(`EmbeddedRocksDB Join Log Set StripeLog TimeSeries TinyLog`)...)
	// outsideEngines reach outside the cluster. The key is the source whose right they go with, and is empty for those that have none.
	// ClickHouse itself adds the one engine that is named after each source.
	outsideEngines = map[string][]string{
		"AZURE":    {"AzureQueue", "DeltaLakeAzure", "IcebergAzure"},
		"FILE":     {"DeltaLakeLocal", "FileLog", "Filesystem", "IcebergLocal"},
		"HDFS":     {"IcebergHDFS"},
		"MYSQL":    {"MaterializeMySQL", "MaterializedMySQL"},
		"POSTGRES": {"MaterializedPostgreSQL"},
		"S3":       {"COSN", "DeltaLake", "DeltaLakeS3", "GCS", "Hudi", "Iceberg", "IcebergS3", "OSS", "S3Queue"},
		// Before 24.12 the queues were no sources.
		"KAFKA": {"Kafka"}, "NATS": {"NATS"}, "RABBITMQ": {"RabbitMQ"},
		"": {"ArrowFlight", "Backup", "DataLakeCatalog", "Executable", "ExecutablePool", "ExternalDistributed", "YTsaurus"},
	}
)

// RoleEngines are those that EnginesRole gives.
func (c *Cluster) RoleEngines() []string {
	switch {
	case !c.GrantsEngines():
		return nil
	case c.WithholdsUnreplicatedEngines():
		return commonEngines
	}
	return slices.Concat(commonEngines, UnreplicatedEngines)
}

// OnEngines is the middle of a GRANT or a REVOKE of some engines.
func OnEngines(engines []string) string {
	return "TABLE ENGINE ON `" + strings.Join(engines, "`, TABLE ENGINE ON `") + "`"
}

// EngineRights is what a list of grants means for table engines.
type EngineRights struct {
	// CreatesTables is set if one of them may allow that.
	CreatesTables bool
	// HasAll is set if one of them gives every engine, as GRANT ALL ON *.* does.
	HasAll bool
	// Engines follow from them beside those of EnginesRole. The value says whether the right may be passed on.
	Engines map[string]bool
}

var (
	grantForm   = regexp.MustCompile(`(?is)^\s*(GRANT|REVOKE)\s+(GRANT\s+OPTION\s+FOR\s+)?(.*)$`)
	grantOption = regexp.MustCompile(`(?i)\sWITH\s+GRANT\s+OPTION\b`)
	// A statement has one or more of these, with commas between them.
	grantElement = regexp.MustCompile("(?is)(.+?)\\s+ON\\s+((?:`[^`]*`|\"[^\"]*\"|[^\\s,`\"])+)\\s*,?")
	columnList   = regexp.MustCompile(`\([^)]*\)`)
	sqlComment   = regexp.MustCompile(`(?s)(^|\s)--[^\n]*|\s/\*.*?\*/`)
)

// EngineRightsOf reads grants in order, as a server applies them.
func EngineRightsOf(grants []string) EngineRights {
	r := EngineRights{Engines: map[string]bool{}}
	for _, grant := range grants {
		statement := grantForm.FindStringSubmatch(sqlComment.ReplaceAllString(grant, " "))
		if statement == nil {
			continue
		}
		isGrant, isOnlyOption := strings.EqualFold(statement[1], "GRANT"), statement[2] != ""
		for _, element := range grantElement.FindAllStringSubmatch(columnList.ReplaceAllString(statement[3], " "), -1) {
			var privileges []string
			for privilege := range strings.SplitSeq(strings.ReplaceAll(strings.ToUpper(element[1]), "_", " "), ",") {
				privileges = append(privileges, strings.Join(strings.Fields(privilege), " "))
			}
			engines, isAll := enginesOf(privileges, unquoted(element[2]), isGrant)
			r.HasAll = r.HasAll || isGrant && isAll
			r.CreatesTables = r.CreatesTables || isGrant && slices.ContainsFunc(privileges, createsTables.MatchString)
			for _, engine := range engines {
				switch _, has := r.Engines[engine]; {
				case isGrant:
					r.Engines[engine] = r.Engines[engine] || grantOption.MatchString(grant)
				case isOnlyOption && has:
					r.Engines[engine] = false
				default:
					delete(r.Engines, engine)
				}
			}
		}
	}
	return r
}

var createsTables = regexp.MustCompile(`^(ALL( PRIVILEGES)?|CREATE( (.* )?(TABLE|VIEW|DICTIONARY))?)$`)

// enginesOf lists the engines that some privileges on one target are about.
func enginesOf(privileges []string, target string, isGrant bool) (engines []string, isAll bool) {
	has := func(privilege string) bool { return slices.Contains(privileges, privilege) }
	isEverywhere := target == "*.*" || target == "*"
	isAll = target == "*.*" && (has("ALL") || has("ALL PRIVILEGES")) || isEverywhere && has("TABLE ENGINE")
	if has("TABLE ENGINE") && !isAll {
		engines = append(engines, target)
	}
	// From 25.7 a source is read and written by two rights, and its engines do both.
	isSource := has("READ") && has("WRITE") || !isGrant && (has("READ") || has("WRITE"))
	for source, own := range outsideEngines {
		isNamed := isEverywhere && (has(source) || has("SOURCES") || isSource) || isSource && strings.EqualFold(target, source)
		if isAll || source != "" && isNamed {
			engines = append(engines, own...)
		}
	}
	return engines, isAll
}

// Statements come after the grants that they were read from. They put a list of engines in the place of all engines,
// as a list of those to withhold would miss one that a later version adds.
func (r EngineRights) Statements(v Version) (statements []string) {
	if r.CreatesTables {
		statements = append(statements, "GRANT "+EnginesRole)
	}
	if !v.HasEngineGrants() {
		return statements
	}
	if r.HasAll {
		statements = append(statements, "REVOKE TABLE ENGINE ON *")
	}
	for _, option := range []string{"", " WITH GRANT OPTION"} {
		engines := slices.DeleteFunc(slices.Sorted(maps.Keys(r.Engines)), func(engine string) bool { return r.Engines[engine] != (option != "") })
		if len(engines) > 0 {
			statements = append(statements, "GRANT "+OnEngines(engines)+option)
		}
	}
	return statements
}

// LackingEngines are those that took no right without GrantsEngines, and that no declared user or role has. It is nil if none of them creates tables.
func (c *Cluster) LackingEngines() []string {
	lacking, createsTables := []string{"Executable", "ExecutablePool"}, false
	if c.Version.Series().Before(Series{24, 12}) {
		lacking = append(lacking, "Kafka", "NATS", "RabbitMQ")
	}
	see := func(grants []string) {
		rights := EngineRightsOf(grants)
		createsTables = createsTables || rights.CreatesTables
		lacking = slices.DeleteFunc(lacking, func(engine string) bool { _, has := rights.Engines[engine]; return has })
	}
	for _, user := range c.Users {
		see(user.Grants)
	}
	for _, role := range c.Roles {
		see(role.Grants)
	}
	if !createsTables || !c.GrantsEngines() {
		return nil
	}
	return lacking
}

func (c *Cluster) checkEngines(check *rule.Check) {
	if c.Replicas > 1 && !c.Version.HasEngineGrants() && !c.AllowUnreplicatedTables {
		check.On("version", "replicas", "allowUnreplicatedTables").Refuse("%q cannot keep users from making tables that live on one replica. "+
			"Use %s or later, or add allowUnreplicatedTables: true.", c.Version, rule.Public(oldestEngineGrants.String()))
	}
	if c.GrantsEngines() {
		checkEnginesInFiles(check, "files", c.Files)
		_, overridden := c.overriddenConfiguration()
		checkEnginesInFiles(check, overriddenFiles, overridden)
	}
}

// checkEnginesInFiles refuses a user or a role in XML that may create tables, and would have no engine to create them with.
func checkEnginesInFiles(check *rule.Check, input rule.Path, files map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		document := etree.NewDocument()
		if !strings.HasPrefix(name, UsersFolder) || document.ReadFromString(files[name]) != nil {
			continue
		}
		for _, element := range document.FindElements("/*/*/*/grants") {
			var grants, roles []string
			for _, query := range element.ChildElements() {
				grants, roles = append(grants, query.Text()), append(roles, grantedRoles(strings.TrimSpace(query.Text()))...)
			}
			if rights := EngineRightsOf(grants); rights.CreatesTables && !rights.HasAll && !slices.Contains(roles, EnginesRole) {
				check.On(input.Key(name), "version").Refuse("%s may create tables, but with several hosts that also takes a right to each engine. "+
					"Add <query>GRANT %s</query> to its grants.", element.Parent().Tag, rule.Public(EnginesRole))
			}
		}
	}
}
