package fakekube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// accept upgrades a request as an older API server does: it refuses a WebSocket, and speaks SPDY. It returns the streams by their types, or nil.
func accept(w http.ResponseWriter, request *http.Request, protocol string, count int) (httpstream.Connection, map[string]httpstream.Stream) {
	if _, err := httpstream.Handshake(request, w, []string{protocol}); err != nil {
		return nil, nil
	}
	streams := make(chan httpstream.Stream, count)
	tunnel := spdy.NewResponseUpgrader().UpgradeResponse(w, request, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			streams <- stream
		}()
		return nil
	})
	if tunnel == nil {
		return nil, nil
	}
	byType := map[string]httpstream.Stream{}
	for len(byType) < count {
		select {
		case stream := <-streams:
			byType[stream.Headers().Get(corev1.StreamType)] = stream
		case <-tunnel.CloseChan():
			return nil, nil
		}
	}
	return tunnel, byType
}

// exec serves a command with its input and both outputs.
func (a *API) exec(w http.ResponseWriter, request *http.Request) {
	tunnel, streams := accept(w, request, "v4.channel.k8s.io", 4)
	if tunnel == nil {
		return
	}
	defer tunnel.Close()
	command := a.Exec(path.Base(path.Dir(request.URL.Path)), request.URL.Query()["command"])
	command.Stdout, command.Stderr = streams[corev1.StreamTypeStdout], streams[corev1.StreamTypeStderr]
	// Run would wait for the input to end, also after the command has.
	input, err := command.StdinPipe()
	if err == nil {
		go func() {
			_, _ = io.Copy(input, streams[corev1.StreamTypeStdin])
			_ = input.Close()
		}()
		err = command.Run()
	}
	status := metav1.Status{Status: metav1.StatusSuccess}
	if err != nil {
		status = Failure(http.StatusInternalServerError, err.Error())
	}
	// The client sees it if a stream is cut off.
	_ = json.NewEncoder(streams[corev1.StreamTypeError]).Encode(status)
	for _, stream := range streams {
		_ = stream.Close()
	}
	<-tunnel.CloseChan()
}

// forward serves a port-forward. A copy that fails ends the connection, which is all that a client can see of it.
func (a *API) forward(w http.ResponseWriter, request *http.Request) {
	tunnel, byType := accept(w, request, portforward.PortForwardProtocolV1Name, 2)
	if tunnel == nil {
		return
	}
	defer tunnel.Close()
	data, problems := byType[corev1.StreamTypeData], byType[corev1.StreamTypeError]
	if conn, err := a.Dial(path.Base(path.Dir(request.URL.Path)), data.Headers().Get(corev1.PortHeader)); err != nil {
		// These are containerd's words.
		_, _ = fmt.Fprintf(problems, "failed to connect to localhost inside namespace: %v", err)
	} else {
		go func() {
			_, _ = io.Copy(conn, data)
			_ = conn.Close()
		}()
		_, _ = io.Copy(data, conn)
	}
	_, _ = data.Close(), problems.Close()
	<-tunnel.CloseChan()
}
