package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func sized(b *testing.B, shards, users int) *stack.Stack {
	var entries []string
	for i := range users {
		entries = append(entries, fmt.Sprintf(`{name: user%d, grants: ["GRANT SELECT ON events.*"]}`, i))
	}
	s := stack.New(b)
	s.Add("analytics", "ClickHouseCluster", fmt.Sprintf(`{namespace: default, version: "25.8.2", storage: {size: 1Gi}, shards: %d, replicas: 2, users: [%s]}`,
		shards, strings.Join(entries, ", ")))
	return s
}

// secretsOnly is the least that a hand-written program needs for each user: one Secret.
func secretsOnly(b *testing.B, users int) *stack.Stack {
	s := stack.New(b)
	for i := range users {
		s.Resources[fmt.Sprint("user", i)] = &stack.Resource{Type: "kubernetes:core/v1:Secret", Properties: stack.Tree{"stringData": stack.Tree{"password": "first password"}}}
	}
	return s
}

var highWater = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// peakMemory previews, and returns the most that the plugin had resident, in MiB.
func peakMemory(b *testing.B, s *stack.Stack) (peak float64) {
	preview, done := s.Command("preview"), make(chan error)
	require.NoError(b, preview.Start())
	go func() { done <- preview.Wait() }()
	for {
		select {
		case err := <-done:
			require.NoError(b, err)
			require.NotZero(b, peak)
			return peak
		case <-time.After(20 * time.Millisecond):
		}
		lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", preview.Process.Pid))
		for _, list := range lists {
			pids, _ := os.ReadFile(list) // any of these may have ended since
			for pid := range strings.FieldsSeq(string(pids)) {
				program, _ := os.Readlink("/proc/" + pid + "/exe")
				status, _ := os.ReadFile("/proc/" + pid + "/status")
				if match := highWater.FindSubmatch(status); match != nil && strings.HasSuffix(program, "-clickhouse") {
					kib, _ := strconv.ParseFloat(string(match[1]), 64)
					peak = max(peak, kib/1024)
				}
			}
		}
	}
}

func BenchmarkSize(b *testing.B) {
	f, largest, tooLarge := figures{}, sized(b, 500, 100), sized(b, 501, 0)
	names := []string{"2 hosts", "1,000 hosts", "100 users", "400 users", "100 Secrets", "400 Secrets"}
	stacks := []*stack.Stack{sized(b, 1, 0), sized(b, 500, 0), sized(b, 1, 100), sized(b, 1, 400), secretsOnly(b, 100), secretsOnly(b, 400)}
	for b.Loop() {
		for i, s := range stacks {
			f.time(names[i], func() { s.Run("preview") })
		}
		f.time("refusal", func() { require.Contains(b, tooLarge.Fail("preview"), "the limit is 1,000") })
		f["memory"] = append(f["memory"], peakMemory(b, largest))
	}
	f.compare(b, "x/hosts", "1,000 hosts", "2 hosts")
	f.compare(b, "x/users", "400 users", "100 users")
	f.compare(b, "x/secrets", "400 Secrets", "100 Secrets")
	b.Logf("a whole preview that is refused: %s s; peak memory: %s MiB", f.spread("refusal"), f.spread("memory"))
}
