package loopback

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Issuer is a CA.
type Issuer struct {
	// Root is the PEM of the CA at the top.
	Root string

	t           testing.TB
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
	// chain is what a server sends after its own certificate.
	chain string
}

// NewIssuer returns a CA that signs itself.
func NewIssuer(t testing.TB) Issuer {
	root, text := Issuer{t: t}.sign(true)
	root.Root = text
	return root
}

// Intermediate returns a CA that this one has signed, as public ones issue from.
func (i Issuer) Intermediate() Issuer {
	below, text := i.sign(true)
	below.chain = text + i.chain
	return below
}

// Issue returns the data of a TLS Secret.
func (i Issuer) Issue(names ...string) map[string]string {
	leaf, text := i.sign(false, names...)
	return map[string]string{"ca.crt": i.Root, "tls.crt": text + i.chain, "tls.key": leaf.keyText()}
}

// NewCertificate returns the data of a TLS Secret, for a certificate that is its own CA.
func NewCertificate(t testing.TB, names ...string) map[string]string {
	own, text := Issuer{t: t}.sign(true, names...)
	return map[string]string{"ca.crt": text, "tls.crt": text, "tls.key": own.keyText()}
}

func (i Issuer) sign(isCA bool, names ...string) (signed Issuer, text string) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(i.t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: rand.Text()}, DNSNames: names, IsCA: isCA, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	if i.key == nil {
		i.certificate, i.key = template, key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, i.certificate, key.Public(), i.key)
	require.NoError(i.t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(i.t, err)
	return Issuer{Root: i.Root, t: i.t, certificate: certificate, key: key}, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}))
}

func (i Issuer) keyText() string {
	der, err := x509.MarshalPKCS8PrivateKey(i.key)
	require.NoError(i.t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}

// Handshake opens a TLS connection to the first host's native port, and takes any certificate.
func (n *Network) Handshake() error { return n.handshake(&tls.Config{InsecureSkipVerify: true}) }

// HandshakeAs is Handshake for a client that dials a name, and trusts one CA.
func (n *Network) HandshakeAs(name string, issuer Issuer) error {
	roots := x509.NewCertPool()
	require.True(n.t, roots.AppendCertsFromPEM([]byte(issuer.Root)))
	return n.handshake(&tls.Config{ServerName: name, RootCAs: roots})
}

func (n *Network) handshake(config *tls.Config) error {
	conn, err := n.dial(n.t.Context(), "tcp", n.installation().hosts()[0].address+":9440")
	if err != nil {
		return err
	}
	defer conn.Close()
	ctx, cancel := context.WithTimeout(n.t.Context(), patience)
	defer cancel()
	return tls.Client(conn, config).HandshakeContext(ctx)
}
