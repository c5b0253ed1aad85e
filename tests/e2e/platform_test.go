package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// admit has the API server apply a policy of that kind, Mutating or Validating, to what is created in the site. The tests' own client pods are left alone.
func (s site) admit(kind, apiGroup, resource, rules string) {
	name := s.namespace + "-" + resource
	apiVersion := "admissionregistration.k8s.io/" + map[string]string{"Mutating": "v1beta1", "Validating": "v1"}[kind]
	s.apply(fmt.Sprintf(`{apiVersion: %s, kind: %sAdmissionPolicy, metadata: {name: %s}, spec: {%s, matchConstraints: {
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}, objectSelector: {matchExpressions: [{key: run, operator: DoesNotExist}]},
		resourceRules: [{apiGroups: [%q], apiVersions: [v1], operations: [CREATE], resources: [%s]}]}}}`, apiVersion, kind, name, rules, s.namespace, apiGroup, resource))
	s.apply(fmt.Sprintf(`{apiVersion: %s, kind: %sAdmissionPolicyBinding, metadata: {name: %[3]s}, spec: {policyName: %[3]s, %[4]s}}`,
		apiVersion, kind, name, map[string]string{"Validating": "validationActions: [Deny]"}[kind]))
	s.t.Cleanup(func() { s.kubectl("delete", kind+"AdmissionPolicy,"+kind+"AdmissionPolicyBinding", name) })
}

func (s site) rewrite(apiGroup, resource, patches string) {
	s.admit("Mutating", apiGroup, resource, fmt.Sprintf(`reinvocationPolicy: Never, mutations: [{patchType: JSONPatch, jsonPatch: {expression: %q}}]`, patches))
}

// As OpenShift does, the API server gives each pod the namespace's own user id, and refuses one that asks for another.
func TestUnderAnArbitraryUserIDAClusterTakesRowsAndIsBackedUp(t *testing.T) {
	slow(t)
	const id = "1000680000"
	const backup = `backup: {` + rarely + `, retention: {days: 1}, drill: {runId: %[1]s}, runId: %[1]s}`
	// Keeper is also as the manual has it under readOnlyRootFilesystem.
	s := newStored(t, `{openShift: true, backup: {`+rarely+`}, keeper: {enabled: true, replicas: 1, pod: {
		containerSecurityContext: {readOnlyRootFilesystem: true}, volumes: [{name: tmp, emptyDir: {}}, {name: log, emptyDir: {}}],
		volumeMounts: [{name: tmp, mountPath: /tmp}, {name: log, mountPath: /var/log/clickhouse-keeper}]}}}`)
	s.operator.Set(`{openShift: true, metrics: null, crdHook: null}`)
	s.rewrite("", "pods", `["runAsUser", "fsGroup"].filter(field, field == "fsGroup" ? !has(object.spec.securityContext.fsGroup) : !has(object.spec.securityContext.runAsUser)).
		map(field, JSONPatch{op: "add", path: "/spec/securityContext/" + field, value: `+id+`})`)
	s.admit("Validating", "", "pods", `validations: [{expression: "[object.spec.securityContext].all(c, c.runAsUser == `+id+` && c.fsGroup == `+id+` && !has(c.runAsGroup))"}]`)
	s.ready()
	assert.Equal(t, id, s.kubectl("exec", firstServer, "--", "id", "-u"))
	rowsAreKept := s.writeRows()

	s.cluster.Set(fmt.Sprintf(`{`+backup+`}`, "first"))
	s.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	s.Add("tables", "ClickHouseSchema", `{cluster: "${analytics.ref}", database: default, statements: ["CREATE TABLE more (n Int) ENGINE = Log"]}`)
	s.ready()
	rowsAreKept()
	assert.Contains(t, strings.Join(s.objects("backups/"), "\n"), "/.backup")
	for _, pod := range s.list("pods", "{.metadata.name} {.spec.securityContext.runAsUser}", "--selector", "!run") {
		assert.Regexp(t, " "+id+"$", pod)
	}
}

func TestJobsMeetALimitRangeAndARewrittenOneIsNoChange(t *testing.T) {
	slow(t)
	needsLab(t)
	const jobs = `{jobs: {resources: {requests: {memory: 200Mi}}, nodeSelector: {topology.kubernetes.io/zone: zone2}, annotations: {example.com/owner: %s}}}`
	p := newProgram(t, fmt.Sprintf(jobs, "first"))
	p.Add("app", "ClickHouseUser", `{cluster: "${analytics.ref}", grants: [GRANT ALL ON *.*]}`)
	p.apply(`{apiVersion: v1, kind: LimitRange, metadata: {name: least}, spec: {limits: [{type: Container, min: {memory: 200Mi}}]}}`)
	// GKE Autopilot raises a small request.
	p.rewrite("batch", "jobs", `[JSONPatch{op: "replace", path: "/spec/template/spec/containers/0/resources/requests/cpu", value: "50m"}]`)
	each := func(want string) {
		pods := p.list("pods", `{.spec.containers[0].resources.requests.cpu} {.spec.nodeName} {.metadata.annotations.example\.com/owner}`,
			"--selector", "kubernetes-clickhouse/job-of")
		require.Equal(t, []string{want, want}, pods, "the preflight Jobs of the cluster and of the user")
	}
	p.ready()
	each("50m node2 first")
	p.Up("--expect-no-changes")
	p.Up("--expect-no-changes", "--refresh")

	starts := p.starts()
	p.cluster.Set(fmt.Sprintf(jobs, "second"))
	p.ready()
	each("50m node2 second")
	assert.Equal(t, starts, p.starts())
}
