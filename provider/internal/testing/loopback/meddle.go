package loopback

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
)

// meddler is called before each statement with which a Step changes something. If it returns false, the Step dies and the statement is not sent.
type meddler func(statement string) bool

// Before has a Step stand still for a function once, before its first statement with some text. The function must not end the test.
func Before(text string, meddle func()) Option {
	var once sync.Once
	return func(l *launch) {
		l.meddlers = append(l.meddlers, func(statement string) bool {
			if strings.Contains(statement, text) {
				once.Do(meddle)
			}
			return true
		})
	}
}

// KillIf ends a Step before the first statement that meets a condition.
func KillIf(meets func(statement string) bool) Option {
	return func(l *launch) {
		l.meddlers = append(l.meddlers, func(statement string) bool { return !meets(statement) })
	}
}

// KillBefore ends a Step before its first statement with some text.
func KillBefore(text string) Option {
	return KillIf(func(statement string) bool { return strings.Contains(statement, text) })
}

// KillAfter ends a Step once it has sent that many statements that change something.
func KillAfter(count int) Option {
	var sent atomic.Int64
	return KillIf(func(string) bool { return sent.Add(1) > int64(count) })
}

// Killed starts the message of a Step that an option has ended.
const Killed = "Killed before "

// KillAtEachStatement kills a Step after its first statement that changes something, then after its second, and so on.
// Before each kill prepare sets the scene, and after it the Step must pass, and then check. It returns the number of kills.
func (n *Network) KillAtEachStatement(step string, prepare, check func(), options ...Option) (kills int) {
	n.t.Helper()
	for ; ; kills++ {
		prepare()
		result := n.Run(step, append(slices.Clone(options), KillAfter(kills+1))...)
		if !result.Passed {
			require.Contains(n.t, result.Message, Killed)
			n.t.Logf("%.150s", result.Message)
			n.Passes(step, options...)
		}
		if check(); result.Passed || n.t.Failed() {
			return kills
		}
	}
}

// tap returns a connection that leads to a server, and shows each change to a meddler on the way.
func tap(server net.Conn, meddle meddler) net.Conn {
	plugin, own := net.Pipe()
	go func() {
		_, _ = io.Copy(own, server) // the plugin sees that it is cut off
		_ = own.Close()
	}()
	go func() {
		defer server.Close()
		for reader := bufio.NewReader(own); ; {
			request, err := http.ReadRequest(reader)
			if err != nil {
				return
			}
			statement, err := io.ReadAll(request.Body)
			id := request.URL.Query().Get("query_id")
			if err != nil || (strings.HasPrefix(id, catalog.Tag) || strings.HasPrefix(id, catalog.SchemaTag)) && !meddle(string(statement)) {
				return
			}
			if request.Body = io.NopCloser(bytes.NewReader(statement)); request.Write(server) != nil {
				return
			}
		}
	}()
	return plugin
}
