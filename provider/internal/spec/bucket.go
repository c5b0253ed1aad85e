package spec

import (
	"cmp"
	"net/netip"
	"regexp"
	"strings"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Place is a prefix in a bucket.
type Place struct {
	Endpoint, Region, Bucket, Prefix string
}

// URL is the place as ClickHouse names it, with no slash at the end.
func (p Place) URL() string {
	aws := "s3." + p.Region + ".amazonaws.com"
	if Partition(p.Region) == "aws-cn" {
		aws += ".cn"
	}
	// AWS's certificate does not cover a bucket with dots as part of the host.
	if p.Endpoint == "" && !strings.Contains(p.Bucket, ".") {
		return "https://" + p.Bucket + "." + aws + "/" + p.Prefix
	}
	return cmp.Or(p.Endpoint, "https://"+aws) + "/" + p.Bucket + "/" + p.Prefix
}

// Partition is the second part of every ARN in a region.
func Partition(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

// These land in XML, SQL, URLs, shell scripts and IAM policies, so they take no character that means something in any of them.
var (
	bucketName   = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)
	awsRegion    = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-\d$`)
	otherRegion  = regexp.MustCompile(`^[\w-]{1,63}$`)
	keyPath      = regexp.MustCompile(`^[\w=-][\w.=-]*(/[\w=-][\w.=-]*)*$`)
	endpointForm = regexp.MustCompile(`^https?://([a-z0-9]([a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(:\d{1,5})?$`)
)

const maxPrefix = 500

func isBucket(name string) bool {
	_, err := netip.ParseAddr(name)
	return bucketName.MatchString(name) && !strings.Contains(name, "..") && err != nil
}

func checkedBucket(check *rule.Check, path rule.Path, name string) string {
	if name = strings.TrimRight(strings.TrimPrefix(name, "s3://"), "/"); !isBucket(name) {
		check.On(path).Refuse("%q is not a bucket's name. Use 3 to 63 lower-case letters, digits, dots and dashes, "+
			"with a letter or digit at each end. A path in it goes in prefix.", name)
	}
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
	hostedURL = regexp.MustCompile(`^https://([^/]+)\.s3\.([a-z0-9-]+)\.amazonaws\.com(?:\.cn)?/(.+)$`)
	pathURL   = regexp.MustCompile(`^https://s3\.([a-z0-9-]+)\.amazonaws\.com(?:\.cn)?/([^/]+)/(.+)$`)
)

// placeAt parses a URL in this store. It rejects a URL of another store, because requests to it would be signed with our keys.
func (s *ObjectStore) placeAt(url string) (Place, bool) {
	place, url := Place{Endpoint: s.Endpoint, Region: s.Region}, strings.TrimRight(url, "/")
	if rest, ok := strings.CutPrefix(url, "s3://"); ok {
		place.Bucket, place.Prefix, _ = strings.Cut(rest, "/")
	} else if rest, ok := strings.CutPrefix(url, s.Endpoint+"/"); ok && s.Endpoint != "" {
		place.Bucket, place.Prefix, _ = strings.Cut(rest, "/")
	} else if match := hostedURL.FindStringSubmatch(url); match != nil && s.Endpoint == "" {
		place.Bucket, place.Region, place.Prefix = match[1], match[2], match[3]
	} else if match := pathURL.FindStringSubmatch(url); match != nil && s.Endpoint == "" {
		place.Region, place.Bucket, place.Prefix = match[1], match[2], match[3]
	}
	return place, isBucket(place.Bucket) && keyPath.MatchString(place.Prefix) && !strings.Contains(place.Prefix, "..")
}
