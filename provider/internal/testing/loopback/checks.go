package loopback

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// The programs that a Job asks something of.
var asked = []string{"clickhouse", "clickhouse-client", "clickhouse-keeper", "aws", "timeout"}

// Both scripts start with this. Calls that send the same SQL files share a key, and so do others that differ only in numbers and digests.
const keyOfCall = `call="${0##*/} $*"
key=$(printf '%s\n' "$call" | grep -o '/\* [a-z-]*\.sql' || printf %s "$call" | tr -d 0-9a-f)
key=$(printf %s "$key" | md5sum | cut -c1-32)
echo >>"/tmp/calls-$key"
`

// recorder runs the real program, and keeps each answer.
const recorder = keyOfCall + `answer=$(mktemp)
PATH=${PATH#*:} "${0##*/}" "$@" >"$answer" || { code=$? && cat "$answer" && exit $code; }
mkdir -p "/recording/$key"
number=$(ls "/recording/$key" | grep -c answer)
printf %s "$call" >"/recording/$key/$((number + 1)).call"
tee "/recording/$key/$((number + 1)).answer" <"$answer"`

// player gives the recorded answers, and repeats the last. From one call on, it does what $FAULT says instead for calls with that key.
const player = keyOfCall + `number=$(wc -l <"/tmp/calls-$key")
if [ "$key" = "${BROKEN%/*}" ] && [ "$number" -ge "${BROKEN#*/}" ]; then eval "$FAULT"; fi
[ -d "/recording/$key" ] || exec echo ok
until [ -f "/recording/$key/$number.answer" ]; do number=$((number - 1)); done
cat "/recording/$key/$number.answer"`

// In a replay each sleep takes five minutes of the Job's own clock, and no real time.
const fastClock = `sleep() { echo >>/tmp/sleeps; }
date() { if [ "$1" = +%s ]; then echo $(($(command date +%s) + 300 * $(cat /tmp/sleeps 2>/dev/null | wc -l))); else command date "$@"; fi; }
`

var numbers = regexp.MustCompile(`[0-9a-f]{16,}|\d+|/tmp/tmp\.\w+`)

var hint = regexp.MustCompile(`/\* hint-|--param_file=hint\.json`)

var faults = map[string]string{
	"an empty answer": "exit 0",
	"an error":        "echo 'Code: 1. DB::Exception: broken' >&2; exit 1",
}

// BreakEachCheck runs a Job, which must pass, and records what it asks. It then replays that, once for each check and each fault,
// and the Job must fail every time. silent has a part of each call that is an action with no answer, such as "s3 rm".
//
// The replays need no server, so they run only on the default version.
func (n *Network) BreakEachCheck(job string, silent []string, options ...Option) {
	n.t.Helper()
	recording := n.write(fmt.Sprint("recording-", n.containers), nil)
	using := func(script string) []Option {
		all := append(slices.Clone(options), func(l *launch) { l.mounts["/recording"] = recording })
		for _, program := range asked {
			all = append(all, WithProgram(program, script))
		}
		return all
	}
	n.Passes(job, using(recorder)...)
	calls, err := filepath.Glob(recording + "/*/*.call")
	require.NoError(n.t, err)
	require.NotEmpty(n.t, calls, "the Job asks nothing")
	for _, call := range calls {
		n.asked += n.read(call)
	}
	if n.Version != Default {
		return
	}

	replay := append(using(player), WithProgram("clickhouse-server", "echo Ready for connections; exec sleep 100"), func(l *launch) { l.prelude += fastClock })
	n.Passes(job, replay...)
	isBroken := map[string]bool{}
	for _, call := range calls {
		text, id := n.read(call), strings.TrimSuffix(call, ".call")
		// The same check of another host, or the next round of a poll, would show nothing new.
		check := numbers.ReplaceAllString(text, "")
		// A hint only saves time, or shows progress.
		if isBroken[check] || hint.MatchString(text) {
			continue
		}
		isBroken[check] = true
		isSilent := slices.ContainsFunc(silent, func(part string) bool { return strings.Contains(text, part) })
		require.Equal(n.t, isSilent, n.read(id+".answer") == "", "only an action may have no answer: %s", text)
		for name, fault := range faults {
			// What put.sql has sent is read back, and that is the check.
			if isSilent && name == "an empty answer" || strings.Contains(text, "/* put.sql") {
				continue
			}
			result := n.Run(job, append(replay, With("BROKEN", strings.TrimPrefix(id, recording+"/")), With("FAULT", fault))...)
			assert.False(n.t, result.Passed, "%s passes with %s to: %s", job, name, text)
			assert.NotEmpty(n.t, strings.TrimSpace(result.Message), "%s gives no reason after %s to: %s", job, name, text)
		}
	}
}

// Unbroken lists the SQL files of a Job that no run of BreakEachCheck has reached. Those that check nothing are left out.
func (n *Network) Unbroken(job string) (files []string) {
	pod := n.Pod(job)
	for _, file := range harness.Matches(`='/\* (\S+\.sql) `, slices.Concat(pod.InitContainers, pod.Containers)[0].Command[2]) {
		if !strings.Contains(n.asked, "/* "+file) && !strings.HasPrefix(file, "hint-") && file != "put.sql" {
			files = append(files, file)
		}
	}
	return files
}
