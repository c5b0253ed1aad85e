// Package e2e tests the plugin against Kubernetes: the lab, or the cluster that E2E_KUBECONFIG names.
package e2e

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

const (
	version = "25.8.2"
	// An upgrade starts from these. A Keeper of 24.8 is too old for the operator.
	olderVersion, olderKeeper = "24.8.4", "25.3.1"
	firstServer               = "chi-analytics-cluster-0-0-0"
	servers                   = "clickhouse.altinity.com/chi=analytics"
)

var (
	realImages = os.Getenv("E2E_KUBECONFIG") != ""
	zones      = strings.Split(cmp.Or(os.Getenv("E2E_ZONES"), "zone1,zone2,zone3"), ",")
)

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("a slow scenario: run make test-full")
	}
}

func needsLab(t *testing.T) {
	if realImages {
		t.Skip("depends on the lab's storage classes, firewall or MinIO")
	}
}

func needsRealCluster(t *testing.T, reason string) {
	if !realImages {
		t.Skip("the lab has no " + reason + ": run make test-cluster")
	}
}

// site is one test's namespace, which admits only pods of the restricted Pod Security level.
type site struct {
	t         *testing.T
	namespace string
	// operatorName is the name and the namespace of the operator that serves the site, if one does.
	operatorName string
}

func requireKubernetes(t *testing.T) {
	stack.RequireIsolation(t)
	if !realImages && os.Getenv("LAB_RUN") == "" {
		t.Skip("run this with make test")
	}
}

func newSite(t *testing.T) site {
	requireKubernetes(t)
	t.Parallel()
	return anotherSite(t)
}

func anotherSite(t *testing.T) site {
	name := "e2e-" + randomName(8)
	return site{t, name, name}.open()
}

func randomName(length int) string { return strings.ToLower(rand.Text()[:length]) }

func (s site) createNamespace() {
	s.kubectl("create", "namespace", s.namespace)
	s.kubectl("label", "namespace", s.namespace, "pod-security.kubernetes.io/enforce=restricted")
}

// open makes the namespace, for as long as the test runs.
func (s site) open() site {
	t := s.t
	t.Log("namespace", s.namespace)
	s.createNamespace()
	t.Cleanup(func() {
		if t.Failed() {
			s.describeFailure()
		}
		s.kubectl("delete", "namespace", s.namespace, "--wait=false", "--ignore-not-found")
		// A site's own operator goes with the namespace, so nothing would take its finalizers away. Kubernetes would retry for ever, and slow the other tests.
		names, _ := s.try("delete", "chi,chk", "--all", "--wait=false", "-o", "name") // the CRDs may be missing
		for name := range strings.FieldsSeq(names) {
			_, _ = s.try("patch", name, "--type", "merge", "--patch", `{"metadata": {"finalizers": null}}`) // it may be gone
		}
	})
	return s
}

// operatorLog is empty if the site has no operator. That of the shared one is about other sites too.
func (s site) operatorLog() string {
	log, _ := s.try("logs", "deployment/"+s.operatorName, "--namespace", s.operatorName)
	return log
}

// describeFailure logs what is gone once the namespace is. What tells most comes last, as CI may show only the end.
func (s site) describeFailure() {
	lines := strings.Split(s.operatorLog(), "\n")
	if s.operatorName != s.namespace {
		lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, s.namespace) })
	}
	s.t.Logf("The operator:\n%s\n%s", strings.Join(lines[max(0, len(lines)-30):], "\n"), s.kubectl("get", "pvc,pods"))
	for _, pod := range s.list("pods", "{.metadata.name}", "--selector", servers) {
		log, _ := s.try("logs", pod, "--previous") // fails unless the server has crashed
		if crashes := regexp.MustCompile(`<(Error|Fatal)> .*`).FindAllString(log, -1); len(crashes) > 0 {
			s.t.Logf("%s crashed: %.400s", pod, crashes[len(crashes)-1])
		}
	}
}

func (s site) command(args ...string) *exec.Cmd {
	return exec.Command("kubectl", append([]string{"--namespace", s.namespace}, args...)...)
}

func (s site) try(args ...string) (string, error) {
	output, err := s.command(args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%w: %s", err, exit.Stderr)
	}
	return strings.TrimSpace(string(output)), err
}

func (s site) kubectl(args ...string) string {
	s.t.Helper()
	output, err := s.try(args...)
	require.NoError(s.t, err, args)
	return output
}

