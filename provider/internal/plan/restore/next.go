package restore

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Action is some statements on one host.
type Action struct {
	Host string
	// What describes the action for an error message, after the words "Could not".
	What       string
	Statements []live.Query
	// loads names the tables that it fills.
	loads []string
}

func (a Action) key() string { return a.Host + " " + a.What }

func run(h Host, what string, statements ...string) Action {
	a := Action{Host: h.Host, What: what}
	for _, text := range statements {
		a.Statements = append(a.Statements, live.Query{Text: text, Settings: h.Value.Permits, IsUsers: true, IsLong: true})
	}
	return a
}

// Plan is what to do now. The zero value says that the restore is complete.
type Plan struct {
	Actions  []Action
	WaitsFor *plan.Obstacle
}

// Memory holds what one run has learnt and cannot read back from the cluster.
type Memory struct {
	// Run is in the id of each of its RESTOREs.
	Run            string
	count, retries int
	// failed has the actions that have failed since any last succeeded. They may need a table that comes later.
	failed map[string]error
	done   map[string]bool
}

const mostRetries = 10

// NewMemory starts a run.
func NewMemory(run string) *Memory {
	return &Memory{Run: run, failed: map[string]error{}, done: map[string]bool{}}
}

// Tell takes the outcome of each action of a plan.
func (m *Memory) Tell(actions []Action, errs []error) {
	if slices.Contains(errs, nil) {
		clear(m.failed)
	}
	for i, a := range actions {
		if errs[i] != nil {
			m.failed[a.key()] = errs[i]
			continue
		}
		for _, key := range append(a.loads, a.key()) {
			m.done[key] = true
		}
	}
}

func hostsByName(hosts []Host) map[string]Host {
	byName := map[string]Host{}
	for _, h := range hosts {
		byName[h.Host] = h
	}
	return byName
}

// Unready returns what keeps any plan from being made, or nil.
func Unready(hosts []Host, m *Memory) *plan.Obstacle {
	for _, h := range hosts {
		if h.Err != nil {
			o := plan.Unanswered(h.Host, h.Err, true)
			return &o
		}
		for id, text := range h.Value.Failures {
			if strings.HasPrefix(id, catalog.RestoreTag+m.Run) {
				return &plan.Obstacle{What: "The restore has failed on " + h.Host, Err: live.ParseError(text), IsFinal: true, Remedy: "Once that is fixed, run pulumi up."}
			}
		}
	}
	for _, h := range hosts {
		if h.Value.IsBusy {
			return &plan.Obstacle{What: h.Host + " is restoring", Remedy: "It goes on in the server. Raise timeout, and run pulumi up."}
		}
	}
	return nil
}

// round holds the working state while one plan is computed.
type round struct {
	*Blueprint
	*Memory
	hosts  []Host
	byName map[string]Host
	// isFilled is set if the restore is complete, except for the objects that were held back until takeOver.
	isFilled bool
	// due has the actions by stage. Only those of the first stage that has any are run.
	due     [stages][]Action
	waits   [stages]string
	refusal string
	// loads has the pieces that RESTORE fills, by host.
	loads map[string][]*piece
}

// The stages. Views come before the tables get their names, so that no row can reach a table and miss its views.
const (
	preparing = iota
	creating
	clearing
	loading
	attaching
	naming
	releasing
	starting
	stages
)

// Next plans the next round. Call it only if Unready returns nil, and, unless the restore has begun, Check returns no refusal.
func (b *Blueprint) Next(hosts []Host, m *Memory) Plan {
	progress := b.Progress(hosts)
	r := &round{Blueprint: b, Memory: m, hosts: hosts, byName: hostsByName(hosts), isFilled: progress.IsFilled, loads: map[string][]*piece{}}
	if progress.Begun == nil && b.IsWhole() {
		r.due[preparing] = r.dropEmpty()
	}
	for _, prepare := range []func() []Action{r.dropLeftovers, r.recordBeginning, r.restoreAccess, r.hide, r.createDatabases} {
		if r.due[preparing] == nil {
			r.due[preparing] = prepare()
		}
	}
	if r.due[preparing] != nil {
		return r.choose(preparing + 1)
	}
	for _, o := range b.objects {
		r.plan(o)
	}
	if r.refusal != "" {
		return Plan{WaitsFor: &plan.Obstacle{What: r.refusal, IsFinal: true}}
	}
	r.planLoads()
	r.due[releasing] = append(r.due[releasing], r.unhide()...)
	if p := r.choose(stages); p.WaitsFor != nil || !b.IsWhole() {
		return p
	}
	text := strings.Join(b.Warnings(hosts), "\n")
	if r.due[preparing] = b.record(hosts, filledRecord, text); b.TakesOver {
		r.due[preparing] = append(r.due[preparing], b.record(hosts, takenOverRecord, text)...)
	}
	return r.choose(preparing + 1)
}

