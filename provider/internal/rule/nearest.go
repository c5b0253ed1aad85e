package rule

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the choice that a misspelt word most likely meant.
func Nearest(word string, choices []string) Public {
	// Cut a very long word short: no choice is that long, and the edit distance takes time for each letter.
	word = strings.ToLower(word[:min(len(word), 100)])
	distance := func(choice string) int {
		choice = strings.ToLower(choice)
		if strings.HasPrefix(choice, word) {
			return min(1, len(choice)-len(word))
		}
		return levenshtein.ComputeDistance(word, choice)
	}
	return Public(slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) }))
}
