package spec

import (
	"cmp"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Place is a prefix in a bucket.
type Place struct {
	Endpoint, Region, Bucket, Prefix string
	// Addressing is empty unless it is given.
	Addressing Addressing
}

func (s *ObjectStore) place(region, bucket, prefix string) Place {
	return Place{s.Endpoint, region, bucket, prefix, *cmp.Or(s.Addressing, new(Addressing))}
}

// URL is the place as ClickHouse names it, with no slash at the end.
func (p Place) URL() string {
	endpoint := cmp.Or(p.Endpoint, "https://s3."+p.Region+"."+partitionOf(p.Region).domain)
	// AWS's certificate does not cover a bucket with dots as part of the host.
	if p.Addressing == VirtualHosted || p.Addressing == "" && p.Endpoint == "" && !strings.Contains(p.Bucket, ".") {
		return strings.Replace(endpoint, "://", "://"+p.Bucket+".", 1) + "/" + p.Prefix
	}
	return endpoint + "/" + p.Bucket + "/" + p.Prefix
}

// partition is a part of AWS with accounts and a domain of its own. The names of its regions start with prefix.
type partition struct{ prefix, name, domain string }

var partitions = []partition{
	{"cn-", "aws-cn", "amazonaws.com.cn"},
	{"us-gov-", "aws-us-gov", "amazonaws.com"},
	{"eusc-", "aws-eusc", "amazonaws.eu"},
	{"us-iso-", "aws-iso", "c2s.ic.gov"},
	{"us-isob-", "aws-iso-b", "sc2s.sgov.gov"},
	{"eu-isoe-", "aws-iso-e", "cloud.adc-e.uk"},
	{"us-isof-", "aws-iso-f", "csp.hci.ic.gov"},
	{"", "aws", "amazonaws.com"},
}

func partitionOf(region string) partition {
	return partitions[slices.IndexFunc(partitions, func(p partition) bool { return strings.HasPrefix(region, p.prefix) })]
}

// Partition is the second part of every ARN in a region.
func Partition(region string) string { return partitionOf(region).name }

// These land in XML, SQL, URLs, shell scripts and IAM policies, so they take no character that means something in any of them.
var (
	bucketName = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)
	// Google takes underscores, and Ceph can be set to take capitals too.
	otherBucketName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{1,61}[A-Za-z0-9]$`)
	bucketScheme    = regexp.MustCompile(`^(s3|s3a|gs|oss|cos|cosn|r2)://`)
	awsRegion       = regexp.MustCompile(`^([a-z]{2}|eusc)(-[a-z]+)+-\d$`)
	otherRegion     = regexp.MustCompile(`^[\w-]{1,63}$`)
	keyPath         = regexp.MustCompile(`^[\w=-][\w.=-]*(/[\w=-][\w.=-]*)*$`)
	endpointForm    = regexp.MustCompile(`^https?://([a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:\d{1,5})?$`)
)

const maxPrefix = 500

func (s *ObjectStore) isBucket(name string) bool {
	_, err := netip.ParseAddr(name)
	return (bucketName.MatchString(name) || s.Endpoint != "" && otherBucketName.MatchString(name)) && !strings.Contains(name, "..") && err != nil
}

func bareBucket(name string) string {
	return strings.TrimRight(bucketScheme.ReplaceAllString(name, ""), "/")
}

func (s *ObjectStore) checkedBucket(check *rule.Check, path rule.Path, name string) string {
	if name = bareBucket(name); !s.isBucket(name) {
		on := check.On(path)
		if otherBucketName.MatchString(name) {
			on = check.On(path, "objectStore.endpoint")
		}
		on.Refuse("%q is not a bucket's name. Use 3 to 63 lower-case letters, digits, dots and dashes, "+
			"with a letter or digit at each end. A path in it goes in prefix.", name)
	}
	s.checkFitsHost(check, path, name)
	return name
}

func checkRegion(check *rule.Check, path rule.Path, region, endpoint string) {
	switch on := check.On(path, "objectStore.endpoint"); {
	case endpoint == "" && region == "":
		on.Refuse("is required for AWS. Add it, or give the endpoint of another store.")
	case endpoint == "" && !awsRegion.MatchString(region):
		on.Refuse("%q is not an AWS region. Write it as us-east-2, with no letter for a zone.", region)
	case region != "" && !otherRegion.MatchString(region):
		on.Refuse("%q is not a region. Use letters, digits and dashes.", region)
	}
}

func checkedPrefix(check *rule.Check, path rule.Path, prefix string) string {
	if prefix = strings.Trim(prefix, "/"); !keyPath.MatchString(prefix) || strings.Contains(prefix, "..") || len(prefix) > maxPrefix {
		check.On(path).Refuse("%q is not a prefix. Use letters, digits and . _ - =, with one / between parts, and no dot first.", prefix)
	}
	return prefix
}

// overlap reports whether one path is, or lies inside, the other.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

var (
	hostedURL = regexp.MustCompile(`^https://([^/]+)\.s3\.([a-z0-9-]+)\.([a-z0-9.-]+)/(.+)$`)
	pathURL   = regexp.MustCompile(`^https://s3\.([a-z0-9-]+)\.([a-z0-9.-]+)/([^/]+)/(.+)$`)
)

// placeAt parses a URL in this store. It rejects a URL of another store, because requests to it would be signed with our keys.
func (s *ObjectStore) placeAt(url string) (Place, bool) {
	place, url := s.place(s.Region, "", ""), strings.TrimRight(url, "/")
	isAWS := func(region, domain string) bool {
		return s.Endpoint == "" && (domain == partitionOf(region).domain || strings.TrimSuffix(domain, ".cn") == "amazonaws.com")
	}
	scheme, host, _ := strings.Cut(s.Endpoint, "://")
	if bucketScheme.MatchString(url) {
		place.Bucket, place.Prefix, _ = strings.Cut(bareBucket(url), "/")
	} else if rest, ok := strings.CutPrefix(url, s.Endpoint+"/"); ok && s.Endpoint != "" {
		place.Bucket, place.Prefix, _ = strings.Cut(rest, "/")
	} else if rest, ok := strings.CutPrefix(url, scheme+"://"); ok && s.Endpoint != "" {
		place.Bucket, place.Prefix, _ = strings.Cut(rest, "."+host+"/")
	} else if match := hostedURL.FindStringSubmatch(url); match != nil && isAWS(match[2], match[3]) {
		place.Bucket, place.Region, place.Prefix = match[1], match[2], match[4]
	} else if match := pathURL.FindStringSubmatch(url); match != nil && isAWS(match[1], match[2]) {
		place.Region, place.Bucket, place.Prefix = match[1], match[3], match[4]
	}
	return place, s.isBucket(place.Bucket) && keyPath.MatchString(place.Prefix) && !strings.Contains(place.Prefix, "..")
}
