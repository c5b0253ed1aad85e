package plan

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// WantedCertificate is what a cluster needs of the Secret of tls.secretName.
type WantedCertificate struct {
	Secret string `json:"secret"`
	// Hosts are the names that the certificate must have. Hosts that use TLS between them dial each other by these.
	Hosts []string `json:"hosts,omitempty"`
	// IsIssued is set if cert-manager writes the Secret, and so may still be at work on it.
	IsIssued bool `json:"isIssued,omitempty"`
}

// IsIn checks the Secret, and refuses one that the servers could not use. It waits for a missing Secret, as the same
// program may be about to create it.
func (w WantedCertificate) IsIn(secret *corev1.Secret) Plan {
	if secret == nil {
		return wait(Obstacle{What: "tls.secretName: there is no Secret " + w.Secret, Remedy: "Create it in the cluster's namespace, and run pulumi up."})
	}
	for _, key := range []string{corev1.TLSCertKey, corev1.TLSPrivateKeyKey} {
		if !bytes.Contains(secret.Data[key], pemStart) {
			return refuse("tls.secretName: the Secret has no %s in PEM form. Add it", key)
		}
	}
	if len(w.Hosts) == 0 {
		return Plan{}
	}
	if !bytes.Contains(secret.Data["ca.crt"], pemStart) {
		return refuse("tls.secretName: the Secret has no ca.crt, by which the hosts would know each other. Add it, use tls.issuerRef, or leave tls.required out")
	}
	named, err := dnsNames(secret.Data[corev1.TLSCertKey])
	if err != nil {
		return wait(Obstacle{What: "tls.secretName: tls.crt cannot be read as a certificate", Err: err, IsFinal: true, Remedy: "Correct the Secret."})
	}
	// OpenSSL lets no wildcard stand for a name that has no dot, so each host must be listed.
	switch at := slices.IndexFunc(w.Hosts, func(host string) bool { return !named[host] }); {
	case at < 0:
		return Plan{}
	case w.IsIssued:
		// A Certificate that has just been given a new host still shows as ready.
		return wait(Obstacle{What: "tls.issuerRef: no certificate that names " + w.Hosts[at] + " has been issued yet", Remedy: "See kubectl describe certificate."})
	default:
		return refuse("tls.secretName: with tls.required the certificate must name each host, and lacks %s. Add it to its DNS names", w.Hosts[at])
	}
}

var pemStart = []byte("-----BEGIN ")

// dnsNames returns those of the first certificate in a chain, in lower case.
func dnsNames(chain []byte) (map[string]bool, error) {
	// Like OpenSSL, this skips whatever comes first, such as a key or a byte-order mark.
	var der []byte
	if block, _ := pem.Decode(chain[max(0, bytes.Index(chain, []byte("-----BEGIN CERTIFICATE"))):]); block != nil {
		der = block.Bytes
	}
	leaf, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	named := map[string]bool{}
	for _, name := range leaf.DNSNames {
		named[strings.ToLower(name)] = true
	}
	return named, nil
}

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
