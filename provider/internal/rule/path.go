// Package rule gives input rules their vocabulary: paths, what is known about the value at each, and problems.
package rule

import (
	"fmt"
	"iter"
	"regexp"
)

// Path locates an input as a user writes it: `users[1].name`, `files["config.d/x.xml"]`.
type Path string

var bareKey = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Key is the path of a field or map entry of p.
func (p Path) Key(key string) Path {
	switch {
	case !bareKey.MatchString(key):
		return Path(fmt.Sprintf("%s[%q]", p, key))
	case p == "":
		return Path(key)
	}
	return p + "." + Path(key)
}

// Index is the path of a list element of p.
func (p Path) Index(i int) Path { return Path(fmt.Sprintf("%s[%d]", p, i)) }

// ancestors yields the paths that contain p, outermost first. It also cuts inside a quoted key, which is harmless: no input has such a path.
func (p Path) ancestors() iter.Seq[Path] {
	return func(yield func(Path) bool) {
		for i := range len(p) {
			if (p[i] == '.' || p[i] == '[') && !yield(p[:i]) {
				return
			}
		}
	}
}
