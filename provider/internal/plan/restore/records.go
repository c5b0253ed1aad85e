package restore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// A restore records its progress as views in spec.OwnDatabase, on every host. Each name ends in Wanted.Source.
// Existing clusters have views with these names, so never change them.
const (
	begunRecord = "restoring_"
	// filledRecord marks a restore as complete. The view's comment has the warnings, one per line.
	filledRecord    = "restored_"
	takenOverRecord = "taken_over_"
)

// Begun holds what a restore decides once and records, before it changes anything.
type Begun struct {
	// BackupName is the backup that was chosen. A resumed restore keeps it, even if latest now means a newer one.
	BackupName string
	// Nonce makes the UUIDs differ from those of another cluster that restores the same backup, and so their paths in Keeper.
	Nonce string
	At    int64
}

// Host is one host, as it has answered.
type Host = catalog.Answer[*catalog.Restoring]

// Progress is how far the records say that a restore has got.
type Progress struct {
	// Begun is nil if the restore has not begun.
	Begun *Begun
	// IsFilled is set once a cluster has all but what waits for takeOver, and IsOver if there is nothing left to do.
	IsFilled, IsOver bool
	Notes            []string
	Refusal          string
}

// Progress reads the records of a restore. Every host must have answered.
func (w Wanted) Progress(hosts []Host) (p Progress) {
	isTakenOver := false
	for _, h := range hosts {
		if text, isThere := h.Value.Record(begunRecord + w.Source); isThere {
			p.Begun = &Begun{}
			_, _ = fmt.Sscan(text, &p.Begun.BackupName, &p.Begun.Nonce, &p.Begun.At) // any other text names no backup, which is refused
		}
		if !w.IsWhole() {
			continue
		}
		if text, isThere := h.Value.Record(filledRecord + w.Source); isThere && !isTakenOver {
			p.IsFilled, p.Notes = true, strings.FieldsFunc(text, isLineEnd)
		}
		if text, isThere := h.Value.Record(takenOverRecord + w.Source); isThere {
			isTakenOver, p.Notes = true, strings.FieldsFunc(text, isLineEnd)
		}
		if slices.ContainsFunc(slices.Collect(maps.Keys(h.Value.Tables)), func(t catalog.Table) bool {
			return t.Database == spec.OwnDatabase && strings.HasPrefix(t.Name, filledRecord) && t.Name != filledRecord+w.Source
		}) {
			p.Refusal = "restore: this cluster was filled by another restore, which runs only once. Remove restore, or use a new cluster"
		}
	}
	// A restore that has left no record of its beginning held nothing back.
	p.IsOver = p.IsFilled && (!w.TakesOver || isTakenOver || p.Begun == nil)
	return p
}

func isLineEnd(r rune) bool { return r == '\n' }

// record returns an action for each host that lacks a record.
func (b *Blueprint) record(hosts []Host, kind, text string) (actions []Action) {
	for _, h := range hosts {
		if _, isThere := h.Value.Record(kind + b.Source); !isThere {
			actions = append(actions, run(h, "record the restore", "CREATE DATABASE IF NOT EXISTS "+spec.OwnDatabase+" ENGINE = Atomic",
				"CREATE VIEW IF NOT EXISTS "+spec.OwnDatabase+"."+kind+b.Source+" AS (SELECT 1) COMMENT "+live.Literal(text)))
		}
	}
	return actions
}
