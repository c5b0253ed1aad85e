package spec

import "github.com/pulumi/pulumi-go-provider/infer"

// Tls is the servers' certificate. It is not spelt TLS, because the type's name goes into the schema.
type Tls struct { //nolint:revive // SDKs would spell TLS as t_l_s
	SecretName string `pulumi:"secretName"`
	Required   bool   `pulumi:"required,optional"`
}

// Annotate declares descriptions and defaults.
func (t *Tls) Annotate(a infer.Annotator) {
	a.Describe(t, "TLS for clients, on ports 9440 and 8443.")
	a.Describe(&t.SecretName, "A Secret beside the cluster with `tls.crt`, `tls.key` and `ca.crt`, as cert-manager writes it.")
	a.Describe(&t.Required, "Closes the plain client ports. The servers then query each other over TLS too, so with several hosts the certificate must name each.")
	a.SetDefault(&t.Required, false)
}

// RequiresTLS reports whether the plain client ports are closed.
func (c *Cluster) RequiresTLS() bool { return c.TLS != nil && c.TLS.Required }
