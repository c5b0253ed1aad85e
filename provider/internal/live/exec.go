package live

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"k8s.io/client-go/tools/remotecommand"
)

// relayScript connects its stdin and stdout to a TCP port, and ends when either side closes. It uses bash, because the official images have
// no nc. The first cat has <&0 because a background job would otherwise read from /dev/null.
const relayScript = `exec 3<>"/dev/tcp/$1/$0" || exit
cat <&0 >&3 &
cat <&3 &
wait -n
kill $(jobs -p) 2>/dev/null
exit 0`

// relay is the Route for a runtime that refuses a port-forward, as gVisor and Kata do. Exec can cut output short and still report success.
// So relay carries HTTP, whose framing reveals a truncated answer.
func (k *Kube) relay(_ context.Context, to Port) (net.Conn, error) {
	executor, err := k.executor(to.Pod, to.Container, "bash", "-c", relayScript, strconv.Itoa(to.Number), cmp.Or(to.Beyond, "127.0.0.1"))
	if err != nil {
		return nil, err
	}
	ours, theirs, end := newStream("exec")
	// The connection outlives the call that dials it, and ends when it is closed.
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		cause := ""
		if err := run(ctx, executor, theirs, theirs); err != nil {
			cause = err.Error()
		}
		end(cause)
	}()
	return closer{ours, cancel}, nil
}

type closer struct {
	net.Conn
	also func()
}

func (c closer) Close() error {
	c.also()
	return c.Conn.Close()
}

// Exec runs a command in a container, and returns its output. Kubernetes' audit log records the command but not
// stdin, so pass any secret in input.
func (k *Kube) Exec(ctx context.Context, pod, container, input string, command ...string) (string, error) {
	executor, err := k.executor(pod, container, command...)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, requestLimit)
	defer cancel()
	var output strings.Builder
	if err := run(ctx, executor, strings.NewReader(input), &output); err != nil {
		return "", err
	}
	return output.String(), nil
}

func run(ctx context.Context, executor remotecommand.Executor, input io.Reader, output io.Writer) error {
	var complaints strings.Builder
	err := executor.StreamWithContext(ctx, remotecommand.StreamOptions{Stdin: input, Stdout: output, Stderr: &complaints})
	// After a cancellation, the streams may still be written to.
	if err != nil && ctx.Err() == nil && complaints.Len() > 0 {
		return fmt.Errorf("%w: %s", err, complaints.String())
	}
	return err
}

func (k *Kube) executor(pod, container string, command ...string) (remotecommand.Executor, error) {
	target, err := k.podURL(pod, "exec")
	if err != nil {
		return nil, err
	}
	target.RawQuery = url.Values{"container": {container}, "command": command, "stdin": {"true"}, "stdout": {"true"}, "stderr": {"true"}}.Encode()
	socket, err := remotecommand.NewWebSocketExecutor(k.config, http.MethodGet, target.String())
	if err != nil {
		return nil, err
	}
	older, err := remotecommand.NewSPDYExecutor(k.config, http.MethodPost, target)
	if err != nil {
		return nil, err
	}
	return remotecommand.NewFallbackExecutor(socket, older, mayUseSPDY)
}
