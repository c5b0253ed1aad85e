package guard

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Token permits one change. Users write it in allowChanges as path:from->to.
type Token struct {
	Path     rule.Path
	From, To string
}

func (t Token) String() string { return fmt.Sprintf("%s:%s->%s", t.Path, t.From, t.To) }

var tokenForm = regexp.MustCompile(`^([A-Za-z][\w.]*):(.+)->(.+)$`)

func parseToken(text string) (token Token, ok bool) {
	match := tokenForm.FindStringSubmatch(text)
	if match == nil {
		return Token{}, false
	}
	return Token{rule.Path(match[1]), match[2], match[3]}, true
}

// CheckTokens refuses an entry of allowChanges that is not a token, and takes the spaces out of the others.
func CheckTokens(check *rule.Check, allowChanges []string) {
	for i, text := range allowChanges {
		allowChanges[i] = strings.Join(strings.Fields(text), "")
		if _, ok := parseToken(allowChanges[i]); !ok {
			check.On(rule.Path("allowChanges").Index(i)).Refuse(`%q is not a token. Copy the one that a refusal prints, such as "shards:3->2".`, text)
		}
	}
}

// none is how a token and a volume's record spell an empty value.
const none = "none"

// shown is the value as a token spells it.
func (f Fact) shown() string {
	if f.Secret && f.Value != "" {
		return fmt.Sprintf("sha256-%.6x", sha256.Sum256([]byte(f.Value)))
	}
	return cmp.Or(f.Value, none)
}
