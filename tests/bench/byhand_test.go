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

// A contender writes its program into a stack, with a second user or without.
type contender struct {
	name  string
	write func(b *testing.B, s *stack.Stack, namespace string, hasSecondUser bool)
}

var contenders = []contender{
	{"ours", func(_ *testing.B, s *stack.Stack, namespace string, hasSecondUser bool) {
		s.Add("operator", "ClickHouseOperator", fmt.Sprintf(`{name: %[1]s, namespace: %[1]s, watchNamespaces: [%[1]s], chart: {path: %q}}`, namespace, os.Getenv("LAB_CHART")))
		cluster := s.Add("analytics", "ClickHouseCluster",
			`{operator: "${operator.ref}", namespace: `+namespace+`, version: "25.8.2", storage: {size: 1Gi}, admin: {password: first password}}`)
		if hasSecondUser {
			cluster.Set(`{users: [{name: app, password: second password}]}`)
		}
	}},
	{"by hand", func(b *testing.B, s *stack.Stack, namespace string, hasSecondUser bool) {
		text, err := os.ReadFile("testdata/by-hand.yaml")
		require.NoError(b, err)
		task, more := "first", ""
		if hasSecondUser {
			task, more = "second", fmt.Sprintf("app/password_sha256_hex: %x\n              app/networks/ip: ['::/0']", sha256.Sum256([]byte("second password")))
		}
		filled := strings.NewReplacer("NS", namespace, "CHART", os.Getenv("LAB_CHART"), "TASK", task, "# MORE", more).Replace(string(text))
		require.NoError(b, yaml.Unmarshal([]byte(filled), &s.Resources))
		if hasSecondUser {
			s.Resources["second"] = &stack.Resource{Type: "kubernetes:core/v1:Secret", Properties: stack.Parse(b,
				`{metadata: {name: analytics-user-app, namespace: `+namespace+`}, stringData: {CLICKHOUSE_PASSWORD: second password}}`)}
		}
	}},
}

func (c contender) round(b *testing.B, f figures) {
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

	c.write(b, s, namespace, false)
	f.time("create, "+c.name, func() { upUntilLogin("admin", "first password") })
	for range 3 {
		f.time("preview, "+c.name, func() { s.Run("preview", "--expect-no-changes") })
		f.time("no change, "+c.name, func() { s.Run("up", "--yes", "--expect-no-changes") })
	}
	c.write(b, s, namespace, true)
	f.time("add a user, "+c.name, func() { upUntilLogin("app", "second password") })

	// What is left running would slow the next round.
	kubectl("delete", "deployments,statefulsets", "--all")
	kubectl("delete", "pods", "--all", "--grace-period=1")
}

func BenchmarkBesideAHandWrittenProgram(b *testing.B) {
	f, order := figures{}, slices.Clone(contenders)
	for b.Loop() {
		for _, c := range order {
			c.round(b, f)
		}
		slices.Reverse(order)
	}
	for _, work := range []string{"preview", "no change", "create", "add a user"} {
		f.compare(b, "x/"+strings.ReplaceAll(work, " ", "-"), work+", ours", work+", by hand")
	}
}
