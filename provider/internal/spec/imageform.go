package spec

import (
	_ "crypto/sha256" // the parser takes only digests whose hash is linked in
	"regexp"

	"github.com/distribution/reference"

	"github.com/pulumikubernetesclickhouse/pulumi-kubernetes-clickhouse/provider/internal/rule"
)

// imageForm is one way in which an input names an image.
type imageForm struct {
	// isBare is set if the image must have neither a tag nor a digest.
	isBare bool
	// released matches what earlier releases accepted. A container runtime rejects some of that, but a program that has it must keep working.
	released *regexp.Regexp
	// problem is the message that follows the user's text.
	problem rule.Public
}

var (
	repository = imageForm{
		true, regexp.MustCompile(`^([A-Za-z0-9.-]+(:\d+)?/)?[a-z0-9]+([._-]+[a-z0-9]+)*(/[a-z0-9]+([._-]+[a-z0-9]+)*)*$`),
		"is not an image repository. Write it as registry.example.com/clickhouse-server, with no scheme, tag or digest: the tag is version.",
	}
	taggedImage = imageForm{
		false, regexp.MustCompile(`^[\w][\w./:-]*(:[\w.-]+|@sha256:[0-9a-f]{64})$`),
		"is not an image with a tag. Write it as registry.example.com/aws-cli:2.36.47.",
	}
)

func (f imageForm) check(on rule.Rule, text string) {
	parsed, _ := reference.Parse(text)
	switch named, isImage := parsed.(reference.Named); {
	case isImage && reference.IsNameOnly(named) == f.isBare:
	case f.released.MatchString(text):
		on.Warn("%q %s Until then, no node can pull it.", text, f.problem)
	default:
		on.Refuse("%q %s", text, f.problem)
	}
}
