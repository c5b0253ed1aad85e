package sqltext

import (
	"errors"
	"slices"
	"strings"
)

// Definition is a CREATE statement as a server prints it, taken apart. Each clause is SQL, without the keyword that opens it.
type Definition struct {
	// Kind is DATABASE, TABLE, DICTIONARY, VIEW, MATERIALIZED VIEW or the like.
	Kind string
	// Schedule is the whole REFRESH clause of a view.
	Schedule string
	// Target is the database and the table that a view writes to, if that is no inner table.
	Target []string
	// Columns also has the indexes, projections and constraints.
	Columns   []string
	Engine    string
	Arguments []string
	// Keys is all between the engine and the TTL, with its keywords.
	Keys, TTL string
	Settings  []string
	// Rest is all from the comment or the query on, with its keywords.
	Rest string
}

// piece is a token, or a pair of brackets with all that is in them.
type piece struct {
	Token
	isGroup bool
}

func piecesOf(text string) (pieces []piece) {
	depth := 0
	for _, token := range Code(text) {
		if depth == 0 {
			pieces = append(pieces, piece{token, token.Is("(")})
		}
		if token.Is("(", "[") {
			depth++
		} else if token.Is(")", "]") && depth > 0 {
			depth--
		}
		last := &pieces[len(pieces)-1]
		last.Text = text[last.At:token.End()]
	}
	return pieces
}

func textOf(text string, pieces []piece) string {
	if len(pieces) == 0 {
		return ""
	}
	return text[pieces[0].At:pieces[len(pieces)-1].End()]
}

// List splits a text at each comma outside brackets.
func List(text string) (items []string) {
	for pieces := piecesOf(text); len(pieces) > 0; {
		end := slices.IndexFunc(pieces, func(p piece) bool { return p.Is(",") })
		if end < 0 {
			return append(items, textOf(text, pieces))
		}
		items, pieces = append(items, textOf(text, pieces[:end])), pieces[end+1:]
	}
	return items
}

// An expression goes on after each of these, so a word that follows is a column, even one named TTL.
var leading = strings.Fields("BY KEY TTL DEFAULT MATERIALIZED ALIAS AND OR NOT WHERE SET CHECK LIKE IN")

// clauseAt returns the index of the first of some keywords, or the number of pieces. A server prints keywords in capitals.
func clauseAt(pieces []piece, keywords ...string) int {
	isOperand := false
	for i, p := range pieces {
		if !isOperand && p.Kind == Word && slices.Contains(keywords, p.Text) {
			return i
		}
		isOperator := p.Kind == Symbol && len(p.Text) == 1
		isOperand = isOperator || slices.Contains(leading, p.Text) && (!isOperand || p.Text == "NOT")
	}
	return len(pieces)
}

// ParseDefinition drops the name and every UUID.
func ParseDefinition(text string) (d Definition, _ error) {
	pieces := piecesOf(text)
	kinds := []string{"DATABASE", "TABLE", "DICTIONARY", "VIEW"}
	at := slices.IndexFunc(pieces, func(p piece) bool { return slices.Contains(kinds, p.Text) })
	if at < 1 || at+1 >= len(pieces) || !pieces[0].Is("CREATE", "ATTACH") {
		return d, errors.New("it is no CREATE statement")
	}
	d.Kind, pieces = textOf(text, pieces[1:at+1]), pieces[at+2:]
	if len(pieces) > 1 && pieces[0].Is(".") {
		pieces = pieces[2:]
	}
	if len(pieces) > 1 && pieces[0].Is("UUID") {
		pieces = pieces[2:]
	}
	// take removes the pieces up to one of some keywords, and returns them.
	take := func(keywords ...string) []piece {
		taken := pieces[:clauseAt(pieces, keywords...)]
		pieces = pieces[len(taken):]
		return taken
	}
	if head := slices.IndexFunc(pieces, func(p piece) bool { return p.isGroup }); head >= 0 && d.Kind != "DATABASE" && head <= clauseAt(pieces, "ENGINE", "AS") {
		to := clauseAt(pieces[:head], "TO")
		if d.Schedule = textOf(text, pieces[:to]); to+3 < head && pieces[to+2].Is(".") {
			d.Target = []string{Unquote(pieces[to+1].Text), Unquote(pieces[to+3].Text)}
		}
		d.Columns, pieces = List(inside(pieces[head])), pieces[head+1:]
	}
	if len(pieces) > 2 && pieces[0].Is("ENGINE") && (d.Kind == "DATABASE" || d.Kind == "TABLE" || d.Kind == "MATERIALIZED VIEW") {
		if d.Engine, pieces = Unquote(pieces[2].Text), pieces[3:]; len(pieces) > 0 && pieces[0].isGroup {
			d.Arguments, pieces = List(inside(pieces[0])), pieces[1:]
		}
		ends := []string{"TTL", "SETTINGS", "COMMENT", "DEFINER", "SQL", "AS", "DATA", "TABLE"}
		d.Keys = textOf(text, take(ends...))
		d.TTL = strings.TrimPrefix(textOf(text, take(ends[1:]...)), "TTL ")
		d.Settings = List(strings.TrimPrefix(textOf(text, take(ends[2:]...)), "SETTINGS "))
	}
	d.Rest = withoutInnerUUIDs(text, pieces)
	return d, nil
}

