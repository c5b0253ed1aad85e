package provider_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// variablePart stands for a name or a number in a message, on the page and in what is read from the source.
const variablePart = "…"

var (
	formatVerb     = regexp.MustCompile(`%(\[\d+\])?[.\d]*[a-z]`)
	shellExpansion = regexp.MustCompile(`\$(\([^)]*\)?|\{[^}]*\}?|\w+)`)
)

// quotedMessages returns the code spans in the page's headings and list items. The page puts other programs' messages in double quotes.
func quotedMessages(t *testing.T) (quotes []string) {
	const page = "docs/troubleshooting.md"
	for _, line := range harness.Matches(`(?m)^(?:###|-) (.*)`, pages(t, page)["../"+page]) {
		quotes = append(quotes, harness.Matches("`(.*?)`", line)...)
	}
	require.NotEmpty(t, quotes)
	return quotes
}

// productMessages is what the source under provider/internal can print.
type productMessages struct {
	// texts has every Go string, shell script and SQL file.
	texts []string
	// errors has the What of each obstacle and the last line of each Job that fails, by file.
	errors map[string][]string
}

func readProductMessages(t *testing.T) productMessages {
	found, source := productMessages{errors: map[string][]string{}}, os.DirFS("internal")
	require.NoError(t, fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name == "testing" || entry.Name() == "testdata":
			return fs.SkipDir
		case strings.HasSuffix(name, "_test.go") || !slices.Contains([]string{".go", ".sh", ".sql"}, path.Ext(name)):
			return nil
		}
		text, err := fs.ReadFile(source, name)
		require.NoError(t, err)
		if path.Ext(name) == ".go" {
			found.addGo(t, name, text)
		} else {
			found.addScript(name, string(text))
		}
		return nil
	}))
	require.NotEmpty(t, found.errors)
	return found
}

func (m *productMessages) addScript(name, text string) {
	m.texts = append(m.texts, strings.ReplaceAll(text, "''", "'"))
	for _, line := range harness.Matches(`\b(?:fail|if_stopped) ("[^"]*|'[^']*)`, text) {
		m.errors[name] = append(m.errors[name], shellExpansion.ReplaceAllString(line[1:], variablePart))
	}
}

func (m *productMessages) addGo(t *testing.T, name string, text []byte) {
	file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
	require.NoError(t, err)
	makesObstacles := strings.HasPrefix(name, "plan/") || strings.HasPrefix(name, "step/")
	ast.Inspect(file, func(node ast.Node) bool {
		switch node.(type) {
		case *ast.BasicLit, *ast.BinaryExpr:
			m.texts = append(m.texts, messageOf(node))
		}
		if what := obstacleText(node); what != nil && makesObstacles {
			m.errors[name] = append(m.errors[name], messageOf(what))
		}
		return true
	})
}

// obstacleText returns the What of an Obstacle literal, or the first argument of a helper that makes an Obstacle. For any other node it returns nil.
func obstacleText(node ast.Node) ast.Expr {
	switch node := node.(type) {
	case *ast.CompositeLit:
		for _, element := range node.Elts {
			if field, isKeyed := element.(*ast.KeyValueExpr); isKeyed && identifierOf(node.Type) == "Obstacle" && identifierOf(field.Key) == "What" {
				return field.Value
			}
		}
	case *ast.CallExpr:
		if len(node.Args) > 0 && slices.Contains([]string{"wait", "refuse", "refused", "hostFailure"}, identifierOf(node.Fun)) {
			return node.Args[0]
		}
	}
	return nil
}

// identifierOf returns a name without its package.
func identifierOf(node ast.Expr) string {
	switch node := node.(type) {
	case *ast.Ident:
		return node.Name
	case *ast.SelectorExpr:
		return node.Sel.Name
	}
	return ""
}

// messageOf returns the text of a string expression, with variablePart for whatever is no literal.
func messageOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		if text, err := strconv.Unquote(node.Value); err == nil {
			return formatVerb.ReplaceAllString(text, variablePart)
		}
	case *ast.BinaryExpr:
		return messageOf(node.X) + messageOf(node.Y)
	case *ast.CallExpr:
		if identifierOf(node.Fun) == "Sprintf" {
			return messageOf(node.Args[0])
		}
	}
	return variablePart
}

// fixedParts splits a message at its variable parts. It splits at colons too, as the source often adds an input's path or a cause elsewhere.
func fixedParts(message string) []string {
	parts := strings.Split(strings.ReplaceAll(message, ": ", variablePart), variablePart)
	for i, part := range parts {
		parts[i] = strings.Trim(part, " .,:()")
	}
	return parts
}

// searchWords returns what a reader would search for: the first four words of the longest fixed part of the first sentence.
func searchWords(message string) string {
	sentence, _, _ := strings.Cut(message, ". ")
	words := strings.Fields(slices.MaxFunc(fixedParts(sentence), func(a, b string) int { return len(a) - len(b) }))
	return strings.TrimRight(strings.Join(words[:min(len(words), 4)], " "), ",")
}

func TestTroubleshootingQuotesOnlyMessagesThatExist(t *testing.T) {
	t.Parallel()
	source := strings.Join(readProductMessages(t).texts, "\n")
	for _, quote := range quotedMessages(t) {
		gone := slices.DeleteFunc(fixedParts(quote), func(part string) bool { return strings.Contains(source, part) })
		assert.Empty(t, gone, "docs/troubleshooting.md quotes %q, and provider/internal does not have these words", quote)
	}
}

func TestTroubleshootingQuotesEveryObstacleAndJobFailure(t *testing.T) {
	t.Parallel()
	quotes := strings.Join(quotedMessages(t), "\n")
	for name, messages := range readProductMessages(t).errors {
		for _, message := range messages {
			if words := searchWords(message); !strings.Contains(quotes, words) {
				t.Errorf("%s prints %q. Quote it in a heading or a list item of docs/troubleshooting.md, with the words %q", name, message, words)
			}
		}
	}
}
