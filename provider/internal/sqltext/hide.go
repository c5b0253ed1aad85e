package sqltext

import (
	"regexp"
	"strings"
)

// outsideCalls are the engines and functions that take a login. A server reads a name among their arguments as a string.
const outsideCalls = `(s3|gcs|oss|cosn|azure|iceberg|delta|hudi|mysql|postgres|materialized[mp]|mongo|redis|remote|url|.dbc)\w*`

var (
	takesLogin      = regexp.MustCompile(`(?i)^` + outsideCalls + `$`)
	announcesSecret = regexp.MustCompile(`(?i)password|secret|token|_key$`)
)

// privateTokens says of each token whether it may be a password. That is any string, any argument of a call that takes a login,
// and whatever follows a word that announces a password.
func privateTokens(code []Token) []bool {
	isPrivate := make([]bool, len(code))
	depth, isIdentified := 0, false
	for at, token := range code {
		follows := func(words ...string) bool { return at > 0 && code[at-1].Is(words...) }
		switch isIdentified = isIdentified || token.Is("IDENTIFIED"); {
		case token.Is("(") && (depth > 0 || at > 0 && takesLogin.MatchString(code[at-1].Text)):
			depth++
		case token.Is(")") && depth > 0:
			depth--
		case token.Kind != Symbol:
			isPrivate[at] = token.Kind == String || token.Kind == Unclosed || depth > 0 || follows("PASSWORD") || isIdentified && follows("BY") ||
				follows("=", "(") && at > 1 && announcesSecret.MatchString(code[at-2].Text)
		}
	}
	return isPrivate
}

// Masked is a statement from some byte on, on one line, with no comments and nothing that may be a password.
func Masked(sql string, from int) string {
	var shown strings.Builder
	code := Code(sql)
	isPrivate := privateTokens(code)
	for i, token := range code {
		if token.End() <= from {
			continue
		}
		if shown.Len() > 0 && code[i-1].End() < token.At {
			shown.WriteByte(' ')
		}
		if isPrivate[i] {
			token.Text = "'…'"
		}
		shown.WriteString(token.Text)
	}
	return shown.String()
}

// These take a login or a key. So may the values of an INSERT.
var mayHoldSecret = regexp.MustCompile(`(?i)password|secret|token|crypt|identified|credential|collection|_key\b|://|^INSERT\b|` +
	`\b(` + outsideCalls + `|kafka|nats|rabbitmq|disk|source|hmac)\s*\(`)

// A server may quote only the start or the end of a value, so any run of this many of its bytes is hidden.
const shortestRun = 5

// Hide takes out of a server's message whatever it may have quoted of a statement's passwords.
func (s Statement) Hide(message string) string {
	if !mayHoldSecret.MatchString(s.SQL) {
		return message
	}
	private, code := []string{s.Rows}, Code(s.SQL)
	for i, isPrivate := range privateTokens(code) {
		if isPrivate {
			private = append(private, strings.Trim(code[i].Text, "'"), Unquote(code[i].Text))
		}
	}
	runs := map[string]bool{}
	for _, text := range private {
		text = strings.Join(strings.Fields(text), " ")
		for at := 0; at == 0 || at+shortestRun <= len(text); at++ {
			runs[text[at:min(len(text), at+shortestRun)]] = true
		}
	}
	var shown strings.Builder
	hiddenUntil := -1
	for at := range len(message) {
		for length := shortestRun - 1; length <= shortestRun && at+length <= len(message); length++ {
			if runs[message[at:at+length]] {
				if at > hiddenUntil {
					shown.WriteString("[hidden]")
				}
				hiddenUntil = max(hiddenUntil, at+length)
			}
		}
		if at >= hiddenUntil {
			shown.WriteByte(message[at])
		}
	}
	return strings.ToValidUTF8(shown.String(), "")
}