func inside(group piece) string { return strings.TrimSuffix(group.Text[1:], ")") }

// withoutInnerUUIDs is for an engine with several inner tables, which it names as in DATA INNER UUID '…'.
func withoutInnerUUIDs(text string, pieces []piece) string {
	for i := 1; i+2 < len(pieces); i++ {
		if pieces[i].Text == "INNER" && pieces[i+1].Text == "UUID" {
			return strings.TrimSpace(textOf(text, pieces[:i-1]) + " " + withoutInnerUUIDs(text, pieces[i+3:]))
		}
	}
	return textOf(text, pieces)
}

// Body is what follows the name, the schedule and the target.
func (d Definition) Body() string {
	var clauses []string
	add := func(opening, text, closing string) {
		if text != "" {
			clauses = append(clauses, opening+text+closing)
		}
	}
	add("(", strings.Join(d.Columns, ", "), ")")
	add("ENGINE = ", d.EngineCall(), "")
	add("", d.Keys, "")
	add("TTL ", d.TTL, "")
	add("SETTINGS ", strings.Join(d.Settings, ", "), "")
	add("", d.Rest, "")
	return strings.Join(clauses, " ")
}

// EngineCall is the engine with its arguments.
func (d Definition) EngineCall() string {
	if d.Arguments == nil {
		return d.Engine
	}
	return d.Engine + "(" + strings.Join(d.Arguments, ", ") + ")"
}

// StoredColumns names those whose values a table keeps, as SQL.
func (d Definition) StoredColumns() (names []string) {
	for _, column := range d.Columns {
		if pieces := piecesOf(column); pieces[0].Kind == Name && clauseAt(pieces, "ALIAS", "EPHEMERAL") == len(pieces) {
			names = append(names, pieces[0].Text)
		}
	}
	return names
}

// Setting returns the value of one of Settings, or nothing.
func (d Definition) Setting(name string) string {
	for _, setting := range d.Settings {
		if value, isIt := strings.CutPrefix(setting, name+" = "); isIt {
			return value
		}
	}
	return ""
}

// With returns the definition with another value for one of Settings.
func (d Definition) With(name, value string) Definition {
	d.Settings = slices.DeleteFunc(slices.Clone(d.Settings), func(setting string) bool { return strings.HasPrefix(setting, name+" = ") })
	d.Settings = append(d.Settings, name+" = "+value)
	return d
}

// WithoutTTL returns the definition with no TTL on the table or on a column, and the commands of ALTER TABLE that bring each back.
func (d Definition) WithoutTTL() (_ Definition, commands []string) {
	d.Columns = slices.Clone(d.Columns)
	for i, column := range d.Columns {
		pieces := piecesOf(column)
		if at := clauseAt(pieces, "TTL"); at > 1 && at < len(pieces) && pieces[0].Kind == Name {
			end := at + clauseAt(pieces[at:], "SETTINGS", "COLLATE")
			d.Columns[i] = strings.TrimSpace(textOf(column, pieces[:at]) + " " + textOf(column, pieces[end:]))
			commands = append(commands, "MODIFY COLUMN "+column)
		}
	}
	if d.TTL != "" {
		commands, d.TTL = append(commands, "MODIFY TTL "+d.TTL), ""
	}
	return d, commands
}