// choose returns the first stage that has something to do or to wait for.
func (r *round) choose(end int) Plan {
	var failure *plan.Obstacle
	for stage := range end {
		var actions []Action
		for _, a := range r.due[stage] {
			if err := r.failed[a.key()]; err == nil {
				actions = append(actions, a)
			} else if failure == nil {
				failure = &plan.Obstacle{What: "Could not " + a.What + " on " + a.Host, Err: err, Remedy: "Once that is fixed, run pulumi up."}
			}
		}
		switch {
		case actions != nil && (stage != starting || failure == nil):
			return Plan{actions, &plan.Obstacle{What: "The next step is to " + actions[0].What + " on " + actions[0].Host, IsUnderWay: true}}
		case r.waits[stage] != "" && failure == nil:
			return Plan{WaitsFor: &plan.Obstacle{What: r.waits[stage], Remedy: "Raise timeout, and run pulumi up."}}
		}
	}
	if failure != nil {
		// They are tried a few more times, as Keeper or a host may be back by then.
		clear(r.failed)
		r.retries++
		failure.IsFinal = r.retries > mostRetries
	}
	return Plan{WaitsFor: failure}
}

// Warnings adds to Notes what is held back or hidden.
func (b *Blueprint) Warnings(hosts []Host) []string {
	var held []string
	for _, d := range b.databases {
		if d.isOutside && !b.TakesOver {
			held = append(held, d.name)
		}
	}
	for _, o := range b.objects {
		if o.isActive && !b.TakesOver {
			held = append(held, o.source.String())
		}
	}
	warnings := slices.Clone(b.Notes)
	if held != nil {
		warnings = append(warnings, "The restore has held back "+plan.Some(held)+", as they consume, run on a schedule or reach outside the cluster. "+
			"Once this cluster replaces the one that was backed up, set restore.takeOver: true.")
	}
	if b.Into != "" && slices.ContainsFunc(hosts, func(h Host) bool { return isHidden(h, catalog.Table{Database: b.Into}) }) {
		warnings = append(warnings, fmt.Sprintf("Only admin sees the rows in %s, as the originals have row policies. To show them to all who may read it, run on each host: DROP ROW POLICY %s ON %s",
			b.Into, hidingPolicy, catalog.Table{Database: b.Into}.Quoted()))
	}
	for i, warning := range warnings {
		warnings[i] = strings.ReplaceAll(warning, "\n", " ")
	}
	return warnings
}

func (r *round) recordBeginning() []Action {
	return r.record(r.hosts, begunRecord, fmt.Sprintln(r.BackupName, r.Nonce, r.At))
}

// dropEmpty makes room where an application has made its tables already. Check has just seen that they have no rows.
func (r *round) dropEmpty() (actions []Action) {
	for _, h := range r.hosts {
		for _, o := range r.objects {
			if h.Value.Tables[o.final] != nil && holdsRows(o.model) {
				actions = append(actions, run(h, "drop the empty table "+o.final.String(), "DROP TABLE IF EXISTS "+o.final.Quoted()+" SYNC"))
			}
		}
	}
	return actions
}

// dropLeftovers drops the working tables that this resource made for earlier inputs. That is safe, as they hold only rows from a backup.
func (r *round) dropLeftovers() (actions []Action) {
	isOurs := map[catalog.Table]bool{}
	for _, o := range r.objects {
		isOurs[r.working(o)] = true
	}
	for _, h := range r.hosts {
		for name := range h.Value.Tables {
			if strings.HasPrefix(name.Name, r.workingPrefix()) && !isOurs[name] {
				actions = append(actions, run(h, "drop the leftover "+name.String(), "DROP TABLE IF EXISTS "+name.Quoted()+" SYNC"))
			}
		}
	}
	return actions
}

// restoreAccess restores users and functions, one host at a time. Hosts that keep users in Keeper would otherwise create the same user at once.
// It runs before the tables, which may use a function and must never be without their row policies. A restored policy takes effect only after a reload.
func (r *round) restoreAccess() (actions []Action) {
	if !r.IsWhole() || r.isFilled {
		return nil
	}
	for _, h := range r.hosts {
		var tables []string
		from := r.sourceOf(h.Host)
		for _, name := range []string{"functions", "users", "roles", "row_policies", "quotas", "settings_profiles"} {
			if from.Tables[catalog.Table{Database: "system", Name: name}] != nil {
				tables = append(tables, "TABLE system."+name)
			}
		}
		if a := run(h, "restore the users and functions", r.restoring(tables, from)); tables != nil && !r.done[a.key()] {
			return []Action{a}
		}
		if a := run(h, "reload the users", "SYSTEM RELOAD USERS"); !r.done[a.key()] {
			actions = append(actions, a)
		}
	}
	return actions
}

