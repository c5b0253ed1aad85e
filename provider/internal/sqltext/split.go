package sqltext

import (
	"fmt"
	"strings"
)

// Statement is one statement of a text, without its semicolon.
type Statement struct {
	// Text includes the comments around it.
	Text string
	// SQL goes from its first token to its last.
	SQL string
	// Rows is the text after INSERT … FORMAT and a name such as CSV, which is not SQL. It is not part of SQL.
	Rows string
	// Line is where SQL starts, from 1.
	Line int
}

// Problem is why a text cannot be split. It never quotes the text, which may hold a password.
type Problem struct {
	Line int
	// Reason continues a sentence about the line, and ends with a remedy.
	Reason string
}

func (p *Problem) Error() string { return fmt.Sprintf("line %d %s", p.Line, p.Reason) }

// Split cuts a text at each semicolon that the server would take for the end of a statement. A statement with Rows takes all the rest.
// With a Problem, the last statement is the one that has it.
func Split(text string) (statements []Statement, problem *Problem) {
	var code []Token
	var insert insertHead
	begin, line, counted := 0, 1, 0
	lineAt := func(at int) int {
		line, counted = line+strings.Count(text[counted:at], "\n"), at
		return line
	}
	finish := func(end int, rows string) {
		if len(code) > 0 {
			sql := text[code[0].At:code[len(code)-1].End()]
			statements = append(statements, Statement{strings.TrimSpace(text[begin:end]), sql, rows, lineAt(code[0].At)})
		}
		begin, code, insert = end+1, code[:0], insertHead{}
	}
	for token := range Tokens(text) {
		switch {
		case token.Kind == Space, token.Kind == Comment:
		case token.Is(";"):
			finish(token.At, "")
		case token.Kind == Unclosed:
			code = append(code, token)
			finish(len(text), "")
			return statements, &Problem{lineAt(token.At), "opens a string, a quoted name or a comment that never ends. Close it."}
		default:
			if code = append(code, token); insert.endsWith(code) {
				finish(len(text), text[token.End():])
				return statements, nil
			}
		}
	}
	finish(len(text), "")
	return statements, nil
}

// insertHead follows the start of an INSERT, up to where its rows begin.
type insertHead struct {
	depth int
	// readsInput is set by the table function input, with which rows follow a SELECT too.
	hasValues, hasSelect, readsInput bool
}

// endsWith takes each token in turn, as the last of code. It says whether rows follow that cannot be read as tokens.
// Those of Values and of the JSON formats can.
func (h *insertHead) endsWith(code []Token) bool {
	last := len(code) - 1
	if last < 2 || !code[0].Is("INSERT") || h.hasValues {
		return false
	}
	isKeyword := func(at int, words ...string) bool {
		return h.depth == 0 && code[at].Is(words...) && !code[at-1].Is("INTO", "TABLE", "FUNCTION", ".")
	}
	switch token := code[last]; {
	case token.Is("("):
		h.depth, h.readsInput = h.depth+1, h.readsInput || code[last-1].Is("input")
	case token.Is(")"):
		h.depth--
	case isKeyword(last, "VALUES"):
		h.hasValues = true
	case isKeyword(last, "SELECT"):
		h.hasSelect = true
	case token.Kind == Word && isKeyword(last-1, "FORMAT") && (!h.hasSelect || h.readsInput):
		h.hasValues = strings.HasPrefix(strings.ToUpper(token.Text), "JSON")
		return !h.hasValues
	}
	return false
}
