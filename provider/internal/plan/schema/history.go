package schema

import (
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// history is the record, arranged for one script to look things up.
type history struct {
	// isDone has the ID of every statement that has run.
	isDone map[string]bool
	// listed maps the ID of each statement that ran from the input statements to its Code, which a stored record
	// may lack. byCode is the reverse.
	listed map[string]string
	byCode map[string][]string
	// doubts has each statement whose outcome is unknown, under its ID and under its Code.
	doubts map[string][]Mark
	// files are those that have run in the script's database, in whole or in part.
	files []*ranFile
}

type ranFile struct {
	name, owner string
	marks       []Mark
	end         Mark
}

func (s *Script) historyOf(r *Record) *history {
	h := &history{isDone: map[string]bool{}, listed: map[string]string{}, byCode: map[string][]string{}, doubts: map[string][]Mark{}}
	files := map[[2]string]*ranFile{}
	for _, entry := range r.Entries {
		for _, mark := range entry.Unknown {
			h.doubts[mark.ID], h.doubts[mark.Code] = append(h.doubts[mark.ID], mark), append(h.doubts[mark.Code], mark)
		}
		for _, mark := range entry.Done {
			h.isDone[mark.ID] = true
			switch key := [2]string{mark.File, entry.Owner}; {
			case mark.File == "" && h.listed[mark.ID] == "":
				h.listed[mark.ID], h.byCode[mark.Code] = mark.Code, append(h.byCode[mark.Code], mark.ID)
			case mark.File != "" && entry.Database == s.Database:
				if files[key] == nil {
					files[key] = &ranFile{name: mark.File, owner: entry.Owner}
					h.files = append(h.files, files[key])
				}
				if files[key].marks = append(files[key].marks, mark); mark.IsEnd {
					files[key].end = mark
				}
			}
		}
	}
	return h
}

// match finds the marks of each of the script's files in the record, and returns them by file name. lastGone is the last file that this
// resource has run and that is no longer in the folder.
//
// A file matches a recorded file that has the same number, and also the same name, owner or statements. So a file or a resource can
// be renamed, a cluster can be restored into another stack, and two folders can share a database. A file of the same owner also
// matches if only its number has changed.
func (s *Script) match(h *history) (marks map[string][]Mark, lastGone string) {
	byNumber, byContent := map[string]unit{}, map[[2]string]unit{}
	endOf := func(u unit) Mark { return u.items[len(u.items)-1].Mark }
	for _, u := range s.units[1:] {
		number, title := spec.SplitFileName(u.name)
		byNumber[number] = u
		if content := [2]string{title, endOf(u).Code}; byContent[content].name == "" {
			byContent[content] = u
		}
	}
	marks = map[string][]Mark{}
	for _, file := range h.files {
		number, title := spec.SplitFileName(file.name)
		u, hasNumber := byNumber[number]
		isSame := hasNumber && (u.name == file.name || file.end.Index > 0 && file.end.Code == endOf(u).Code)
		if moved, isMoved := byContent[[2]string{title, file.end.Code}]; !isSame && isMoved && file.owner == s.Owner {
			u, isSame = moved, true
		}
		switch {
		case isSame, hasNumber && file.owner == s.Owner:
			marks[u.name] = append(marks[u.name], file.marks...)
		case file.owner == s.Owner && (lastGone == "" || spec.CompareFileNames(file.name, lastGone) > 0):
			lastGone = file.name
		}
	}
	return marks, lastGone
}

// doubtOf says whether an earlier try of a statement has an unknown outcome, and whether its text is still what it was then.
// done is how many statements of its file have run. A doubt about one of those has been settled.
func (h *history) doubtOf(item Item, done int) (isInDoubt, isUnchanged bool) {
	for _, key := range []string{item.ID, item.Code, item.bareID} {
		for _, doubt := range h.doubts[key] {
			isSettled := h.isDone[doubt.ID]
			if doubt.File != "" && item.File != "" {
				isSettled = doubt.Index < done || spec.CompareFileNames(doubt.File, item.File) != 0
			}
			isInDoubt, isUnchanged = isInDoubt || !isSettled, isUnchanged || !isSettled && doubt.ID == item.ID
		}
	}
	return isInDoubt, isUnchanged
}

// take checks whether a file's statement has already run as an entry of the input statements. It returns that entry's ID, or "".
// Each entry can be taken only once.
func (h *history) take(item Item) string {
	for _, id := range []string{item.ID, item.bareID} {
		if _, isListed := h.listed[id]; isListed {
			delete(h.listed, id)
			return id
		}
	}
	for len(h.byCode[item.Code]) > 0 {
		id := h.byCode[item.Code][0]
		h.byCode[item.Code] = h.byCode[item.Code][1:]
		if _, isListed := h.listed[id]; isListed {
			delete(h.listed, id)
			return id
		}
	}
	return ""
}
