package sqltext

import (
	"regexp"
	"strings"
)

// isPrivate says whether a token may be a password. That is any string, and whatever follows a word that announces one.
func isPrivate(code []Token, at int) bool {
	before := func(distance int, words ...string) bool { return at >= distance && code[at-distance].Is(words...) }
	return code[at].Kind == String || code[at].Kind == Unclosed ||
		code[at].Kind != Symbol && (before(1, "PASSWORD") || before(1, "=", "(") && at >= 2 && announcesSecret.MatchString(code[at-2].Text))
}

var announcesSecret = regexp.MustCompile(`(?i)password|secret|token|_key$`)

// Masked is a statement from some byte on, on one line, with no comments and nothing that may be a password.
func Masked(sql string, from int) string {
	var shown strings.Builder
	code := Code(sql)
	for i, token := range code {
		if token.End() <= from {
			continue
		}
		if shown.Len() > 0 && code[i-1].End() < token.At {
			shown.WriteByte(' ')
		}
		if isPrivate(code, i) {
			token.Text = "'…'"
		}
		shown.WriteString(token.Text)
	}
	return shown.String()
}

// These take a login or a key. So may the values of an INSERT.
var mayHoldSecret = regexp.MustCompile(`(?i)password|secret|token|crypt|identified|credential|collection|_key\b|://|^INSERT\b|` +
	`\b(s3|gcs|oss|cosn|azure|iceberg|delta|hudi|mysql|postgres|materialized[mp]|mongo|redis|remote|url|.dbc|kafka|nats|rabbit|disk|source|hmac)\w*\s*\(`)

// A server may quote only the start or the end of a value, so any run of this many of its bytes is hidden.
const shortestRun = 5

// Hide takes out of a server's message whatever it may have quoted of a statement's passwords.
func (s Statement) Hide(message string) string {
	if !mayHoldSecret.MatchString(s.SQL) {
		return message
	}
	private, code := []string{s.Rows}, Code(s.SQL)
	for i, token := range code {
		if isPrivate(code, i) {
			private = append(private, strings.Trim(token.Text, "'"), Unquote(token.Text))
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
