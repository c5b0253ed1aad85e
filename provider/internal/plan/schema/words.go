package schema

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/sqltext"
)

// A preview lists this many statements, and after those only the ones that drop or rewrite data.
const mostListed = 100

// Listing is a line for each statement. It shows no string, as any may be a password, and nothing of a statement that is secret.
func Listing(pending []Item, isSecret func(Item) bool) (lines []string) {
	unlisted := 0
	for _, item := range pending {
		line := item.Place + ": " + shortened(sqltext.Masked(item.SQL, 0), 300)
		switch {
		case item.IsEnd:
			continue
		case isSecret(item):
			line = item.Place + ": [secret]"
		case item.Effect.Harm != "":
			lines = append(lines, "! "+line+" ("+item.Effect.Harm+")")
			continue
		}
		if len(lines) < mostListed {
			lines = append(lines, "  "+line)
		} else {
			unlisted++
		}
	}
	if unlisted > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", unlisted))
	}
	return lines
}

func shortened(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + " …"
	}
	return text
}

var syntaxError = regexp.MustCompile(`^Syntax error.*?: failed at position (\d+)`)

// Discreetly returns a statement's error without the passwords that the server may have quoted.
func (i Item) Discreetly(err *live.ServerError) *live.ServerError {
	hidden := *err
	hidden.Message = i.Hide(err.Message)
	// Such a message repeats the text as it was sent, comments included.
	if match := syntaxError.FindStringSubmatch(err.Message); match != nil {
		position, _ := strconv.Atoi(match[1]) // they are digits
		if hidden.Message = "Syntax error at its end"; position <= len(i.SQL) {
			hidden.Message = "Syntax error at: " + shortened(sqltext.Masked(i.SQL, position-1), 80)
		}
	}
	return &hidden
}
