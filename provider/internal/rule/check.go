package rule

import (
	"fmt"
	"slices"
	"strings"
)

// Problem is one refused input, or one warning.
type Problem struct {
	Path   Path
	Reason string
}

func (p Problem) String() string { return fmt.Sprintf("%s: %s", p.Path, p.Reason) }

// Problems is every refusal of one resource's inputs, as one error.
type Problems []Problem

func (ps Problems) Error() string {
	if len(ps) == 1 {
		return ps[0].String()
	}
	lines := []string{fmt.Sprintf("%d inputs need changing:", len(ps))}
	for _, p := range ps {
		lines = append(lines, p.String())
	}
	return strings.Join(lines, "\n  ")
}

// Check collects the problems of one resource's inputs.
type Check struct {
	Marks
	Warnings []Problem

	problems Problems
	refused  Set
}

// Err returns every problem so far as one error, or nil.
func (c *Check) Err() error {
	if len(c.problems) == 0 {
		return nil
	}
	return c.problems
}

// On starts a rule about path, which also reads the inputs in others. The rule reports nothing while one of these inputs is unknown or already refused.
// Its message hides the values if one of the inputs is secret.
func (c *Check) On(path Path, others ...Path) Rule {
	read := append([]Path{path}, others...)
	return Rule{
		check: c, path: path,
		skip: c.Unknown.Touches(read...) || c.refused.Touches(read...),
		hide: c.Secret.Touches(read...),
	}
}

// OnKey starts a rule about whether path is present, or about its last key. Unlike On, the rule applies even while the value at path is unknown.
func (c *Check) OnKey(path Path, others ...Path) Rule {
	_, hide := c.Secret.Above(path)
	return Rule{
		check: c, path: path,
		skip: c.Unknown.Touches(others...) || c.refused.Touches(others...),
		hide: hide || c.Secret.Touches(others...),
	}
}

// Rule is a rule that knows which inputs it reads.
type Rule struct {
	check      *Check
	path       Path
	skip, hide bool
}

// Refuse records a problem. Arguments count as the user's values unless they are wrapped in Public.
func (r Rule) Refuse(format string, args ...any) {
	if !r.skip {
		r.check.refused.Add(r.path)
		r.check.problems = append(r.check.problems, r.problem(format, args))
	}
}

// Warn records something that the user should know, and that stops nothing.
func (r Rule) Warn(format string, args ...any) {
	if !r.skip {
		r.check.Warnings = append(r.check.Warnings, r.problem(format, args))
	}
}

func (r Rule) problem(format string, args []any) Problem {
	path := r.path
	if secretMap, ok := r.check.SecretKeys.Above(path); ok {
		path = secretMap + Hidden
	}
	return Problem{Path: path, Reason: fmt.Sprintf(format, r.shown(args)...)}
}

func (r Rule) shown(args []any) []any {
	args = slices.Clone(args)
	for i, arg := range args {
		if _, isPublic := arg.(Public); r.hide && !isPublic {
			args[i] = hidden{}
		}
	}
	return args
}

// Public is text of our own in a message, shown even when the input is secret.
type Public string

// Hidden stands in a message for a secret.
const Hidden = "[secret]"

type hidden struct{}

func (hidden) Format(f fmt.State, _ rune) { _, _ = f.Write([]byte(Hidden)) }
