package spec

import (
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Tls is the servers' certificate. It is not spelt TLS, because the type's name goes into the schema.
type Tls struct { //nolint:revive // SDKs would spell TLS as t_l_s
	SecretName string     `pulumi:"secretName"`
	Required   bool       `pulumi:"required,optional"`
	IssuerRef  *IssuerRef `pulumi:"issuerRef,optional"`

	isIssued bool
}

// Annotate declares descriptions and defaults.
func (t *Tls) Annotate(a infer.Annotator) {
	a.Describe(t, "TLS for clients, on ports 9440 and 8443.")
	a.Describe(&t.SecretName, "A Secret in the cluster's namespace with `tls.crt` and `tls.key`, as cert-manager writes it. "+
		"It also needs `ca.crt`, unless `tls.crt` includes the issuer's certificate.")
	a.Describe(&t.Required, "Closes the plaintext client ports. "+
		"The servers then also use TLS to query each other and fetch parts, so with several hosts the certificate must name every host.")
	a.SetDefault(&t.Required, false)
	a.Describe(&t.IssuerRef, "A cert-manager issuer. "+
		"This package then creates a Certificate with every DNS name that the cluster needs, and cert-manager writes it to `secretName`.")
}

// IssuerRef names an issuer of cert-manager.
type IssuerRef struct {
	Name string `pulumi:"name"`
	Kind string `pulumi:"kind,optional"`
}

// Annotate declares descriptions and defaults.
func (i *IssuerRef) Annotate(a infer.Annotator) {
	a.Describe(i, "A cert-manager issuer. It must sign in-cluster DNS names, which a public issuer does not.")
	a.Describe(&i.Name, "The issuer's name.")
	a.Describe(&i.Kind, "`Issuer` for one in the cluster's namespace, or `ClusterIssuer`.")
	a.SetDefault(&i.Kind, "Issuer")
}

// RequiresTLS reports whether the plain client ports are closed.
func (c *Cluster) RequiresTLS() bool { return c.TLS != nil && c.TLS.Required }

// HasIssuer reports whether the Certificate is ours to make. A preview knows that even if it does not know the issuer.
func (c *Cluster) HasIssuer() bool { return c.TLS != nil && c.TLS.isIssued }

// OpenSSL takes a chain of 100 kB, and each host has four names.
const maxIssuedHosts = 200

func (c *Cluster) checkTLS(check *rule.Check) {
	if c.TLS == nil {
		return
	}
	checkDNSName(check, "tls.secretName", c.TLS.SecretName)
	c.TLS.isIssued = check.Given.Has("tls.issuerRef")
	issuer := c.TLS.IssuerRef
	if issuer == nil {
		return
	}
	checkDNSName(check, "tls.issuerRef.name", issuer.Name)
	if issuer.Kind != "Issuer" && issuer.Kind != "ClusterIssuer" {
		check.On("tls.issuerRef.kind").Refuse("%q is not Issuer or ClusterIssuer. For another kind, make the Certificate yourself, and leave issuerRef out.", issuer.Kind)
	}
	if c.Hosts() > maxIssuedHosts {
		check.OnKey("tls.issuerRef").Refuse("would name more than 200 hosts, which is too much for a handshake. Make the Certificate yourself, and leave issuerRef out.")
	}
}
