// Package rehearse plans how an empty server of a new version loads the definitions of a live cluster, and words what it finds.
package rehearse

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// Trial is one definition for the server to load.
type Trial struct {
	// Subject is what a message calls it.
	Subject   string
	Statement string
	// Release is the statement that frees the table's memory once it has loaded. It is empty for a definition that must stay loaded.
	Release string
}

// Script is a whole rehearsal. The trials of one field can run side by side, and the fields run in their order.
type Script struct {
	Databases, Functions, Dictionaries, Tables []Trial
	// Lacking has the definitions that need an engine or a table function which the server does not have. They fail without being tried.
	Lacking []Failure
	// Untried names what cannot be rehearsed.
	Untried []string
}

type writer struct {
	Script
	has catalog.Abilities
	// seen has each definition that an earlier host has too.
	seen map[[3]string]bool
	// variants counts the different definitions that the hosts have under one name.
	variants map[catalog.Table]int
	trials   int
}

// Write plans the rehearsal of each distinct definition of some hosts, on a server with those abilities.
func Write(hosts []catalog.Schema, has catalog.Abilities) Script {
	w := writer{has: has, seen: map[[3]string]bool{}, variants: map[catalog.Table]int{}}
	for _, host := range hosts {
		for _, database := range host.Databases {
			subject := "the database " + database.Name
			if w.isNew("database", database.Name, "") {
				// Every database is created as Atomic, because other engines may need Keeper or another server.
				w.Databases = append(w.Databases, Trial{Subject: subject, Statement: "CREATE DATABASE IF NOT EXISTS " + live.Identifier(database.Name) + " ENGINE = Atomic"})
			}
			if w.isNew("database", database.Name, database.Engine) {
				w.require(subject, "database engine", database.Engine, has.DatabaseEngines)
			}
		}
		for _, function := range host.Functions {
			if w.isNew("function", function.Name, "") {
				w.Functions = append(w.Functions, Trial{Subject: "the function " + function.Name, Statement: function.Text})
			}
		}
		owners := map[string]catalog.Table{}
		for _, table := range host.Tables {
			owners[".inner_id."+table.UUID] = table.Table
		}
		for _, table := range host.Tables {
			subject := table.String()
			if view, isInner := owners[table.Name]; isInner {
				subject = "the inner table of " + view.String()
			}
			if w.isNew("text", subject, table.Text) {
				w.add(subject, table)
			}
		}
	}
	return w.Script
}

func (w *writer) isNew(kind, name, text string) bool {
	key := [3]string{kind, name, text}
	wasSeen := w.seen[key]
	w.seen[key] = true
	return !wasSeen
}

func (w *writer) require(subject, kind, name string, known []string) bool {
	isKnown := slices.ContainsFunc(known, func(each string) bool { return strings.EqualFold(each, name) })
	if !isKnown {
		w.Lacking = append(w.Lacking, Failure{Trial{Subject: subject}, &live.ServerError{Message: "it has no " + kind + " " + name}})
	}
	return isKnown
}

func (w *writer) add(subject string, table catalog.Defined) {
	d, err := sqltext.ParseDefinition(table.Text)
	switch {
	case err != nil, table.HidesKey() && strings.Contains(strings.Join(d.Columns, " "), "'[HIDDEN]'"):
		w.Untried = append(w.Untried, subject)
		return
	case d.Kind == "TABLE" && d.Engine == "":
		function, _, _ := strings.Cut(strings.TrimPrefix(d.Rest, "AS "), "(")
		if !w.require(subject, "table function", sqltext.Unquote(function), w.has.TableFunctions) {
			return
		}
	case d.Kind == "TABLE":
		if !w.require(subject, "table engine", d.Engine, w.has.TableEngines) {
			return
		}
	case d.Kind != dictionary && d.Kind != view && d.Kind != materializedView:
		// A live view or a window view starts work of its own, so it is enough that the server knows the kind.
		w.require(subject, "table engine", table.Engine, w.has.TableEngines)
		return
	}
	// Check for a duplicate again, because replicas may differ only in what standIn removes, such as their path in Keeper.
	if d = standIn(d, w.has); !w.isNew(d.Kind, subject, d.Body()) {
		return
	}
	name := table.Table
	w.trials++
	if w.variants[table.Table]++; w.variants[table.Table] > 1 {
		name.Name = fmt.Sprint("pulumi_variant_", w.trials)
	}
	trial := Trial{Subject: subject}
	if d.Kind == dictionary {
		// A server checks a dictionary in the same way when it starts and when it creates one.
		trial.Statement = "CREATE DICTIONARY " + name.Quoted() + " " + d.Body()
		w.Dictionaries = append(w.Dictionaries, trial)
		return
	}
	// Use ATTACH, as a starting server does. CREATE would refuse much that still loads, such as an
	// experimental type or a deprecated syntax.
	trial.Statement = fmt.Sprintf("ATTACH %s %s UUID '%08x-0000-4000-8000-000000000000' ", d.Kind, name.Quoted(), w.trials)
	if d.Kind == materializedView {
		trial.Statement += "TO " + catalog.Table{Database: name.Database, Name: "pulumi_no_target"}.Quoted() + " "
	}
	if trial.Statement += d.Body(); hasParts(d) && !table.IsNeeded {
		trial.Release = "DETACH TABLE " + name.Quoted()
	}
	w.Tables = append(w.Tables, trial)
}
