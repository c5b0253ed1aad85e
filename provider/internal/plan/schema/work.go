package schema

import (
	"fmt"
	"slices"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/plan"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// Work is what an update has to do.
type Work struct {
	// Known are marks to add to the record without running anything.
	Known []Mark
	// Pending are in order. Among them are the USE and SET that each needs, even if an earlier update has run those.
	Pending []Item
}

// Settle continues a sentence about a statement whose outcome is unknown.
const Settle = "so it is not run again. If it has done its work, put the comment /* " + doneComment + " */ in front of it. " +
	"If not, undo what it did, and correct it or put /* " + againComment + " */ in front of it"

type planner struct {
	*history
	Work
	session int
	// isMoving is set if no statement has yet been run from a file. The folder may then be replacing the input statements.
	isMoving bool
	doubted  []string
}

// Plan returns the work, or why none of it may be done. The record must have no open claim.
func (s *Script) Plan(r *Record) (Work, error) {
	p := &planner{history: s.historyOf(r), isMoving: true}
	marks, last := s.match(p.history)
	for name, ran := range marks {
		for _, mark := range ran {
			p.isMoving = p.isMoving && (mark.IsEnd || mark.From != "")
			delete(p.listed, mark.From)
		}
		if last == "" || spec.CompareFileNames(name, last) > 0 {
			last = name
		}
	}
	var files [][]Item
	for _, u := range s.units[1:] {
		if marks[u.name] == nil && last != "" && spec.CompareFileNames(u.name, last) < 0 {
			return Work{}, fmt.Errorf("directory: %s has not run, and comes before %s, which has. Give it a number after all others", u.name, last)
		}
		left, err := remainder(u, marks[u.name])
		if err != nil {
			return Work{}, err
		}
		files = append(files, left)
	}
	if err := p.adopt(files); err != nil {
		return Work{}, err
	}
	p.add(p.unlisted(s.units[0].items))
	for _, items := range files {
		p.add(items)
	}
	switch len(p.doubted) {
	case 0:
		return p.Work, nil
	case 1:
		return Work{}, fmt.Errorf("%s: was cut off or failed midway in an earlier update, %s", p.doubted[0], Settle)
	}
	return Work{}, fmt.Errorf("%s: an earlier update was cut off, and the server's query log does not say how far it got. Each of these may have run, %s",
		plan.Some(p.doubted), Settle)
}

// remainder returns what is left of a file once some of its statements have run. It keeps each USE and SET.
func remainder(file unit, ran []Mark) ([]Item, error) {
	tracked := slices.DeleteFunc(slices.Clone(file.items), Item.IsForSession)
	isDone := map[int]bool{}
	for _, mark := range ran {
		if isDone[mark.Index] = true; mark.Index >= len(tracked) || tracked[mark.Index].Code != mark.Code {
			what := "has run"
			if mark.File != file.name {
				what += " as " + mark.File
			}
			return nil, fmt.Errorf("directory: %s %s, and has been edited since. Undo that, and make the change in a new file. "+
				"If it is another ClickHouseSchema in this database that has run a file of that name, rename this one", file.name, what)
		}
	}
	return slices.DeleteFunc(slices.Clone(file.items), func(item Item) bool { return !item.IsForSession() && isDone[item.Index] }), nil
}

// unlisted returns the entries of the list that have not run.
func (p *planner) unlisted(items []Item) (left []Item) {
	for _, item := range items {
		if code, isListed := p.listed[item.ID]; item.IsForSession() || !p.isDone[item.ID] {
			left = append(left, item)
		} else if isListed && code == "" {
			// The record has this entry's ID but not its Code. Add the Code, so that the statement is still recognised if it moves
			// to a file with other indentation.
			p.Known = append(p.Known, item.Mark)
		}
	}
	return left
}

// adopt sets From on each statement in the files that has already run as an entry of the input statements. It fails unless those come
// before all other statements in the folder.
func (p *planner) adopt(files [][]Item) error {
	var gaps []*Item
	for _, items := range files {
		for i := 0; p.isMoving && i < len(items); i++ {
			item := &items[i]
			if !item.Runs() {
				continue
			}
			if !item.says(againComment) {
				item.From = p.take(*item)
			}
			if item.From == "" {
				gaps = append(gaps, item)
				continue
			}
			for _, gap := range gaps {
				if gap.From = gap.ID; !gap.says(doneComment) {
					return fmt.Errorf("%s has not run, but a later statement has, as an entry of statements (%s). If it is new, move it behind those. "+
						"If it has run with another text, put the comment /* %s */ in front of it. If the later one should run here too, put /* %s */ in front of that",
						gap.Place, item.Place, doneComment, againComment)
				}
			}
			gaps = nil
		}
	}
	return nil
}

// add sorts the remaining items of a file, or of the input statements, into pending, known and in doubt.
func (p *planner) add(items []Item) {
	var setup []Item
	start, done, isUnlogged, changesSession := len(p.Pending), -1, false, false
	for _, item := range items {
		if item.IsForSession() {
			setup, isUnlogged = append(setup, item), isUnlogged || item.MayBeUnlogged
			continue
		}
		if done < 0 {
			done = item.Index
		}
		isInDoubt, isUnchanged := false, false
		if item.Runs() && item.From == "" {
			isInDoubt, isUnchanged = p.doubtOf(item, done)
		}
		switch {
		case isUnchanged:
			p.doubted = append(p.doubted, item.Place)
		case item.IsEnd && len(p.Pending) > 0:
			p.Pending = append(p.Pending, item)
		case item.IsEnd, item.From != "", isInDoubt && item.says(doneComment):
			p.Known = append(p.Known, item.Mark)
		default:
			item.MayBeUnlogged, changesSession = item.MayBeUnlogged || isUnlogged, changesSession || setup != nil || item.Effect.IsTemporary
			p.Pending, setup = append(append(p.Pending, withLastUse(setup)...), item), nil
		}
	}
	for i := start; i < len(p.Pending); i++ {
		p.Pending[i].Session = p.session
	}
	if changesSession {
		p.session++
	}
}

// withLastUse drops every USE but the last, because the database of an earlier one may have been dropped since.
func withLastUse(setup []Item) (kept []Item) {
	hasUse := false
	for _, item := range slices.Backward(setup) {
		if !item.Effect.IsUse || !hasUse {
			kept, hasUse = append(kept, item), hasUse || item.Effect.IsUse
		}
	}
	slices.Reverse(kept)
	return kept
}

// mostClaimed is how many statements one claim covers. Writing a claim costs as much as a small statement, so they are batched. It is also
// the most statements that can be in doubt at once.
const mostClaimed = 25

// Batch returns the statements that one claim covers, starting with the first of pending.
// Only the query log can tell afterwards how far a batch has got, so without it each statement is claimed alone.
func Batch(pending []Item, logsQueries bool) (marks []Mark, isLogged bool) {
	if !logsQueries || pending[0].MayBeUnlogged {
		return []Mark{pending[0].Mark}, false
	}
	for _, item := range pending {
		if len(marks) == mostClaimed || item.Session != pending[0].Session || item.MayBeUnlogged {
			break
		}
		if item.Runs() {
			marks = append(marks, item.Mark)
		}
	}
	return marks, true
}
