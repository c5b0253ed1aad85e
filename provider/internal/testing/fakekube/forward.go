package fakekube

import (
	"fmt"
	"io"
	"net/http"
	"path"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/streaming/pkg/httpstream"
	"k8s.io/streaming/pkg/httpstream/spdy"
)

// forward serves a port-forward as an older API server does: it refuses a WebSocket, and speaks SPDY.
// A copy that fails ends the connection, which is all that a client can see of it.
func (a *API) forward(w http.ResponseWriter, request *http.Request) {
	if _, err := httpstream.Handshake(request, w, []string{portforward.PortForwardProtocolV1Name}); err != nil {
		return
	}
	streams := make(chan httpstream.Stream, 2)
	tunnel := spdy.NewResponseUpgrader().UpgradeResponse(w, request, func(stream httpstream.Stream, replied <-chan struct{}) error {
		go func() {
			<-replied
			streams <- stream
		}()
		return nil
	})
	if tunnel == nil {
		return
	}
	defer tunnel.Close()
	byType := map[string]httpstream.Stream{}
	for len(byType) < 2 {
		select {
		case stream := <-streams:
			byType[stream.Headers().Get(corev1.StreamType)] = stream
		case <-tunnel.CloseChan():
			return
		}
	}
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
