package plan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Database is one entry of the input databases.
type Database struct {
	Name   string `json:"name"`
	Engine string `json:"engine"`
}

// Databases creates each database on each host that lacks it. ON CLUSTER would need a Keeper, and would not say which host failed.
// A Replicated database goes under root in Keeper, unless a host has it elsewhere.
func Databases(wanted []Database, root string, answers []catalog.Answer[[]catalog.Database]) (p Plan) {
	paths := map[string]string{}
	for _, answer := range answers {
		if answer.Err != nil {
			o := Unanswered(answer.Host, answer.Err, true)
			o.Patience = routePatience
			return wait(o)
		}
		for _, found := range answer.Value {
			// One that was restored or made by hand may be elsewhere in Keeper, and a second at our own path would share nothing with it.
			paths[found.Name] = cmp.Or(paths[found.Name], found.Path)
		}
	}
	for _, answer := range answers {
		for i, database := range wanted {
			create := CreateDatabase{Host: answer.Host, Input: fmt.Sprintf("databases[%d]", i), Name: database.Name}
			if database.Engine == string(spec.ReplicatedEngine) {
				create.Path = cmp.Or(paths[database.Name], root+database.Name)
			}
			at := slices.IndexFunc(answer.Value, func(found catalog.Database) bool { return found.Name == database.Name })
			if at < 0 {
				p.Actions = append(p.Actions, create)
			} else if engine := answer.Value[at].Engine; engine != database.Engine {
				return refuse("%s.engine: on %s this database is %s, and an engine cannot change. Set it back, or use a new database", create.Input, answer.Host, engine)
			}
		}
	}
	if len(p.Actions) > 0 {
		p.WaitsFor = &Obstacle{What: "Creating the databases"}
	}
	return p
}
