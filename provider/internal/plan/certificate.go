package plan

import (
	"crypto/x509"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Certificate waits until a client that trusts the Secret would accept the chain that a host serves. A former certificate of the same issuer passes.
func Certificate(host string, served []*x509.Certificate, secret *corev1.Secret) *Obstacle {
	o := &Obstacle{What: host + " serves a certificate that the Secret of tls does not vouch for", Remedy: "Check that Secret. If it is right, delete the host's pod."}
	if secret == nil || len(served) == 0 {
		return o
	}
	options := x509.VerifyOptions{Roots: x509.NewCertPool(), Intermediates: x509.NewCertPool()}
	options.Roots.AppendCertsFromPEM(slices.Concat(secret.Data["ca.crt"], []byte("\n"), secret.Data[corev1.TLSCertKey]))
	for _, issuer := range served[1:] {
		options.Intermediates.AddCert(issuer)
	}
	if _, o.Err = served[0].Verify(options); o.Err != nil {
		return o
	}
	return nil
}
