package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Mark stands for one statement in the record. It holds no SQL.
type Mark struct {
	// File is empty for an entry of the input statements. Index is the statement's position in its file, not counting USE and SET.
	File  string `json:"file,omitempty"`
	Index int    `json:"index,omitempty"`
	// ID is a digest of the text, and Code one that comments and white space do not change.
	ID   string `json:"id,omitempty"`
	Code string `json:"code,omitempty"`
	// IsEnd is set on the extra mark that follows a file's last statement. That mark's Code is a digest of all the file's statements.
	IsEnd bool `json:"isEnd,omitempty"`
	// From is set if a file's statement has already run as an entry of the input statements. It is that entry's ID.
	From string `json:"from,omitempty"`
	// Follow is kept only in a claim.
	Follow `json:"follow,omitzero"`
}

// Entry is one addition to the record, kept as JSON in the comment of a view.
//
// A view needs no disk, is in every backup, and is copied to a new host with the other definitions. No entry is ever changed or
// removed, so the record is the union of all hosts' entries, in any order. A host that is empty or out of date therefore cannot make
// the record forget a statement.
type Entry struct {
	Name     string `json:"-"`
	Database string `json:"database"`
	Owner    string `json:"owner"`
	Done     []Mark `json:"done,omitempty"`
	// Unknown has statements that may have had none, some or all of their effect.
	Unknown []Mark `json:"unknown,omitempty"`
	Claim   *Claim `json:"claim,omitempty"`
	// Closes names an entry whose claim this one has accounted for.
	Closes string `json:"closes,omitempty"`
}

// Claim lists statements that are about to be sent, in order. It is on every host before the first of them is.
type Claim struct {
	Marks   []Mark `json:"marks"`
	User    string `json:"user"`
	Session string `json:"session"`
	// Witness is the id of the query that made the claim. It is empty if the query log may leave a statement out.
	Witness string `json:"witness,omitempty"`
	At      int64  `json:"at"`
	// Mutations are the mutations that the claim's statement has been seen to start. They are recorded only in a claim of one statement.
	Mutations []catalog.Mutation `json:"mutations,omitempty"`
}

// EntryPrefix starts the name of an entry's view.
const EntryPrefix = "entry_"

// View is the entry as a host keeps it.
func (e Entry) View() catalog.View {
	e.Done = slices.Clone(e.Done)
	for i := range e.Done {
		e.Done[i].Follow = Follow{}
	}
	text, _ := json.Marshal(e) // only plain data
	return catalog.View{Name: e.Name, Comment: string(text)}
}

// CreateRecord makes the database of the record on one host.
const CreateRecord = "CREATE DATABASE IF NOT EXISTS " + spec.SchemaDatabase + " ENGINE = Atomic"

// Create adds a view to the record of one host.
func Create(view catalog.View) string {
	return "CREATE VIEW IF NOT EXISTS " + spec.SchemaDatabase + "." + live.Identifier(view.Name) + " AS (SELECT 1) COMMENT " + live.Literal(view.Comment)
}

// Record is what all hosts together know.
type Record struct {
	Entries []Entry
	// Lacking has the views that each host has yet to get.
	Lacking map[string][]catalog.View
}

// Gather takes the answers of all hosts, each of which must have been read.
func Gather(hosts []catalog.Answer[catalog.SchemaHost]) (*Record, error) {
	all := map[string]catalog.View{}
	for _, host := range hosts {
		for _, view := range host.Value.Views {
			if all[view.Name].Comment == "" {
				all[view.Name] = view
			}
		}
	}
	r := &Record{Lacking: map[string][]catalog.View{}}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		entry := Entry{Name: name}
		// Stored records also have a view for each statement, named after its ID.
		switch kind, id, _ := strings.Cut(name, "_"); kind + "_" {
		case "done_":
			entry.Done = []Mark{{ID: id}}
		case "started_":
			entry.Unknown = []Mark{{ID: id}}
		case EntryPrefix:
			if json.Unmarshal([]byte(all[name].Comment), &entry) != nil {
				return nil, fmt.Errorf("the comment of the view %s.%s has been changed, so it is not known which statements have run. Restore that view from a backup", spec.SchemaDatabase, name)
			}
		default:
			continue
		}
		r.Entries, names = append(r.Entries, entry), append(names, name)
	}
	for _, host := range hosts {
		has := map[string]bool{}
		for _, view := range host.Value.Views {
			has[view.Name] = true
		}
		for _, name := range names {
			if !has[name] {
				r.Lacking[host.Host] = append(r.Lacking[host.Host], all[name])
			}
		}
	}
	return r, nil
}

// Open lists the entries whose claims nobody has accounted for, as an update was cut off.
func (r *Record) Open() (open []Entry) {
	isClosed := map[string]bool{}
	for _, entry := range r.Entries {
		isClosed[entry.Closes] = true
	}
	for _, entry := range r.Entries {
		if entry.Claim != nil && !isClosed[entry.Name] {
			open = append(open, entry)
		}
	}
	return open
}
