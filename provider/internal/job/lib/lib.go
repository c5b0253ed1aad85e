// Package lib holds the shell that Jobs share, and builds a Job's program from its folder.
package lib

import (
	"embed"
	"fmt"
	"io/fs"
	"reflect"
	"regexp"
	"strings"
)

//go:embed *.sh *.sql
var shared embed.FS

// Shared returns one of this folder's scripts, such as "client.sh".
func Shared(name string) string { return read(shared, name) }

func read(files fs.FS, name string) string {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err) // the files are embedded, and every program is built in a test
	}
	return string(text)
}

var (
	sourceLine = regexp.MustCompile(`(?m)^\. (\./|\.\./lib/)(\S+)$`)
	statement  = regexp.MustCompile(`\$SQL_([A-Z_]+)`)
)

// Build returns a Job's program and its environment.
//
// The program is the folder's main.sh, with each script that it sources put in place. So shellcheck, which follows those lines,
// sees all of it. $SQL_SOME_NAME is the text of some-name.sql, from that folder or from this one.
//
// settings is a struct. A field with the tag `env:"NAME"` becomes that variable, and the program stops at once if it is missing,
// or if it is empty and the tag does not end in ",optional". The field RerunOn is for values that the program does not read:
// the Job runs again when one of them changes.
func Build(folder fs.FS, settings any) (program string, env map[string]string) {
	body := sourceLine.ReplaceAllStringFunc(read(folder, "main.sh"), func(line string) string {
		match := sourceLine.FindStringSubmatch(line)
		if match[1] == "./" {
			return read(folder, match[2])
		}
		return Shared(match[2])
	})
	checks, env := variables(settings)
	return checks + statements(folder, body) + body, env
}

func variables(settings any) (checks string, env map[string]string) {
	env = map[string]string{}
	for field, value := range reflect.ValueOf(settings).Fields() {
		if field.Name == "RerunOn" {
			for i, text := range value.Interface().([]string) {
				env[fmt.Sprint("RERUN_ON_", i)] = text
			}
			continue
		}
		name, isOptional := strings.CutSuffix(field.Tag.Get("env"), ",optional")
		env[name] = fmt.Sprint(value.Interface())
		if words, isList := value.Interface().([]string); isList {
			env[name] = strings.Join(words, " ")
		}
		if isOptional {
			checks += fmt.Sprintf(": \"${%s?is not set}\"\n", name)
		} else {
			checks += fmt.Sprintf(": \"${%s:?is not set}\"\n", name)
		}
	}
	return checks, env
}

func statements(folder fs.FS, body string) (assignments string) {
	for _, match := range statement.FindAllStringSubmatch(body, -1) {
		variable, name := match[0][1:]+"='", strings.ToLower(strings.ReplaceAll(match[1], "_", "-"))+".sql"
		if strings.Contains("\n"+assignments, "\n"+variable) {
			continue
		}
		text, err := fs.ReadFile(folder, name)
		if err != nil {
			text = []byte(Shared(name))
		}
		assignments += variable + strings.ReplaceAll(string(text), "'", `'\''`) + "'\n"
	}
	return assignments
}
