package bench

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// wanted is what a program asks for.
type wanted struct {
	namespace string
	// appPassword is that of a second user, if there is one.
	appPassword string
	// replicated is two shards of two replicas, and a Keeper of three. Otherwise there is one host.
	replicated bool
}

// A contender writes its program into a stack.
type contender struct {
	name  string
	write func(b *testing.B, s *stack.Stack, w wanted)
}

var contenders = []contender{{"ours", writeOurs}, {"by hand", writeByHand}}

func writeOurs(_ *testing.B, s *stack.Stack, w wanted) {
	// A shared operator would outlast the destroy, which the hand-written one does not.
	s.Add("operator", "ClickHouseOperator", fmt.Sprintf(`{name: %[1]s, namespace: %[1]s, shared: false, watchNamespaces: [%[1]s], chart: {path: %q}}`, w.namespace, os.Getenv("LAB_CHART")))
	cluster := s.Add("analytics", "ClickHouseCluster",
		`{operator: "${operator.ref}", namespace: `+w.namespace+`, version: "25.8.2", storage: {size: 1Gi}, admin: {password: first password}}`)
	if w.appPassword != "" {
		cluster.Set(`{users: [{name: app, password: ` + w.appPassword + `, grants: [GRANT ALL ON *.*]}]}`)
	}
	if w.replicated {
		cluster.Set(`{shards: 2, replicas: 2}`)
	}
}

func writeByHand(b *testing.B, s *stack.Stack, w wanted) {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(w.appPassword)))
	fill := []string{"NS", w.namespace, "CHART", os.Getenv("LAB_CHART"), "TASK", "task-" + hash[:8], "HASH", hash, "APP_PASSWORD", w.appPassword}
	if w.appPassword != "" {
		fill = append(fill, "#user:", "")
	}
	if w.replicated {
		fill = append(fill, "#replicated:", "")
	}
	text, err := os.ReadFile("testdata/by-hand.yaml")
	require.NoError(b, err)
	require.NoError(b, yaml.Unmarshal([]byte(strings.NewReplacer(fill...).Replace(string(text))), &s.Resources))
}

func (c contender) round(b *testing.B, f figures, replicated bool) {
	namespace := "bench-" + strings.ToLower(rand.Text()[:8])
	try := func(args ...string) error {
		return exec.Command("kubectl", append([]string{"--namespace", namespace}, args...)...).Run()
	}
	kubectl := func(args ...string) { require.NoError(b, try(args...), args) }
	kubectl("create", "namespace", namespace)
	kubectl("wait", "serviceaccount", "default", "--for=create")
	kubectl("run", "client", "--image", "clickhouse/clickhouse-server:25.8.2", "--command", "--", "sleep", "3600")
	kubectl("wait", "pod", "client", "--for=condition=Ready")
	s := stack.New(b)
	upUntilLogin := func(user, password string) {
		s.Run("up", "--yes")
		for try("exec", "client", "--", "clickhouse-client", "--host", "clickhouse-analytics", "--user", user, "--password", password, "--query", "SELECT 1") != nil {
			time.Sleep(200 * time.Millisecond)
		}
	}

	// Pods that outlast the destroy would slow the next round.
	defer kubectl("delete", "pods", "--all", "--grace-period=1")

	c.write(b, s, wanted{namespace: namespace, replicated: replicated})
	if replicated {
		f.time("create 2x2, "+c.name, func() { upUntilLogin("admin", "first password") })
		f.time("destroy 2x2, "+c.name, func() { s.Run("destroy", "--yes") })
		return
	}
	f.time("create, "+c.name, func() { upUntilLogin("admin", "first password") })
	for range 3 {
		f.time("preview, "+c.name, func() { s.Run("preview", "--expect-no-changes") })
		f.time("no change, "+c.name, func() { s.Run("up", "--yes", "--expect-no-changes") })
		f.time("refresh, "+c.name, func() { s.Run("refresh", "--yes") })
	}
	for _, work := range []string{"add a user", "rotate a password"} {
		c.write(b, s, wanted{namespace: namespace, appPassword: work})
		f.time(work+", "+c.name, func() { upUntilLogin("app", work) })
	}
	f.time("destroy, "+c.name, func() { s.Run("destroy", "--yes") })
}

func beside(b *testing.B, replicated bool, works ...string) {
	f, order := figures{}, slices.Clone(contenders)
	for b.Loop() {
		for _, c := range order {
			c.round(b, f, replicated)
		}
		slices.Reverse(order)
	}
	for _, work := range works {
		f.compare(b, "x/"+strings.ReplaceAll(work, " ", "-"), work+", ours", work+", by hand")
	}
}

func BenchmarkOneHostBesideAHandWrittenProgram(b *testing.B) {
	beside(b, false, "preview", "no change", "refresh", "create", "add a user", "rotate a password", "destroy")
}

func BenchmarkFourHostsBesideAHandWrittenProgram(b *testing.B) {
	beside(b, true, "create 2x2", "destroy 2x2")
}
