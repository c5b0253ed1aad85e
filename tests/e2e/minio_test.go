package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

// stored is a program with a bucket and a user of its own in the lab's MinIO, both named after its namespace.
type stored struct {
	*program
	secretKey string
}

// newStored returns a program with a bucket, and with an operator of its own.
func newStored(t *testing.T, inputs string) stored {
	needsLab(t)
	return newProgramWithOperator(t, inputs).withBucket()
}

func (p *program) withBucket() stored {
	needsLab(p.t)
	s := stored{p, "canary/+" + rand.Text()}
	s.mc("mb", "lab/"+s.namespace)
	s.mc("admin", "user", "add", "lab", s.keyID(), s.secretKey)
	s.setKeys(s.secretKey)
	s.useBucket(s.namespace)
	s.grant(s.renderedPolicy())
	s.mc("admin", "policy", "attach", "lab", s.namespace, "--user", s.keyID())
	return s
}

func (s stored) keyID() string { return "canary-" + s.namespace }

func (s stored) useBucket(bucket string) {
	s.cluster.Set(fmt.Sprintf(`{objectStore: {bucket: %s, endpoint: %q, auth: {secretRef: {name: keys}}}}`, bucket, os.Getenv("LAB_MINIO")+"/"))
}

func (s stored) setKeys(secretKey string) {
	s.kubectl("delete", "secret", "keys", "--ignore-not-found")
	s.kubectl("create", "secret", "generic", "keys", "--from-literal=AWS_ACCESS_KEY_ID="+s.keyID(), "--from-literal=AWS_SECRET_ACCESS_KEY="+secretKey)
}

func (s stored) mc(args ...string) string {
	s.t.Helper()
	output, err := exec.Command("mc", args...).CombinedOutput()
	require.NoError(s.t, err, string(output))
	return string(output)
}

// renderedPolicy is the IAM policy for the cluster as it now stands, from a stack that renders it to files.
func (s stored) renderedPolicy() string {
	files := stack.New(s.t)
	files.Run("config", "set", "kubernetes:renderYamlToDirectory", s.t.TempDir())
	cluster := files.Add("analytics", "ClickHouseCluster", `{}`)
	for key, value := range s.cluster.Properties {
		cluster.Properties[key] = value
	}
	cluster.Set(`{operator: null}`)
	files.Outputs["policy"] = "${analytics.status.storage.policyJson}"
	files.Up()
	return files.Output("policy").(string)
}

// grant makes a policy the user's only one.
func (s stored) grant(policy string) {
	path := filepath.Join(s.t.TempDir(), "policy.json")
	require.NoError(s.t, os.WriteFile(path, []byte(policy), 0o644))
	s.mc("admin", "policy", "create", "lab", s.namespace, path)
}

// objects lists the keys under a prefix, without it.
func (s stored) objects(prefix string) []string {
	var keys []string
	for line := range strings.Lines(s.mc("find", "lab/"+s.namespace)) {
		if key, ok := strings.CutPrefix(strings.TrimSpace(line), "lab/"+s.namespace+"/"+prefix); ok {
			keys = append(keys, key)
		}
	}
	return keys
}

func (s stored) put(key, content string) {
	command := exec.Command("mc", "pipe", "--quiet", "lab/"+s.namespace+"/"+key)
	command.Stdin = strings.NewReader(content)
	require.NoError(s.t, command.Run())
}

// requireNoKey looks wherever a key could have been written down.
func (s stored) requireNoKey() {
	s.query("SYSTEM FLUSH LOGS")
	texts := []string{
		s.kubectl("get", "chi,jobs,cronjobs,pods,configmaps,events", "-o", "yaml"), s.Run("stack", "export"),
		s.query("SELECT query, exception FROM system.query_log"), s.operatorLog(),
	}
	for _, pod := range s.list("pods", "{.metadata.name}") {
		log, _ := s.try("logs", pod, "--all-containers") // some never started
		texts = append(texts, log)
	}
	for _, text := range texts {
		require.NotRegexp(s.t, "canary", text)
	}
}
