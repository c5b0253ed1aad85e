package e2e

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const canary = `Canary &<"' $x $(HOME) üñí`

func hashOf(password string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(password))) }

// login is a way to run clickhouse-client.
type login struct {
	site
	pod   string
	flags []string
}

// from logs in with nothing but a connection Secret.
func (s site) from(secret string) login { return login{s, s.clientWith(secret), nil} }

func (s site) as(user, password string, flags ...string) login {
	return login{s, s.client(), append([]string{"--user", user, "--password", password}, flags...)}
}

func (l login) ask(sql string) (string, error) {
	return l.try(slices.Concat([]string{"exec", l.pod, "--", "clickhouse-client", "--query", sql}, l.flags)...)
}

func (l login) answers(want, sql string) {
	l.t.Helper()
	answer, err := l.ask(sql)
	require.NoError(l.t, err, sql)
	assert.Equal(l.t, want, answer, sql)
}

// runs takes a statement on each line.
func (l login) runs(statements string) {
	l.t.Helper()
	for statement := range strings.Lines(strings.TrimSpace(statements)) {
		_, err := l.ask(statement)
		require.NoError(l.t, err, statement)
	}
}

func (l login) refuses(reason, sql string) {
	l.t.Helper()
	_, err := l.ask(sql)
	require.ErrorContains(l.t, err, reason, sql)
}

func (l login) isShutOut() {
	l.t.Helper()
	l.refuses("Authentication failed", "SELECT 1")
}

// putSecret writes a Secret with one key, named password.
func (s site) putSecret(name, password string) {
	s.t.Helper()
	s.apply(fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: %s}, data: {password: %q}}`, name, base64.StdEncoding.EncodeToString([]byte(password))))
}

func (s site) apply(manifest string) {
	s.t.Helper()
	command := s.command("apply", "--server-side", "--filename", "-")
	command.Stdin = strings.NewReader("---\n" + manifest)
	output, err := command.CombinedOutput()
	require.NoError(s.t, err, string(output))
}

// watchSecret returns a check that the Secret has changed since, and was never absent.
func (s site) watchSecret(name string) func() {
	var events strings.Builder
	watch := s.command("get", "secret", name, "--watch", "--output-watch-events", "-o", "jsonpath={.type} ")
	watch.Stdout = &events
	require.NoError(s.t, watch.Start())
	return func() {
		s.t.Helper()
		require.NoError(s.t, watch.Process.Kill())
		require.ErrorContains(s.t, watch.Wait(), "killed")
		assert.Regexp(s.t, `^ADDED (MODIFIED )+$`, events.String())
	}
}

// hidesCanary looks through the site's objects and logs, and through what Pulumi printed or keeps.
func (s site) hidesCanary(fromPulumi ...string) {
	s.t.Helper()
	texts := []string{s.kubectl("get", "chi,configmaps,jobs,pods,statefulsets,events", "-o", "yaml"), s.operatorLog()}
	for _, pod := range s.list("pods", "{.metadata.name}") {
		log, _ := s.try("logs", pod, "--all-containers")
		texts = append(texts, log)
	}
	for _, line := range strings.Split(strings.Join(append(texts, fromPulumi...), "\n"), "\n") {
		assert.NotRegexp(s.t, "Canary|"+base64.StdEncoding.EncodeToString([]byte("Canary")), line)
	}
	for _, line := range strings.Split(strings.Join(fromPulumi, "\n"), "\n") {
		assert.NotContains(s.t, line, hashOf(canary))
	}
}
