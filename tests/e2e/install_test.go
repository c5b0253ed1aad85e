package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/auto"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func run(t *testing.T, folder string, args ...string) {
	command := exec.Command(args[0], args[1:]...)
	command.Dir = folder
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
}

// startWithoutThePlugin gives the program a Pulumi home that has only the Kubernetes provider.
func (p *program) startWithoutThePlugin() {
	home, kubernetes := p.t.TempDir(), "/plugins/resource-kubernetes-v4.32.0"
	require.NoError(p.t, os.MkdirAll(home+kubernetes, 0o755))
	require.NoError(p.t, os.Symlink(os.Getenv("LAB_CACHE")+"/bin/pulumi-resource-kubernetes", home+kubernetes+"/pulumi-resource-kubernetes"))
	p.Env = []string{"PULUMI_HOME=" + home}
	p.Run("stack", "select", "test")
}

func TestEachWayToInstallRunsTheMainJob(t *testing.T) {
	slow(t)
	needsLab(t)
	t.Parallel()
	repository, err := filepath.Abs("../..")
	require.NoError(t, err)
	for way, build := range map[string]func(t *testing.T, folder string) string{
		"an archive": func(t *testing.T, folder string) string {
			run(t, repository, "make", "dist", "PLATFORMS=linux-amd64", "DIST="+folder)
			return folder + "/pulumi-resource-kubernetes-clickhouse-v" + stack.Version(t) + "-linux-amd64.tar.gz"
		},
		"a clone": func(t *testing.T, folder string) string {
			run(t, folder, "git", "clone", "file://"+repository, ".")
			run(t, folder, "make", "build")
			return folder + "/bin/pulumi-resource-kubernetes-clickhouse"
		},
	} {
		t.Run(way, func(t *testing.T) {
			p := newProgramWithOperator(t, `{}`)
			p.Resources["analytics"].Properties = stack.Example(t, "yaml", "observability", p.namespace).Resources["analytics"].Properties
			p.startWithoutThePlugin()
			assert.Regexp(t, `plugin.*kubernetes-clickhouse`, p.Fail("preview"))

			p.Run("plugin", "install", "resource", "kubernetes-clickhouse", stack.Version(t), "--file", build(t, t.TempDir()))
			p.Run("package", "add", "kubernetes-clickhouse@"+stack.Version(t))
			p.Run("up", "--yes")
			assert.Equal(t, "1", p.query("SELECT 1"))
		})
	}
}

// The lab's YAML host does not start under that CLI, so the program is in Go.
func TestAnOldCLIIsRefusedBeforeAnythingIsMade(t *testing.T) {
	needsLab(t)
	s := newSite(t)
	old, err := auto.NewPulumiCommand(&auto.PulumiCommandOptions{Root: os.Getenv("LAB_CACHE") + "/old-pulumi"})
	require.NoError(t, err)
	first, err := auto.NewStackInlineSource(t.Context(), "platform", s.namespace, platform(s.namespace), auto.Pulumi(old))
	require.NoError(t, err)
	_, err = first.Up(t.Context())
	require.ErrorContains(t, err, "this package needs Pulumi 3.158.0 or later")
	assert.Empty(t, s.kubectl("get", "deployments,jobs,secrets", "-o", "name"))
}

// The lab has neither AWS nor the chart's repository, so the example gets the chart's folder and no bucket.
func TestThePythonExampleRunsACluster(t *testing.T) {
	slow(t)
	needsLab(t)
	s := newSite(t)
	pulumi := stack.InPython(t,
		`"operator"\)`, fmt.Sprintf(`"operator", name=%[1]q, namespace=%[1]q, watch_namespaces=[%[1]q], chart={"path": %q})`, s.namespace, os.Getenv("LAB_CHART")),
		"observability", s.namespace, `(?s) +object_store=.*?backup=.*?\n`, "", `"mode": StorageMode.S3, |, "cache": {.*?}`, "")
	pulumi("config", "set", "zones", strings.Join(zones, ","))
	pulumi("config", "set", "storageClassName", "standard")
	pulumi("up", "--yes")
	s.from("analytics-user-app").answers("events", "SELECT currentDatabase()")
	pulumi("preview", "--expect-no-changes")
}
