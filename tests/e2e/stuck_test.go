package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// follow runs the command that a message prints after some words, as a user would paste it.
func follow(t *testing.T, s *stack.Stack, printed, words string, more ...string) {
	t.Helper()
	match := regexp.MustCompile(regexp.QuoteMeta(words) + `:? (.*)`).FindStringSubmatch(printed)
	require.NotNil(t, match, printed)
	command := exec.Command("bash", "-o", "pipefail", "-c", strings.Join(append(match[1:], more...), " "))
	command.Dir, command.Env = s.Dir, append(os.Environ(), s.Env...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s\n%s", match[1], output)
}

// destroyFails returns all that was printed.
func (p *program) destroyFails() string {
	output, err := p.Command("destroy", "--yes", "--skip-preview").CombinedOutput()
	require.Error(p.t, err, string(output))
	return string(output)
}

func TestNoDestroyGetsStuck(t *testing.T) {
	slow(t)
	t.Parallel()
	for name, destroy := range map[string]func(s stored, d *deployer){
		"the cluster is gone": func(s stored, d *deployer) {
			d.cut(true)
			follow(s.t, s.Stack, s.destroyFails(), "the cluster is gone, run", "--yes", "--skip-preview")
		},
		"the token has expired": func(s stored, d *deployer) {
			old := d.writeFile(d.kubeconfig(""))
			d.renew()
			// The API server remembers for ten seconds that a token was good.
			require.Eventually(s.t, func() bool {
				_, err := s.try("get", "pods", "--kubeconfig", old)
				return err != nil
			}, time.Minute, time.Second)
			follow(s.t, s.Stack, s.destroyFails(), "the credentials have expired, run", "--yes", "--skip-preview")
			assert.Empty(s.t, s.objects(""))
		},
		"the witness is deleted": func(s stored, _ *deployer) {
			for _, name := range s.list("configmaps", "{.metadata.name}") {
				if strings.HasPrefix(name, "analytics-witness") {
					s.kubectl("delete", "configmap", name)
				}
			}
			follow(s.t, s.Stack, s.destroyFails(), "To go on without this step, run")
			s.Destroy()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newProgram(t, `{deletionPolicy: Delete, storage: {mode: s3, size: 1Gi, cache: {size: 100Mi}}}`).withBucket()
			d := s.withDeployer()
			s.ready()
			s.writeRows()
			destroy(s, d)
			assert.NotContains(t, s.Run("stack", "export"), "urn:")
		})
	}
}
