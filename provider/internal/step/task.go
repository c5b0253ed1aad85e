// Package step has the work that the plugin does itself. A task looks at the cluster, asks package plan what to do, does that, and looks again.
//
// Work that waits, changes something or must happen at a delete is a private resource, the Step, so that Pulumi orders and remembers it.
// A component runs what only reads by itself, in every update and preview.
package step

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
)

// Task is the arguments of one Step, as a struct that JSON can hold. It has the method Apply, Delete or both.
type Task any

// applier is a task that runs when its Step is created, and again when its arguments change. It may be killed anywhere, and run again.
type applier interface {
	Apply(ctx context.Context, r *Run) error
}

// deleter is a task that runs when its Step is deleted. That happens in a destroy, but also when a Step is replaced or no longer registered.
type deleter interface {
	Delete(ctx context.Context, r *Run) error
}

// tasks maps the name that a stack stores to its task. A destroy reads the arguments that the last update stored, so the name and the JSON
// of a deleter must never change.
var tasks = map[string]Task{
	"schema": Schema{}, "reach": Reach{}, "job": Job{}, "keeper-idle": KeeperIdle{}, "keeper": Keeper{}, "logins": Logins{}, "verify": Verify{}, "databases": Databases{},
	"health": Health{}, "held": Held{}, "in-use": InUse{}, "purge": Purge{}, "user-loaded": UserLoaded{}, "user-settled": UserSettled{}, "logout": Logout{},
	"rights": Rights{}, "logs": Logs{}, "keeper-login": KeeperLogin{}, "close-keeper": CloseKeeper{}, "admit-clients": AdmitClients{}, "join-keeper": JoinKeeper{},
	"mend": Mend{}, "retire": Retire{}, "move-users": MoveUsers{}, "run-now": RunNow{}, "restore": Restore{}, "restore-tables": RestoreTables{},
	"rehearse": Rehearse{}, "move-volumes": MoveVolumes{}, "move-keeper": MoveKeeper{}, "precheck": Precheck{}, "user-precheck": UserPrecheck{},
}

// NameOf is the name of a task in a stack.
func NameOf(task Task) string {
	for name, known := range tasks {
		if reflect.TypeOf(known) == reflect.TypeOf(task) {
			return name
		}
	}
	panic(fmt.Sprintf("%T is not among the tasks", task)) // every component is built in a test
}

// Decode is the task of a Step, from its name and its arguments as JSON has them.
func Decode(name string, arguments any) (Task, error) {
	known, isKnown := tasks[name]
	if !isKnown {
		return nil, fmt.Errorf("this release of the package does not know the step %q. Use the release that last updated this stack, or a later one", name)
	}
	task := reflect.New(reflect.TypeOf(known))
	err := json.Unmarshal([]byte(asJSON(arguments)), task.Interface())
	return task.Elem().Interface(), err
}

// Apply runs a task as its Step does in an update.
func Apply(ctx context.Context, task Task, r *Run) error {
	if a, applies := task.(applier); applies {
		return a.Apply(ctx, r)
	}
	return nil
}
