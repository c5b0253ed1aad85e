// Package lib has what Jobs share: their shell, their pod, and the way that a folder becomes a program.
package lib

import (
	"embed"
	"fmt"
	"io/fs"
	"reflect"
	"regexp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/backupsql"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/render/server"
)

//go:embed *.sh *.sql
var shared embed.FS

// Program is a shell script, and the environment that it takes every value from.
type Program struct {
	Script string
	Env    map[string]string
}

var (
	sourceLine = regexp.MustCompile(`(?m)^\. (\S+/)(\S+)$`)
	statement  = regexp.MustCompile(`\$SQL_([A-Z_]+)`)
)

// Build makes a program of a Job's folder and its settings.
//
// The script is the folder's main.sh, with each script that it sources put in place. So shellcheck, which follows those lines,
// sees all of it. $SQL_SOME_NAME is the text of some-name.sql, from that folder, this one or package backupsql.
// Inside it, @other-name is the text of other-name.sql.
// A script that calls with_own_settings gets that function from server.OwnSettingsScript.
//
// settings is a struct. A field with the tag `env:"NAME"` becomes that variable, and the program stops at once if it is missing,
// or if it is empty and the tag does not end in ",optional". The field RerunOn is for values that the program does not read:
// the Job runs again when one of them changes.
func Build(folder fs.FS, settings any) Program {
	body := sourced(folder, "main.sh")
	checks, env := variables(settings)
	if strings.Contains(body, "with_own_settings") {
		checks += server.OwnSettingsScript()
	}
	return Program{checks + statements(folder, body) + body, env}
}

func sourced(folder fs.FS, script string) string {
	return sourceLine.ReplaceAllStringFunc(read(folder, script), func(line string) string {
		match := sourceLine.FindStringSubmatch(line)
		switch match[1] {
		case "./":
			return sourced(folder, match[2])
		case "../lib/":
			return sourced(shared, match[2])
		}
		return map[string]string{"passwords.sh": server.PasswordsScript, "collections.sh": server.CollectionsScript}[match[2]]
	})
}

func read(files fs.FS, name string) string {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		panic(err) // the files are embedded, and every program is built in a test
	}
	return string(text)
}

func variables(settings any) (checks string, env map[string]string) {
	env = map[string]string{}
	for _, field := range reflect.VisibleFields(reflect.TypeOf(settings)) {
		if field.Anonymous {
			continue // its fields come next
		}
		value := reflect.ValueOf(settings).FieldByIndex(field.Index).Interface()
		words, isList := value.([]string)
		if field.Name == "RerunOn" {
			for i, text := range words {
				env[fmt.Sprint("RERUN_ON_", i)] = text
			}
			continue
		}
		name, isOptional := strings.CutSuffix(field.Tag.Get("env"), ",optional")
		if env[name] = fmt.Sprint(value); isList {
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

// statements starts each with its file's name, by which it can be found in system.query_log.
func statements(folder fs.FS, body string) (assignments string) {
	for _, match := range statement.FindAllStringSubmatch(body, -1) {
		variable, name := match[0][1:]+"='", strings.ToLower(strings.ReplaceAll(match[1], "_", "-"))+".sql"
		if strings.Contains("\n"+assignments, "\n"+variable) {
			continue
		}
		assignments += variable + "/* " + name + " */ " + strings.ReplaceAll(backupsql.Text(name, folder, shared), "'", `'\''`) + "'\n"
	}
	return assignments
}