// restoring returns a RESTORE statement to which the caller can append settings.
// It names the base backup explicitly, because the address stored in the backup is the one that the source cluster used.
func (r *round) restoring(tables []string, from *catalog.BackedUpHost) string {
	text := fmt.Sprintf("RESTORE %s FROM S3(%s) SETTINGS shard_num_in_backup = %d, replica_num_in_backup = %d", strings.Join(tables, ", "), r.Shelf.Address(r.BackupName), from.Shard, from.Replica)
	if r.Backup.Base != r.BackupName {
		text += ", base_backup = S3(" + r.Shelf.Address(r.Backup.Base) + ")"
	}
	return text
}

func (b *Blueprint) pathOf(d *database) string { return b.DatabasesPath + url.PathEscape(d.name) }

func (r *round) createDatabases() (actions []Action) {
	for _, d := range r.databases {
		head, definition := "CREATE DATABASE IF NOT EXISTS "+live.Identifier(d.name)+" ", d.Definition
		if d.Engine == "Replicated" {
			// If a host already has this database, use its Keeper path. A database at another path would not replicate with it.
			path := live.Literal(r.pathOf(d))
			for _, h := range r.hosts {
				if found := h.Value.Tables[catalog.Table{Database: d.name}]; found != nil {
					path = cmp.Or(catalog.PathLiteral(found.EngineFull), path)
				}
			}
			definition = definition.With("collection_name", live.Literal(spec.ClusterCollection))
			definition.Arguments = []string{path, "'{shard}'", "'{replica}'"}
		} else if r.Into != "" {
			head += "UUID " + live.Literal(r.intoUUID()) + " "
		}
		for _, h := range r.hosts {
			if h.Value.Tables[catalog.Table{Database: d.name}] != nil || d.isOutside && !r.TakesOver {
				continue
			}
			create := run(h, "create the database "+d.name, head+definition.Body())
			if d.isOutside {
				r.due[starting] = append(r.due[starting], create)
			} else if !r.isFilled {
				actions = append(actions, create)
			}
		}
	}
	return actions
}

const hidingPolicy = "pulumi_copy"

func isHidden(h Host, name catalog.Table) bool {
	return slices.ContainsFunc(h.Value.Policies, func(p catalog.Policy) bool { return p.Table == name && p.ShortName == hidingPolicy })
}

// hide adds a row policy that hides a restored copy whose original has row policies. Those apply by table name, so they do not protect the copy.
func (r *round) hide() (actions []Action) {
	for _, h := range r.hosts {
		limited, copies := map[catalog.Table]bool{}, map[catalog.Table]bool{}
		for _, p := range h.Value.Policies {
			limited[p.Table] = true
		}
		for _, o := range r.objects {
			switch {
			case !holdsRows(o.model) || r.isFilled || !limited[o.source] && !limited[catalog.Table{Database: o.source.Database}]:
			case r.Into != "":
				copies[catalog.Table{Database: r.Into}] = true
			case r.storeOf(h, o) == nil && r.working(o) != o.final:
				copies[r.working(o)] = true
			}
		}
		readers := spec.JobsUser
		if slices.Contains(h.Value.Entities, "USER "+spec.AdminUser) {
			readers += ", " + spec.AdminUser
		}
		for name := range maps.Keys(copies) {
			if !isHidden(h, name) {
				actions = append(actions, run(h, "hide "+name.String(), fmt.Sprintf("CREATE ROW POLICY OR REPLACE %s ON %s IN %s USING 0 AS RESTRICTIVE TO ALL EXCEPT %s",
					hidingPolicy, name.Quoted(), h.Value.Directory, readers), "SYSTEM RELOAD USERS"))
			}
		}
	}
	return actions
}

// unhide drops the policy of each working name that is no longer in use.
func (r *round) unhide() (actions []Action) {
	if slices.ContainsFunc(r.due[:releasing], func(due []Action) bool { return due != nil }) {
		return nil
	}
	for _, h := range r.hosts {
		for _, p := range h.Value.Policies {
			if p.ShortName == hidingPolicy && strings.HasPrefix(p.Name, r.workingPrefix()) && h.Value.Tables[p.Table] == nil {
				actions = append(actions, run(h, "drop the row policy of "+p.String(), "DROP ROW POLICY IF EXISTS "+hidingPolicy+" ON "+p.Quoted()))
			}
		}
	}
	return actions
}
