// Package schema decides which statements of a ClickHouseSchema have yet to run, from its inputs and from the record that the hosts keep.
package schema

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// Source is the SQL of a ClickHouseSchema. It has files or statements.
type Source struct {
	Files      []spec.SchemaFile `json:"files,omitempty"`
	Statements []string          `json:"statements,omitempty"`
}

// Script is a Source, split into statements.
type Script struct {
	Database string
	// Owner tells this resource's files from those of another that runs in the same database.
	Owner string
	units []unit
}

// unit is what runs in one session: a file, or the whole list, which has no name.
type unit struct {
	name  string
	items []Item
}

// Item is one statement, or the end of a file.
type Item struct {
	sqltext.Statement
	Mark
	Effect sqltext.Effect
	// Place names it in a message, starting with the input.
	Place string
	// Entry is its index in the list.
	Entry int
	// Session numbers the sessions of one run. Consecutive files share a session until one of them changes its
	// state, for example with USE or SET.
	Session int
	// MayBeUnlogged is set if it, or a SET before it, may keep it out of the query log.
	MayBeUnlogged bool

	// bareID is the ID that it would have with no comments around it.
	bareID string
}

var changesLogging = regexp.MustCompile(`(?i)log_quer|\bprofile\s*=`)

// Read splits a Source that has passed the rules of the inputs.
func Read(source Source, database, owner string) *Script {
	s := &Script{Database: database, Owner: owner}
	list, current := unit{}, database
	for i, entry := range source.Statements {
		// An entry that is only a comment has nothing to run.
		if found, _ := sqltext.Split(entry); len(found) > 0 {
			found[0].Text = entry
			item := s.item(found[0], fmt.Sprintf("statements[%d]", i), &current)
			item.Entry = i
			list.items = append(list.items, item)
		}
	}
	s.units = append(s.units, list)
	for _, file := range source.Files {
		found, _ := sqltext.Migration(file.Text)
		u, count, current := unit{name: file.Name}, 0, database
		var codes []string
		for _, statement := range found {
			item := s.item(statement, fmt.Sprintf("directory: %s, line %d", file.Name, statement.Line), &current)
			item.File, item.Index, codes = file.Name, count, append(codes, item.Code)
			if u.items = append(u.items, item); !item.IsForSession() {
				count++
			}
		}
		end := Mark{File: file.Name, Index: count, Code: s.digest(strings.Join(codes, " ")), IsEnd: true}
		u.items = append(u.items, Item{Mark: end, Place: "directory: " + file.Name})
		s.units = append(s.units, u)
	}
	return s
}

// item makes the Item for a statement. current is the session's database, which item updates at a USE.
func (s *Script) item(statement sqltext.Statement, place string, current *string) Item {
	var code strings.Builder
	for _, token := range sqltext.Code(statement.SQL) {
		code.WriteString(token.Text + " ")
	}
	effect := sqltext.EffectOf(statement.SQL)
	follow := Follow{HasSteps: effect.HasSteps, AddsRows: effect.AddsRows, MayMutate: effect.MayMutate, Merges: effect.Merges}
	if effect.IsUse {
		*current = effect.Database
	} else if effect.Table != "" {
		follow.Table = &catalog.Table{Database: cmp.Or(effect.Database, *current), Name: effect.Table}
	}
	return Item{
		Statement: statement, Effect: effect, Place: place, MayBeUnlogged: changesLogging.MatchString(statement.SQL),
		Mark:   Mark{ID: s.digest(spec.Statement(statement.Text)), Code: s.digest(code.String() + statement.Rows), Follow: follow},
		bareID: s.digest(statement.SQL + statement.Rows),
	}
}

// Clusters keep these digests in their record, so neither this function nor what it is given may change.
func (s *Script) digest(text string) string {
	sum := sha256.Sum256([]byte(s.Database + "\n" + text))
	return hex.EncodeToString(sum[:16])
}

// IsForSession says whether it is a USE or a SET.
func (i Item) IsForSession() bool { return i.Effect.IsForSession() }

// Runs says whether it is a statement that the record keeps track of.
func (i Item) Runs() bool { return !i.IsEnd && !i.IsForSession() }

// The user puts one of these comments in front of a statement, to say whether it has run when the record cannot tell.
const (
	doneComment  = "pulumi:done"
	againComment = "pulumi:again"
)

func (i Item) says(comment string) bool {
	for token := range sqltext.Tokens(i.Text) {
		if token.Kind == sqltext.Comment && strings.Contains(token.Text, comment) {
			return true
		}
	}
	return false
}
