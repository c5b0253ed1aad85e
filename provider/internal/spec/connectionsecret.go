package spec

import (
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// InternalSecretSuffix ends the name of the Secret that holds a cluster's own passwords.
const InternalSecretSuffix = "-clickhouse-internal"

// ConnectionSecret says where a user's login is published.
type ConnectionSecret struct {
	Name      string        `pulumi:"name,optional"`
	Namespace string        `pulumi:"namespace,optional"`
	Prefix    string        `pulumi:"prefix,optional"`
	Layout    *SecretLayout `pulumi:"layout,optional"`
}

// Annotate declares descriptions and defaults.
func (s *ConnectionSecret) Annotate(a infer.Annotator) {
	a.Describe(s, "A Secret with a user's connection details, for `envFrom`. It is updated in place. "+
		"It has no password if you give `passwordSha256Hex` or `passwordSecretRef`.")
	a.Describe(&s.Name, "The Secret's name. Default: `<cluster>-user-<user>`, in lower case and with dashes for underscores.")
	a.Describe(&s.Namespace, "The Secret's namespace, which must exist. Default: the cluster's namespace.")
	a.Describe(&s.Prefix, "The prefix of the Secret's keys. Default: `CLICKHOUSE_`, or `CLICKHOUSEUSER_` in the `aiven` layout.")
	a.Describe(&s.Layout, "Which keys the Secret has.")
	a.SetDefault(&s.Layout, StandardLayout)
}

// SecretLayout is the set of keys in a connection Secret.
type SecretLayout string

// The layouts.
const (
	StandardLayout SecretLayout = "standard"
	AivenLayout    SecretLayout = "aiven"
)

// Values lists the enum for the schema.
func (SecretLayout) Values() []infer.EnumValue[SecretLayout] {
	return []infer.EnumValue[SecretLayout]{
		{Name: "Standard", Value: StandardLayout, Description: "`HOST`, `PORT`, `HTTP_PORT`, `URL`, `NATIVE_URL`, `USER`, `PASSWORD`, `DB` and `CLUSTER`, each with the prefix."},
		{Name: "Aiven", Value: AivenLayout, Description: "`HOST`, `PORT`, `USERNAME` and `PASSWORD`, both with and without the prefix, as Aiven's operator writes them."},
	}
}

var keyPrefix = regexp.MustCompile(`^([A-Za-z_]\w{0,199})?$`)

func (s *ConnectionSecret) check(check *rule.Check, path rule.Path) {
	if at := path.Key("name"); check.Given.Has(at) {
		checkDNSName(check, at, s.Name)
		if strings.HasSuffix(s.Name, InternalSecretSuffix) {
			check.On(at).Refuse("%q is how a cluster names the Secret with its own passwords. Choose another name.", s.Name)
		}
	}
	if at := path.Key("namespace"); check.Given.Has(at) {
		checkDNSLabel(check, at, s.Namespace)
	}
	if !check.Given.Has(path.Key("prefix")) {
		s.Prefix = map[SecretLayout]string{StandardLayout: "CLICKHOUSE_", AivenLayout: "CLICKHOUSEUSER_"}[*s.Layout]
	}
	if !keyPrefix.MatchString(s.Prefix) {
		check.On(path.Key("prefix")).Refuse("%q cannot start an environment variable's name. "+
			"Use letters, digits and underscores, with no digit first.", s.Prefix)
	}
	warnOfSecretNames(check, path.Key("name"), path.Key("namespace"))
}
