package loopback

import (
	"io"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/catalog"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/live"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/names"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/testing/harness"
)

// PreviewAttached is Attached for a preview, which looks at the running servers. It keeps nothing.
func (n *Network) PreviewAttached(kind, name, inputs string) *harness.Result {
	properties := n.properties([]string{`{cluster: ` + n.objects["ref"]["ref"].(string) + `}`, inputs})
	return harness.Site{Name: name, API: n.kubernetes(), IsPreview: true}.Construct(n.t, kind, properties)
}

// TimeClient has clickhouse-client run a file on the first host, through a port-forward such as the plugin's. The time leaves out the start of its container.
func (n *Network) TimeClient(database, file string) time.Duration {
	var listener net.Listener
	require.NoError(n.t, n.namespace.do(func() (err error) {
		listener, err = net.Listen("tcp", gateway+":0")
		return err
	}))
	defer listener.Close()
	k, port := n.Kube(), live.Port{Pod: catalog.PodOf(n.installation().hosts()[0].name), Container: spec.ServerContainer, Number: names.NativePort}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := k.Forward(n.t.Context(), port); err == nil {
				go relay(client, server)
				go relay(server, client)
			}
		}
	}()
	const script = `began=$(date +%s%N)
clickhouse-client --host "$1" --port "$2" --user admin --password password-of-analytics-user-admin --database "$3" --queries-file /given/file.sql >/dev/null || exit
echo $(($(date +%s%N) - began))`
	_, number, _ := net.SplitHostPort(listener.Addr().String())
	result := n.startJob("client", corev1.PodSpec{}, corev1.Container{Image: "clickhouse-server:" + n.Version, Command: []string{"sh", "-c", script, "sh", gateway, number, database}},
		[]Option{WithFiles(n, "/given", map[string]string{"file.sql": file})}).Wait()
	nanoseconds, err := strconv.ParseInt(strings.TrimSpace(result.Log), 10, 64)
	require.NoError(n.t, err, result.Log)
	return time.Duration(nanoseconds)
}

func relay(to, from net.Conn) {
	_, _ = io.Copy(to, from) // the client reports a broken link
	_ = to.Close()
}
