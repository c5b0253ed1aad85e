package mend

import (
	"fmt"
	"strings"
	"time"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan/proof"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

const (
	// shortPatience is long enough for a server to reopen its session with Keeper.
	shortPatience = 30 * time.Second
	longPatience  = 3 * time.Minute
)

// Verb says what an action does to tables and rows.
type Verb int

// The verbs. Other is for an action that changes no table and no row.
const (
	Other Verb = iota
	// Mark writes State on the volume.
	Mark
	// Create creates Made. Note saves the definition of Table, so that it can be created again after a drop.
	// For a database, To is set if the definitions of its tables are saved too.
	Create
	Note
	// For Link and Move, Parts lists partition ids. Link replaces those partitions of To with the ones in Table.
	// Move takes them out of Table, and adds them to To.
	Link
	Move
	// Clear empties partitions of a copy that this run has made. Discard and Drop need a Proof.
	Clear
	Discard
	Drop
	Rename
	Exchange
	// Fence makes Table refuse inserts until the Unix time Until. With Until 0 it allows them again.
	Fence
	// Forget takes Made's Replica out of its Path in Keeper.
	Forget
	// Shift renames folders of detached parts. Parts has the old and the new path of each.
	Shift
	Attach
	// Close closes the host's client ports.
	Close
	// Restart deletes the host's pod.
	Restart
)

// Action is one change on one host. The fields from Verb on say what its statements do.
type Action struct {
	Host, Pod string
	// What describes the action for an error message, after the words "Could not".
	What       string
	Statements []live.Query
	// IsAttempt is set if the actions after it are worth running even if it fails.
	IsAttempt bool

	Verb      Verb
	Table, To catalog.Table
	Made      *catalog.Held
	Parts     []string
	State     catalog.VolumeState
	Until     int64
	Proof     proof.Proof

	// Memory.Tell records the outcome under these: key identifies the action, turn is its conversion, and linked has the partitions that it copies.
	key, turn string
	linked    []string
}

// LacksProof says whether it would remove rows with no proof that they are elsewhere. No such action may be run.
func (a Action) LacksProof() bool { return (a.Verb == Drop || a.Verb == Discard) && !a.Proof.IsGiven() }

func quoted(t catalog.Table) string {
	if t.Name == "" {
		return live.Identifier(t.Database)
	}
	return t.Quoted()
}

func shown(t catalog.Table) string { return strings.Trim(t.String(), ".") }

// run builds an action. Its statements run without the settings of the plugin's own queries, so that they mean what they would for the user who made the tables.
func (h *Host) run(verb Verb, what string, t catalog.Table, statements ...string) Action {
	a := Action{Host: h.Name, Pod: h.Pod, Verb: verb, Table: t, What: strings.TrimSpace(what + " " + shown(t))}
	a.key = h.Name + " " + a.What
	for _, text := range statements {
		a.Statements = append(a.Statements, live.Query{Text: text, Settings: h.Permits, IsUsers: true})
	}
	return a
}

func (h *Host) mark(state catalog.VolumeState) Action {
	a := h.run(Mark, "mark the volume as "+string(state), catalog.Table{})
	a.State, a.Statements = state, []live.Query{{
		Text: "INSERT INTO FUNCTION file('.pulumi/state.txt', 'RawBLOB', 'state String') SETTINGS engine_file_truncate_on_insert = 1 SELECT " + live.Literal(string(state)),
	}}
	return a
}

func (h *Host) create(made *held) Action {
	text := made.Definition
	if made.Name == "" {
		text = "CREATE DATABASE " + quoted(made.Table)
		if made.UUID != "" && (made.Engine == "Atomic" || made.Engine == "Replicated") {
			text += " UUID " + live.Literal(made.UUID)
		}
		text += " ENGINE = " + made.EngineFull
	}
	a := h.run(Create, "create", made.Table, text)
	a.Made = made
	return a
}

// hide adds a row policy so that only the plugin and the readers see the rows of a copy. The original's row policies do not apply to the copy.
// The reload is needed because the statement names an access directory. The server does not enforce such a policy until it reloads.
func (h *Host) hide(t catalog.Table, readers ...string) Action {
	return h.run(Other, "hide", t, fmt.Sprintf("CREATE ROW POLICY OR REPLACE pulumi_copy ON %s IN %s USING 0 AS RESTRICTIVE TO ALL EXCEPT %s",
		t.Quoted(), h.Directory, strings.Join(append(readers, spec.JobsUser), ", ")), "SYSTEM RELOAD USERS")
}

// open returns the actions that create one of the plugin's working databases on this host, unless it exists.
func (h *Host) open(database string) []Action {
	if h.database(database) != nil {
		return nil
	}
	made := &held{Table: catalog.Table{Database: database}, Engine: "Atomic", EngineFull: "Atomic"}
	var readers []string
	if database == spec.AsideDatabase && h.HasAdmin {
		readers = []string{spec.AdminUser}
	}
	create := h.create(made)
	// One plan may open it several times.
	create.Statements[0].Text = "CREATE DATABASE IF NOT EXISTS " + quoted(made.Table) + " ENGINE = Atomic"
	return []Action{h.hide(made.Table, readers...), create}
}

// note saves definitions in the notes table. The server copies them itself, so that a password in a definition never appears in a statement.
func (h *Host) note(t catalog.Table, withTables bool) Action {
	a := h.run(Note, "keep the definition of", t)
	insert := func(from, name, definition, condition string) live.Query {
		return live.Query{
			Text: fmt.Sprintf("INSERT INTO %s SELECT now64(6), {database:String}, %s, toString(uuid), engine, engine_full, %s FROM system.%s WHERE %s",
				catalog.NotesTable, name, definition, from, condition),
			Params: map[string]string{"database": t.Database, "name": t.Name}, Settings: catalog.InFull,
		}
	}
	a.Statements = []live.Query{{Text: "CREATE TABLE IF NOT EXISTS " + catalog.NotesTable.String() + " (at DateTime64(6), database String, name String, " +
		"uuid String, engine String, engineFull String, definition String) ENGINE = MergeTree ORDER BY () SETTINGS fsync_after_insert = 1, fsync_part_directory = 1"}}
	if t.Name == "" {
		a.Statements = append(a.Statements, insert("databases", "''", "''", "name = {database:String}"))
	}
	if withTables {
		a.To = t
	}
	if t.Name != "" || withTables {
		a.Statements = append(a.Statements, insert("tables", "name", "create_table_query", "database = {database:String} AND ({name:String} = '' OR name = {name:String})"))
	}
	return a
}

// onPartitions is an action with one statement for each partition.
func (h *Host) onPartitions(verb Verb, what string, t, to catalog.Table, partitions []string, before, after string) Action {
	var statements []string
	for _, id := range partitions {
		statements = append(statements, before+" PARTITION ID "+live.Literal(id)+after)
	}
	a := h.run(verb, what, t, statements...)
	a.To, a.Parts = to, partitions
	return a
}

// link copies partitions with REPLACE PARTITION. It is the only statement that keeps parts with identical content, and is also safe to run twice.
func (h *Host) link(from, to catalog.Table, partitions []string) Action {
	return h.onPartitions(Link, "copy the parts of", from, to, partitions, "ALTER TABLE "+quoted(to)+" REPLACE", " FROM "+quoted(from))
}

// move uses MOVE PARTITION, which a Replicated database does not pass on to other hosts. It would run REPLACE PARTITION on every shard.
func (h *Host) move(from, to catalog.Table, partitions []string) Action {
	a := h.onPartitions(Move, "move the parts of", from, to, partitions, "ALTER TABLE "+quoted(from)+" MOVE", " TO TABLE "+quoted(to))
	a.What = "move rows into " + shown(to)
	return a
}

func (h *Host) clear(verb Verb, t catalog.Table, partitions []string, given proof.Proof) Action {
	a := h.onPartitions(verb, "empty partitions of", t, catalog.Table{}, partitions, "ALTER TABLE "+quoted(t)+" DROP", "")
	a.Proof = given
	return a
}

func noun(t *held) string {
	switch {
	case t.Name == "":
		return "DATABASE"
	case t.Engine == "Dictionary":
		return "DICTIONARY"
	}
	return "TABLE"
}

func (h *Host) drop(t *held, given proof.Proof) Action {
	statements := []string{"DROP " + noun(t) + " IF EXISTS " + quoted(t.Table) + " SYNC"}
	if t.Name == "" && t.IsOrphan() {
		// Only as it loads a database does a server notice that Keeper has no record of it. Otherwise the drop fails halfway.
		statements = append([]string{"DETACH DATABASE " + quoted(t.Table) + " SYNC", "ATTACH DATABASE " + quoted(t.Table)}, statements...)
	}
	a := h.run(Drop, "drop", t.Table, statements...)
	a.Proof = given
	return a
}

func (h *Host) rename(from, to catalog.Table) Action {
	a := h.run(Rename, "rename", from, "RENAME TABLE "+quoted(from)+" TO "+quoted(to))
	a.To = to
	return a
}

// leastBatch is how many partitions one action handles. A large table gets larger batches, because every round reads all of its parts again.
const leastBatch = 200

func batch(partitions []string) []string {
	return partitions[:min(len(partitions), max(leastBatch, len(partitions)/10))]
}
