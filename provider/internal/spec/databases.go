package spec

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// DefaultDatabase is the database that every server has.
const DefaultDatabase = "default"

// Database is a database that every host has.
type Database struct {
	Name   string          `pulumi:"name"`
	Engine *DatabaseEngine `pulumi:"engine,optional"`
}

// Annotate declares descriptions and defaults.
func (d *Database) Annotate(a infer.Annotator) {
	a.Describe(d, "A database that is created on every host, and never dropped.")
	a.Describe(&d.Name, "The database's name: letters, digits, underscores and dashes.")
	a.Describe(&d.Engine, "The database engine. With several hosts you must set it. It cannot change later.")
	a.SetDefault(&d.Engine, AtomicEngine)
}

// DatabaseEngine says how DDL reaches the other hosts.
type DatabaseEngine string

// The engines.
const (
	AtomicEngine     DatabaseEngine = "Atomic"
	ReplicatedEngine DatabaseEngine = "Replicated"
)

// Values lists the enum for the schema.
func (DatabaseEngine) Values() []infer.EnumValue[DatabaseEngine] {
	return []infer.EnumValue[DatabaseEngine]{
		{Name: "Atomic", Value: AtomicEngine, Description: "A DDL statement runs on one host, unless it says `ON CLUSTER`."},
		{Name: "Replicated", Value: ReplicatedEngine, Description: "DDL statements are replicated to every host. It needs a Keeper."},
	}
}

// HasReplicatedDatabase reports whether databases lists one with the engine Replicated.
func (c *Cluster) HasReplicatedDatabase() bool {
	return slices.ContainsFunc(c.Databases, func(d Database) bool { return *d.Engine == ReplicatedEngine })
}

var oldestSecureReplicated = Series{24, 6}

func checkDatabaseName(check *rule.Check, path rule.Path, name string) {
	if !databaseName.MatchString(name) {
		check.On(path).Refuse("%q is not a database's name. Use letters, digits, underscores and dashes.", name)
	}
}

func (c *Cluster) checkDatabases(check *rule.Check) {
	first := map[string]rule.Path{}
	for i, d := range c.Databases {
		path := rule.Path("databases").Index(i)
		name, engine := path.Key("name"), path.Key("engine")
		checkDatabaseName(check, name, d.Name)
		switch {
		case slices.Contains(NotUserDatabases, d.Name) || strings.HasPrefix(d.Name, OwnPrefix):
			check.On(name).Refuse("%q belongs to ClickHouse or to this package. Use another name.", d.Name)
		case first[d.Name] != "":
			check.On(name, first[d.Name]).Refuse("%q is listed twice. Keep one of them.", d.Name)
		case c.Hosts() > 1 && !check.Given.Has(engine):
			check.On(engine, "shards", "replicas").Refuse("is required with several hosts. In Replicated, DDL reaches every host by itself. " +
				"In Atomic, it needs ON CLUSTER and the CLUSTER grant, or a table is made on one host only.")
		case *d.Engine == ReplicatedEngine && d.Name == DefaultDatabase:
			check.On(engine, name).Refuse("every server makes default itself, as Atomic. Use another name.")
		case *d.Engine == ReplicatedEngine && !c.HasKeeper():
			check.On(engine, KeeperInputs...).Refuse("Replicated needs a Keeper, and this cluster has none. Set keeper.enabled: true.")
		case *d.Engine == ReplicatedEngine && c.RequiresTLS() && c.Version.Series().Before(oldestSecureReplicated):
			check.On(engine, "tls.required", "version").Refuse("before %s, the hosts of a Replicated database cannot use TLS, which tls.required leaves as the only way. "+
				"Use a later version.", rule.Public(oldestSecureReplicated.String()))
		}
		first[d.Name] = name
	}
}
