package sqltext

import (
	"regexp"
	"strings"
)

var (
	// These are the marks of goose, sql-migrate and dbmate. Those tools find them by the line, even inside a string.
	toolMark = regexp.MustCompile(`(?i)^\s*--\s*(?:\+(?:goose|migrate)\b\s*|migrate:\s*)(\w*)\s*(\w*)`)
	// This also finds a Down mark that is not alone on its line, or is in another kind of comment.
	strayDownMark = regexp.MustCompile(`(?i)^[\s/*#-]*(\+\s*(goose|migrate)\s*|migrate\s*:\s*)down\b`)
	// Other tools, and people, start the part that undoes a migration with one of these.
	otherDownMark = regexp.MustCompile(`(?i)^--[\s-]*((down|rollback|undo)( migration)?|create above / drop below|//\s*@undo|[+@]down|!downs)[\s:-]*$`)
)

// Migration returns the statements of a migration file's Up part. In a file with no marks, that is all of it. Lines must end in \n.
func Migration(text string) (statements []Statement, _ *Problem) {
	parts, problem := upParts(text)
	if problem != nil {
		return nil, problem
	}
	for _, part := range parts {
		found, problem := Split(part.text)
		for i := 0; problem == nil && i < len(found); i++ {
			problem = checkAmbiguity(found[i], part.substitutes)
			found[i].Rows = strings.TrimRight(found[i].Rows, "; \t\n")
			found[i].Line += part.linesBefore
		}
		if problem == nil {
			problem = checkComments(part.text, found, part.linesBefore)
		}
		if problem != nil {
			problem.Line += part.linesBefore
			return nil, problem
		}
		statements = append(statements, found...)
	}
	return statements, nil
}

// HasDownMark says whether a text has the comment with which goose or dbmate starts a Down part.
func HasDownMark(text string) bool {
	for token := range Tokens(text) {
		if token.Kind == Comment && strayDownMark.MatchString(token.Text) {
			return true
		}
	}
	return false
}

// part is the text between two marks.
type part struct {
	text        string
	linesBefore int
	// substitutes is set where goose would fill in environment variables.
	substitutes bool
}

func upParts(text string) (parts []part, _ *Problem) {
	var current part
	begin, at, number, isUp, hasDirection := 0, 0, 0, true, false
	for line := range strings.Lines(text) {
		start := at
		at, number = at+len(line), number+1
		mark := toolMark.FindStringSubmatch(strings.TrimLeftFunc(line, isSpace))
		if mark == nil {
			continue
		}
		if current.text = text[begin:start]; isUp {
			parts = append(parts, current)
		}
		begin, current.linesBefore = at, number
		switch word := strings.ToLower(mark[1]); word {
		case "up", "down":
			if word == "up" && !hasDirection && len(Code(text[:start])) > 0 {
				return nil, &Problem{number, "starts the Up part, but there is SQL before it. Move that below this line."}
			}
			isUp, hasDirection = word == "up", true
		case "envsub":
			current.substitutes = strings.EqualFold(mark[2], "on")
		case "statementbegin", "statementend", "no":
		default:
			return nil, &Problem{number, "looks like a mark of goose or dbmate, but is none that they have. Correct it, or reword the comment."}
		}
	}
	if current.text = text[begin:]; isUp {
		parts = append(parts, current)
	}
	return parts, nil
}

var variable = regexp.MustCompile(`\$[{A-Za-z_]`)

func checkAmbiguity(s Statement, substitutes bool) *Problem {
	switch {
	case strings.Contains(strings.TrimRight(s.Rows, "; \t\n"), ";"):
		return &Problem{s.Line, "has rows after FORMAT, and a semicolon that may or may not end them. Write the rows with VALUES, or end the file with them."}
	case substitutes && variable.MatchString(s.SQL+s.Rows):
		return &Problem{s.Line, "has a variable under ENVSUB ON, and no variables are filled in here. Write its value, or use a named collection."}
	}
	return nil
}

// checkComments finds a comment that may be meant to keep the SQL after it from running.
func checkComments(text string, statements []Statement, linesBefore int) *Problem {
	line := 1
	for token := range Tokens(text) {
		if token.Kind == Comment && len(statements) > 0 && line+linesBefore < statements[len(statements)-1].Line &&
			(strayDownMark.MatchString(token.Text) || otherDownMark.MatchString(token.Text)) {
			return &Problem{line, "may start a part that undoes the migration. If it does, write -- migrate:down on a line of its own there. If not, reword the comment."}
		}
		line += strings.Count(token.Text, "\n")
	}
	return nil
}
