package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// Forward is the Route of kubectl port-forward. It opens no local port.
func (k *Kube) Forward(ctx context.Context, to Port) (net.Conn, error) {
	if to.Beyond != "" {
		return nil, errors.New("port-forward: it ends at the pod")
	}
	type result struct {
		conn net.Conn
		err  error
	}
	done := make(chan result)
	// client-go's dialers take no context.
	go func() {
		conn, err := k.openForward(to)
		select {
		case done <- result{conn, err}:
		case <-ctx.Done():
			if err == nil {
				_ = conn.Close()
			}
		}
	}()
	select {
	case r := <-done:
		if r.err != nil {
			return nil, fmt.Errorf("port-forward: %w", r.err)
		}
		return r.conn, nil
	case <-ctx.Done():
		return nil, fmt.Errorf("port-forward: %w", ctx.Err())
	}
}

func (k *Kube) openForward(to Port) (net.Conn, error) {
	tunnel, err := k.tunnel(to.Pod)
	if err != nil {
		return nil, err
	}
	var problems, data httpstream.Stream
	open := func(kind string) (httpstream.Stream, error) {
		header := http.Header{}
		header.Set(corev1.StreamType, kind)
		header.Set(corev1.PortHeader, strconv.Itoa(to.Number))
		header.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(header)
	}
	if problems, err = open(corev1.StreamTypeError); err == nil {
		data, err = open(corev1.StreamTypeData)
	}
	if err != nil {
		_ = tunnel.Close()
		return nil, err
	}
	ours, theirs, end := newStream("port-forward")
	// A copy that fails ends the stream, and whoever uses the stream reports that.
	go func() {
		_, _ = io.Copy(data, theirs)
		_ = tunnel.Close()
	}()
	go func() {
		_, _ = io.Copy(theirs, data)
		// Only this stream says that nobody listens on the port.
		cause, _ := io.ReadAll(problems)
		end(string(cause))
	}()
	return ours, nil
}

func (k *Kube) tunnel(pod string) (httpstream.Connection, error) {
	target, err := k.podURL(pod, "portforward")
	if err != nil {
		return nil, err
	}
	socket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(target, k.config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(k.config)
	if err != nil {
		return nil, err
	}
	older := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, target)
	tunnel, _, err := portforward.NewFallbackDialerForStreaming(socket, older, mayUseSPDY).Dial(portforward.PortForwardProtocolV1Name)
	return tunnel, err
}
