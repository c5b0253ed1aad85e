package spec

import (
	"regexp"
	"strings"

	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Addressing says where in a URL the bucket goes.
type Addressing string

// The ways to address a bucket.
const (
	PathStyle     Addressing = "path"
	VirtualHosted Addressing = "virtualHosted"
)

// Values lists them for the schema.
func (Addressing) Values() []infer.EnumValue[Addressing] {
	return []infer.EnumValue[Addressing]{
		{Name: "Path", Value: PathStyle, Description: "As in `https://host/bucket/key`."},
		{Name: "VirtualHosted", Value: VirtualHosted, Description: "As in `https://bucket.host/key`."},
	}
}

// StoreCa is the authority behind a store's certificate. It is not spelt StoreCA, because the type's name goes into the schema.
type StoreCa struct {
	SecretName string `pulumi:"secretName"`
	Key        string `pulumi:"key,optional"`
}

// Annotate declares descriptions and defaults.
func (c *StoreCa) Annotate(a infer.Annotator) {
	a.Describe(c, "The CA of an object store, in a Secret in the cluster's namespace. Each server reads it at startup.")
	a.Describe(&c.SecretName, "The Secret's name.")
	a.Describe(&c.Key, "The key that holds one or more certificates in PEM form.")
	a.SetDefault(&c.Key, "ca.crt")
}

var (
	// Alibaba, Tencent and Google document their endpoints with no scheme. With a port, it could be either.
	bareHost = regexp.MustCompile(`^[a-z0-9-]+(\.[a-z0-9-]+)*\.(com|net|cn|io|cloud)$`)
	// These stores refuse a bucket in the path.
	hostedOnly = regexp.MustCompile(`\.(aliyuncs|myqcloud)\.com$`)
	// ClickHouse has no setting for the style. It takes a host name's start for the bucket if the rest begins like this.
	takesBucket = regexp.MustCompile(`^(s3|cos|obs|oss|eos)[.-]`)
	// These stores show a bucket's address with its name in front, too. A host such as minio.minio.svc only looks like one.
	hostsBuckets = regexp.MustCompile(`(^|\.)(digitaloceanspaces|storage\.googleapis|r2\.cloudflarestorage|linodeobjects|your-objectstorage|vultrobjects)\.com(:|$)`)
	hostLabel    = regexp.MustCompile(`^[a-z0-9-]+$`)
)

func (s *ObjectStore) checkEndpoint(check *rule.Check) {
	const at = rule.Path("objectStore.endpoint")
	s.Endpoint = strings.ToLower(strings.TrimRight(s.Endpoint, "/"))
	// Cloudflare shows the address with the bucket at its end.
	if rest, ok := strings.CutSuffix(s.Endpoint, "/"+strings.ToLower(bareBucket(s.Bucket))); ok && endpointForm.MatchString(rest) {
		s.Endpoint = rest
	}
	if bareHost.MatchString(s.Endpoint) {
		s.Endpoint = "https://" + s.Endpoint
	}
	if s.Endpoint != "" && !endpointForm.MatchString(s.Endpoint) {
		on := check.On(at)
		if check.Unknown.Touches("objectStore.bucket") {
			on = check.On(at, "objectStore.bucket")
		}
		// The value stays out of the message, as an address may hold a login.
		on.Refuse("is not the address of a store. Write it as https://s3.example.com:9000, in ASCII, with no login, bucket or path.")
	}
	_, host, _ := strings.Cut(s.Endpoint, "://")
	if store, ok := strings.CutPrefix(host, strings.ToLower(bareBucket(s.Bucket))+"."); ok && (takesBucket.MatchString(store) || hostsBuckets.MatchString(store)) {
		check.On(at, "objectStore.bucket").Refuse("starts with the bucket's name, which would then be in each address twice. Write the store's own address, without %q. "+
			"If the cluster has objects there already, also put the bucket's name and a slash in front of each prefix.", bareBucket(s.Bucket)+".")
	}
	switch on, isHosted := check.On("objectStore.addressing", at), s.place("", "", "").Addressing == VirtualHosted; {
	case isHosted && host != "" && !takesBucket.MatchString(host):
		on.Refuse("ClickHouse takes a bucket from a host name only if the endpoint's starts with s3, cos, obs, oss or eos, and then a dot or a dash. " +
			"Use path, or give the store such a name.")
	case !isHosted && hostedOnly.MatchString(host):
		on.Refuse("this store refuses a bucket in the path. Set it to virtualHosted.")
	}
	if s.CA != nil {
		checkDNSName(check, "objectStore.ca.secretName", s.CA.SecretName)
		if !secretKeyName.MatchString(s.CA.Key) {
			check.On("objectStore.ca.key").Refuse("is not the name of a key in a Secret. Use letters, digits, dashes, dots and underscores.")
		}
		if strings.HasPrefix(s.Endpoint, "http:") {
			check.On("objectStore.ca", at).Refuse("has no effect, as the endpoint starts with http. Use https, or remove it.")
		}
	}
}

func (s *ObjectStore) checkFitsHost(check *rule.Check, path rule.Path, bucket string) {
	if s.place("", "", "").Addressing == VirtualHosted && !hostLabel.MatchString(bucket) {
		check.On(path, "objectStore.addressing").Refuse("%q cannot start a host name, which takes no dot, underscore or capital. Set objectStore.addressing to path.", bucket)
	}
}
