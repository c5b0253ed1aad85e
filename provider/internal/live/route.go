package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"k8s.io/client-go/rest"
	"k8s.io/streaming/pkg/httpstream"
)

// Port is a port on the loopback address of a pod.
type Port struct {
	Pod, Container string
	// Beyond, if set, is another host that has the port, and that is reached from the pod. Only the exec route supports it.
	Beyond string
	Number int
}

// Route connects to a port. Success proves nothing: that nobody listens there shows only at the first read.
type Route func(ctx context.Context, to Port) (net.Conn, error)

// UnreachableError says that no route has led to an answer. The server may be down, or the routes may be closed.
type UnreachableError struct {
	// IsClosed is set unless a route has got as far as the pod, and found that nobody listens there.
	IsClosed bool
	causes   []string
}

func (e *UnreachableError) Error() string { return strings.Join(e.causes, "; ") }

// nobodyListens matches how the container runtime and bash report a refused connection inside the pod. A failure to reach the API server
// does not match: it reads "dial tcp", with no "inside namespace".
var nobodyListens = regexp.MustCompile(`(?i)(inside namespace|/dev/tcp/).*connection refused`)

// firstRoute tries the routes in turn, until one works.
func (k *Kube) firstRoute(try func(Route) error) error {
	unreachable := UnreachableError{IsClosed: true}
	for _, route := range k.Routes {
		err := try(route)
		if err == nil {
			return nil
		}
		unreachable.causes = append(unreachable.causes, err.Error())
		unreachable.IsClosed = unreachable.IsClosed && !nobodyListens.MatchString(err.Error())
	}
	return &unreachable
}

// Ask sends one word to a port, and returns what it answers before it hangs up. Keeper takes its four-letter commands this way.
func (k *Kube) Ask(ctx context.Context, to Port, word string) (answer string, err error) {
	err = k.firstRoute(func(route Route) error {
		ctx, cancel := context.WithTimeout(ctx, greetingLimit)
		defer cancel()
		conn, err := route(ctx, to)
		if err != nil {
			return err
		}
		// This runs at the deadline too, and then ends the read.
		context.AfterFunc(ctx, func() { _ = conn.Close() })
		if _, err := io.WriteString(conn, word); err != nil {
			return err
		}
		text, err := io.ReadAll(conn)
		if answer = string(text); answer != "" {
			return nil
		}
		return errors.Join(err, errors.New("its answer is empty"))
	})
	return answer, err
}

func (k *Kube) podURL(pod, part string) (*url.URL, error) {
	// DefaultServerUrlFor keeps any path prefix of the server's URL, which a proxy such as Rancher's needs.
	base, _, err := rest.DefaultServerUrlFor(k.config)
	if err != nil {
		return nil, err
	}
	return base.JoinPath(Pods.Path(k.Namespace), pod, part), nil
}

// mayUseSPDY says whether a WebSocket has failed in a way that the older protocol may not.
func mayUseSPDY(err error) bool {
	return httpstream.IsUpgradeFailure(err) || httpstream.IsHTTPSProxyError(err)
}

// stream is our end of a route. It is a pipe, because HTTP and TLS need deadlines and Kubernetes' streams have none.
type stream struct {
	net.Conn
	// cause is why the other end has closed, if it gave a reason.
	cause atomic.Pointer[error]
}

// newStream returns both ends. The route calls end once it has nothing more to deliver.
func newStream(route string) (ours *stream, theirs net.Conn, end func(cause string)) {
	near, theirs := net.Pipe()
	ours = &stream{Conn: near}
	return ours, theirs, func(cause string) {
		if cause = strings.Join(strings.Fields(cause), " "); cause != "" {
			ours.cause.Store(new(fmt.Errorf("%s: %s", route, cause)))
		}
		_ = theirs.Close() // closing a pipe cannot fail
	}
}

func (s *stream) Read(b []byte) (int, error)  { return s.explain(s.Conn.Read(b)) }
func (s *stream) Write(b []byte) (int, error) { return s.explain(s.Conn.Write(b)) }

func (s *stream) explain(n int, err error) (int, error) {
	if cause := s.cause.Load(); err != nil && cause != nil {
		return n, *cause
	}
	return n, err
}
