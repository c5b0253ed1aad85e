package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

func TestAFailedFirstUpdateNeedsOnlyACorrectedInput(t *testing.T) {
	slow(t)
	p := newProgram(t, `{version: "25.8.999", timeout: 30s}`)
	p.fails(`(?i)pull.*clickhouse-server:25\.8\.999`)

	p.cluster.Set(`{version: "` + version + `", timeout: 8m, storage: {size: 1Gi, storageClassName: missing}}`)
	p.fails("has no such storage class")
	assert.Empty(t, p.volumes())

	// Only on a server's volume is that folder a file, so this gets past the preflight.
	p.cluster.Set(`{storage: {size: 1Gi}, serverSettings: {logger/log: /var/lib/clickhouse/pulumi-storage.txt/server.log}}`)
	p.fails(firstServer + " cannot start: .*pulumi-storage.txt")

	p.cluster.Set(`{serverSettings: null}`)
	p.ready()
	assert.Equal(t, "1", p.query("SELECT 1"))
}

func TestAPodThatCannotBeScheduledSaysWhy(t *testing.T) {
	slow(t)
	p := newProgram(t, `{podResources: {requests: {cpu: 4000}}, timeout: 1m}`)
	output, err := p.Command(stack.Up()...).CombinedOutput()
	require.Error(t, err)
	progress, errors, _ := strings.Cut(string(output), "\nDiagnostics:")
	assert.Regexp(t, firstServer+" waits for a node: .*Insufficient cpu", progress)
	assert.Regexp(t, firstServer+" waits for a node: .*Insufficient cpu", errors)
	p.cluster.Set(`{podResources: null, timeout: 8m}`)
	p.ready()
	assert.Equal(t, "1", p.query("SELECT 1"))
}

func TestAnUpdateWithNoEditMendsAReadOnlyTable(t *testing.T) {
	slow(t)
	p := newProgram(t, `{keeper: {enabled: true, replicas: 1}}`)
	p.ready()
	p.query("CREATE TABLE default.events (n Int) ENGINE = ReplicatedMergeTree('/" + p.namespace + "', 'r') ORDER BY n")
	p.query("INSERT INTO default.events VALUES (1)")
	p.query("DETACH TABLE default.events SYNC")
	p.awaitAnswer("dropped", "SYSTEM DROP REPLICA 'r' FROM ZKPATH '/"+p.namespace+"'; SELECT 'dropped'")
	p.query("ATTACH TABLE default.events")
	assert.Contains(t, p.Run("preview"), "makes the replicated tables of "+host(0)+" again")
	p.ready()
	assert.Equal(t, "3", p.query("INSERT INTO default.events VALUES (2); SELECT sum(n) FROM default.events"))
}

func TestAKeeperThatCannotBeReachedFailsTheUpdate(t *testing.T) {
	slow(t)
	p := newProgram(t, `{keeper: {external: {nodes: [{host: localhost}], root: /}}, timeout: 90s}`)
	p.fails("cannot reach Keeper")
}

// A role makes one Job retry. That must not hold back the news of a bad setting.
func TestABadSettingEndsTheUpdateOfAClusterWithARole(t *testing.T) {
	p := newProgram(t, `{serverSettings: {max_conections: 1}, backup: {schedule: "@daily"},
		objectStore: {bucket: unused, region: us-east-2, auth: {irsa: {roleArn: "arn:aws:iam::123456789012:role/unused"}}}}`)
	p.fails("max_conections is not a server setting. Did you mean max_connections")
}

func TestAnAbortedInstallationEndsTheUpdateWithTheReason(t *testing.T) {
	slow(t)
	t.Parallel()
	const tooLarge = `podResources: {requests: {cpu: 4000}}`
	for kind, c := range map[string]struct{ inputs, reason, corrected string }{
		"chi": {`{` + tooLarge + `}`, "The operator gave up: .*Insufficient cpu", `{podResources: null}`},
		"chk": {
			`{keeper: {enabled: true, replicas: 1, ` + tooLarge + `}}`, `The operator gave up: Keeper member \S+ waits for a node: .*Insufficient cpu`,
			`{keeper: {enabled: true, replicas: 1}}`,
		},
	} {
		t.Run(kind, func(t *testing.T) {
			p := newProgramWithOperator(t, c.corrected)
			// This comes first. An operator that restarts goes over the old Keeper again, and can report that work under the new taskID.
			p.operator.Set(`{customValues: {configs: {files: {config.yaml: {reconcile: {statefulSet: {update: {timeout: 20}}}}}}}}`)
			if kind == "chk" {
				p.ready() // the operator reports a new Keeper as Completed, even if no member starts
			}
			p.cluster.Set(c.inputs)
			aborted := make(chan time.Time, 1)
			go func() {
				for t.Context().Err() == nil {
					// This watches, as the operator tries a Keeper again at once.
					if _, err := p.try("wait", kind, "analytics", "--for=jsonpath={.status.status}=Aborted", "--timeout=5m"); err == nil {
						aborted <- time.Now()
						return
					}
					time.Sleep(time.Second)
				}
			}()
			p.fails(c.reason)
			require.Len(t, aborted, 1)
			delay := time.Since(<-aborted)
			t.Logf("up ended %.0f s after the abort", delay.Seconds())
			assert.Less(t, delay, promptly)

			p.operator.Set(`{customValues: null}`)
			p.cluster.Set(c.corrected)
			p.ready()
		})
	}
}

func TestAKeeperThatIsStuckHoldsUpNoOther(t *testing.T) {
	slow(t)
	p := newProgramWithOperator(t, `{}`)
	delete(p.Resources, "analytics")
	clear(p.Outputs)
	p.Up()
	p.apply(`{apiVersion: clickhouse-keeper.altinity.com/v1, kind: ClickHouseKeeperInstallation, metadata: {name: stuck},
		spec: {configuration: {clusters: [{name: keeper}]}, defaults: {templates: {podTemplate: nowhere}},
			templates: {podTemplates: [{name: nowhere, spec: {nodeSelector: {no-such: node}}}]}}}`)
	p.kubectl("wait", "statefulset", "chk-stuck-keeper-0-0", "--for=create", "--timeout=2m")
	p.add("other", "ClickHouseKeeper", `{replicas: 1, storage: {size: 1Gi}, timeout: 3m}`)
	p.Up()
	assert.Equal(t, "InProgress", p.kubectl("get", "chk", "stuck", "-o", "jsonpath={.status.status}"))
}
