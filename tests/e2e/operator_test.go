package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// sitesPerOperator is more than make test or a part of the full run needs. A longer run installs another operator.
const sitesPerOperator = 24

// sharedOperator serves the tests that are not about the operator, which spares each of them an installation.
// It watches only the namespaces that it hands out, so it never meets a test's own operator, or that of another run.
type sharedOperator struct {
	mutex     sync.Mutex
	name, ref string
	// unused has the namespaces that it watches and no test has taken.
	unused []string
	// removal runs when all tests have ended.
	removal []*exec.Cmd
}

var suiteOperator sharedOperator

func TestMain(m *testing.M) {
	code := m.Run()
	for _, command := range suiteOperator.removal {
		if output, err := command.CombinedOutput(); err != nil {
			fmt.Fprintf(os.Stderr, "The shared operator is not removed. %s: %v\n%s", command, err, output)
			code = 1
		}
	}
	os.Exit(code)
}

// addOperator adds an operator that is named after its namespace.
func addOperator(s *stack.Stack, namespace string) *stack.Resource {
	operator := s.Add("operator", "ClickHouseOperator", fmt.Sprintf(
		`{name: %[1]s, namespace: %[1]s, shared: false, metrics: {enabled: false}, crdHook: {enabled: false}}`, namespace))
	if !realImages {
		operator.Set(fmt.Sprintf(`{chart: {path: %q}}`, os.Getenv("LAB_CHART")))
	}
	return operator
}

// newSite returns a site that the operator watches, and the operator's ref. The first test that asks installs it.
func (o *sharedOperator) newSite(t *testing.T) (s site, ref string) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if len(o.unused) == 0 {
		o.install(t)
	}
	s, o.unused = site{t, o.unused[0], o.name}, o.unused[1:]
	return s.open(), o.ref
}

func (o *sharedOperator) install(t *testing.T) {
	o.name = "e2e-" + randomName(6)
	home, s := site{t, o.name, o.name}, stack.New(t)
	home.createNamespace()
	// The program must outlive this test, and a folder of t.TempDir would not.
	var err error
	s.Dir, err = os.MkdirTemp("", o.name) //nolint:usetesting
	require.NoError(t, err)
	s.Run("stack", "select", "test")

	// These are plain names, which the input watchNamespaces would turn into patterns. With any pattern, operator 0.27.4
	// cannot list a Keeper's objects ("unknown namespace for the cache"), and so never deletes its claims.
	var names []string
	for i := range sitesPerOperator {
		names = append(names, fmt.Sprintf("%s-%02d", o.name, i))
	}
	// The operator gives each cluster to one of its workers by a hash of the name. With the chart's ten, a cluster that a test
	// has broken on purpose would often hold up another test's.
	addOperator(s, o.name).Set(`{customValues: {watchNamespaces: [` + strings.Join(names, ", ") + `],
		configs: {files: {config.yaml: {reconcile: {runtime: {reconcileCHIsThreadsNumber: 997, reconcileCHKsThreadsNumber: 100}}}}}}}`)
	s.Outputs["ref"] = "${operator.ref}"
	o.removal = append(o.removal,
		s.Command("destroy", "--yes", "--skip-preview"), home.command("delete", "namespace", o.name, "--wait=false"), exec.Command("rm", "-r", s.Dir))
	s.Up()
	o.ref, o.unused = s.Output("ref").(string), names
}
