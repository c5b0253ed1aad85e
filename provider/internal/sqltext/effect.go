package sqltext

import (
	"slices"
	"strings"
)

// Effect is what a statement does, as far as its keywords tell.
type Effect struct {
	// IsUse and IsSet hold for the rest of a session, and change nothing else. IsTemporary makes a table that ends with the session.
	IsUse, IsSet, IsTemporary bool
	AddsRows                  bool
	// Database and Table are what it alters, or for USE the database. Database is empty for a table in the current one.
	Database, Table string
	// MayMutate and Merges are set if servers may go on rewriting that table's parts after the statement has returned.
	MayMutate, Merges bool
	// HasSteps is set if the server may find a wrong name only after it has done a part.
	HasSteps bool
	// Harm is Drops, Rewrites or empty.
	Harm string
}

// IsForSession says whether the statement only changes how later ones in its session run.
func (e Effect) IsForSession() bool { return e.IsUse || e.IsSet }

// The harms.
const (
	Drops    = "drops data"
	Rewrites = "rewrites data"
)

// keywords has a statement's tokens in upper case, between spaces. Each string and quoted name is a question mark.
type keywords string

func keywordsOf(sql string) keywords {
	var all strings.Builder
	for _, token := range Code(sql) {
		if all.WriteByte(' '); token.Kind == Word || token.Kind == Symbol {
			all.WriteString(strings.ToUpper(token.Text))
		} else {
			all.WriteByte('?')
		}
	}
	return keywords(all.String() + " ")
}

func (k keywords) starts(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(string(k), " "+phrase+" ") })
}

func (k keywords) has(phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(string(k), " "+phrase+" ") })
}

// EffectOf errs on the side of care: a column that is named like a keyword can make a statement look harmful.
func EffectOf(sql string) Effect {
	k := keywordsOf(sql)
	isAlter := k.starts("ALTER TABLE")
	fills := k.starts("CREATE TABLE", "CREATE OR REPLACE TABLE", "REPLACE TABLE") && k.has("SELECT", "CLONE AS") || k.starts("CREATE") && k.has("POPULATE")
	movesParts := isAlter && k.has("PARTITION", "PART")
	mutates := isAlter && k.has("UPDATE", "DELETE WHERE", "DELETE IN", "MATERIALIZE")
	e := Effect{
		IsUse: k.starts("USE"), IsSet: k.starts("SET") && !k.starts("SET DEFAULT ROLE"), IsTemporary: k.starts("CREATE TEMPORARY", "CREATE OR REPLACE TEMPORARY"),
		AddsRows: fills || movesParts || k.starts("INSERT", "RESTORE", "UPDATE"),
		HasSteps: fills || k.has("PARALLEL WITH") || k.has(",") && (k.starts("DROP", "DETACH", "RENAME", "EXCHANGE") || movesParts || mutates),
	}
	e.Database, e.Table = targetOf(k, Code(sql))
	e.Merges = k.starts("OPTIMIZE")
	e.MayMutate = k.starts("DELETE", "UPDATE", "DROP INDEX") || isAlter && k.has("UPDATE", "DELETE", "MATERIALIZE", "DROP", "CLEAR", "RENAME", "MODIFY", "ALTER COLUMN", "APPLY", "REWRITE")
	switch {
	case k.starts("DROP TABLE", "DROP DATABASE", "DROP VIEW", "TRUNCATE", "DELETE", "REPLACE TABLE", "CREATE OR REPLACE TABLE", "CREATE OR REPLACE MATERIALIZED"),
		k.has("PARALLEL WITH DROP", "PARALLEL WITH TRUNCATE"), k.starts("OPTIMIZE") && k.has("DEDUPLICATE", "CLEANUP"),
		isAlter && k.has("DROP COLUMN", "CLEAR COLUMN", "DROP PARTITION", "DROP PART", "DROP DETACHED", "DETACH PARTITION", "DETACH PART", "REPLACE PARTITION",
			"DELETE WHERE", "DELETE IN", "MODIFY TTL", "MATERIALIZE TTL"):
		e.Harm = Drops
	case k.starts("UPDATE"), k.starts("OPTIMIZE") && k.has("FINAL"), isAlter && k.has("UPDATE", "MODIFY COLUMN", "ALTER COLUMN", "MATERIALIZE COLUMN", "MOVE PARTITION"):
		e.Harm = Rewrites
	}
	return e
}

func targetOf(k keywords, code []Token) (database, table string) {
	at := 1
	switch {
	case k.starts("USE"):
		return nameOf(code[len(code)-1]), ""
	case k.starts("CREATE INDEX", "DROP INDEX"):
		at = slices.IndexFunc(code, func(t Token) bool { return t.Is("ON") }) + 1
	case k.starts("ALTER TABLE", "DELETE FROM", "OPTIMIZE TABLE", "TRUNCATE TABLE"):
		at = 2
	case !k.starts("UPDATE", "TRUNCATE"):
		return "", ""
	}
	if at+2 < len(code) && code[at].Is("IF") && code[at+1].Is("EXISTS") {
		at += 2
	}
	switch {
	case at+2 < len(code) && code[at+1].Is("."):
		return nameOf(code[at]), nameOf(code[at+2])
	case at < len(code):
		return "", nameOf(code[at])
	}
	return "", ""
}

// nameOf also reads the quotes that a person may write, and a server never prints.
func nameOf(t Token) string {
	if t.Kind != Name {
		return t.Text
	}
	if inside, isCurly := strings.CutPrefix(t.Text, "“"); isCurly {
		return strings.TrimSuffix(inside, "”")
	}
	quote := t.Text[:1]
	return Unquote(quote + strings.ReplaceAll(t.Text[1:len(t.Text)-1], quote+quote, quote) + quote)
}

// WithSettings returns a statement in which each of some settings, if the statement gives it a value, has another. The values are SQL.
// A statement about users or profiles is left as it is, since its settings are for somebody else.
func WithSettings(sql string, values map[string]string) string {
	code := Code(sql)
	isAboutAccess := func(t Token) bool { return t.Is("USER", "ROLE", "PROFILE", "SETTINGS") }
	if len(code) < 4 || code[0].Is("CREATE", "ALTER") && (isAboutAccess(code[1]) || code[1].Is("OR") && isAboutAccess(code[3])) {
		return sql
	}
	var changed strings.Builder
	copied, isInSettings := 0, code[0].Is("SET")
	for i := 1; i+2 < len(code); i++ {
		isInSettings = isInSettings || code[i-1].Is("SETTINGS")
		value, isOurs := values[Unquote(code[i].Text)]
		if !isOurs || !isInSettings || code[i].Kind == String || !code[i-1].Is("SET", "SETTINGS", ",") || !code[i+1].Is("=") {
			continue
		}
		last := i + 2
		if code[last].Is("-", "+") && last+1 < len(code) {
			last++
		}
		if code[last].Kind != Symbol {
			changed.WriteString(sql[copied:code[i+2].At] + value)
			copied, i = code[last].End(), last
		}
	}
	return changed.String() + sql[copied:]
}