// list returns one line for each object, made of a JSONPath template.
func (s site) list(kind, template string, flags ...string) []string {
	s.t.Helper()
	output := s.kubectl(append([]string{"get", kind, "-o", "jsonpath={range .items[*]}" + template + `{"\n"}{end}`}, flags...)...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == '\n' })
}

func (s site) volumes() []string { return s.list("pvc", "{.metadata.name} {.metadata.uid}") }

// starts counts how often each server and Keeper has been started, in a new pod or in the same one.
func (s site) starts() map[string]int {
	counts := map[string]int{}
	for _, line := range s.list("events", "{.involvedObject.name} {.count}", "--field-selector", "reason=Started,involvedObject.kind=Pod") {
		if pod, count, _ := strings.Cut(line, " "); strings.HasPrefix(pod, "chi-") || strings.HasPrefix(pod, "chk-") {
			n, _ := strconv.Atoi(count)
			counts[pod] += n
		}
	}
	require.NotEmpty(s.t, counts)
	return counts
}

const clientPod = `{"spec": {
	"terminationGracePeriodSeconds": 0,
	"securityContext": {"runAsNonRoot": true, "runAsUser": 101, "seccompProfile": {"type": "RuntimeDefault"}},
	"containers": [{"name": "client", "image": "clickhouse/clickhouse-server:` + version + `", "command": ["sleep", "7200"],
		"securityContext": {"allowPrivilegeEscalation": false, "capabilities": {"drop": ["ALL"]}},
		"envFrom": [{"secretRef": {"name": %q, "optional": true}}]}]}}`

func (s site) client() string { return s.clientWith("analytics-user-admin") }

// clientWith returns a pod that has a connection Secret, as it is now, in its environment.
func (s site) clientWith(secret string) string {
	s.t.Helper()
	pod := fmt.Sprintf("client-%.4x", sha256.Sum256([]byte(s.kubectl("get", "secret", secret, "-o", "jsonpath={.data}"))))
	if s.kubectl("get", "pod", pod, "--ignore-not-found") == "" {
		s.kubectl("run", pod, "--image", "replaced", "--overrides", fmt.Sprintf(clientPod, secret))
		s.kubectl("wait", "pod", pod, "--for=condition=Ready", "--timeout=3m")
	}
	return pod
}

// query asks through the Service, or the host that flags name.
func (s site) query(sql string, flags ...string) string {
	s.t.Helper()
	return s.kubectl(append([]string{"exec", s.client(), "--", "clickhouse-client", "--query", sql}, flags...)...)
}

func (s site) hosts() []string {
	return s.list("statefulsets", "{.metadata.name}", "--selector", servers)
}

// writeRows gives each host a table with rows, and returns a check that they are all still there.
func (s site) writeRows() func() {
	hosts := s.hosts()
	require.NotEmpty(s.t, hosts)
	for _, host := range hosts {
		s.query("CREATE TABLE default.kept ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(1000)", "--host", host)
	}
	return func() {
		s.t.Helper()
		for _, host := range hosts {
			require.Equal(s.t, "1000\t499500", s.query("SELECT count(), sum(number) FROM default.kept", "--host", host), host)
		}
	}
}

// keepQuerying asks through the Service in a loop, with one retry, until the returned check is called.
func (s site) keepQuerying() func() {
	pod := s.client()
	var output strings.Builder
	loop := s.command("exec", pod, "--", "sh", "-c", `
		ask() { clickhouse-client --connect_timeout 2 --query 'SELECT count() FROM default.kept'; }
		until rm /tmp/stop 2>/dev/null; do ask 2>/dev/null || { sleep 3 && ask 2>&1; }; sleep 2; done`)
	loop.Stdout = &output
	require.NoError(s.t, loop.Start())
	return func() {
		s.t.Helper()
		s.kubectl("exec", pod, "--", "touch", "/tmp/stop")
		require.NoError(s.t, loop.Wait())
		require.Greater(s.t, strings.Count(output.String(), "1000\n"), 10)
		require.Empty(s.t, strings.ReplaceAll(output.String(), "1000\n", ""), "unanswered queries")
	}
}

// awaitAnswer asks until the answer is as wanted.
func (s site) awaitAnswer(want, sql string, flags ...string) {
	s.t.Helper()
	admin := login{s, s.client(), flags}
	require.Eventually(s.t, func() bool {
		answer, _ := admin.ask(sql)
		return answer == want
	}, 5*time.Minute, time.Second, sql)
}
