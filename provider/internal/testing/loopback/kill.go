package loopback

import (
	"slices"
	"strconv"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// killer is a client that ends the Job once $KILL_AFTER statements have run. A line of a file is one statement, and so is a query that
// changes something. A Job that is killed between two reads leaves the same behind as after the change before them.
const killer = `touch /tmp/statements
left=$((KILL_AFTER - $(wc -l </tmp/statements))) previous=
for argument; do
  case $previous in
  --queries-file)
    awk -v left=$left 'left > 0 { print; if (!/^(SELECT|SYSTEM SYNC|SET [^;]*;$)/) { left--; print >>"/tmp/statements" } }' "$argument" >/tmp/head
    mv /tmp/head "$argument" ;;
  --query) printf '%s\n' "$argument" | grep -Em1 '^(/\*.*\*/ )?(ALTER|ATTACH|CREATE|DETACH|DROP|EXCHANGE|INSERT|KILL|MOVE|RENAME|SYSTEM|TRUNCATE) ' >>/tmp/statements ;;
  esac
  previous=$argument
done
/usr/bin/clickhouse-client "$@"
code=$?
[ "$(wc -l </tmp/statements)" -lt "$KILL_AFTER" ] || { echo "Killed after $(tail -n 1 /tmp/statements)" >/tmp/stop-reason && kill -TERM 1 && exec sleep 100; }
exit $code`

// KillAtEachStatement kills a Job after its first statement that changes something, then after its second, and so on.
// Before each kill prepare sets the scene, and after it the Job must pass, and then check. It returns the number of kills.
func (n *Network) KillAtEachStatement(job string, prepare, check func(), options ...Option) (kills int) {
	n.t.Helper()
	for ; ; kills++ {
		prepare()
		result := n.Run(job, append(slices.Clone(options), WithProgram("clickhouse-client", killer), With("KILL_AFTER", strconv.Itoa(kills+1)))...)
		if !result.Passed {
			require.Contains(n.t, result.Log, "Killed after")
			n.t.Log(harness.Matches(`(Killed after.*)`, result.Log)[0])
			n.Passes(job, options...)
		}
		if check(); result.Passed || n.t.Failed() {
			return kills
		}
	}
}
