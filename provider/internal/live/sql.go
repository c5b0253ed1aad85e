package live

import (
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// SQL is one server.
type SQL interface {
	// Select reads the rows of a query into a pointer to a slice of structs, whose fields are named after the columns.
	Select(ctx context.Context, into any, query Query) error
	// Exec runs statements in one session, until one fails.
	Exec(ctx context.Context, statements ...Query) error
}

// Query is one statement.
type Query struct {
	Text string
	// Params are the values of the parameters in Text, which looks like {name:String}.
	Params map[string]string
	// Settings override spec.OwnQuerySettings, which each of our queries is sent with.
	Settings map[string]string
	// IsUsers leaves spec.OwnQuerySettings out. Set it for SQL that a user wrote, which must behave as it does for any other user.
	IsUsers bool
	// IsLong lets it take until the caller's deadline. It is for a statement whose time grows with the data.
	IsLong bool
	// User, if set, runs the query as another user. That user must have the same password as the login's.
	User string
}

// Rows is Select for a known type of row.
func Rows[T any](ctx context.Context, server SQL, query Query) (rows []T, err error) {
	err = server.Select(ctx, &rows, query)
	return rows, err
}

// Row is Rows for a query that has exactly one.
func Row[T any](ctx context.Context, server SQL, query Query) (row T, err error) {
	rows, err := Rows[T](ctx, server, query)
	if err != nil {
		return row, err
	}
	if len(rows) != 1 {
		return row, fmt.Errorf("its answer has %d rows in place of one", len(rows))
	}
	return rows[0], nil
}

var escaper = strings.NewReplacer(`\`, `\\`, `'`, `\'`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// Literal is text as SQL, for where ClickHouse takes no parameter.
func Literal(text string) string { return "'" + escaper.Replace(text) + "'" }

// Identifier is a name as SQL, for where ClickHouse takes no parameter.
func Identifier(name string) string {
	return "`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`"
}

// Literals is texts as an array in SQL.
func Literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = Literal(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// ServerError is an error that ClickHouse has reported. Its message may quote the configuration.
type ServerError struct {
	Code    int
	Message string
	// IsFromWork is set if it comes from a view, a running query, a mutation or another host. The statement had then begun its work.
	IsFromWork bool
}

func (e *ServerError) Error() string {
	if e.Code == 0 {
		return e.Message
	}
	return fmt.Sprintf("Code: %d. %s", e.Code, e.Message)
}

var (
	errorCode = regexp.MustCompile(`Code: (\d+)[.,] ?`)
	fromWork  = regexp.MustCompile(`(?i)while pushing to view|while executing|There was an error on|Received from|execution of mutation`)
	// errorClass and errorTail match the parts of an error that do not help its reader.
	errorClass = regexp.MustCompile(`DB::[A-Za-z]*Exception: |Received from \S+ `)
	errorTail  = regexp.MustCompile(`(?s)(,? Stack trace| \(version \d| Expected one of:).*`)
)

// ParseError makes one short line of an error as ClickHouse prints it.
func ParseError(text string) *ServerError {
	parsed := &ServerError{IsFromWork: fromWork.MatchString(text)}
	if at := errorCode.FindStringSubmatchIndex(text); at != nil {
		parsed.Code, _ = strconv.Atoi(text[at[2]:at[3]]) // they are digits
		text = text[at[1]:]
	}
	text = errorTail.ReplaceAllString(errorClass.ReplaceAllString(text, ""), "")
	parsed.Message = fmt.Sprintf("%.500s", strings.Join(strings.Fields(text), " "))
	return parsed
}
