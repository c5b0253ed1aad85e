// Package sqltext reads ClickHouse's SQL as text. It finds where tokens, statements and the clauses of a definition begin and end, and knows no grammar beyond that.
package sqltext

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Kind is the kind of a token.
type Kind int

// The kinds.
const (
	Space Kind = iota
	Comment
	// Word is a keyword, a number or a name with no quotes.
	Word
	// Name is a name in quotes.
	Name
	// String is a string, or a heredoc.
	String
	// Symbol is one other character.
	Symbol
	// Unclosed is a comment, a name or a string that runs to the end of the text.
	Unclosed
)

// Token is a piece of a text, which starts at the byte At.
type Token struct {
	Kind Kind
	Text string
	At   int
}

// End is the byte after the token.
func (t Token) End() int { return t.At + len(t.Text) }

// Is says whether the token is one of some keywords or symbols, in any case.
func (t Token) Is(words ...string) bool {
	for _, word := range words {
		if (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, word) {
			return true
		}
	}
	return false
}

// Tokens splits a text as the server's lexer does. Together they are the whole text.
func Tokens(text string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for l := (&lexer{text: text}); l.at < len(text); {
			if !yield(l.next()) {
				return
			}
		}
	}
}

// Code returns the tokens that mean something, which leaves out space and comments.
func Code(text string) (tokens []Token) {
	for token := range Tokens(text) {
		if token.Kind != Space && token.Kind != Comment {
			tokens = append(tokens, token)
		}
	}
	return tokens
}

type lexer struct {
	text string
	at   int
	// lastTag has the last place of each $tag$. With it, a text full of tags that never close is still read in linear time.
	lastTag map[string]int
}

func (l *lexer) next() Token {
	kind, length := l.scan(l.text[l.at:])
	token := Token{kind, l.text[l.at : l.at+length], l.at}
	l.at += length
	return token
}

func (l *lexer) scan(rest string) (Kind, int) {
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case isSpace(first):
		return Space, len(rest) - len(strings.TrimLeftFunc(rest, isSpace))
	case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, "# "), strings.HasPrefix(rest, "#!"):
		line, _, _ := strings.Cut(rest, "\n")
		return Comment, len(line)
	case strings.HasPrefix(rest, "/*"):
		return blockComment(rest)
	case first == '\'':
		return quoted(rest, String)
	case first == '"', first == '`':
		return quoted(rest, Name)
	case first == '‘':
		return until(rest, size, "’", String)
	case first == '“':
		return until(rest, size, "”", Name)
	case first == '$':
		if tag := tagAt(rest); tag != "" && l.closes(tag) {
			return until(rest, len(tag), tag, String)
		}
	}
	length := 0
	for length < len(rest) && (isWordByte(rest[length]) || rest[length] == '$') {
		length++
	}
	// A dollar sign is part of a word only after the word has begun, or before a letter.
	if length == 0 || first == '$' && (length == 1 || rest[1] == '$') {
		return Symbol, size
	}
	return Word, length
}

// isSpace includes the characters of no width that the server skips, the byte-order mark among them.
func isSpace(r rune) bool {
	return unicode.IsSpace(r) && r != 0x1680 || r >= 0x200B && r <= 0x200D || r == 0x180E || r == 0x2060 || r == 0xFEFF
}

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b >= 'a' && b <= 'z' || b >= 'A' && b <= 'Z'
}

// tagAt returns the $tag$ that a text starts with, or nothing.
func tagAt(rest string) string {
	end := 1
	for end < len(rest) && isWordByte(rest[end]) {
		end++
	}
	if end == len(rest) || rest[end] != '$' {
		return ""
	}
	return rest[:end+1]
}

func (l *lexer) closes(tag string) bool {
	if l.lastTag == nil {
		l.lastTag = map[string]int{}
		for at := l.at; at < len(l.text); at++ {
			if l.text[at] == '$' {
				l.lastTag[tagAt(l.text[at:])] = at
			}
		}
	}
	return l.lastTag[tag] >= l.at+len(tag)
}

func until(rest string, opening int, closing string, kind Kind) (Kind, int) {
	if at := strings.Index(rest[opening:], closing); at >= 0 {
		return kind, opening + at + len(closing)
	}
	return Unclosed, len(rest)
}

// quoted ends at the first quote that is neither doubled nor behind a backslash.
func quoted(rest string, kind Kind) (Kind, int) {
	for at := 1; at < len(rest); at++ {
		switch {
		case rest[at] == '\\', rest[at] == rest[0] && at+1 < len(rest) && rest[at+1] == rest[0]:
			at++
		case rest[at] == rest[0]:
			return kind, at + 1
		}
	}
	return Unclosed, len(rest)
}

// blockComment follows comments inside comments.
func blockComment(rest string) (Kind, int) {
	for at, depth := 2, 1; at+1 < len(rest); at++ {
		switch rest[at : at+2] {
		case "/*":
			at, depth = at+1, depth+1
		case "*/":
			if at, depth = at+1, depth-1; depth == 0 {
				return Comment, at + 1
			}
		}
	}
	return Unclosed, len(rest)
}

var escapes = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\r`, "\r", `\0`, "\x00", `\b`, "\b", `\f`, "\f", `\\`, `\`, `\'`, "'", "\\`", "`", `\"`, `"`)

// Unquote turns a name or a string as a server prints it into what it stands for.
func Unquote(word string) string {
	if len(word) < 2 || !strings.ContainsAny(word[:1], "`'\"") {
		return word
	}
	return escapes.Replace(word[1 : len(word)-1])
}
