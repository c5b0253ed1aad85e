package loopback

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/spec"
)

// ScrapeTables asks one host for the metrics of its tables, as the rendered ServiceMonitor and Service tell Prometheus to.
func (n *Network) ScrapeTables(index int) (string, error) {
	n.t.Helper()
	endpoint := spec.As[struct {
		Endpoints []struct {
			Port, Scheme, Path string
			Params             url.Values
			BasicAuth          struct{ Username, Password corev1.SecretKeySelector }
			TLSConfig          struct {
				CA         struct{ Secret corev1.SecretKeySelector }
				ServerName string
			}
		}
	}](n.objects["ServiceMonitor analytics-table-metrics"]["spec"]).Endpoints[0]
	port := spec.As[corev1.ServiceSpec](n.objects["Service analytics-table-metrics"]["spec"]).Ports[0]
	require.Equal(n.t, port.Name, endpoint.Port)
	read := func(from corev1.SecretKeySelector) string { return n.data("Secret", from.Name, nil)[from.Key] }

	client := n.client()
	client.Timeout = 10 * time.Second // Prometheus' default
	if endpoint.Scheme == "https" {
		authorities := x509.NewCertPool()
		require.True(n.t, authorities.AppendCertsFromPEM([]byte(read(endpoint.TLSConfig.CA.Secret))))
		client.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: authorities, ServerName: endpoint.TLSConfig.ServerName}
	}
	request, err := http.NewRequest(http.MethodGet, fmt.Sprintf("%s://%s:%d%s?%s", cmp.Or(endpoint.Scheme, "http"),
		n.installation().hosts()[index].address, port.Port, endpoint.Path, endpoint.Params.Encode()), nil)
	require.NoError(n.t, err)
	request.SetBasicAuth(read(endpoint.BasicAuth.Username), read(endpoint.BasicAuth.Password))
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	isGood := err == nil && response.StatusCode == http.StatusOK
	if isGood {
		// Prometheus 3 fails a scrape whose type it does not know.
		require.Contains(n.t, response.Header.Get("Content-Type"), "text/plain")
	}
	return answer(isGood, string(text))
}
