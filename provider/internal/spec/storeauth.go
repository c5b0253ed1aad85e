package spec

import (
	"regexp"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// StoreAuth is one way into the bucket.
type StoreAuth struct {
	IRSA        *Irsa        `pulumi:"irsa,optional" input:"known"`
	PodIdentity *PodIdentity `pulumi:"podIdentity,optional" input:"known"`
	SecretRef   *KeysRef     `pulumi:"secretRef,optional" input:"known"`

	createsRole bool
}

// Annotate declares descriptions.
func (s *StoreAuth) Annotate(a infer.Annotator) {
	a.Describe(s, "How the servers authenticate to the bucket. Give exactly one of these. Access keys cannot be given inline.")
	a.Describe(&s.IRSA, "Uses IAM roles for service accounts (IRSA). Give either `roleArn` or `oidcProviderArn`.")
	a.Describe(&s.PodIdentity, "Uses an IAM role through EKS Pod Identity, and creates the association. It needs ClickHouse 25.7 or later.")
	a.Describe(&s.SecretRef, "Uses access keys from a Secret in the cluster's namespace. They are never stored in the stack.")
}

// AssumedRole is an IAM role and the ServiceAccount that assumes it.
type AssumedRole struct {
	RoleARN            string `pulumi:"roleArn,optional"`
	ServiceAccountName string `pulumi:"serviceAccountName,optional"`
}

// Annotate declares descriptions.
func (r *AssumedRole) Annotate(a infer.Annotator) {
	a.Describe(&r.RoleARN, "The ARN of an existing IAM role, which needs the policy in the output `status.storage.policyJson`. Without this, a role is created.")
	a.Describe(&r.ServiceAccountName, "The name of the ServiceAccount that is created for the servers. Default: `<name>-s3`.")
}

// Irsa is IAM roles for service accounts. It is not spelt IRSA, because the type's name goes into the schema.
type Irsa struct {
	AssumedRole
	OIDCProviderARN string `pulumi:"oidcProviderArn,optional"`
}

// Annotate declares descriptions.
func (i *Irsa) Annotate(a infer.Annotator) {
	a.Describe(i, "An IAM role for a ServiceAccount. Give `roleArn` or `oidcProviderArn`.")
	i.AssumedRole.Annotate(a)
	a.Describe(&i.OIDCProviderARN, "The ARN of the Kubernetes cluster's OIDC provider in IAM. A role that trusts it is created.")
}

// PodIdentity is EKS Pod Identity.
type PodIdentity struct {
	AssumedRole
	ClusterName string `pulumi:"clusterName"`
}

// Annotate declares descriptions.
func (p *PodIdentity) Annotate(a infer.Annotator) {
	a.Describe(p, "An IAM role through EKS Pod Identity. The association is created.")
	p.AssumedRole.Annotate(a)
	a.Describe(&p.ClusterName, "The EKS cluster's name.")
}

// KeysRef names access keys in a Secret.
type KeysRef struct {
	Name               string `pulumi:"name"`
	AccessKeyIDKey     string `pulumi:"accessKeyIdKey,optional"`
	SecretAccessKeyKey string `pulumi:"secretAccessKeyKey,optional"`
	Revision           string `pulumi:"revision,optional"`
}

// Annotate declares descriptions and defaults.
func (k *KeysRef) Annotate(a infer.Annotator) {
	a.Describe(k, "Access keys in a Secret in the cluster's namespace. They never enter the stack.")
	a.Describe(&k.Name, "The Secret's name.")
	a.Describe(&k.AccessKeyIDKey, "The key that holds the access key's id.")
	a.SetDefault(&k.AccessKeyIDKey, "AWS_ACCESS_KEY_ID")
	a.Describe(&k.SecretAccessKeyKey, "The key that holds the secret access key.")
	a.SetDefault(&k.SecretAccessKeyKey, "AWS_SECRET_ACCESS_KEY")
	a.Describe(&k.Revision, "Any text. Change it after you have rotated the keys in the Secret. "+
		"The update then tests the new keys, and restarts the servers so that they use them.")
}

// Role returns the role that the servers assume, or nil if they use keys.
func (s *StoreAuth) Role() *AssumedRole {
	switch {
	case s.IRSA != nil:
		return &s.IRSA.AssumedRole
	case s.PodIdentity != nil:
		return &s.PodIdentity.AssumedRole
	}
	return nil
}

// CreatesRole reports whether the role is ours to make.
func (s *StoreAuth) CreatesRole() bool { return s.createsRole }

var (
	secretKeyName = regexp.MustCompile(`^[\w.-]{1,253}$`)
	eksName       = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,99}$`)
)

func (s *ObjectStore) checkAuth(check *rule.Check, clusterName string) {
	const at = rule.Path("objectStore.auth")
	var given []rule.Path
	for _, kind := range []string{"irsa", "podIdentity", "secretRef"} {
		if check.Given.Has(at.Key(kind)) {
			given = append(given, at.Key(kind))
		}
	}
	if len(given) != 1 {
		check.On(at).Refuse("takes exactly one of irsa, podIdentity and secretRef.")
		return
	}
	kind := given[0]
	if keys := s.Auth.SecretRef; keys != nil {
		checkDNSName(check, kind.Key("name"), keys.Name)
		for _, key := range [][2]string{{"accessKeyIdKey", keys.AccessKeyIDKey}, {"secretAccessKeyKey", keys.SecretAccessKeyKey}} {
			if !secretKeyName.MatchString(key[1]) {
				// The value stays out of the message, as a user may have pasted the access key itself.
				check.On(kind.Key(key[0])).Refuse("is not the name of a key in a Secret. Use letters, digits, dashes, dots and underscores.")
			}
		}
	}
	role := s.Auth.Role()
	if role == nil {
		return
	}
	s.Auth.createsRole = !check.Given.Has(kind.Key("roleArn"))
	s.checkARN(check, kind.Key("roleArn"), role.RoleARN, `iam::\d{12}:role/[\w+=,.@/-]+`, "iam::123456789012:role/<name>")
	if check.Given.Has(kind.Key("serviceAccountName")) {
		checkDNSName(check, kind.Key("serviceAccountName"), role.ServiceAccountName)
	} else {
		role.ServiceAccountName = clusterName + "-s3"
	}
	if irsa := s.Auth.IRSA; irsa != nil {
		s.checkARN(check, kind.Key("oidcProviderArn"), irsa.OIDCProviderARN, `iam::\d{12}:oidc-provider/[\w./-]+`,
			"iam::123456789012:oidc-provider/oidc.eks.us-east-2.amazonaws.com/id/<id>")
		if check.Given.Has(kind.Key("oidcProviderArn")) != s.Auth.createsRole {
			check.OnKey(kind).Refuse("takes either roleArn, for a role of your own, or oidcProviderArn, to have one created.")
		}
	} else if name := s.Auth.PodIdentity.ClusterName; !eksName.MatchString(name) {
		check.On(kind.Key("clusterName")).Refuse("%q is not an EKS cluster's name. Give the name alone, not its ARN.", name)
	}
}
