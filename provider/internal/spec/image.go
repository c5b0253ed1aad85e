package spec

import (
	"strings"

	"github.com/distribution/reference"
	"github.com/pulumi/pulumi-go-provider/infer"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// Image says where a container image comes from. Its tag is the version.
type Image struct {
	Repository  string      `pulumi:"repository,optional"`
	Digest      string      `pulumi:"digest,optional"`
	PullPolicy  *PullPolicy `pulumi:"pullPolicy,optional"`
	PullSecrets []string    `pulumi:"pullSecrets,optional"`
}

// Annotate declares descriptions and defaults.
func (i *Image) Annotate(a infer.Annotator) {
	a.Describe(i, "Where a container image comes from. Its tag is `version`.")
	a.Describe(&i.Repository, "The image name, without a tag. The image must have the same layout as the official one. Default: `clickhouse/clickhouse-server`. "+
		"For Keeper, `clickhouse-keeper` in the same registry path as the server's image.")
	a.Describe(&i.Digest, "Pins the image to a digest: `sha256:` and 64 hex digits. `version` must still match the release in that image.")
	a.Describe(&i.PullPolicy, "When a node pulls the image.")
	a.SetDefault(&i.PullPolicy, "IfNotPresent")
	a.Describe(&i.PullSecrets, "The names of image pull Secrets in the same namespace.")
}

// PullPolicy is Kubernetes' imagePullPolicy.
type PullPolicy string

// Values lists the enum for the schema.
func (PullPolicy) Values() []infer.EnumValue[PullPolicy] {
	return []infer.EnumValue[PullPolicy]{
		{Name: "Always", Value: "Always", Description: "At every start."},
		{Name: "IfNotPresent", Value: "IfNotPresent", Description: "When the node does not have it."},
		{Name: "Never", Value: "Never", Description: "The node must have it already."},
	}
}

// Reference is the image as a pod names it.
func (i *Image) Reference(version Version) string {
	return strings.TrimSuffix(i.Repository+":"+string(version)+"@"+i.Digest, "@")
}

const serverRepository = "clickhouse/clickhouse-server"

func (i *Image) defaultTo(check *rule.Check, path rule.Path, repository string) {
	if !check.Given.Has(path.Key("repository")) {
		i.Repository = repository
	}
}

func (i *Image) check(check *rule.Check, path rule.Path) {
	i.Repository = strings.TrimRight(i.Repository, "/")
	if at := path.Key("repository"); check.Given.Has(at) {
		repository.check(check.On(at), i.Repository)
	}
	i.Digest = strings.ToLower(strings.TrimPrefix(i.Digest, "@"))
	if _, err := reference.Parse(serverRepository + "@" + i.Digest); i.Digest != "" && err != nil {
		check.On(path.Key("digest")).Refuse("%q is not a digest. Write sha256: and 64 hex digits.", i.Digest)
	}
	for n, name := range i.PullSecrets {
		checkDNSName(check, path.Key("pullSecrets").Index(n), name)
	}
}
