package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/loopback"
)

const firstHost = "chi-analytics-cluster-0-0"

func insert(numbers ...int) (statements string) {
	for _, number := range numbers {
		statements += fmt.Sprintf("INSERT INTO runs VALUES (%d);\n", number)
	}
	return statements
}

func slowInsert(tenths int) string {
	return fmt.Sprintf("INSERT INTO runs SELECT 100 + sum(sleepEachRow(0.1)) FROM numbers(%d) SETTINGS max_block_size = 1", tenths)
}

func TestAnUpdateThatIsKilledAnywhereRunsEachStatementOnce(t *testing.T) {
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		use(n, folderOf(t, files{
			"1_a.sql": makeRuns + ";" + insert(1), "2_b.sql": "SET max_threads = 7;" + insert(2) + "INSERT INTO runs SELECT getSetting('max_threads');", "3_c.sql": insert(1),
		}))
		kills := n.KillAtEachStatement(step, func() { startOver(n) }, func() { assert.Equal(t, "[1,1,2,7]", n.Query(readRuns)) }, loopback.Within(60))
		assert.GreaterOrEqual(t, kills, 9)

		t.Log("a statement that outlasts the update is found again")
		startOver(n)
		use(n, listOf(makeRuns, slowInsert(35), insert(1)))
		n.Fails(step, `^statements\[1\]: had not ended when this update did, and goes on in the server`, loopback.Within(2))
		n.Passes(step, loopback.Within(60))
		assert.Equal(t, "[1,100]", n.Query(readRuns))
	})
}

func TestWithNoQueryLogAKilledUpdateNamesTheOneStatement(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(`{profiles: {default: {log_queries: 0}}}`)
		lines := strings.SplitAfter(insert(1, 2, 3), "\n")
		for sent := 1; sent <= 7; sent++ {
			startOver(n)
			n.Query(makeRuns)
			use(n, folderOf(t, files{"1_a.sql": strings.Join(lines, "")}))
			require.False(t, n.Run(step, loopback.KillAfter(sent)).Passed)
			if result := n.Run(step, loopback.Within(60)); !result.Passed {
				var line int
				_, err := fmt.Sscanf(result.Message, "directory: 1_a.sql, line %d: was cut off", &line)
				require.NoError(t, err, result.Message)
				comment := map[string]string{"0": "/* pulumi:again */ ", "1": "/* pulumi:done */ "}[n.Query(fmt.Sprint("SELECT count() FROM runs WHERE n = ", line))]
				passes(n, folderOf(t, files{"1_a.sql": strings.Join(lines[:line-1], "") + comment + strings.Join(lines[line-1:], "")}))
			}
			assert.Equal(t, "[1,2,3]", n.Query(readRuns), sent)
		}
	})
}

func TestWhatAServerHasForgottenIsNamed(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up()
		use(n, listOf(makeRuns, slowInsert(600), insert(1)))
		n.Fails(step, `^statements\[1\]: had not ended`, loopback.Within(2))
		n.Fails(step, "A statement of an earlier update is running on "+firstHost, loopback.Within(2))
		n.Kill(firstHost)
		n.Restart()
		n.Fails(step, `^statements\[1\]: was cut off`)
		assert.Equal(t, "[]", n.Query(readRuns))

		t.Log("the update and the server end in the middle of small statements")
		use(n, listOf(insert(2), insert(3), insert(4)))
		require.False(t, n.Run(step, loopback.KillBefore("(4)")).Passed)
		n.Kill(firstHost)
		n.Restart()
		n.Fails(step, `statements\[2\]: (an earlier update )?was cut off`)
		assert.Equal(t, "[2,3]", n.Query(readRuns))
	})
}

func TestAServerWithNoQueryLogRunsStatementsOnce(t *testing.T) {
	loopback.Slow(t)
	loopback.Servers(t, func(t *testing.T, n *loopback.Network) {
		n.Up(noQueryLog)
		use(n, listOf(makeRuns, insert(1)))
		require.False(t, n.Run(step, loopback.KillAfter(4)).Passed)
		n.Fails(step, `statements\[1\]: (an earlier update )?was cut off`)
		passes(n, listOf("/* pulumi:done */ "+makeRuns, "/* pulumi:done */ "+insert(1), insert(2)))
		assert.Equal(t, "1", n.Query("SELECT countIf(n = 2) = 1 AND countIf(n = 1) <= 1 FROM runs"))
	})
}
