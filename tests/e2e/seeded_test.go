package e2e

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/tests/stack"
)

var (
	tokenRemedy   = regexp.MustCompile(`add allowChanges: (\[".*?"\])`)
	commandRemedy = regexp.MustCompile(`Run kubectl (.*--replicas 1)`)
	againRemedy   = regexp.MustCompile(`Run pulumi up (again|once)`)
)

// mend runs updates until one is green, and does what each red one says.
func (p *program) mend() {
	p.t.Helper()
	for range 5 {
		raw, err := p.Command(stack.Up()...).CombinedOutput()
		if err == nil {
			return
		}
		output := string(raw[max(0, bytes.LastIndex(raw, []byte("\nDiagnostics:"))):])
		switch {
		case tokenRemedy.MatchString(output):
			p.cluster.Set(`{allowChanges: ` + tokenRemedy.FindStringSubmatch(output)[1] + `}`)
		case commandRemedy.MatchString(output):
			p.kubectl(strings.Fields(commandRemedy.FindStringSubmatch(output)[1])...)
		case !againRemedy.MatchString(output):
			require.FailNow(p.t, "the update is red, with no remedy", output)
		}
		p.t.Log("red:", strings.Join(regexp.MustCompile(`(?m)error: .*`).FindAllString(output, 2), " "))
	}
	require.FailNow(p.t, "the remedies do not end")
}

// story is a cluster that edits and faults happen to.
type story struct {
	*program
	writer   writer
	random   *rand.Rand
	replicas int
	// step makes each edit's value a new one.
	step int
}

func (s *story) set(format string, values ...any) { s.cluster.Set(fmt.Sprintf(format, values...)) }

func (s *story) otherReplicas() {
	s.replicas = 5 - s.replicas
	s.set(`{replicas: %d, allowChanges: ["replicas:3->2"]}`, s.replicas)
}

func (s *story) anyHost() string { return host(s.random.IntN(s.replicas)) }

var happenings = []struct {
	name   string
	happen func(*story)
}{
	{"other replicas", (*story).otherReplicas},
	{"a setting that restarts", func(s *story) { s.set(`{serverSettings: {keep_alive_timeout: %d}}`, 11+s.step) }},
	{"a setting that reloads", func(s *story) {
		s.set(`{files: {config.d/dict.xml: "<clickhouse><max_concurrent_select_queries>%d</max_concurrent_select_queries></clickhouse>"}}`, 100+s.step)
	}},
	{"TLS required", func(s *story) { s.set(`{tls: {secretName: certificate, required: true}}`) }},
	{"another user", func(s *story) { s.set(`{users: [{name: user%d, grants: [GRANT ALL ON *.*]}]}`, s.step) }},
	{"a newer version", func(s *story) { s.set(`{version: %q}`, version) }},
	{"a pause", func(s *story) {
		s.set(`{paused: true}`)
		s.mend()
		s.set(`{paused: null}`)
	}},
	{"a killed pod", func(s *story) { s.kubectl("delete", "pod", s.anyHost()+"-0", "--grace-period", "1") }},
	{"a lost volume", func(s *story) {
		s.writer.whileInStep(func() { s.loseVolume(s.anyHost()) })
	}},
	{"a lost Keeper", func(s *story) { s.writer.whileInStep(s.loseKeeper) }},
	{"a killed update", func(s *story) {
		s.otherReplicas()
		steps := []string{`Revision analytics-revision updat`, `Installation analytics-installation updat`, `Step analytics-mend (creat|updat)`}
		s.killDuring(steps[s.random.IntN(len(steps))])
	}},
	{"Keeper away", func(s *story) {
		// The operator would bring a StatefulSet back at once, so its processes are frozen instead.
		signal := func(name string) { s.kubectl("exec", "chk-analytics-keeper-0-0-0", "--", "killall", "-"+name, "java") }
		signal("STOP")
		for range 8 {
			time.Sleep(5 * time.Second)
			assert.Len(s.t, s.serving(), s.replicas, "no whole host leaves the Service")
		}
		// By now its liveness probe may have restarted it.
		_, _ = s.try("exec", "chk-analytics-keeper-0-0-0", "--", "killall", "-CONT", "java")
	}},
}

// E2E_SEEDS lists other seeds than the usual three, with spaces between them.
func TestEditsAndFaultsInAnyOrderLoseNoRow(t *testing.T) {
	slow(t)
	needsLab(t) // whose Keeper is a Java process
	t.Parallel()
	for text := range strings.FieldsSeq(cmp.Or(os.Getenv("E2E_SEEDS"), "0 1 2")) {
		seed, err := strconv.ParseUint(text, 10, 64)
		require.NoError(t, err)
		// Each happens once, and one of them twice. They are dealt to three clusters, as one would take too long over all of them.
		random := rand.New(rand.NewPCG(seed, 0))
		order := append(random.Perm(len(happenings)), random.IntN(len(happenings)))
		for steps := range slices.Chunk(order, (len(order)+2)/3) {
			own := rand.New(rand.NewPCG(seed, random.Uint64()))
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { tell(t, own, steps) })
		}
	}
}

func tell(t *testing.T, random *rand.Rand, steps []int) {
	s := &story{random: random, replicas: 2}
	s.program = newProgram(t, fmt.Sprintf(`{replicas: 2, version: %q, keeper: {replicas: 1, version: %q}, tls: {secretName: certificate},
		databases: [{name: events, engine: Replicated}], timeout: 15m}`, olderVersion, version))
	s.putCertificate("certificate", host(0), host(1), host(2))
	s.cluster.Set(quickProbes)
	s.ready()
	s.query(replicatedTable)
	s.query("CREATE TABLE events.clicks (n UInt64) ENGINE = ReplicatedMergeTree ORDER BY n")
	s.writer = s.startWriter("1.5")
	for _, index := range steps {
		s.step++
		t.Log(time.Now().Format(time.TimeOnly), "step", s.step, happenings[index].name)
		happenings[index].happen(s)
		s.mend()
		s.writer.everyHostHasItsRows(s.replicas)
		require.False(t, t.Failed())
	}
}
