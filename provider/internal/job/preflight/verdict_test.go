package preflight_test

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

type verdict struct {
	With                map[string]any
	Live, Refused, Only string
}

func (v verdict) inputs(t *testing.T) string {
	files, _ := v.With["files"].(map[string]any)
	for name, text := range files {
		files[name] = strings.NewReplacer("[", "<clickhouse>", "]", "</clickhouse>").Replace(text.(string))
	}
	text, err := json.Marshal(v.With)
	require.NoError(t, err)
	return string(text)
}

// works starts a server as the operator would, and uses it.
func works(n *loopback.Network, needsTLS bool) error {
	if err := n.TryRestart(); err != nil {
		return err
	}
	// A server opens its secure port even if its key does not fit its certificate.
	if needsTLS {
		if err := n.Handshake(); err != nil {
			return err
		}
	}
	for _, statement := range []string{
		"CREATE TABLE written ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n", "SELECT * FROM system.replicated_merge_tree_settings",
	} {
		if _, err := n.Ask(0, statement); err != nil {
			return err
		}
	}
	return n.FlushLogs()
}

func TestThePreflightAgreesWithARealServer(t *testing.T) {
	text, err := os.ReadFile("testdata/verdicts.yaml")
	require.NoError(t, err)
	var cases []verdict
	require.NoError(t, yaml.Unmarshal(text, &cases))
	require.GreaterOrEqual(t, len(cases), 30)
	t.Parallel()
	for i, c := range cases {
		if testing.Short() && i%4 != 1 && !strings.Contains(c.Refused, "log level") {
			continue
		}
		inputs := c.inputs(t)
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
				t.Log(inputs)
				certificate := loopback.NewCertificate(t)
				n.Secret("certificate", certificate)
				certificate["tls.key"] = loopback.NewCertificate(t)["tls.key"]
				n.Secret("mismatched", certificate)
				n.Secret("mine", map[string]string{"password": "long-enough"})
				if c.With["storage"] != nil {
					n.StartStore()
					n.Cluster(loopback.Store, inputs)
				} else {
					n.Cluster(inputs)
				}

				if c.Refused != "" && (c.Only == "" || c.Only == n.Version) {
					n.Fails(job, c.Refused)
					require.Error(t, works(n, c.With["tls"] != nil), "a server takes what the preflight refuses")
					return
				}
				assert.Contains(t, n.Passes(job), "starts with this configuration")
				require.NoError(t, works(n, c.With["tls"] != nil))
				assert.Equal(t, "1", n.Query(c.Live))
			})
		})
	}
}
