package spec

import (
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// ObjectStore is the bucket for table data and backups, and how the servers get in.
type ObjectStore struct {
	Bucket       string            `pulumi:"bucket"`
	Region       string            `pulumi:"region,optional"`
	Endpoint     string            `pulumi:"endpoint,optional"`
	Addressing   *Addressing       `pulumi:"addressing,optional"`
	CA           *StoreCa          `pulumi:"ca,optional"`
	CreateBucket bool              `pulumi:"createBucket,optional" input:"known"`
	KMSKeyARN    string            `pulumi:"kmsKeyArn,optional"`
	Tags         map[string]string `pulumi:"tags,optional"`
	Role         *Role             `pulumi:"role,optional"`
	Auth         StoreAuth         `pulumi:"auth"`
}

// Annotate declares descriptions and defaults.
func (s *ObjectStore) Annotate(a infer.Annotator) {
	a.Describe(s, "An S3 bucket, or one in a compatible store, for table data and backups.")
	a.Describe(&s.Bucket, "The bucket's name.")
	a.Describe(&s.Region, "The bucket's region. It is required unless there is an `endpoint`.")
	a.Describe(&s.Endpoint, "The URL of an S3-compatible store other than AWS, such as `http://minio.minio.svc:9000`. Do not include the bucket.")
	a.Describe(&s.Addressing, "Whether requests name the bucket in the URL's path or in its host name. "+
		"Default: `path` with an `endpoint` or a dot in the bucket's name, and otherwise `virtualHosted`.")
	a.Describe(&s.CA, "A private CA that the servers and the Jobs trust when they connect to the store. Default: only the CAs in their images.")
	a.Describe(&s.CreateBucket, "Creates the bucket in AWS, private and encrypted. "+
		"A destroy never deletes it, so set this to `false` before you bring a destroyed cluster up again.")
	a.SetDefault(&s.CreateBucket, false)
	a.Describe(&s.KMSKeyARN, "The ARN of the KMS key that encrypts the bucket. The servers' IAM policy allows them to use it.")
	a.Describe(&s.Tags, "Tags for the AWS resources that this package creates.")
	a.Describe(&s.Role, "Settings for the IAM role that is created when `auth.irsa` or `auth.podIdentity` has no `roleArn`.")
	a.SetDefault(&s.Role, Role{})
	a.Describe(&s.Auth, "How the servers authenticate to the bucket. Give exactly one of `irsa`, `podIdentity` and `secretRef`.")
}

// Role is the IAM role that is made for the servers.
type Role struct {
	Name                string `pulumi:"name,optional"`
	Path                string `pulumi:"path,optional"`
	PermissionsBoundary string `pulumi:"permissionsBoundary,optional"`
}

// Annotate declares descriptions and defaults.
func (r *Role) Annotate(a infer.Annotator) {
	a.Describe(r, "The IAM role that is made for the servers.")
	a.Describe(&r.Name, "The IAM role's name. Default: a name that Pulumi generates, so that a replacement role can be created before the old one is deleted.")
	a.Describe(&r.Path, "The IAM role's path.")
	a.SetDefault(&r.Path, "/")
	a.Describe(&r.PermissionsBoundary, "The ARN of the policy to set as the role's permissions boundary.")
}

var (
	roleName = regexp.MustCompile(`^[\w+=,.@-]{1,64}$`)
	rolePath = regexp.MustCompile(`^/([\w+=,.@-]+/)*$`)
)

// Earlier servers read the token that Pod Identity mounts once or never, so they lose the bucket within about a day (ClickHouse#82422).
var oldestPodIdentity = Series{25, 7}

func (c *Cluster) checkObjectStore(check *rule.Check) {
	s := c.ObjectStore
	if s == nil {
		if c.Storage.InBucket() || c.Backup != nil || c.Restore != nil {
			check.On("objectStore").Refuse("is required for storage in a bucket, for backup and for restore. Add bucket, region and auth.")
		}
		return
	}
	s.checkEndpoint(check)
	s.Bucket = s.checkedBucket(check, "objectStore.bucket", s.Bucket)
	checkRegion(check, "objectStore.region", s.Region, s.Endpoint)
	if s.CreateBucket && s.Endpoint != "" {
		check.On("objectStore.createBucket", "objectStore.endpoint").Refuse("creates a bucket in AWS, and endpoint names another store. Create it there.")
	}
	s.checkARN(check, "objectStore.kmsKeyArn", s.KMSKeyARN, `kms:[a-z0-9-]+:\d{12}:key/[\w-]+`, "kms:us-east-2:123456789012:key/<id>")
	s.checkAuth(check, c.Name)
	if s.Auth.PodIdentity != nil && c.Version.Series().Before(oldestPodIdentity) {
		check.On("version").Refuse("%q cannot use EKS Pod Identity, as it does not read a renewed token. Use %s or later, or auth.irsa.", c.Version, rule.Public(oldestPodIdentity.String()))
	}

	if check.Given.Has("objectStore.role") && !s.Auth.CreatesRole() {
		check.OnKey("objectStore.role").Refuse("has no effect, as no role is created with this auth. Remove it.")
	}
	if check.Given.Has("objectStore.role.name") && !roleName.MatchString(s.Role.Name) {
		check.On("objectStore.role.name").Refuse("%q cannot name a role. Use up to 64 letters, digits and + = , . @ _ -.", s.Role.Name)
	}
	if s.Role.Path = strings.TrimSuffix("/"+strings.Trim(s.Role.Path, "/"), "/") + "/"; !rolePath.MatchString(s.Role.Path) {
		check.On("objectStore.role.path").Refuse("%q is not a role's path. Write it as /teams/data/.", s.Role.Path)
	}
	s.checkARN(check, "objectStore.role.permissionsBoundary", s.Role.PermissionsBoundary,
		`iam::(\d{12}|aws):policy/[\w+=,.@/-]+`, "iam::123456789012:policy/<name>")
}

// checkARN checks an ARN, if one is given. pattern and example cover the part after arn:<partition>:.
func (s *ObjectStore) checkARN(check *rule.Check, path rule.Path, arn, pattern string, example rule.Public) {
	if !check.Given.Has(path) {
		return
	}
	if !regexp.MustCompile(`^arn:aws[a-z-]*:` + pattern + `$`).MatchString(arn) {
		check.On(path).Refuse("%q is not an ARN of this kind. Write it as arn:aws:%s.", arn, example)
	} else if partition := Partition(s.Region); !strings.HasPrefix(arn, "arn:"+partition+":") {
		check.On(path, "objectStore.region").Refuse("%q is in another partition than region %s. Use one that starts with arn:%s:.", arn, s.Region, partition)
	}
}

// DataPlace is where the cluster's hosts keep table data, each under a prefix of its own.
func (c *Cluster) DataPlace() Place {
	s := c.ObjectStore
	return s.place(s.Region, s.Bucket, c.Storage.Prefix+"/"+c.Namespace+"/"+c.Name)
}
