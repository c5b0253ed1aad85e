package sqltext

import "strings"

// shortestSecret is the length from which a text is hidden. Shorter ones, such as '1' or 'UTC', would match inside many ordinary words.
const shortestSecret = 4

// WithoutStrings hides every string of a statement in a server's message, as any may be a credential.
func WithoutStrings(message, statement string) string {
	var texts []string
	for _, token := range Code(statement) {
		if token.Kind == String {
			texts = append(texts, strings.Trim(token.Text, "'"), Unquote(token.Text))
		}
	}
	return Without(message, texts...)
}

// Without hides some texts in a server's message, whose white space has been folded. It also hides the start of one,
// after a quote or at the end of the message, because long quotes and long messages are cut short.
func Without(message string, texts ...string) string {
	byStart := map[string][]string{}
	for _, text := range texts {
		if text = strings.Join(strings.Fields(text), " "); len(text) >= shortestSecret {
			byStart[text[:shortestSecret]] = append(byStart[text[:shortestSecret]], text)
		}
	}
	var shown strings.Builder
	for at := 0; at < len(message); {
		rest, length := message[at:], 0
		for _, text := range byStart[rest[:min(shortestSecret, len(rest))]] {
			common := 0
			for common < min(len(text), len(rest)) && text[common] == rest[common] {
				common++
			}
			if common == len(text) || common == len(rest) || at > 0 && message[at-1] == '\'' {
				length = max(length, common)
			}
		}
		if length > 0 {
			shown.WriteString("[hidden]")
		} else {
			shown.WriteByte(rest[0])
		}
		at += max(length, 1)
	}
	return shown.String()
}
