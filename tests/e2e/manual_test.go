package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

var (
	commandBlock = regexp.MustCompile("(?s)```(?:sql|sh)\n(.*?)```")
	// A command inside a sentence would not be run.
	inlineCommand = regexp.MustCompile("[^`]`(kubectl|SELECT|SYSTEM|CREATE|ALTER|DROP|SHOW|INSERT|ATTACH|DETACH) [^`]*`")
)

// fromManual returns the first block of YAML under a heading, with pairs of old and new text replaced.
func (s site) fromManual(page, heading string, replacements ...string) string {
	s.t.Helper()
	text, err := os.ReadFile("../../docs/" + page + ".md")
	require.NoError(s.t, err)
	match := regexp.MustCompile("(?s)# " + heading + "\n.*?```yaml\n(.*?)```").FindStringSubmatch(string(text))
	require.NotNil(s.t, match, "%s has no YAML under %s", page, heading)
	return strings.NewReplacer(replacements...).Replace(match[1])
}

// addFromManual adds the resources of a block of YAML.
func (p *program) addFromManual(block string) {
	for name, declared := range stack.Parse(p.t, block)["resources"].(stack.Tree) {
		resource := declared.(stack.Tree)
		p.Add(name, strings.TrimPrefix(resource["type"].(string), "kubernetes-clickhouse:index:"), `{}`).Properties = resource["properties"].(stack.Tree)
	}
}

func TestEachCommandOfTheReplicationPageAndTheRunbooksWorks(t *testing.T) {
	slow(t)
	s := newProgram(t, `{replicas: 2, keeper: {replicas: 1}, backup: {`+rarely+`, drill: {`+rarely+`}}, timeout: 15m}`).withBucket()
	s.ready()
	hasItsRow := func() {
		for replica := range 2 {
			s.awaitAnswer("1", "SELECT count() FROM clicks", "--host", host(replica))
		}
	}
	// What the page says has happened before a command, and what it promises of it.
	before := map[string]func(){
		"kubectl logs --previous": func() {
			s.kubectl("exec", firstServer, "--", "kill", "1")
			s.kubectl("wait", "pod", firstServer, "--for=jsonpath={.status.containerStatuses[0].restartCount}=1", "--timeout=2m")
			hasItsRow()
		},
	}
	after := map[string]func(command, output string){
		"CREATE TABLE all_clicks": func(string, string) {
			s.query("INSERT INTO all_clicks VALUES (1, 'home')")
			hasItsRow()
		},
		"SHOW CREATE TABLE": func(_, output string) {
			s.query("DROP TABLE clicks SYNC", "--host", host(1))
			s.query(output, "--host", host(1))
			hasItsRow()
		},
	}

	for _, page := range []string{"replication", "runbooks"} {
		text, err := os.ReadFile("../../docs/" + page + ".md")
		require.NoError(t, err)
		assert.Empty(t, inlineCommand.FindAllString(string(text), -1))
		for _, block := range commandBlock.FindAllStringSubmatch(string(text), -1) {
			for command := range strings.SplitSeq(strings.TrimSpace(block[1]), "\n") {
				if command == "pulumi up" {
					s.ready()
					hasItsRow()
					continue
				}
				start := strings.Join(strings.Fields(command)[:3], " ")
				if prepare := before[start]; prepare != nil {
					prepare()
				}
				var output string
				if args, isKubectl := strings.CutPrefix(command, "kubectl "); isKubectl {
					output = s.kubectl(strings.Fields(args)...)
				} else {
					output = s.query(command, "--host", host(0), "--format", "TabSeparatedRaw")
				}
				if job, isMade := strings.CutSuffix(output, " created"); isMade {
					s.kubectl("wait", job, "--for=condition=Complete", "--timeout=4m")
				}
				if check := after[start]; check != nil {
					check(command, output)
				}
				delete(before, start)
				delete(after, start)
			}
		}
	}
	assert.Equal(t, "1 1", s.kubectl("get", "jobs", "by-hand", "drill-by-hand", "-o", "jsonpath={.items[*].status.succeeded}"))
	assert.Empty(t, before)
	assert.Empty(t, after)
	s.runsTroubleshootingCommands()
}

// These change something, never end, or name an object that a plain cluster does not have.
var notForAHealthyCluster = regexp.MustCompile(`delete|scale|port-forward|--watch| -it |prometheus|certificate|analytics-tls|storage-keys|clickhouse-system`)

// runsTroubleshootingCommands shows that the page has the names and labels of the objects right. A selector that matches nothing prints nothing.
func (s site) runsTroubleshootingCommands() {
	text, err := os.ReadFile("../../docs/troubleshooting.md")
	require.NoError(s.t, err)
	commands := slices.DeleteFunc(regexp.MustCompile(`(?m)^kubectl .*`).FindAllString(string(text), -1), notForAHealthyCluster.MatchString)
	require.Greater(s.t, len(commands), 30)
	for _, command := range slices.Compact(slices.Sorted(slices.Values(commands))) {
		output, err := exec.Command("bash", "-o", "pipefail", "-c", strings.ReplaceAll(command, "observability", s.namespace)).Output()
		if assert.NoError(s.t, err, command) && strings.Contains(command, " -l ") {
			assert.NotEmpty(s.t, output, command)
		}
	}
}
