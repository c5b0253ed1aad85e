package e2e

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// The commands run as written, but for what a reader has of their own: the namespace, the class and the bucket. The operator is the lab's.
func TestTheTutorialWorks(t *testing.T) {
	slow(t)
	s := newStored(t, `{backup: {`+rarely+`}}`)
	s.grant(`{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "s3:*", "Resource": "arn:aws:s3:::` + s.namespace + `*"}]}`)
	s.kubectl("label", "namespace", s.namespace, "pod-security.kubernetes.io/enforce-")
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	text := strings.NewReplacer("observability", s.namespace, "gp2", "standard",
		"acme-analytics", fmt.Sprintf("%s, endpoint: %q", s.namespace, os.Getenv("LAB_MINIO"))).Replace(string(page))

	folder, printed, answers := t.TempDir(), "", 0
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(text, -1) {
		switch language, content := block[1], block[2]; language {
		case "yaml":
			s.editAsTheTutorialSays(folder+"/Pulumi.yaml", stack.Parse(t, content))
		case "sh":
			command := exec.Command("bash", "-euc", content)
			command.Dir, command.Env = folder, append(os.Environ(), "AWS_ACCESS_KEY_ID="+s.keyID(), "AWS_SECRET_ACCESS_KEY="+s.secretKey)
			output, err := command.CombinedOutput()
			printed = string(output)
			require.NoError(t, err, "%s\n%s", content, printed)
		default:
			assert.True(t, strings.HasSuffix(printed, "\n"+content), "%s\n%s", content, printed)
			answers++
		}
	}
	assert.Equal(t, 3, answers)
}

// editAsTheTutorialSays saves a program, or adds a cluster or some inputs to the one that is saved.
func (p *program) editAsTheTutorialSays(path string, block stack.Tree) {
	saved := block
	if text, err := os.ReadFile(path); err == nil {
		saved = stack.Parse(p.t, string(text))
	}
	switch resources := saved["resources"].(stack.Tree); {
	case block["runtime"] != nil:
		resources["operator"] = p.operator
	case block["copy"] != nil:
		maps.Copy(resources, block)
	default:
		maps.Copy(resources["analytics"].(stack.Tree)["properties"].(stack.Tree), block)
	}
	text, err := yaml.Marshal(saved)
	require.NoError(p.t, err)
	require.NoError(p.t, os.WriteFile(path, text, 0o644))
}
